"""`surefoot report`, on recordings of known content and on those of the JDK and async-profiler."""

import gzip
import json
import os
import re
import struct
import subprocess
from collections import Counter

import pytest

from attaching import resident, running, surefoot
from jdks import BUILD, CACHE, Jdk, run
from jfr_judges import Counts, Parser, count_events, counts_in_summary, own_counts
from jfr_scenes import STATES, record, text_of

SUREFOOT = BUILD / "bin" / "surefoot"
ASYNC_PROFILER = CACHE / "async-profiler" / "linux-x64" / "libasyncProfiler.so"
HEADER_SIZE = 68
WRONG_CALL = 2


def report(*arguments, **options):
    return run([SUREFOOT, "report", *arguments], **options)


def unescape(name):
    """Gives the text that Java's parsers make of the same bytes."""

    def original(match):
        if match[1]:
            return chr(int(match[1], 16)).encode(errors="surrogatepass")
        return bytes([int(match[2], 16)])

    return text_of(re.sub(rb"\\u(\w{4})|\\x(\w\w)", original, name.encode()).hex())


def collapsed(recording, *options):
    output = recording.with_suffix(".collapsed")
    report(recording, "-o", output, *options)
    stacks = Counter()
    for line in output.read_bytes().decode().splitlines():
        frames, count = line.rsplit(" ", 1)
        names = (unescape(name) if "\\" in name else name for name in frames.split(";"))
        stacks[tuple(names)] += int(count)
    return stacks


def name_of(frame):
    name = frame.name or "[unknown]"
    if frame.type == "Kernel":
        return f"{name}_[k]"
    if frame.descriptor.endswith(")L;") or not frame.class_name or not frame.name:
        return name
    stable = re.sub(r"([+.]0x[\da-f]+)?(\.\d+)?$", "", frame.class_name)
    return re.sub(r"(?<=\$\$Lambda)\$\d+$", "", stable) + f".{name}"


def expected_stacks(samples, event, thread=None):
    stacks = Counter()
    for sample, count in samples.items():
        if sample.event == event and thread in (None, sample.thread):
            marker = ["[incomplete: depth limit]"] if sample.stack.truncated else []
            stacks[*marker, *map(name_of, reversed(sample.stack.frames))] += count
    return stacks


@pytest.fixture
def save(tmp_path):
    def write(*parts):
        (tmp_path / "app.jfr").write_bytes(b"".join(parts))
        return tmp_path / "app.jfr"

    return write


@pytest.mark.parametrize("event", ["cpu", "wall"])
def test_every_stack_comes_back(rich, event):
    expected = expected_stacks(rich.samples(), event)
    assert any(stack[-1].endswith("_[k]") for stack in expected)
    assert collapsed(rich.path, "-e", event) == expected


def test_collapsed_stacks_are_of_cpu_unless_asked(brief, tmp_path):
    assert collapsed(brief.path) == expected_stacks(brief.samples(), "cpu")
    assert "add -e wall" in report(brief.path, "-o", tmp_path / "x.collapsed").stderr


def test_threads_are_selected_by_name(brief):
    stacks = collapsed(brief.path, "-e", "wall", "--thread", "*-1-3")
    assert stacks and stacks == expected_stacks(brief.samples(), "wall", "thread-1-3")
    assert "it has 'thread-1-0', " in report(brief.path, "--thread", "main", status=1).stderr


def test_stacks_are_selected_by_their_frames(rich):
    everything = expected_stacks(rich.samples(), "cpu")
    names = Counter(name for stack in everything for name in set(stack) if name.isascii())
    a, b, c = [name for name, _ in names.most_common() if re.fullmatch(r"[\w.]+", name)][:3]
    wanted = {s: n for s, n in everything.items() if (a in s or b in s) and c not in s}
    assert 0 < len(wanted) < len(everything)
    assert collapsed(rich.path, "-I", a, "--include", f"?{b[1:]}", "-X", c) == wanted
    marker = "[incomplete: depth limit]"
    assert collapsed(rich.path, "-I", marker) == {
        s: n for s, n in everything.items() if marker in s
    }
    assert "must match a frame's whole name" in report(rich.path, "-I", a[1:], status=1).stderr
    assert "leaves no sample" in report(rich.path, "-X", "*", status=1).stderr


