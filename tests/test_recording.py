"""The agent's JFR files: who can read them, and what they survive."""

import os
import re
import signal

import pytest

import harness
from attaching import started, until
from jdks import ROOT, run
from jfr_judges import counts_by_judge, counts_in_summary, own_counts
from profiles import AGENT, ANY_JDK, SUREFOOT, Profile, report, workload


@pytest.mark.long(but_on=[25])
def test_every_parser_agrees_with_the_summary(jdk, classes, tmp_path):
    path = tmp_path / "out.jfr"
    options = ["-e", "cpu,wall", "-i", "1ms", "-o", path]
    result = run([SUREFOOT, "record", *options, "--", jdk.java, *workload(classes, "names")])
    counts = counts_in_summary(result.stderr)
    assert min(counts) > 0
    assert set(counts_by_judge(path, jdk).values()) == {counts}


def test_every_parser_takes_frames_of_the_vdso(tmp_path):
    path = tmp_path / "out.jfr"
    agent = f"-agentpath:{AGENT}=interval=1ms,file={path}"
    run([ANY_JDK.java, agent, *harness.workload("Clock", 0.3)])
    assert report(path).matching("vdso|clock_gettime") > 0
    assert len(set(counts_by_judge(path, ANY_JDK).values())) == 1


@pytest.mark.long(but_on=[8])
def test_killed_jvm_leaves_all_but_its_last_second(jdk, classes, tmp_path):
    path = tmp_path / "out.jfr"
    agent = f"-agentpath:{AGENT}=event=cpu+wall,interval=1ms,file={path}"
    with started([jdk.java, agent, *workload(classes, "idle")]) as jvm:
        assert jvm.stdout.readline() == "ready\n"
        until(lambda: own_counts(path).cpu >= 100)  # with no dump, and no exit
        os.kill(jvm.pid, signal.SIGKILL)
        jvm.wait()
    assert len(set(counts_by_judge(path, jdk).values())) == 1
    assert report(path, "-e", "cpu").matching(r"Workload\.burn") > 50


def test_duration_ends_the_recording_and_not_the_program(tmp_path):
    path = tmp_path / "out.jfr"
    options = ["-e", "wall", "-d", "300ms", "-o", path]
    result = run([SUREFOOT, "record", *options, "--", ANY_JDK.java, *harness.workload("Waits", 1)])
    assert "seconds=1." in result.stdout
    assert report(path, "--thread", "main").total == pytest.approx(30, abs=15)


def test_minute_is_a_minute(classes, tmp_path):
    path = tmp_path / "out.jfr"
    options = ["-d", "1m", "-i", "1ms", "-o", path]
    run([SUREFOOT, "record", *options, "--", ANY_JDK.java, *workload(classes, "shares")])
    assert report(path).matching(r"Workload\.major") > 400


def test_rotation_by_time_loses_nothing(tmp_path):
    agent = f"-agentpath:{AGENT}=event=wall,loop=1s,file=app.jfr"
    run([ANY_JDK.java, agent, *harness.workload("Waits", 3)], cwd=tmp_path)
    files = sorted(tmp_path.iterdir())
    assert len(files) >= 2
    assert all(re.fullmatch(r"app-\d{8}T\d{6}Z-\d+-00000\d\.jfr", file.name) for file in files)
    for file in files[:2]:  # each names its Java and C frames anew
        assert report(file, "--thread", "main").matching(r"Waits\.perform.*;JVM_Sleep") > 0
    joined = tmp_path / "all.jfr"
    joined.write_bytes(b"".join(file.read_bytes() for file in files))
    assert report(joined, "--thread", "main").matching(r"Waits\.perform") == pytest.approx(300, 0.1)


def test_rotation_by_size_keeps_the_newest(tmp_path):
    stranger = tmp_path / "app-old.jfr"
    stranger.touch()
    agent = f"-agentpath:{AGENT}=interval=100us,memlimit=2m,filesize=64k,keep=2,file=app.jfr"
    run([ANY_JDK.java, agent, *harness.workload("Novelty", 10_000)], cwd=tmp_path)
    *series, last = sorted(tmp_path.iterdir())
    numbers = [int(file.stem[-6:]) for file in series]
    assert last == stranger
    assert numbers[0] > 1 and numbers == [numbers[0], numbers[0] + 1]
    assert own_counts(series[0]).cpu > 0


def test_full_disk_stops_the_recording_and_nothing_else(tmp_path):
    if os.geteuid() != 0:
        pytest.skip("mounting a small file system needs root")
    script = 'mount -t tmpfs -o size=400k none disk && "$@" && cp disk/out.jfr .'
    (tmp_path / "disk").mkdir()
    agent = f"-agentpath:{AGENT}=interval=200us,memlimit=1m,file=disk/out.jfr"
    java = [ANY_JDK.java, agent, *harness.workload("Novelty", 20_000)]
    result = run(["unshare", "--mount", "sh", "-c", script, "sh", *java], cwd=tmp_path)
    assert "the recording has stopped" in result.stderr
    assert "No space left on device" in result.stderr
    assert result.stdout.startswith("unloaded classes: ")
    counts = set(counts_by_judge(tmp_path / "out.jfr", ANY_JDK).values())
    assert len(counts) == 1 and counts.pop().cpu > 0


@pytest.mark.long(but_on=[11])
def test_unloaded_classes_keep_their_names_in_little_memory(jdk, tmp_path):
    """The stacks take several times the limit, so it holds only because memory is used again."""
    path = tmp_path / "out.jfr"
    agent = f"-agentpath:{AGENT}=interval=250us,memlimit=2m,file={path}"
    result = run([jdk.java, agent, *harness.workload("Novelty", 20_000)])
    assert harness.value_after("unloaded classes: ", result.stdout) >= 19_000
    profile = report(path, "--thread", "main")
    in_copy = profile.matching(r"^Novelty\.main;Novelty\$Once\d{7}\.accept;Novelty\.left")
    assert in_copy == profile.matching(r"^Novelty\.main;.*Novelty\.left") > 300
    assert report(path).matching(r"memory limit|\[unknown\]") == 0
    assert path.read_bytes().count(b"FLR\0") > 1


@pytest.mark.parametrize("version", [1])
@pytest.mark.parametrize("event", ["cpu", "wall"])
def test_recording_of_each_released_format_opens_whole(version, event, tmp_path):
    path = ROOT / "tests" / "recordings" / f"format-{version}.jfr"
    output = tmp_path / "out.collapsed"
    run([SUREFOOT, "report", path, "-e", event, "-o", output])
    assert Profile.read(output) == Profile.read(path.with_suffix(f".{event}.collapsed"))
