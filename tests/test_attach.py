"""`surefoot record`, `start`, `dump`, `stop`, `status` and `list` on a JVM that is running."""

import os
import pty
import re
import shutil
import signal
import uuid
from collections import Counter

import pytest

from attaching import (
    OLD_CONTENT,
    WORK,
    children_of,
    has_ended,
    recording,
    resident,
    running,
    started,
    surefoot,
    until,
)
from jdks import run
from profiles import AGENT, ANY_JDK, SUREFOOT, WORKLOAD_LIBRARY, Profile, report


@pytest.fixture
def jvm(classes):
    with running(resident(classes)) as jvm:
        yield jvm


def test_every_command_in_turn(jdk, classes, output, tmp_path):
    with running(resident(classes, "-Xcheck:jni", jdk=jdk)) as jvm:
        assert surefoot("status", jvm).stdout == f"JVM {jvm} is not being recorded\n"
        assert re.search(rf"^ *{jvm} +\S+ +- +Resident$", surefoot("list").stdout, re.M)
        assert not jvm.agents

        result = surefoot("record", jvm, "-i", "1ms", "-d", "300ms", "-o", output)
        assert Profile.read(output).matching(WORK) > 0
        assert result.stderr.endswith(f"\nWrote {output}\n")
        assert "Samples: " in result.stderr
        assert "\r" not in result.stderr
        assert re.search(rf"^ *{jvm} +\S+ +loaded +Resident$", surefoot("list").stdout, re.M)

        surefoot("start", "-i", "1ms", "--wall", "20ms", "-o", "all.jfr", jvm, cwd=tmp_path)
        jvm.tell("latecomer")
        jvm.wait_for_samples(100)
        assert re.fullmatch(
            rf"JVM {jvm} is being recorded\nEvents:  cpu every 1 ms, wall every 20 ms\n"
            rf"Elapsed: [\d.]+ s\nSamples: \d+\nFile:    {tmp_path}/all.jfr\n",
            surefoot("status", jvm).stdout,
        )
        surefoot("dump", "-o", tmp_path / "early.jfr", jvm)
        jvm.wait_for_samples(100)
        assert surefoot("stop", jvm).stderr.endswith(f"\nWrote {tmp_path}/all.jfr\n")
        assert not jvm.is_recorded
        assert len(jvm.agents) == 1
        assert "surefoot: " not in jvm.end()

    for thread in ("resident-worker-with-a-long-name", "latecomer-with-a-long-name"):
        early = report(tmp_path / "early.jfr", "-e", "cpu", "--thread", thread)
        whole = report(tmp_path / "all.jfr", "-e", "cpu", "--thread", thread)
        assert 0 < early.matching(WORK) < whole.matching(WORK)
    wall = report(tmp_path / "all.jfr", "-e", "wall")
    assert wall.matching(r"^Resident\.main;.*readLine") > 0
    for own_thread in ("surefoot", "surefoot-listen", "surefoot-wall"):
        refusal = surefoot("report", tmp_path / "all.jfr", "--thread", own_thread, status=1)
        assert "no thread with samples" in refusal.stderr
    run([ANY_JDK.home / "bin" / "jfr", "summary", tmp_path / "early.jfr"])
    assert len(list(tmp_path.iterdir())) == 3


def test_lookup_by_name(tmp_path, classes):
    name = f"Main{uuid.uuid4().hex}"
    source = tmp_path / f"{name}.java"
    source.write_text(
        f"package acme; class {name} {{ public static void main(String[] a) throws Exception {{"
        'Class.forName("Resident").getMethod("main", String[].class).invoke(null, (Object) a); }}'
    )
    ANY_JDK.compile([source], tmp_path)
    command = [ANY_JDK.java, "-cp", f"{tmp_path}:{classes}", "-Xss1m", f"acme.{name}", "argument"]
    assert f"is named '{name}'" in surefoot("status", name, status=2).stderr
    with running(command) as first:
        surefoot("start", name)
        assert f"JVM {first} is being recorded" in surefoot("status", f"acme.{name}").stdout
        surefoot("status", name[:-1], status=2)
        with running(command) as second:
            message = surefoot("stop", name, status=2).stderr
        assert f"2 JVMs are named '{name}'" in message
        assert {int(pid) for pid in re.findall(r"^ *(\d+) ", message, re.M)} == {
            first.pid,
            second.pid,
        }