def test_the_times_before_and_after_a_moment_have_each_sample_once(classes, tmp_path):
    command = ["-e", "cpu,wall", "-o", "app.jfr", "--", Jdk(21).java, "-cp", classes, "Spinner"]
    run([SUREFOOT, "record", *command], cwd=tmp_path)
    path = tmp_path / "app.jfr"
    for event in "cpu", "wall":
        before, after = (collapsed(path, "-e", event, side, "250ms") for side in ("--to", "--from"))
        assert before and after and before + after == collapsed(path, "-e", event)
    # Its wall samples are one long run, which has to be split.
    idle = collapsed(
        path, "-e", "wall", "--thread", "Finalizer", "--from", "300ms", "--to", "400ms"
    )
    assert 5 <= idle.total() <= 15
    newer = record(tmp_path, "brief").path.read_bytes()
    (tmp_path / "joined").write_bytes(gzip.compress(newer + path.read_bytes()))
    assert collapsed(tmp_path / "joined", "--to", "250ms") == collapsed(path, "--to", "250ms")
    output = tmp_path / "x.collapsed"
    waiting = ["-I", "*.waitForReferencePendingList", "-X", "*_[[]k]", "--from", "300ms"]
    assert "add -e wall" in report(path, *waiting, "-o", output, status=1).stderr
    assert "has no sample in that time: it lasts" in report(path, "--from", "1h", status=1).stderr


def test_the_summary_has_seconds_states_threads_and_incomplete_shares(rich):
    samples = rich.samples()
    counts = count_events(samples)
    cpu, wall = report(rich.path).stdout.split("\nWall:")
    assert f"{counts.cpu} of 0.01 ms, covering {counts.cpu / 1e5:.2f} s" in cpu
    assert f"{counts.wall} samples of 20 ms, covering {counts.wall / 50:.2f} thread-seconds" in wall
    for event, text in ("cpu", cpu), ("wall", wall):
        cut = sum(n for s, n in samples.items() if s.event == event and s.stack.truncated)
        assert cut and f"Incomplete: {100 * cut / getattr(counts, event):.2f}%" in text
    words = ["running", "in native wait", "sleeping", "in Object.wait", "parked", "blocked on lock"]
    seconds = Counter()
    for sample, count in samples.items():
        if sample.event == "wall":
            seconds[words[STATES.index(sample.state)]] += count / 50
    rows = re.findall(r"(?m)% +([\d.]+) s  (.+)$", wall)
    assert {word: float(time) for time, word in rows} == pytest.approx(seconds)
    pool = sum(n for s, n in samples.items() if s.event == "wall" and "thread-1-" in s.thread)
    assert re.search(rf" {pool / 50:.2f} .* thread-1-\* \(\d+ names\)", wall)


def test_names_stay_text_in_every_report(rich, tmp_path):
    texts = [report(rich.path).stdout, report(rich.path, "--thread", "none", status=1).stderr]
    for name in "all.txt", "all.collapsed":
        report(rich.path, "-o", tmp_path / name)
        texts.append((tmp_path / name).read_bytes().decode())
        for escaped in r"line\u000abreak\u003b", r"stray\xff\x80", r"\u001b[2J\u009b\u202e":
            assert escaped in texts[-1]
    for text in texts:
        assert not re.search("[\0-\t\v-\x1f\x7f-\x9f\u202e]", text)


def test_joined_recordings_add_up(brief, save, tmp_path):
    other = record(tmp_path, "brief", seed=2)
    joined = save(*(part.path.read_bytes() for part in (brief, other, brief)))
    samples = brief.samples() + other.samples() + brief.samples()
    assert collapsed(joined, "-e", "wall") == expected_stacks(samples, "wall")
    assert "of 2 JVMs" in report(joined).stdout


def test_memory_does_not_grow_with_the_chunks(brief, save):
    copies, limit = 2000, 16 << 20
    joined = save(brief.path.read_bytes() * copies)
    assert joined.stat().st_size > 2 * limit
    summary = run(["prlimit", f"--as={limit}", SUREFOOT, "report", joined]).stdout
    assert counts_in_summary(summary) == tuple(copies * n for n in count_events(brief.samples()))


