"""Virtual threads in recordings, crash reports and `surefoot stacks`, beside what they know."""

import json
import os
import re
from collections import Counter

import pytest
from pytest import approx

from attaching import running, surefoot, until
from crashing import CRASH, Stacks, crash
from jdks import Jdk, run
from jfr_judges import Parser, counts_by_judge
from profiles import AGENT, ANY_JDK, report

JDKS = [Jdk(21), Jdk(25)]
COLLECTORS = [
    *((jdk, f"-XX:+Use{name}GC") for jdk in JDKS for name in ("G1", "Parallel", "Serial", "Z")),
    *((jdk, "-XX:+UseShenandoahGC") for jdk in JDKS),
    (Jdk(21), "-XX:+UseZGC -XX:+ZGenerational"),
    (
        Jdk(25),
        "-XX:+UseShenandoahGC -XX:ShenandoahGCMode=generational -XX:+UseCompactObjectHeaders",
    ),
]
MILLISECONDS = int(os.environ.get("SUREFOOT_VIRTUAL_MS", "2500"))
ROOT = "jdk.internal.vm.Continuation.enter"

each_jdk = pytest.mark.parametrize("jdk", JDKS, ids=str)


def virtual(jdk, classes, scene, number, *flags):
    scopes = "--add-exports=java.base/jdk.internal.misc=ALL-UNNAMED"
    return [jdk.java, scopes, *flags, "-cp", classes, "Virtual", scene, str(number)]


def agent(path, options):
    return f"-agentpath:{AGENT}={options},file={path}"


def is_hidden(frame):
    name = frame.class_name
    return "Continuation" in name or "$$Lambda" in name or frame.name == "runWith"


def verdict(stack, truth):
    """`truth` goes from the root down to `compute`. A sample may be anywhere on the way to there,
    or in a yield beside it."""
    java = [f for f in reversed(stack.frames) if f.descriptor != "()L;" and not is_hidden(f)]
    own = [i for i, frame in enumerate(java) if frame.class_name == "Virtual$Descent"]
    places = [f"{frame.name}:{frame.line}" for frame in java[: own[-1] + 1]] if own else []
    if stack.truncated and not any(frame.name == "enter" for frame in stack.frames):
        inner = " ".join(places[:-1])
        return "marked" if inner in " ".join(truth) else "wrong"
    if places:
        last = places[-1].split(":")[0]
        calls_out = own[-1] + 1 < len(java)
        callers_agree = places[:-1] == truth[: len(places) - 1]
        if not callers_agree or not "".join(truth[len(places) - 1 :]).startswith(f"{last}:"):
            return "wrong"
        if calls_out and last in ("left", "right"):
            return "wrong"
    if any(frame.name in ("yield", "parkNanos") for frame in java) and not places[-1].startswith(
        "bottom"
    ):
        return "wrong"
    if stack.truncated:
        return "thawing"
    return "whole" if stack.frames[-1].name == "enter" else "wrong"


@pytest.mark.parametrize(
    ("jdk", "flags"), COLLECTORS, ids=lambda x: re.sub(r"-XX:\+?| ", "", str(x))
)
@pytest.mark.long(but_on=[25])
def test_stacks_and_parked_time_while_the_collector_works(classes, tmp_path, jdk, flags):
    path = tmp_path / "app.jfr"
    options = [agent(path, "interval=250us,wall=10ms"), "-Xmx96m", *flags.split()]
    output = run(virtual(jdk, classes, "recurse", MILLISECONDS, *options)).stdout
    truths = {
        name: frames.split()[:0:-1] for name, frames in re.findall(r"truth (\S+) (.*)", output)
    }
    parked, collections = map(float, re.search(r"parked (\S+) collections (\d+)", output).groups())
    assert len(truths) == 6 and collections >= 10

    (reading,) = Parser("RecordingFile", ANY_JDK).read([path])
    verdicts = {"cpu": Counter(), "wall": Counter()}
    for sample, count in reading.samples.items():
        if sample.thread in truths:
            found = verdict(sample.stack, truths[sample.thread])
            assert found != "wrong", [f"{f.name}:{f.line}" for f in sample.stack.frames]
            verdicts[sample.event][found] += count
    seen = report(path, "-e", "wall", "--thread", "sleeper").matching("Virtual.known") / 100
    print(verdicts, f"parked {seen / parked:.3f}", collections)
    for counts in verdicts.values():
        assert counts.total() > 500 and counts["whole"] >= 0.995 * counts.total(), verdicts
    assert seen == approx(parked, rel=0.05)


