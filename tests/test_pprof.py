"""Our pprof files, as `go tool pprof` reads them."""

import random
import re
import shutil
from collections import Counter

import pytest

from jdks import run
from profiles import AGENT, ANY_JDK, SUREFOOT, report, workload


def pprof(path, *options):
    result = run(["go", "tool", "pprof", *options, path], timeout=600)  # Go builds it at first
    assert result.stderr == ""
    return result.stdout


def top(path, *options):
    """The self and total value of each function."""
    table = pprof(path, "-top", "-nodefraction=0", *options)
    row = r"^ *(\d+)(?:ns)? +\S+% +\S+% +(\d+)(?:ns)? +\S+%  (.*?)(?: \((?:partial-)?inline\))?$"
    return {name: (int(own), int(total)) for own, total, name in re.findall(row, table, re.M)}


def expected_top(profile, unit=1):
    own, total = Counter(), Counter()
    for places, count in profile.stacks.items():
        frames = [re.sub(r":\d+$", "", place) for place in places]
        own[frames[-1]] += count * unit
        total.update(dict.fromkeys(frames, count * unit))
    assert total
    return {name: (own[name], total[name]) for name in total}


def convert(source, output):
    run([SUREFOOT, "report", source, "-o", output])
    return output


@pytest.fixture(scope="module")
def recording(classes, tmp_path_factory):
    path = tmp_path_factory.mktemp("pprof") / "app.jfr"
    agent = f"-agentpath:{AGENT}=event=cpu,interval=1ms,wall=5ms,file={path}"
    run([ANY_JDK.java, agent, *workload(classes, "shares")])
    return path


@pytest.fixture(scope="module")
def converted(recording):
    return convert(recording, recording.with_suffix(".pprof"))


@pytest.mark.parametrize(
    ("event", "count", "interval"), [("cpu", "samples", 10**6), ("wall", "wall_samples", 5 * 10**6)]
)
def test_each_function_has_the_same_totals(recording, converted, event, count, interval):
    profile = report(recording, "--lines", "-e", event)
    assert top(converted, f"-sample_index={count}") == expected_top(profile)
    assert top(converted, f"-sample_index={event}", "-unit=ns") == expected_top(profile, interval)


def test_labels_select_threads_and_states(recording, converted):
    main = top(converted, "-sample_index=wall_samples", "-tagfocus=thread=^main$")
    assert main == expected_top(report(recording, "--lines", "-e", "wall", "--thread", "main"))
    running = top(converted, "-sample_index=wall_samples", "-tagfocus=state=^running$")
    assert "Workload.major" in running
    assert "java.lang.ref.Finalizer$FinalizerThread.run" not in running


def test_header_lines_and_inlined_frames(converted):
    raw = pprof(converted, "-raw")
    assert "PeriodType: cpu nanoseconds\nPeriod: 1000000\nTime: 20" in raw
    assert "\nDuration: " in raw
    assert "samples/count cpu/nanoseconds[dflt] wall_samples/count wall/nanoseconds" in raw
    assert re.search(r"M=1 Workload\.major :[1-9]", raw)
    assert re.search(r"M=1 \S+ :[1-9].*\n {8,}\S+ :[1-9]", raw)


def test_collapsed_text_has_only_counts(tmp_path):
    (tmp_path / "in.collapsed").write_text("a;b 3\na;c<int> 4\n")
    output = convert(tmp_path / "in.collapsed", tmp_path / "out.pb.gz")
    assert top(output) == {"a": (0, 7), "b": (3, 3), "c<int>": (4, 4)}


def test_stacks_that_share_outer_frames_keep_their_own_locations(tmp_path):
    draw = random.Random(1)
    words = ["a.A.f_[j]", "a.A.g_[i]", "a.A.h_[i]"]
    stacks = {("a.A.main_[j]", *draw.choices(words, k=draw.randint(0, 6))) for _ in range(300)}
    lines = sorted(";".join(stack) + " 1\n" for stack in stacks)
    draw.shuffle(lines)
    (tmp_path / "in.collapsed").write_text("".join(lines))
    traces = pprof(convert(tmp_path / "in.collapsed", tmp_path / "out.pprof"), "-traces")
    read = [
        tuple(
            f"{name}_[{'i' if inline else 'j'}]"
            for name, inline in re.findall(r"(a\.A\.\w+)( \(inline\))?", trace)[::-1]
        )
        for trace in traces.split("-----------+")[1:-1]
    ]
    assert sorted(read) == sorted(stacks)


def test_agent_writes_it(classes, tmp_path):
    agent = f"-agentpath:{AGENT}=interval=1ms,file={tmp_path}/app.pb.gz"
    run([ANY_JDK.java, agent, *workload(classes, "shares")])
    assert top(tmp_path / "app.pb.gz", "-sample_index=samples")["Workload.major"][1] > 0


def test_draft_keeps_both_dots(converted, tmp_path):
    old = shutil.copy(converted, tmp_path / "app.pb.gz")
    run([SUREFOOT, "record", "-o", old, "--", ANY_JDK.java, "NoSuchClass"], status=1)
    assert len(list(tmp_path.glob("app.new-????????.pb.gz"))) == 1


def test_full_disk_is_an_error(recording, tmp_path):
    (tmp_path / "full.pprof").symlink_to("/dev/full")
    result = run([SUREFOOT, "report", recording, "-o", tmp_path / "full.pprof"], status=1)
    assert "No space left on device" in result.stderr