def test_a_wide_recording_takes_memory_in_proportion_and_a_lack_is_reported(tmp_path):
    count = 100_000
    run([BUILD / "tests" / "jfr" / "jfr_wide", str(count)], cwd=tmp_path)
    command = [SUREFOOT, "report", tmp_path / "wide.jfr"]
    size = (tmp_path / "wide.jfr").stat().st_size
    summary = run(["prlimit", f"--as={20 * size}", *command]).stdout
    assert counts_in_summary(summary) == (count, count)
    assert "out of memory" in run(["prlimit", f"--as={4 * size}", *command], status=1).stderr


@pytest.mark.long
def test_a_large_chunk_is_read_in_place_and_its_loss_is_reported(tmp_path):
    count, wide = 400_000, tmp_path / "wide.jfr"
    run([BUILD / "tests" / "jfr" / "jfr_wide", str(count)], cwd=tmp_path)
    assert wide.stat().st_size > 32 << 20
    assert counts_in_summary(report(wide).stdout) == (count, count)
    saboteur = {"LD_PRELOAD": BUILD / "tests" / "jfr" / "libcut_while_mapped.so"}
    result = report(wide, "-o", "app.txt", cwd=tmp_path, env=saboteur, status=1)
    assert "cut short while it was being read" in result.stderr
    assert [file.name for file in tmp_path.iterdir()] == ["wide.jfr"]


def first_chunk_size(content):
    return struct.unpack_from(">Q", content, 8)[0]


def test_a_file_cut_anywhere_keeps_its_whole_chunks_and_invents_nothing(brief, save):
    content = brief.path.read_bytes()
    boundary = first_chunk_size(content)
    least, most = (expected_stacks(brief.samples(flushes), "wall") for flushes in (4, None))
    totals = []
    for size in [boundary + 2, boundary + 30, *range(boundary + HEADER_SIZE, len(content), 97)]:
        path = save(content[:size])
        assert re.search("is cut short.*the report has what is whole", report(path).stderr), size
        stacks = collapsed(path, "-e", "wall")
        assert least <= stacks <= most, size
        totals.append(stacks.total())
    assert totals == sorted(totals) and len(set(totals)) > 2


@pytest.mark.parametrize(
    ("offset", "damage", "message"),
    [
        (0, b"junk", "has no recording from byte"),
        (4, b"\0\7", "has JFR version 7.0"),
        (8, bytes(8), "is damaged at byte"),
        (16, bytes(16), "has a chunk that its recorder has not finished"),
        (HEADER_SIZE, bytes(8), "is damaged at byte"),
        (1000, b"\xff" * 2000, "is damaged at byte"),
    ],
    ids=["magic", "version", "size", "offsets", "events", "metadata"],
)
def test_damage_is_named_and_the_chunks_before_it_count(brief, save, offset, damage, message):
    content = brief.path.read_bytes()
    at = first_chunk_size(content) + offset
    result = report(save(content[:at], damage, content[at + len(damage) :]))
    assert message in result.stderr and "the report has what is whole" in result.stderr
    assert counts_in_summary(result.stdout) == count_events(brief.samples(4))


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda content: b"", "is empty"),
        (lambda content: b"Dear Sir\n", "is neither a JFR recording nor collapsed stacks"),
        (lambda content: gzip.compress(content)[:-8] + bytes(8), "its gzip data is damaged"),
        (lambda content: gzip.compress(content) + content, "or other data follows it"),
        (lambda content: content[:40], "is cut short, in the header"),
        (lambda content: content[:2000], "is cut short"),
        (lambda content: content[:4] + b"\0\0\0\x09" + content[8:], "has JFR version 0.9"),
    ],
    ids=["empty", "text", "gzip", "gzip and more", "header", "metadata", "version"],
)
def test_a_file_with_nothing_to_read_leaves_the_output_alone(brief, save, tmp_path, spoil, message):
    output = tmp_path / "earlier.collapsed"
    output.write_text("earlier 1\n")
    result = report(save(spoil(brief.path.read_bytes())), "-o", output, status=1)
    assert message in result.stderr and "app.jfr" in result.stderr
    assert output.read_text() == "earlier 1\n"
    assert sorted(os.listdir(tmp_path)) == ["app.jfr", "earlier.collapsed"]