def test_jar_is_named_by_its_file_and_listed_as_text(tmp_path, classes):
    name = f"app-{uuid.uuid4().hex}\033[2J\n"
    jar = tmp_path / f"{name}.jar"
    run([ANY_JDK.home / "bin" / "jar", "cfe", jar, "Resident", "-C", classes, "."])
    with running([ANY_JDK.java, "-jar", jar]) as jvm:
        assert f"JVM {jvm} " in surefoot("status", name).stdout
        assert "\\u001b[2J\\u000a.jar\n" in surefoot("list").stdout


def test_ctrl_c_ends_the_recording_and_keeps_it(jvm, output):
    keyboard, terminal = pty.openpty()
    command = ["env", "--default-signal", "setsid", "--wait", "--ctty", SUREFOOT, "record"]
    command += ["-i", "1ms", "-d", "1h", "-o", output, jvm]
    with started(command, stdin=terminal, stderr=terminal) as process:
        screen = b""
        while not re.search(rb"\rRecording JVM \d+: \d+ s of 3600 s, \d\d+ samples", screen):
            screen += os.read(keyboard, 1000)
        os.write(keyboard, b"\x03")
        assert process.wait(timeout=60) == 0
    os.close(terminal)
    os.close(keyboard)
    assert Profile.read(output).matching(WORK) > 0
    assert not jvm.is_recorded


@pytest.mark.parametrize("duration", [[], ["-d", "1500ms"]], ids=["untimed", "timed"])
def test_killed_command_still_leaves_the_profile(jvm, output, duration):
    with recording(jvm, *duration, "-o", output) as command:
        jvm.wait_for_samples()
        (keeper,) = children_of(command.pid)
        command.kill()
        command.communicate(timeout=60)
    assert jvm.is_recorded or not duration
    until(lambda: has_ended(keeper))
    assert not jvm.is_recorded
    assert Profile.read(output).matching(WORK) > 0


@pytest.mark.parametrize("duration", [[], ["-d", "1500ms"]], ids=["untimed", "timed"])
def test_recording_ends_without_any_process_of_ours(jvm, tmp_path, duration):
    with recording(jvm, *duration, "-o", tmp_path / "out.jfr") as command:
        jvm.wait_for_samples()
        os.kill(*children_of(command.pid), signal.SIGKILL)
        assert command.wait(timeout=60) == 1
    assert jvm.is_recorded or not duration
    until(lambda: not jvm.is_recorded)
    assert report(tmp_path / "out.jfr").matching(WORK) > 0


def test_started_recording_outlives_its_keeper(jvm, output, tmp_path):
    # As a subreaper, the parent of `start` inherits the keeper.
    adopt = "import ctypes, subprocess, sys; ctypes.CDLL(None).prctl(36, 1);"
    adopt += "subprocess.run(sys.argv[1:]); print(flush=True); input()"
    with started(["python3", "-c", adopt, SUREFOOT, "start", "-i1ms", "-o", output, jvm]) as parent:
        parent.stdout.readline()
        (keeper,) = children_of(parent.pid)
        os.kill(keeper, signal.SIGKILL)
        until(lambda: has_ended(keeper))
    jvm.wait_for_samples()
    assert "stop with -o FILE" in surefoot("stop", jvm, status=2).stderr
    surefoot("stop", "-o", output, jvm)
    assert Profile.read(output).matching(WORK) > 0


def test_stop_ends_a_record_command(jvm, output, tmp_path):
    with recording(jvm, "-o", output) as command:
        jvm.wait_for_samples()
        result = surefoot("stop", "-o", tmp_path / "copy.jfr", jvm)
        assert command.wait(timeout=60) == 0
    assert f"Wrote {output}" in result.stderr
    assert Profile.read(output) == report(tmp_path / "copy.jfr")


def test_jvm_that_ends_yields_the_profile(jvm, output):
    socket = jvm.control_socket
    with recording(jvm, "-o", output) as command:
        jvm.wait_for_samples()
        assert socket.stat().st_mode & 0o777 == 0o600
        jvm.end()
        assert command.wait(timeout=60) == 0
    assert Profile.read(output).matching(WORK) > 0
    assert not socket.exists()


