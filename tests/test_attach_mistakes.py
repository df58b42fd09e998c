"""Attach: what goes wrong is named with its fix, and harms neither a process nor a file."""

import os
import resource
import signal
import sys
from pathlib import Path

import pytest

from attaching import (
    OLD_CONTENT,
    WORK,
    recording,
    resident,
    running,
    started,
    surefoot,
    until,
)
from jdks import BUILD, Jdk
from profiles import ANY_JDK, WORKLOAD_LIBRARY, report


@pytest.fixture
def refused(tmp_path):
    """Records a target that must be refused, and returns the message."""

    def record(target, status=2):
        folder = tmp_path / "output"
        folder.mkdir(exist_ok=True)
        (folder / "out.jfr").write_text(OLD_CONTENT)
        result = surefoot("record", "-o", folder / "out.jfr", target, status=status)
        assert [path.read_text() for path in folder.iterdir()] == [OLD_CONTENT]
        return result.stderr

    return record


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("record", "or else one PID or NAME"),
        ("record java -jar app.jar", "record needs '--' and then a command"),
        ("start", "start needs one PID or NAME"),
        ("stop 0 0", "stop needs one PID or NAME"),
        ("list 0", "list takes no arguments"),
        ("dump -i 1ms 0", "option '-i' is not for dump"),
        ("start --recompile=yes 0", "option 'recompile' takes no value"),
        ("start -d 1s 0", "needs -o FILE"),
        ("start --keep 2 0", "keep needs loop or filesize"),
        ("record 0", "there is no process 0"),
        ("status 99999999999999999999", "there is no process 99999999999999999999"),
    ],
)
def test_wrong_call(arguments, message):
    assert message in surefoot(*arguments.split(), status=2).stderr


LISTEN = """
import ctypes, signal, sys, threading
signal.signal(signal.SIGQUIT, lambda *_: print("signalled", flush=True))
for library in sys.argv[1:]:
    ctypes.CDLL(library)
threading.Thread(target=threading.Event().wait, daemon=True).start()
print("ready", flush=True)
sys.stdin.read()
"""


@pytest.mark.parametrize(
    ("libraries", "message"),
    [([], "is not a JVM"), ([ANY_JDK.home / "lib/server/libjvm.so"], "not finished starting")],
    ids=["plain", "with-libjvm"],
)
def test_process_that_is_no_jvm_gets_no_signal(refused, libraries, message):
    with running([sys.executable, "-c", LISTEN, *libraries]) as process:
        assert message in refused(process)
        process.end()


@pytest.mark.parametrize(
    ("flags", "tool_options", "message"),
    [
        (["-XX:+DisableAttachMechanism"], "", "has attach disabled"),
        (["-XX:-UsePerfData"], "-Da=b -XX:+DisableAttachMechanism", "has attach disabled"),
        (["-XX:-EnableDynamicAgentLoading"], "", "-XX:+EnableDynamicAgentLoading"),
    ],
    ids=["flag", "variable", "no-agents"],
)
def test_attach_disabled(classes, refused, flags, tool_options, message):
    environment = {**os.environ, "JAVA_TOOL_OPTIONS": tool_options}
    with running(resident(classes, *flags), env=environment) as jvm:
        assert message in refused(jvm)
        jvm.end()


def test_attach_disabled_in_a_file_of_flags(jdk, classes, refused, tmp_path):
    (tmp_path / "flags").write_text("+DisableAttachMechanism\n")
    with running(resident(classes, f"-XX:Flags={tmp_path}/flags", jdk=jdk)) as jvm:
        assert "has attach disabled" in refused(jvm)
        jvm.end()


def test_xrs_without_its_socket(classes, refused):
    with running(resident(classes, "-Xrs", jdk=Jdk(8))) as jvm:
        socket = Path(f"/tmp/.java_pid{jvm}")
        until(socket.exists)
        socket.unlink()
        assert "does not handle SIGQUIT" in refused(jvm)
        jvm.end()


