"""Perf events by name. Those of the hardware run only on a machine that has them."""

import re

import pytest

from jdks import run
from measured import record, summary
from profiles import AGENT, ANY_JDK, SUREFOOT, report

HARDWARE = "cycles,instructions,cache-misses,LLC-load-misses,dTLB-load-misses"


def refusal_of(events):
    result = run([SUREFOOT, "record", "-e", events, "--", "echo", "started"], status=None)
    return result if "cannot sample" in result.stderr else None


def require(event):
    if refusal_of(event):
        pytest.skip(f"this machine lacks {event}")


def test_page_faults_land_on_the_code_that_touches_the_pages(jdk, classes, tmp_path):
    require("page-faults")
    truth = record(jdk, classes, tmp_path / "a.jfr", "event=page-faults:23", "Counted", "faults")
    profile = report(tmp_path / "a.jfr")
    assert profile.incomplete < 0.01 * profile.total
    for method, faults in truth.items():
        assert profile.matching(rf"Counted\.{method};") == pytest.approx(faults, rel=0.05)


def test_context_switches_land_on_the_waits_and_end_none(classes, tmp_path):
    require("context-switches")
    file = tmp_path / "a.jfr"
    truth = record(ANY_JDK, classes, file, "event=context-switches:3", "Counted", "switches")
    assert truth.pop("woken") == 0
    profile = report(file, "--thread", "main")
    assert profile.total > 0.98 * sum(truth.values())
    # On a busy machine the watcher comes late to some. Those must be marked, and not misplaced.
    missed = profile.matching(r"^\[incomplete: wait too brief\]$")
    assert missed < 0.7 * profile.total
    for method, naps in truth.items():
        assert 0.95 * naps - missed < profile.matching(rf"Counted\.{method};") < 1.3 * naps


def test_events_combine(classes, tmp_path):
    require("page-faults")
    file = tmp_path / "a.jfr"
    options = "event=cpu+wall+page-faults+major-faults+alloc,interval=1ms"
    record(ANY_JDK, classes, file, options, "Counted", "faults")
    headings = re.findall(r"^(?:Samples|Wall|Alloc|Perf event: \d+ [a-z-]+)", summary(file), re.M)
    assert [re.sub(r".* ", "", heading) for heading in headings] == [
        *("Samples", "Wall", "Alloc", "page-faults", "major-faults")
    ]
    assert report(file, "-e", "page-faults").total > 40_000


def test_cycles_follow_cpu_time(classes, tmp_path):
    require("cycles")
    file = tmp_path / "a.jfr"
    agent = f"-agentpath:{AGENT}=event=cycles:1000003,file={file}"
    run([ANY_JDK.java, agent, "-cp", classes, "Memory", "small-sites", "4000"])
    profile = report(file, "--thread", "main")
    assert profile.matching(r"Memory\.smallSites") > 0.7 * profile.total


def test_one_message_lists_what_the_machine_has():
    result = refusal_of(f"cpu,{HARDWARE},page-faults")
    if not result:
        pytest.skip("this machine has them all")
    assert (result.returncode, result.stdout) == (2, "")
    (line,) = result.stderr.splitlines()
    lacking, present = (re.split(", | and ", part) for part in line.split("that it has: "))
    assert not refusal_of(",".join(present)) or present == ["none"]
    assert not set(lacking) & set(present)
    agent = f"-agentpath:{AGENT}=event={HARDWARE.replace(',', '+')}+page-faults"
    assert line in run([ANY_JDK.java, agent, "-version"], status=1).stderr
