"""The JFR writer, driven by tests/jfr/driver.c and judged by other people's parsers."""

import json
import re
from collections import Counter
from ctypes import c_short
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cache
from pathlib import Path

import pytest

from jdks import VERSIONS, Jdk, jfr_parsers, run
from jfr_judges import JARS_JDK, count_events, counts_by_judge, own_counts, parsers, stack_of
from jfr_scenes import DRIVER, record

PARSERS = parsers(*map(Jdk, VERSIONS))
NEWEST = Jdk(VERSIONS[-1])


@cache
def in_common(stack):
    """JMC has its own words for the frame types."""
    frames = (f._replace(type=f.type.lower().replace("+", "p")) for f in stack.frames)
    return stack_of(tuple(frames), stack.truncated)


@cache
def as_converted(stack):
    """async-profiler's converter keeps no flag, and only 16 bits of a bci."""
    return stack_of(tuple(f._replace(bci=c_short(f.bci).value) for f in stack.frames), None)


def as_seen_by(parser, samples):
    if parser.only_counts:
        return count_events(samples)
    simplify = as_converted if parser.name == "Converter" else in_common
    seen = Counter()
    for sample, count in samples.items():
        seen[sample._replace(stack=simplify(sample.stack))] += count
    return seen


@dataclass
class Case:
    path: Path
    allowed: list[Counter]
    times: tuple[int, int] | None = None


def finished_files(tmp_path_factory, rich):
    """The joined ones have the same ids for other constants, in chunks that meet."""
    first, second = (record(tmp_path_factory.mktemp("part"), "brief", seed) for seed in (2, 3))
    nameless = record(tmp_path_factory.mktemp("part"), "nameless")
    for parts in [first], [nameless], [first, second], [second, rich, first]:
        path = tmp_path_factory.mktemp("joined") / "joined.jfr"
        path.write_bytes(b"".join(part.path.read_bytes() for part in parts))
        times = min(part.began_ns for part in parts), max(part.ended_ns for part in parts)
        yield Case(path, [sum((part.samples() for part in parts), Counter())], times)


def interrupted_files(tmp_path_factory, mode, scene, at_least):
    """A kill leaves all of the flush that it meets, or none. A failure leaves none."""
    recording = record(tmp_path_factory.mktemp(scene), scene)
    folder = tmp_path_factory.mktemp(mode)
    lines = run([DRIVER, mode, scene, "1"], cwd=folder).stdout.splitlines()
    assert len(lines) >= at_least
    seen = set()
    for name, flushes in map(str.split, lines):
        content, done = (folder / name).read_bytes(), int(flushes)
        was_never_made = done < 0 and not content
        if (content, done) not in seen and not was_never_made:
            seen.add((content, done))
            choices = [done, done + 1] if mode in ("kills", "cuts") else [done]
            yield Case(folder / name, [recording.samples(max(n, 0)) for n in choices])


@pytest.fixture(scope="module")
def cases(tmp_path_factory, rich):
    return [
        *finished_files(tmp_path_factory, rich),
        *interrupted_files(tmp_path_factory, "kills", "brief", 50),
        *interrupted_files(tmp_path_factory, "cuts", "drip", 8),
        *interrupted_files(tmp_path_factory, "full-disk", "brief", 50),
        *interrupted_files(tmp_path_factory, "size-limit", "brief", 100),
        *interrupted_files(tmp_path_factory, "no-memory", "brief", 300),
    ]


@pytest.mark.parametrize("parser", PARSERS, ids=str)
def test_files_read_right_when_finished_joined_killed_or_failed(parser, cases):
    readings = parser.read(case.path for case in cases)
    for case, reading in zip(cases, readings, strict=True):
        allowed = [as_seen_by(parser, samples) for samples in case.allowed]
        assert as_seen_by(parser, reading.samples) in allowed, case.path
        if case.times and not parser.only_counts:
            began_ns, ended_ns = case.times
            slack_ns = 1_000_000
            assert began_ns - slack_ns < reading.first_ns < reading.last_ns < ended_ns + slack_ns


def test_our_own_reader_counts_the_same(cases):
    for case in cases:
        assert own_counts(case.path) in map(count_events, case.allowed), case.path


def jfr(*arguments, jdk=NEWEST):
    return run([jdk.home / "bin" / "jfr", *arguments]).stdout