def test_xrs_in_an_argfile_with_a_handler_of_the_programs(classes, refused, tmp_path):
    (tmp_path / "flags").write_text("-Xrs")
    handler = f"-agentpath:{WORKLOAD_LIBRARY}=own-sigquit"
    with running(resident(classes, f"@{tmp_path}/flags", handler)) as jvm:
        socket = Path(f"/tmp/.java_pid{jvm}")
        until(socket.exists)
        socket.unlink()
        assert "does not handle SIGQUIT" in refused(jvm)
        jvm.end()


def test_refused_jvm_says_why(classes, refused):
    spoiler = f"-agentpath:{BUILD}/tests/probe/librefusal.so=Method::_constMethod"
    with started(resident(classes, spoiler)) as process:
        while process.stdout.readline() not in ("ready\n", ""):
            pass
        assert "lack Method::_constMethod" in refused(process.pid)
        process.communicate(timeout=60)
        assert process.returncode == 0


def test_mistakes_leave_the_recording_alone(classes, refused, tmp_path):
    live = tmp_path / "live.jfr"
    with running(resident(classes)) as jvm:
        thread = max(int(task.name) for task in (jvm.proc / "task").iterdir())
        assert f"is a thread: give its process, {jvm}" in refused(thread)
        assert "folder does not exist" in surefoot("start", "-o", "a/b.jfr", jvm, status=2).stderr
        for command in ("dump", "stop"):
            assert "is not being recorded" in surefoot(command, jvm, status=2).stderr
        assert not jvm.agents

        surefoot("start", "-e", "cpu,wall", "-i", "1ms", "-o", live, jvm)
        assert f"being recorded already: end that with 'surefoot stop {jvm}'" in refused(jvm)
        assert "the recording itself" in surefoot("dump", "-o", live, jvm, status=2).stderr
        assert "holds one event" in surefoot("stop", "-o", "a.collapsed", jvm, status=2).stderr
        assert "folder does not exist" in surefoot("stop", "-o", "a/b.jfr", jvm, status=2).stderr
        jvm.wait_for_samples(300)
        surefoot("stop", "-o", live, jvm)
        assert "is not being recorded" in surefoot("stop", jvm, status=2).stderr
    assert report(live).matching(WORK) > 0


def test_agent_tells_the_command_of_a_file_that_cannot_grow(classes, tmp_path):
    with running(resident(classes)) as jvm, recording(jvm, "-o", tmp_path / "a.jfr") as command:
        jvm.wait_for_samples()
        surefoot("dump", jvm)
        resource.prlimit(jvm.pid, resource.RLIMIT_FSIZE, (1, 1))
        _, stderr = command.communicate(timeout=60)
        assert command.returncode == 1
        assert "its file cannot be written: File too large" in stderr
        assert not jvm.is_recorded
        jvm.end()
    assert report(tmp_path / "a.jfr").matching(WORK) > 0


def test_stopped_jvm_holds_nobody_up(classes, refused, tmp_path):
    def stop(jvm):
        jvm.process.send_signal(signal.SIGSTOP)
        until(lambda: "\nState:\tT" in (jvm.proc / "status").read_text())

    with running(resident(classes)) as jvm:
        stop(jvm)
        assert f"resume it with 'kill -CONT {jvm}'" in refused(jvm, status=1)
        jvm.process.send_signal(signal.SIGCONT)
        with recording(jvm, "-o", tmp_path / "out.jfr") as command:
            jvm.wait_for_samples()
            surefoot("dump", jvm)
            stop(jvm)
            assert "is stopped" in surefoot("status", jvm, status=1).stderr
            command.terminate()
            _, stderr = command.communicate(timeout=60)
        assert command.returncode == 1
        assert "is stopped" in stderr
        jvm.process.send_signal(signal.SIGCONT)
        until(lambda: not jvm.is_recorded)
        jvm.end()
    assert report(tmp_path / "out.jfr").matching(WORK) > 0