def test_a_gzipped_recording_reads_like_a_plain_one_and_may_be_cut(brief, save):
    content = brief.path.read_bytes()
    whole = expected_stacks(brief.samples(), "wall")
    assert collapsed(save(gzip.compress(content) * 2), "-e", "wall") == whole + whole
    packed = gzip.compress(content, compresslevel=0)
    for size in first_chunk_size(content) + 15, len(packed) - 3000, len(packed) - 4:
        path = save(packed[:size])
        assert "lacks the end of its gzip data" in report(path).stderr
        stacks = collapsed(path, "-e", "wall")
        assert expected_stacks(brief.samples(4), "wall") <= stacks <= whole


def test_a_size_that_leads_back_to_the_first_chunk_does_not_hang_a_filter_of_time(brief, save):
    data = brief.path.read_bytes()
    (first,) = struct.unpack_from(">Q", data, 8)
    path = save(data[: first + 8], struct.pack(">Q", 2**64 - first), data[first + 16 :])
    assert collapsed(path, "--to", "1h") == collapsed(path)


def test_a_gzipped_chunk_takes_only_the_memory_of_what_is_there(brief, save):
    content = brief.path.read_bytes()[: first_chunk_size(brief.path.read_bytes())]
    boastful = save(gzip.compress(content[:8] + struct.pack(">Q", 1 << 29) + content[16:]))
    result = run(["prlimit", f"--as={32 << 20}", SUREFOOT, "report", boastful])
    assert "is cut short" in result.stderr


def test_our_collapsed_stacks_come_back_as_they_are(rich, tmp_path):
    first, second = tmp_path / "first.collapsed", tmp_path / "second.collapsed"
    report(rich.path, "-o", first)
    report(first, "-o", second)
    assert second.read_bytes() == first.read_bytes()
    stacks = [line.rsplit(b" ", 1)[0].split(b";") for line in first.read_bytes().splitlines()]
    assert stacks == sorted(stacks)


CLEAN = b"main;operator new 3\nmain;a.B.c 4\nmain;operator new 2\n"


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.rstrip(),
        b"\xef\xbb\xbf" + CLEAN.replace(b"\n", b"\r\n"),
        b"\n# by hand\n" + CLEAN.replace(b"\n", b" \n\n") + b"unused 0\n",
        CLEAN.replace(b" 4", b"\t 4"),
        CLEAN.replace(b"a.B.c", b"a/B.c:12_[j]"),
        gzip.compress(CLEAN, mtime=0),
    ],
    ids=["clean", "no last newline", "windows", "blank", "tab", "async-profiler", "gzip"],
)
def test_collapsed_stacks_read_alike_however_they_were_saved(save, content):
    assert collapsed(save(content)) == {("main", "operator new"): 5, ("main", "a.B.c"): 4}


def test_only_java_names_of_collapsed_stacks_are_rewritten(save):
    line = b"A$$Lambda$7/0x00007f.run_[i];/lib/libC.so.6;f.part.0;g.cold;read_[k];\x1b[2J 1\n"
    (stack,) = collapsed(save(line))
    assert stack == ("A$$Lambda.run", "/lib/libC.so.6", "f.part.0", "g.cold", "read_[k]", "\x1b[2J")
    assert "\x1b" not in report(save(line)).stdout