def test_started_recording_is_written_when_the_jvm_ends(jvm, output):
    surefoot("start", "-i", "1ms", "-o", output, jvm)
    jvm.wait_for_samples()
    jvm.process.terminate()
    until(lambda: output.read_text() != OLD_CONTENT)
    assert Profile.read(output).matching(WORK) > 0


def test_killed_jvm_loses_neither_profile(jvm, output, tmp_path):
    with recording(jvm, "-o", output) as command:
        jvm.wait_for_samples()
        surefoot("dump", jvm)
        jvm.process.kill()
        _, stderr = command.communicate(timeout=60)
    assert command.returncode == 1
    assert "crashed or was killed" in stderr
    assert output.read_text() == OLD_CONTENT
    (beside,) = tmp_path.glob("out.new-*.collapsed")
    assert Profile.read(beside).matching(WORK) > 0


def test_rotation(jvm, tmp_path):
    surefoot("start", "-i", "1ms", "--loop", "1s", "--keep", "1", "-o", tmp_path / "a.jfr", jvm)
    assert f"File:    {tmp_path}/a-*.jfr\n" in surefoot("status", jvm).stdout
    until(lambda: list(tmp_path.glob(f"a-*-{jvm}-000002.jfr")))
    surefoot("dump", "-o", tmp_path / "now.jfr", jvm)
    run([ANY_JDK.home / "bin" / "jfr", "summary", tmp_path / "now.jfr"])
    assert "series of files" in surefoot("stop", "-o", "b.jfr", jvm, status=2).stderr
    assert f"Wrote {tmp_path}/a-*.jfr" in surefoot("stop", jvm).stderr
    (kept,) = tmp_path.glob("a-*.jfr")
    surefoot("report", kept)


def test_recording_of_agentpath_takes_commands(classes, output, tmp_path):
    own_copy = shutil.copy(AGENT, tmp_path / "renamed.so")
    flags = f"-agentpath:{own_copy}=interval=1ms,file={output}", "-XX:+DisableAttachMechanism"
    with running(resident(classes, *flags)) as jvm:
        jvm.wait_for_samples(100)
        assert f"File:    {output}\n" in surefoot("status", jvm).stdout
        assert "being recorded already" in surefoot("start", jvm, status=2).stderr
        surefoot("dump", "-o", tmp_path / "early.collapsed", jvm)
        assert output.read_text() == OLD_CONTENT
        assert surefoot("stop", jvm).stderr.endswith(f"\nWrote {output}\n")
        whole = Profile.read(output)
        assert 0 < Profile.read(tmp_path / "early.collapsed").total <= whole.total
        surefoot("record", "-d", "50ms", "--recompile", jvm)
        assert not jvm.agents
        jvm.end()
    assert Profile.read(output) == whole


def test_recording_of_a_launch_takes_commands(classes, output):
    command = [SUREFOOT, "record", "-i", "1ms", "-o", output, "--", *resident(classes)]
    with running(command, is_child=True) as jvm:
        jvm.wait_for_samples(100)
        surefoot("dump", jvm)
        surefoot("stop", jvm)
        jvm.end()
    assert Profile.read(output).total >= 100


def test_jcmd_can_start_a_recording(jvm, output):
    jcmd = [ANY_JDK.home / "bin" / "jcmd", jvm, "JVMTI.agent_load", AGENT]
    assert "return code: 0" in run([*jcmd, f'"interval=1ms,recompile,file={output}"']).stdout
    jvm.wait_for_samples(100)
    jvm.end()
    assert Profile.read(output).matching(WORK) > 0


def test_socket_comes_back_after_a_cleaning_of_tmp(jvm):
    surefoot("start", jvm)
    jvm.control_socket.unlink()
    surefoot("stop", jvm)


def test_jvm_that_has_just_been_started(classes, output):
    with started(resident(classes)) as process:
        surefoot("record", "-d", "50ms", "-o", output, process.pid)
        assert process.communicate(timeout=60)[0] == "ready\n"


@pytest.mark.parametrize("flag", ["-Xrs", "-XX:-UsePerfData"])
def test_jvm_with_other_habits(classes, flag):
    with running(resident(classes, flag)) as jvm:
        surefoot("record", "-d", "50ms", jvm)
        jvm.end()


def test_only_one_of_simultaneous_starts_wins(jvm):
    command = [SUREFOOT, "start", jvm]
    with started(command) as a, started(command) as b, started(command) as c:
        assert sorted(process.wait(timeout=60) for process in (a, b, c)) == [0, 2, 2]
    assert jvm.end().count("has been loaded dynamically") == 1