@each_jdk
def test_each_kind_of_wait(jdk, classes, tmp_path):
    path = tmp_path / "app.jfr"
    carriers = "-Djdk.virtualThreadScheduler.parallelism=8"
    run(virtual(jdk, classes, "waits", 1000, agent(path, "event=wall"), carriers))
    before_24 = jdk.version < 24  # whose monitors pin
    expected = {
        "pinned": ("STATE_PARKED", True),
        "second": ("STATE_WAITING_IN_NATIVE", True),  # for the class that "pinned" initializes
        "": ("STATE_PARKED", False),
        "blocked": ("STATE_BLOCKED_ON_MONITOR_ENTER", before_24),
        "waiting": ("STATE_IN_OBJECT_WAIT", before_24),
    }
    (reading,) = Parser("RecordingFile", jdk).read([path])
    counts = Counter()
    for sample, count in reading.samples.items():
        if sample.stack.frames[-1].name == "enter":
            counts[sample.thread, sample.state, sample.stack.frames[0].name == "[pinned]"] += count
    for name, (state, is_pinned) in expected.items():
        assert 60 < counts[name, state, is_pinned] <= 110, counts
    assert all(stack[0] == ROOT for stack in report(path, "--thread", "[[]virtual]").stacks)


def test_samples_carry_the_id_and_every_parser_reads_them(classes, tmp_path):
    path = tmp_path / "app.jfr"
    run(virtual(ANY_JDK, classes, "recurse", 600, agent(path, "event=cpu+wall,thread=descent-*")))
    assert len(set(counts_by_judge(path, Jdk(8), ANY_JDK).values())) == 1
    tool = [ANY_JDK.home / "bin" / "jfr", "print", "--json", "--stack-depth", "0"]
    events = json.loads(run([*tool, "--events", "*Sample", path]).stdout)["recording"]["events"]
    threads = [event["values"]["sampledThread"] for event in events]
    known = {(t["javaName"], t["javaThreadId"]) for t in threads if t["javaName"]}
    assert sorted(name for name, _ in known) == [f"descent-{i}" for i in range(6)]
    assert len({java_id for _, java_id in known}) == 6
    assert all(thread["virtual"] for thread in threads if thread["javaName"])


CROWD = 8000
POPULATION = {
    "alone": CROWD,
    "in-executor": CROWD,
    "in-small-executor": CROWD,
    "owner": CROWD // 4,
    "in-scope": CROWD,
}


def holding(stacks):
    return [group for group in stacks.others if "Virtual.hold" in group.names]


def stacks_of_crowd(jvm):
    stacks = Stacks(surefoot("stacks", jvm).stdout)
    has_all = stacks["Virtual"] == [f"{sum(POPULATION.values())} more, with no carrier"]
    # The last ones may have left their carriers and not yet be parked.
    return has_all and all(group.state == "parked" for group in holding(stacks)) and stacks


@each_jdk
def test_crowd_in_every_kind_of_container_after_an_attach(jdk, classes, tmp_path):
    path = tmp_path / "app.jfr"
    with running(virtual(jdk, classes, "crowd", CROWD, "-XX:+UseSerialGC")) as jvm:
        stacks = until(lambda: stacks_of_crowd(jvm))
        surefoot("record", "-e", "wall", "-i", "1ms", "-d", "3s", "-o", path, jvm)
    assert all(group.is_whole for group in holding(stacks)), stacks.text
    assert len(stacks.text.splitlines()) < 3000 and re.search(r"and \d{4} more", stacks.text)
    ticks = report(path, "--thread", "main").total
    seen = {name: report(path, "--thread", name).total / ticks for name in POPULATION}
    print(seen)
    assert seen == approx(POPULATION, rel=0.1)