@pytest.mark.parametrize(
    ("content", "options", "status", "message"),
    [
        (CLEAN + b"main;a.", [], 0, "is cut short, in line 4"),
        (gzip.compress(CLEAN + b"a 123\n", 0)[:-10], [], 0, "is cut short, in line 4"),
        (CLEAN + b"main 1.5\n", [], 1, "no whole number of samples at its end in line 4"),
        (CLEAN.decode().encode("utf-16"), [], 1, "UTF-16"),
        (CLEAN + b"a 99999999999999999999\n", [], 1, "samples by line 4, which is the limit"),
        (b";" * (1 << 20) + b" 1\n", [], 1, "over 1048576 frames in line 1"),
        (gzip.compress(b"a" * (1 << 20)) * 1000, [], 1, "limit of 64 MB"),
        (CLEAN, ["--thread", "main"], 1, "have no threads"),
        (CLEAN, ["--to", "1s"], 1, "have no times"),
        (CLEAN, ["-e", "wall"], 1, "have no events"),
        (CLEAN, ["-I", "absent"], 1, "passes --include"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_collapsed_stacks_lack_is_named(save, content, options, status, message):
    result = report(save(content), *options, status=status)
    assert message in result.stderr
    assert counts_in_summary(result.stdout).cpu == (0 if status else 9)


def test_a_newer_format_is_refused(brief, save):
    format_pid_and_start = b"\x01\x01\x95\x9a\xef\x3a"
    content = brief.path.read_bytes().replace(
        format_pid_and_start, b"\2" + format_pid_and_start[1:]
    )
    assert re.search("has format 2.*use a newer Surefoot", report(save(content), status=1).stderr)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "report needs a recording"),
        (["absent.jfr"], "cannot read 'absent.jfr': No such file"),
        (["."], "is a folder"),
        (["pipe.jfr"], "is a pipe or a device"),
        (["app.jfr", "app.jfr"], "join them with cat"),
        (["app.jfr", "-o", "absent/x.collapsed"], "its folder does not exist"),
        (["app.jfr", "-o", "x.svg"], "unknown format for 'x.svg': end the name with"),
        (["app.jfr", "-o", "x.jfr"], "end the name with .html, .pprof, .pb.gz, .collapsed or .txt"),
        (["app.jfr", "-o", "link.txt"], "is the recording itself"),
        (["app.jfr", "-e", "cpu,wall", "-o", "x.collapsed"], "holds one event"),
        (["app.jfr", "-e", "heat"], "unknown event"),
        (["app.jfr", "-i", "1ms"], "not for report"),
        (["app.jfr", "--to", "1s", "--from", "2s"], "--from must be before --to"),
        (["app.jfr", "--from", "10:30"], "needs a number and a unit"),
        (["app.jfr", "--include", ""], "needs a frame's name or a pattern"),
        (["app.jfr", *["-Xa"] * 17], "at most 16 patterns"),
    ],
    ids=lambda value: " ".join(value) if isinstance(value, list) else "",
)
def test_a_wrong_call_is_caught_before_the_file_is_read(save, tmp_path, arguments, message):
    (tmp_path / "link.txt").symlink_to(save(b"unread"))
    os.mkfifo(tmp_path / "pipe.jfr")
    assert message in report(*arguments, cwd=tmp_path, status=WRONG_CALL).stderr
    assert sorted(os.listdir(tmp_path)) == ["app.jfr", "link.txt", "pipe.jfr"]


def run_unheard(folder, *arguments):
    """Returns the status of a command whose stderr is a pipe that nobody reads."""
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer) as pipe:
        return subprocess.run([SUREFOOT, *arguments], cwd=folder, stderr=pipe).returncode


@pytest.mark.parametrize(("command", "inputs"), [("report", 1), ("diff", 2)])
def test_an_output_is_replaced_though_nobody_reads_the_summary(brief, tmp_path, command, inputs):
    (tmp_path / "x.txt").write_text("earlier")
    assert run_unheard(tmp_path, command, *[brief.path] * inputs, "-o", "x.txt") == 0
    assert os.listdir(tmp_path) == ["x.txt"] and "App" in (tmp_path / "x.txt").read_text()


def test_dump_and_stop_replace_theirs_too(classes, tmp_path):
    with running(resident(classes)) as jvm:
        surefoot("start", "-i", "1ms", jvm)
        jvm.wait_for_samples()
        for command in "dump", "stop":
            (tmp_path / "x.txt").write_text("earlier")
            assert run_unheard(tmp_path, command, "-o", "x.txt", str(jvm)) == 0
            assert "Samples:" in (tmp_path / "x.txt").read_text()


