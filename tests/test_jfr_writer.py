"""The JFR writer, driven by tests/jfr/driver.c and judged by other people's parsers."""

import json
import re
import time
from collections import Counter
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cache
from pathlib import Path

import pytest

from jdks import BUILD, VERSIONS, Jdk, jfr_parsers, run
from jfr_judges import JARS_JDK, Frame, Sample, count_events, parsers, stack_of

DRIVER = BUILD / "tests" / "jfr" / "jfr_driver"
PARSERS = parsers(*map(Jdk, VERSIONS))
NEWEST = Jdk(VERSIONS[-1])
EVENTS = ["cpu", "wall"]
FRAME_TYPES = ["Interpreted", "JIT compiled", "Inlined", "Native", "C++", "Kernel", "C1 compiled"]
STATES = [
    "STATE_RUNNABLE",
    "STATE_WAITING_IN_NATIVE",
    "STATE_SLEEPING",
    "STATE_IN_OBJECT_WAIT",
    "STATE_PARKED",
    "STATE_BLOCKED_ON_MONITOR_ENTER",
]


def text_of(hexadecimal):
    """What Java makes of a name: one U+FFFD for a lone surrogate, and for each stray run."""
    data = bytes.fromhex(hexadecimal).replace(b"\xc0\x80", b"\0")
    parts = re.split(rb"((?:\xed[\xa0-\xbf][\x80-\xbf])+)", data)
    parts[0::2] = [part.decode(errors="replace") for part in parts[0::2]]
    parts[1::2] = [part.decode(errors="surrogatepass") for part in parts[1::2]]
    return "".join(parts).encode("utf-16", "surrogatepass").decode("utf-16", "replace")


@cache
def frame_of(word):
    class_name, name, signature, line, bci, kind = word.split(",")
    return Frame(
        text_of(class_name).replace("/", "."),
        text_of(name),
        text_of(signature) or "()L;",
        max(int(line), 0),
        int(bci) if signature else 0,
        FRAME_TYPES[int(kind)],
    )


@dataclass
class Recording:
    path: Path
    flushes: list[list[tuple[Sample, int]]]  # what each one added
    began_ns: int
    ended_ns: int

    def samples(self, flushes=None):
        total = Counter()
        for flush in self.flushes[:flushes]:
            for sample, count in flush:
                total[sample] += count
        return +total


def record(folder, scene, seed=1, **options):
    began_ns = time.time_ns()
    output = run([DRIVER, "write", scene, str(seed)], cwd=folder, **options).stdout
    ended_ns = time.time_ns()
    threads, stacks, flushes = [], [], [[]]
    for line in output.splitlines():
        match line.split(" "):
            case ["thread", name]:
                threads.append(text_of(name))
            case ["stack", truncated, *frames]:
                stacks.append(stack_of(tuple(map(frame_of, frames)), truncated == "1"))
            case ["sample", *numbers]:
                event, state, thread, stack, count = map(int, numbers)
                sample = Sample(EVENTS[event], threads[thread], STATES[state], stacks[stack])
                flushes[-1].append((sample, count))
            case ["flush"]:
                flushes.append([])
    return Recording(folder / "scene.jfr", flushes[:-1], began_ns, ended_ns)


@cache
def in_common(stack):
    """JMC has its own words for the frame types."""
    frames = (f._replace(type=f.type.lower().replace("+", "p")) for f in stack.frames)
    return stack_of(tuple(frames), stack.truncated)


@cache
def without_flag(stack):
    return stack_of(stack.frames, None)


def as_seen_by(parser, samples):
    if parser.only_counts:
        return count_events(samples)
    simplify = without_flag if parser.name == "Converter" else in_common
    seen = Counter()
    for sample, count in samples.items():
        seen[sample._replace(stack=simplify(sample.stack))] += count
    return seen


@pytest.fixture(scope="module")
def rich(tmp_path_factory):
    recording = record(tmp_path_factory.mktemp("rich"), "rich", env={"TZ": "EAST-5:30"})
    stacks = {sample.stack for sample in recording.samples()}
    names = {frame.name for stack in stacks for frame in stack.frames}
    assert max(len(stack.frames) for stack in stacks) == 8192
    assert {"pair\U0001f600", "nul\0.\0", "stray\ufffd\ufffd.", "x" * 65535} <= names
    return recording


@dataclass
class Case:
    path: Path
    allowed: list[Counter]
    times: tuple[int, int] | None = None


def finished_files(tmp_path_factory, rich):
    """The joined ones have the same ids for other constants, in chunks that meet."""
    first, second = (record(tmp_path_factory.mktemp("part"), "brief", seed) for seed in (2, 3))
    for parts in [rich], [first, second], [second, rich, first]:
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
        ("surefoot.Statistics", "PT0.000000001S", 2, "PT0.000000003S", 4, 5, 6, 7),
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


@pytest.fixture(scope="module")
def brief(tmp_path_factory):
    return record(tmp_path_factory.mktemp("brief"), "brief")


def test_jfr_view_ranks_the_cpu_samples(brief):
    rows = re.findall(r"(?m)work\d\(.*\) +(\d+) +[\d.]+%$", jfr("view", "hot-methods", brief.path))
    assert sum(map(int, rows)) == count_events(brief.samples()).cpu


def test_jfr_scrub_can_rewrite_a_file(brief, tmp_path):
    jfr("scrub", "--exclude-events", "jdk.JVMInformation", brief.path, tmp_path / "less.jfr")
    assert parsers(NEWEST)[0].read([tmp_path / "less.jfr"])[0].samples == brief.samples()


def test_the_converter_makes_collapsed_stacks(rich, tmp_path):
    output = tmp_path / "out.collapsed"
    run([JARS_JDK.java, "-Xss16m", "-cp", jfr_parsers(), "one.convert.Main", rich.path, output])
    counts = re.findall(rb"(?m) (\d+)$", output.read_bytes())
    assert sum(map(int, counts)) == rich.samples().total()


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