def resources(jvm):
    """What the agent holds between recordings. Threads of the program come and go."""
    links = Counter()
    for fd in (jvm.proc / "fd").iterdir():
        links[re.sub(r":\[\d+\]", "", os.path.realpath(fd).rpartition("/")[2])] += 1
    caught = re.search(r"SigCgt:.*", (jvm.proc / "status").read_text())[0]
    return links["socket"], {name: n for name, n in links.items() if "anon" in name}, caught


def test_cycles_under_load_leave_nothing_behind(jvm, tmp_path):
    """SUREFOOT_CYCLES=2000 makes it a soak."""
    cycle = f'"$0" start -e cpu,wall -i 1ms -o out.jfr {jvm} && "$0" dump {jvm} && "$0" stop {jvm}'
    jvm.tell("churn")
    run(["sh", "-c", cycle, SUREFOOT], cwd=tmp_path)
    assert not jvm.is_recorded
    sockets, *others = resources(jvm)
    count = os.environ.get("SUREFOOT_CYCLES", "50")
    loop = f"for i in $(seq {count}); do {cycle} || exit; done"
    run(["sh", "-c", loop, SUREFOOT], cwd=tmp_path, timeout=1200)
    until(lambda: (now := resources(jvm))[0] <= sockets and list(now[1:]) == others)
    assert (jvm.proc / "timers").read_text() == ""
    assert [path.name for path in tmp_path.iterdir()] == ["out.jfr"]
    assert jvm.end().count("has been loaded dynamically") == 1


def test_file_that_was_deleted_meanwhile_is_written_again(jvm, tmp_path):
    path = tmp_path / "out.jfr"
    surefoot("start", "-i", "1ms", "-o", path, jvm)
    jvm.wait_for_samples()
    path.unlink()
    surefoot("stop", jvm)
    assert report(path).matching(WORK) > 0


def test_file_of_another_running_recording_is_not_replaced(jvm, classes, tmp_path):
    path = tmp_path / "out.jfr"
    surefoot("start", "-o", path, jvm)
    inode = path.stat().st_ino
    with running(resident(classes)) as other:
        result = surefoot("record", "-i", "1ms", "-d", "200ms", "-o", path, other, status=1)
    assert "another JVM is recording into" in result.stderr
    assert path.stat().st_ino == inode
    assert report(next(tmp_path.glob("out.new-*.jfr"))).matching(WORK) > 0


def test_recording_is_saved_if_its_report_cannot_be_written(jvm, tmp_path):
    folder = tmp_path / "folder"
    folder.mkdir()
    surefoot("start", "-i", "1ms", "-o", folder / "out.txt", jvm, env={"TMPDIR": str(tmp_path)})
    jvm.wait_for_samples()
    folder.rmdir()
    message = surefoot("stop", jvm, status=1).stderr
    (saved,) = tmp_path.iterdir()
    assert f"The recording is in {saved}" in message
    assert report(saved).matching(WORK) > 0


def test_pattern_that_matches_no_thread_keeps_the_old_file(jvm, output):
    result = surefoot("record", "-d", "100ms", "--thread", "none", "-o", output, jvm, status=1)
    assert "no thread's name matched" in result.stderr
    assert output.read_text() == OLD_CONTENT


def test_cost_follows_what_is_sampled_and_not_what_is_loaded(jvm, tmp_path):
    libraries = tmp_path / "libraries"
    libraries.mkdir()
    for number in range(2000):
        shutil.copy(WORKLOAD_LIBRARY.with_name("old.so"), libraries / f"{number}.so")
    jvm.tell(f"load {libraries}")
    jvm.tell("classes 50000")

    def bytes_read():
        return int(re.search(r"rchar: (\d+)", (jvm.proc / "io").read_text())[1])

    before = bytes_read()
    path = tmp_path / "out.jfr"
    surefoot("record", "-e", "ctimer", "-i", "1ms", "-d", "300ms", "-o", path, jvm)
    assert report(path).matching(WORK) > 0
    assert b"Copy0" not in path.read_bytes()
    libjvm = (ANY_JDK.home / "lib/server/libjvm.so").stat().st_size
    assert bytes_read() - before < 2 * libjvm + 2000 * 1024