def test_a_small_part_of_one_executor_stands_for_all(classes, tmp_path):
    path = tmp_path / "app.jfr"
    with running(virtual(ANY_JDK, classes, "crowd", 30000, "-Dplain=true")) as jvm:
        until(lambda: "75000 more" in surefoot("stacks", jvm).stdout)
        surefoot("record", "-e", "wall", "-i", "2ms", "-d", "2s", "-o", path, jvm)
    ticks = report(path, "--thread", "main").total
    assert report(path, "--thread", "in-executor").total / ticks == approx(30000, rel=0.05)


def record_wall(jvm, path, *options):
    surefoot("record", "-e", "wall", "-i", "2ms", "-d", "1500ms", *options, "-o", path, jvm)


def mean_counts(path, names):
    """How many threads of each name the recording shows at a time."""
    ticks = report(path, "--thread", "main").total
    return {name: report(path, "--thread", name).total / ticks for name in names}


@pytest.mark.parametrize(("jdk", "depth", "width"), [(JDKS[0], 4, 11), (JDKS[1], 9, 3)], ids=str)
def test_nested_scopes_keep_their_weight(jdk, depth, width, classes, tmp_path):
    path = tmp_path / "app.jfr"
    with running(virtual(jdk, classes, "tree", depth, f"-Dwidth={width}")) as jvm:
        record_wall(jvm, path)
    seen = mean_counts(path, ["first", "leaf", "branch"])
    assert seen["first"] + seen["leaf"] == approx(width**depth, rel=0.05)
    assert seen["branch"] == approx(sum(width**level for level in range(1, depth)), rel=0.05)
    assert seen["first"] == approx(width ** (depth - 1), rel=0.25)


def test_scopes_too_deep_to_search_are_marked(classes, tmp_path):
    path = tmp_path / "app.jfr"
    with running(virtual(ANY_JDK, classes, "tree", 100, "-Dwidth=1")) as jvm:
        assert "their scopes are too deep" in surefoot("stacks", jvm).stdout
        record_wall(jvm, path)
    assert mean_counts(path, ["branch"]) == approx({"branch": 64}, rel=0.05)
    marks = report(path).matching("incomplete: virtual threads left out")
    assert marks == approx(report(path, "--thread", "main").total, rel=0.05)


@pytest.mark.parametrize(("jdk", "collector"), [(JDKS[0], "G1"), (JDKS[1], "Z")], ids=str)
def test_the_few_that_remain_after_a_burst(jdk, collector, classes, tmp_path):
    path = tmp_path / "app.jfr"
    with running(virtual(jdk, classes, "burst", 60000, f"-XX:+Use{collector}GC")) as jvm:
        record_wall(jvm, path)
    expected = {f"late-{i}": 1 for i in range(5)}
    assert mean_counts(path, expected) == approx(expected, rel=0.05)


def test_the_budget_goes_to_the_threads_that_are_asked_for(classes, tmp_path):
    path = tmp_path / "app.jfr"
    with running(virtual(ANY_JDK, classes, "needles", 2000)) as jvm:
        record_wall(jvm, path, "--thread", "[mn][ae][ie]*")  # main and the needles
    expected = {f"needle-{i}": 1 for i in range(0, 2000, 400)}
    assert mean_counts(path, expected) == approx(expected, rel=0.25)


@each_jdk
def test_crash_on_a_virtual_thread(jdk, classes, tmp_path):
    _, stacks = crash(virtual(jdk, classes, "fall", 60000, CRASH), tmp_path)
    assert re.search(r'"falling" #\d+, virtual, on tid \d+', stacks.text)
    names = stacks.failing.names
    assert "[the frame above, 99 times more]" in names and stacks.failing.is_whole
    assert names[names.index(ROOT) + 1] == "jdk.internal.vm.Continuation.enterSpecial"
    assert names[-1] == "java.util.concurrent.ForkJoinWorkerThread.run"
    mounted = [group for group in stacks.others if "Virtual$Descent.compute" in group.names]
    assert [(group.threads, group.is_whole) for group in mounted] in ([(["descent"], True)], [])
