"""`alloc` and `live`, on programs with known answers."""

import re

import pytest

from harness import ASYNC_PROFILER
from jdks import Jdk, run
from measured import COLLECTORS, flags_for, record, summary
from profiles import AGENT, ANY_JDK, SUREFOOT, report

CLASSES = {"tiny": "long", "medium": "int", "large": "char", "huge": "byte"}
SMALL_HEAP = ["-Xmx400m", "-Xmn60m"]


@pytest.fixture
def sampling_jdk(jdk):
    if jdk.version == 8:
        pytest.skip("JDK 8 has no sampler")
    return jdk


def bytes_at(profile, site):
    return profile.matching(rf";Memory\.{site};")


@pytest.mark.parametrize(("collector", "is_virtual"), [("G1", False), ("Z", True)])
@pytest.mark.long(but_on=[21])
def test_bytes_by_site_are_within_5_percent(sampling_jdk, classes, tmp_path, collector, is_virtual):
    """Each site has 9,000 samples or more, so chance alone gives 1%."""
    jdk, file = sampling_jdk, tmp_path / "a.jfr"
    flags = flags_for(jdk, collector, is_virtual)
    truth = record(jdk, classes, file, "event=alloc", *flags, "Memory", "sites", "12000")
    profile = report(file)
    assert profile.incomplete < 0.001 * profile.total
    for site, element in CLASSES.items():
        found = profile.matching(rf";Memory\.sites;Memory\.{site};{element}\[\]$")
        # JDK 11 shifts samples between the sites that follow an array too large for its buffer.
        tolerance = 0.35 if jdk.version == 11 and site != "huge" else 0.05
        assert found == pytest.approx(truth[site], rel=tolerance), site
    assert profile.total == pytest.approx(sum(truth.values()), rel=0.05)


@pytest.mark.long(but_on=[11, 17])
def test_small_objects_are_within_5_percent_on_every_jdk(sampling_jdk, classes, tmp_path):
    file = tmp_path / "a.jfr"
    truth = record(sampling_jdk, classes, file, "event=alloc", "Memory", "small-sites", "12000")
    profile = report(file)
    for site, size in truth.items():
        assert bytes_at(profile, site) == pytest.approx(size, rel=0.05), site


def test_report_has_the_size_of_each_class(classes, tmp_path):
    file = tmp_path / "a.jfr"
    record(ANY_JDK, classes, file, "alloc=256k", "Memory", "sites", "200")
    text = summary(file)
    assert re.match(r"Alloc: +\d+ MB allocated, from \d+ samples at an interval of 256 KB\n", text)
    sites = {"tiny": "64 B  long", "medium": "4 KB  int", "large": "97.7 KB  char"}
    for site, row in sites.items():  # one sample of the JDK's own arrays would move the mean
        own = summary(file, "--include", f"Memory.{site}")
        assert re.search(rf" {row}\[\]$", own, re.M), own
    assert re.search(r"method that allocates\n.*  Memory\.tiny$", text, re.M), text


def test_escape_analysis_still_removes_allocations(sampling_jdk, classes, tmp_path):
    options = "event=alloc+live+lock"
    last_round = record(sampling_jdk, classes, tmp_path / "a.jfr", options, "Memory", "escape")
    assert last_round["sumOfPoints"] < 10_000  # of 32 MB


@pytest.mark.parametrize("collector", COLLECTORS)
@pytest.mark.long(but_on=[25])
def test_leak_is_first_and_garbage_is_absent(sampling_jdk, classes, tmp_path, collector):
    file = tmp_path / "a.jfr"
    flags = [*flags_for(sampling_jdk, collector), "-Xmx400m"]
    truth = record(sampling_jdk, classes, file, "event=live:128k", *flags, "Memory", "leak", "400")
    assert re.search(r"method that allocated them\n.*  Memory\.leak$", summary(file), re.M)
    profile = report(file)
    assert bytes_at(profile, "forget") == 0
    # One object of garbage is in a field at each collection, and so is truly alive.
    assert bytes_at(profile, "(tiny|medium|huge)") < 3.5 * 2**20
    if sampling_jdk.version > 11:
        assert 0.6 * truth["leak"] < bytes_at(profile, "leak") < 1.2 * truth["leak"]


