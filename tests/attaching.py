"""What the tests of attach share: JVMs to attach to, and the command."""

import contextlib
import os
import re
import signal
import subprocess
import time
from pathlib import Path

from jdks import run
from profiles import ANY_JDK, SUREFOOT

OLD_CONTENT = "an earlier profile 1\n"
WORK = r"Resident\.work"


def surefoot(*arguments, **options):
    return run([SUREFOOT, *arguments], **options)


def until(condition, seconds=30):
    """Waits for `condition()` to be true, and returns its value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.02)
    return value


def children_of(pid):
    return [int(word) for word in Path(f"/proc/{pid}/task/{pid}/children").read_text().split()]


def has_ended(pid):
    try:
        return "\nState:\tZ" in Path(f"/proc/{pid}/status").read_text()
    except FileNotFoundError, ProcessLookupError:
        return True


class Jvm:
    """A running tests/java/Resident.java."""

    def __init__(self, process, pid):
        self.process = process
        self.pid = pid
        self.proc = Path(f"/proc/{pid}")

    def __str__(self):
        return str(self.pid)

    def tell(self, line):
        """The answer would not come first if the JVM had printed its threads."""
        print(line, file=self.process.stdin, flush=True)
        assert self.process.stdout.readline() == "done\n"

    def end(self):
        """Returns what the JVM has printed to stderr."""
        stdout, stderr = self.process.communicate(timeout=60)
        assert (self.process.returncode, stdout) == (0, ""), stderr
        return stderr

    @property
    def agents(self):
        return set(re.findall(r"/\S*libsurefoot-agent\S*", (self.proc / "maps").read_text()))

    @property
    def control_socket(self):
        return Path(f"/tmp/.surefoot-{(self.proc / 'ns/pid').stat().st_ino}-{self.pid}")

    @property
    def samples(self):
        found = re.search(r"Samples: (\d+)", surefoot("status", self).stdout)
        return int(found[1]) if found else 0

    @property
    def is_recorded(self):
        return "is being recorded" in surefoot("status", self).stdout

    def wait_for_samples(self, more=30):
        wanted = self.samples + more
        until(lambda: self.samples >= wanted)


@contextlib.contextmanager
def started(command, **options):
    """A process in a session of its own, all of which is killed at the end."""
    options = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE) | options
    words = [str(word) for word in command]
    with subprocess.Popen(words, text=True, start_new_session=True, **options) as process:
        try:
            yield process
        finally:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)


def resident(classes, *flags, jdk=ANY_JDK):
    return [jdk.java, *flags, "-cp", classes, "Resident"]


@contextlib.contextmanager
def running(command, *, is_child=False, **options):
    """Yields the Jvm that `command` is, or that is its only child."""
    with started(command, **options) as process:
        line = process.stdout.readline()
        assert line == "ready\n", line or process.stderr.read()
        jvm = Jvm(process, children_of(process.pid)[0] if is_child else process.pid)
        sockets = [jvm.control_socket, Path(f"/tmp/.java_pid{jvm}")]
        try:
            yield jvm
        finally:
            for socket in sockets:
                socket.unlink(missing_ok=True)


def recording(jvm, *options, **process_options):
    """`surefoot record` in the background."""
    return started([SUREFOOT, "record", "-i", "1ms", *options, jvm], **process_options)