def test_a_summary_that_cannot_be_printed_is_a_failure(brief):
    result = run(["sh", "-c", '"$0" report "$1" >/dev/full', SUREFOOT, brief.path], status=1)
    assert "cannot print the summary: No space left" in result.stderr


def record_by_other(jdk, classes, folder, option):
    run([jdk.java, option, "-cp", classes, "Spinner"], cwd=folder)
    return folder / "other.jfr"


def record_by_jdk(jdk, classes, folder):
    option = "-XX:StartFlightRecording=filename=other.jfr,settings=profile"
    return record_by_other(jdk, classes, folder, option)


@pytest.mark.long(but_on=[11, 25])
def test_a_recording_of_the_jdk_reads_as_in_its_own_parser(jdk, classes, tmp_path):
    path = record_by_jdk(jdk, classes, tmp_path)
    samples = Parser("RecordingFile", jdk).read([path])[0].samples
    stacks = collapsed(path)
    assert stacks == expected_stacks(samples, "cpu")
    assert any("Spinner$$Lambda.run" in stack for stack in stacks)
    assert f"{stacks.total()} of 10 ms" in report(path).stdout
    assert "has no wall samples, only cpu" in report(path, "-e", "wall", status=1).stderr


def test_the_jdks_cpu_time_samples_count_as_in_its_own_tool(brief, classes, save, tmp_path):
    jdk, event = Jdk(25), "jdk.CPUTimeSample"
    option = f"-XX:StartFlightRecording=filename=other.jfr,{event}#enabled=true"
    path = record_by_other(jdk, classes, tmp_path, option)
    listing = run([jdk.home / "bin" / "jfr", "print", "--json", "--events", event, path]).stdout
    samples = [event["values"] for event in json.loads(listing)["recording"]["events"]]
    seconds = sum(float(sample["samplingPeriod"].strip("PTS")) for sample in samples)
    summary = report(path).stdout
    assert counts_in_summary(summary).cpu == len(samples) > 0
    assert float(re.search(r"covering ([\d.]+) s", summary)[1]) == pytest.approx(seconds, abs=0.01)
    of_main = sum(sample["eventThread"]["javaName"] == "main" for sample in samples)
    assert collapsed(path, "--thread", "main").total() == of_main
    joined = save(brief.path.read_bytes(), path.read_bytes())
    assert " of 0.01 ms" in report(joined, "-e", "cpu", "--thread", "thread-*").stdout


def test_recordings_of_unlike_intervals_add_up_in_time(brief, classes, save, tmp_path):
    other = record_by_jdk(Jdk(21), classes, tmp_path)
    ours, theirs = count_events(brief.samples()), own_counts(other)
    for parts in (brief.path, other), (other, brief.path):
        summary = report(save(*(part.read_bytes() for part in parts))).stdout
        assert counts_in_summary(summary) == (ours.cpu + 1000 * theirs.cpu, ours.wall)
        assert "intervals differ" in summary


def record_by_async_profiler(classes, folder, options):
    option = f"-agentpath:{ASYNC_PROFILER}=start,{options},file=other.jfr"
    return record_by_other(Jdk(21), classes, folder, option)


def test_a_recording_of_async_profiler_reads_as_in_the_jdks_parser(classes, tmp_path):
    path = record_by_async_profiler(classes, tmp_path, "event=cpu,interval=2ms,wall=7ms")
    samples = Parser("RecordingFile", Jdk(21)).read([path])[0].samples
    for event in "cpu", "wall":
        stacks = collapsed(path, "-e", event)
        assert stacks == expected_stacks(samples, event)
        assert any("Spinner$$Lambda.run" in stack for stack in stacks)
    summary = report(path).stdout
    assert " of 2 ms" in summary and " samples of 7 ms" in summary


def test_async_profilers_unbatched_wall_samples_are_no_cpu_time(classes, tmp_path):
    path = record_by_async_profiler(classes, tmp_path, "event=wall,interval=7ms,nobatch")
    execution_samples = Parser("Tool", Jdk(21)).counts([path])[0].cpu
    assert execution_samples > 0 and own_counts(path) == Counts(cpu=0, wall=execution_samples)
    assert "has no cpu samples, only wall" in report(path, "-e", "cpu", status=1).stderr
