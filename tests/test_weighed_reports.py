"""alloc, live and lock in other tools and in each report, and other tools' in ours."""

import gzip
import re

import pytest

from harness import ASYNC_PROFILER
from jdks import ROOT, Jdk, jfr_parsers, run
from measured import record_mixed, summary
from profiles import ANY_JDK, SUREFOOT, Profile, report
from test_pprof import pprof


def converted(recording, event, folder):
    """async-profiler's converter, in bytes or nanoseconds."""
    output = folder / f"{event}.collapsed"
    converter = [ANY_JDK.java, "-cp", jfr_parsers(), "one.convert.Main"]
    run([*converter, f"--{event}", "--total", recording, output])
    return sum(int(line.rsplit(" ", 1)[1]) for line in output.read_text().splitlines())


def test_jmc_reads_the_standard_types(mixed):
    source = ROOT / "tests" / "jfr" / "JmcTotals.java"
    lines = run([ANY_JDK.java, "-cp", jfr_parsers(), source, mixed]).stdout.splitlines()
    totals = {name: (int(total), classes) for name, total, *classes in map(str.split, lines)}
    assert totals["alloc"][0] == report(mixed, "-e", "alloc").total
    assert {"long[]", "short[]", "byte[]"} <= set(totals["alloc"][1])
    waited = totals["monitor"][0] + totals["park"][0]
    assert waited == pytest.approx(report(mixed, "-e", "lock").total, rel=0.01)
    assert "Contention$Ledger" in totals["monitor"][1]
    assert f"still alive, from {totals['live'][0]} samples" in summary(mixed)
    assert "short[]" in totals["live"][1]


def test_converter_has_the_same_totals(mixed, tmp_path):
    assert converted(mixed, "alloc", tmp_path) == report(mixed, "-e", "alloc").total
    waited = report(mixed, "-e", "lock").total
    assert converted(mixed, "lock", tmp_path) == pytest.approx(waited, rel=0.01)


@pytest.mark.long(but_on=[11, 25])
def test_jfr_tool_prints_every_event(jdk, mixed):
    text = run([jdk.home / "bin" / "jfr", "print", "--stack-depth", "1", mixed]).stdout
    for name in "ObjectAllocationSample", "OldObjectSample", "JavaMonitorEnter", "ThreadPark":
        assert f"\njdk.{name} {{" in text


@pytest.mark.parametrize(
    ("view", "row"),
    [
        ("allocation-by-site", "Memory.huge()"),
        ("contention-by-class", "Contention$Ledger"),
        ("memory-leaks-by-class", "short[]"),
    ],
)
def test_views_of_the_jfr_tool(mixed, view, row):
    assert row in run([Jdk(25).home / "bin" / "jfr", "view", "--width", "200", view, mixed]).stdout


def test_pprof_has_each_unit_and_the_labels(mixed, tmp_path):
    file = tmp_path / "a.pprof"
    run([SUREFOOT, "report", mixed, "-o", file])
    types = {"alloc": ("alloc_space", "B"), "live": ("inuse_space", "B"), "lock": ("delay", "ns")}
    for event, (name, unit) in types.items():
        table = pprof(file, "-top", f"-sample_index={name}", f"-unit={unit}")
        assert f"of {report(mixed, '-e', event).total}{unit} total" in table
    options = ["-sample_index=alloc_space", "-unit=B", "-nodefraction=0", "-tagfocus=phase=memory"]
    labelled = report(mixed, "-e", "alloc", "--label", "phase=memory").total
    assert f"accounting for {labelled}B" in pprof(file, "-top", *options)


def test_filters_see_the_class_and_the_time(mixed):
    whole = report(mixed, "-e", "alloc")
    shorts = report(mixed, "-e", "alloc", "-I", "short[]")
    assert shorts.total == shorts.matching(r";short\[\]$") == whole.matching(r";short\[\]$") > 0
    until = [SUREFOOT, "report", mixed, "-e", "alloc", "--to"]
    times = (f"{ms}ms" for ms in range(100, 5000, 50))  # the first sample waits for the JVM's start
    cut = next(time for time in times if run([*until, time], status=None).returncode == 0)
    parts = [summary(mixed, "-e", "alloc", end, cut) for end in ("--to", "--from")]
    counts = [int(re.search(r"from (\d+) samples", text)[1]) for text in parts]
    assert f"from {sum(counts)} samples" in summary(mixed, "-e", "alloc")


def test_live_objects_are_read_from_a_gzipped_file(mixed, tmp_path):
    (tmp_path / "a.jfr.gz").write_bytes(gzip.compress(mixed.read_bytes()))
    assert report(tmp_path / "a.jfr.gz", "-e", "live") == report(mixed, "-e", "live")


def test_diff_is_in_bytes_and_tells_more_from_chance(mixed, users, tmp_path):
    same = record_mixed(ANY_JDK, users, tmp_path / "same.jfr")
    more = record_mixed(ANY_JDK, users, tmp_path / "more.jfr", rounds=120)
    gate = ["-e", "alloc", "--ops", "1,1", "--fail-above", "5%"]
    assert "nothing changed beyond" in run([SUREFOOT, "diff", mixed, same, *gate]).stdout
    table = run([SUREFOOT, "diff", mixed, more, *gate], status=3).stdout
    before, after = re.search(r"in MB/op\n +(\S+) +(\S+) .* more +Memory\.huge\n", table).groups()
    assert (float(before), float(after)) == (180, 360)


def test_async_profilers_allocations_and_locks(users, tmp_path):
    file = tmp_path / "peer.jfr"
    agent = f"-agentpath:{ASYNC_PROFILER}=start,alloc=64k,lock=0,file={file}"
    run([ANY_JDK.java, agent, "-cp", users, "Memory", "sites", "50"])
    assert report(file, "-e", "alloc").total == converted(file, "alloc", tmp_path)
    run([ANY_JDK.java, agent, "-cp", users, "Contention", "3", "4", "2000"])
    waited = converted(file, "lock", tmp_path)
    assert report(file, "-e", "lock").total == pytest.approx(waited, rel=0.001)


def test_the_jdks_parks_count_only_on_locks(users, tmp_path):
    file = tmp_path / "jdk.jfr"
    settings = f"-XX:StartFlightRecording=settings=profile,locking-threshold=0ms,filename={file}"
    run([ANY_JDK.java, settings, "-cp", users, "Contention", "3", "4", "2000"])
    locks = report(file, "-e", "lock")
    assert locks.matching(r"Contention\.reentrant;.*ReentrantLock\$NonfairSync$") > 0
    assert locks.matching(r"Contention\.(hold|idle);.*Unsafe\.park") < 0.01 * locks.total
    assert report(file, "-e", "alloc").total > 0


@pytest.mark.parametrize("event", ["alloc", "live", "lock", "page-faults"])
def test_released_recording_opens_whole(event):
    path = ROOT / "tests" / "recordings" / "format-1-weighed.jfr"
    assert report(path, "-e", event) == Profile.read(path.with_suffix(f".{event}.collapsed"))