def test_each_chunk_has_the_settings_in_local_time(rich):
    names = "surefoot.*,jdk.JVMInformation,jdk.ActiveSetting"
    output = jfr("print", "--json", "--events", names, rich.path)
    found = Counter()
    for event in json.loads(output)["recording"]["events"]:
        start = datetime.fromisoformat(event["values"].pop("startTime"))
        assert start.utcoffset() == timedelta(hours=5, minutes=30)
        assert rich.began_ns / 1e9 - 0.001 < start.timestamp() < rich.ended_ns / 1e9 + 0.001
        event["values"].pop("jvmStartTime", None)
        event["values"].pop("id", None)
        found[event["type"], *event["values"].values()] += 1
    settings = [
        ("surefoot.Settings", 1, 1, "PT0.123456789S", "PT0.00001S", "PT0.02S", "PT0.004S"),
        ("surefoot.Statistics", "PT0.000000001S", 2, "PT0.000000003S", 4, 5, 6, 7, 8),
        ("jdk.JVMInformation", "Some VM", "1.2.3", "", "", "Main argument", 1),
        ("jdk.ActiveSetting", "event", "cpu"),
        ("jdk.ActiveSetting", "enabled", "true"),
        ("jdk.ActiveSetting", "period", "10000 ns"),
        ("jdk.ActiveSetting", "interval", "10000"),
        ("jdk.ActiveSetting", "enabled", "true"),
        ("jdk.ActiveSetting", "period", "20000000 ns"),
        ("jdk.ActiveSetting", "wall", "20000000"),
    ]
    assert found == Counter(settings * 12)


def test_one_call_asks_every_judge(brief):
    judges = ["surefoot", "RecordingFile-jdk25", "Tool-jdk25", "Jmc", "Converter"]
    expected = count_events(brief.samples())
    assert counts_by_judge(brief.path, Jdk(25)) == dict.fromkeys(judges, expected)


@pytest.mark.parametrize("jdk", [Jdk(21), NEWEST], ids=str)
def test_jfr_view_adds_up_a_method_that_has_several_ids(rich, jdk):
    expected = Counter()
    for sample, count in rich.samples().items():
        top = sample.stack.frames[0]
        if sample.event == "cpu" and re.fullmatch(r"libc.so.6work\d", top.class_name + top.name):
            expected[top.name] += count
    output = jfr("view", "--width", "120", "hot-methods", rich.path, jdk=jdk)
    rows = re.findall(r"(?m)^libc.so.6.(work\d)\(.*\) +(\d+) +[\d.]+%$", output)
    assert sorted((name, int(count)) for name, count in rows) == sorted(expected.items())


def test_jfr_scrub_can_rewrite_a_file(brief, tmp_path):
    jfr("scrub", "--exclude-events", "jdk.JVMInformation", brief.path, tmp_path / "less.jfr")
    assert parsers(NEWEST)[0].read([tmp_path / "less.jfr"])[0].samples == brief.samples()


@pytest.mark.parametrize("event", ["cpu", "wall"])
def test_the_converter_makes_collapsed_stacks_of_each_event(rich, tmp_path, event):
    """It recurses for each frame, so it needs a large stack."""
    output = tmp_path / "out.collapsed"
    converter = [JARS_JDK.java, "-Xss16m", "-cp", jfr_parsers(), "one.convert.Main"]
    run([*converter, f"--{event}", rich.path, output])
    counts = re.findall(rb"(?m) (\d+)$", output.read_bytes())
    assert sum(map(int, counts)) == getattr(count_events(rich.samples()), event)


def test_stray_bytes_stay_in_the_file(rich):
    content = rich.path.read_bytes()
    assert b"stray\xff\x80." in content and b"lone\xed\xa0\xbd.\xed\xb8\x80" in content


def test_a_flush_costs_no_more_than_its_samples(tmp_path):
    drip = record(tmp_path, "drip")
    cpu = count_events(drip.samples()).cpu
    wall = sum(s.event == "wall" and n > 0 for flush in drip.flushes for s, n in flush)
    metadata_and_names = 6000
    assert drip.path.stat().st_size < metadata_and_names + 13 * cpu + 19 * wall


@pytest.mark.parametrize(("mode", "content"), [("write", b"earlier"), ("append", b"")])
def test_an_unfit_file_is_refused_and_left_alone(tmp_path, mode, content):
    (tmp_path / "scene.jfr").write_bytes(content)
    assert run([DRIVER, mode, "brief", "1"], cwd=tmp_path, status=1).stderr == "Invalid argument\n"
    assert (tmp_path / "scene.jfr").read_bytes() == content