def test_leak_with_no_garbage_beside_it(classes, tmp_path):
    record(ANY_JDK, classes, tmp_path / "a.jfr", "event=live:8k", "Memory", "quiet-leak")
    assert bytes_at(report(tmp_path / "a.jfr"), "leak") == pytest.approx(40_000 * 1024, rel=0.06)


def test_objects_that_no_collection_has_seen_are_left_out_with_a_word(classes, tmp_path):
    record(ANY_JDK, classes, tmp_path / "a.jfr", "live", "-Xmn200m", "Memory", "no-collection")
    text = summary(tmp_path / "a.jfr")
    assert re.search(r"Left out: [\d.]+ MB that no collection has come to yet", text)
    assert "No samples: record for longer, or run 'jcmd PID GC.run'" in text


def test_live_objects_outlast_chunks_and_count_once(classes, tmp_path):
    """The small limit makes many chunks, each with a census, and keeps a part of the samples."""
    file = tmp_path / "a.jfr"
    options = "event=alloc:32k+live,memlimit=2m"
    truth = record(
        ANY_JDK, classes, file, options, "-Dpause=4", *SMALL_HEAP, "Memory", "leak", "500"
    )
    censuses = run([ANY_JDK.home / "bin" / "jfr", "summary", file]).stdout
    assert int(re.search(r"surefoot\.Census +(\d+)", censuses)[1]) >= 3
    live = report(file, "-e", "live")
    assert live.incomplete == 0
    stack = r"^Memory\.main;Memory\.leakAmongGarbage;Memory\.leak;short\[\]$"
    assert live.matching(stack) == pytest.approx(truth["leak"], rel=0.2)
    twice = tmp_path / "twice.jfr"
    twice.write_bytes(file.read_bytes() * 2)
    assert report(twice, "-e", "live").total == live.total


@pytest.mark.parametrize("event", ["alloc", "live"])
def test_jdk_8_is_refused_before_the_program_runs(classes, event):
    command = [Jdk(8).java, f"-agentpath:{AGENT}=event=cpu+{event}", "-cp", classes]
    result = run([*command, "Memory", "sites", "1"], status=1)
    assert "alloc and live need JDK 11 or later" in result.stderr
    assert "tiny" not in result.stdout


def test_sampler_of_another_agent_is_left_to_it(classes, tmp_path):
    first = f"-agentpath:{ASYNC_PROFILER}=start,event=alloc,file={tmp_path}/peer.txt"
    command = [ANY_JDK.java, first, f"-agentpath:{AGENT}=event=alloc", "-cp", classes]
    result = run([*command, "Memory", "sites", "100"], status=None)
    assert "another agent has it" in result.stderr


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["-e", "alloc:64"], "alloc '64' needs a number and a unit, such as 512k"),
        (["--alloc", "2g"], "alloc '2g' is out of range: use 1k to 1g"),
        (["-e", "lock:"], "lock '' needs a number and a unit"),
        (["-e", "alloc:64k,live:1m"], "alloc and live share one interval"),
        (["-e", "live:1m", "--alloc", "64k"], "alloc and live share one interval"),
        (["-e", "alloc", "-i", "1ms"], "interval is for cpu and wall"),
        (["-e", "alloc,live", "-o", "a.collapsed"], "a .collapsed file holds one event"),
        (["-e", "allocs"], "unknown event 'allocs': use cpu, ctimer, wall, alloc, live, lock"),
    ],
)
def test_mistakes_start_nothing(options, message):
    result = run([SUREFOOT, "record", *options, "--", "echo", "started"], status=2)
    assert message in result.stderr
    assert not result.stdout


@pytest.mark.parametrize(
    ("flag", "status", "name"),
    [
        ("-XX:-ExitOnOutOfMemoryError", 1, "a.collapsed"),
        ("-XX:+ExitOnOutOfMemoryError", 3, "a.jfr"),
    ],
)
def test_leak_that_ends_the_jvm_is_in_the_profile(classes, tmp_path, flag, status, name):
    """Neither death has a VMDeath, and the second does not even call exit()."""
    file = tmp_path / name
    command = [ANY_JDK.java, f"-agentpath:{AGENT}=live,file={file}", flag, "-Xmx48m", "-Xmn4m"]
    run([*command, "-cp", classes, "Memory", "fatal-leak"], status=status)
    assert bytes_at(report(file), "leak") > 8 * 2**20
