"""`surefoot top`, through a pipe and through a pseudo-terminal."""

import contextlib
import fcntl
import os
import re
import select
import signal
import struct
import termios
import unicodedata
from pathlib import Path

import pytest

from attaching import WORK, children_of, has_ended, resident, running, started, surefoot, until
from jdks import Jdk
from profiles import ANY_JDK, SUREFOOT

TAKE_SCREEN, GIVE_SCREEN_BACK = "\033[?1049h", "\033[?1049l"
FRAME = re.compile(r"\033\[1H(?:(?!\033\[1H).)*?\033\[7mq[^\033]*\033\[m")
TOP = [SUREFOOT, "top", "-i", "2ms"]


@pytest.fixture(scope="module")
def jvm(classes):
    with running([ANY_JDK.java, "-cp", classes, "OddNames"]) as jvm:
        yield jvm
        assert "surefoot:" not in jvm.end()


def columns(text):
    wide = sum(unicodedata.east_asian_width(character) == "W" for character in text)
    return len(text) + wide - sum(map(bool, map(unicodedata.combining, text)))


def figures(lines, name):
    """The two percentages of each row that ends in `name`."""
    rows = [re.match(rf" *([\d.]+)%\*? +([\d.]+)%  .*{name}$", line) for line in lines]
    return [(float(row[1]), float(row[2])) for row in rows if row]


def files_in_memory(pid):
    names = []
    for link in Path(f"/proc/{pid}/fd").iterdir():
        with contextlib.suppress(FileNotFoundError):  # closed meanwhile
            names.append(os.readlink(link))
    return sum(name.startswith("/memfd:surefoot-top") for name in names)


class Terminal:
    def __init__(self):
        self.master, self.slave = os.openpty()
        self.modes = termios.tcgetattr(self.slave)
        self.received = b""
        self.resize(24, 100)

    def resize(self, rows, width):
        fcntl.ioctl(self.master, termios.TIOCSWINSZ, struct.pack("4H", rows, width, 0, 0))

    def type(self, keys):
        os.write(self.master, keys.encode())

    def close(self):
        os.close(self.master)
        self.master = None

    @property
    def text(self):
        while select.select([self.master], [], [], 0)[0]:
            self.received += os.read(self.master, 65536)
        return self.received.decode(errors="replace")

    @property
    def lines(self):
        """Of the last whole frame."""
        frame = ["", *FRAME.findall(self.text)][-1]
        return re.split(r"\033\[\d+H\033\[K", re.sub(r"\033\[7?m", "", frame))[1:]

    def showing(self, pattern):
        return until(lambda: re.search(pattern, "\n".join(lines := self.lines), re.M) and lines)

    @property
    def is_restored(self):
        has_screen = self.text.rfind(TAKE_SCREEN) > self.text.rfind(GIVE_SCREEN_BACK)
        return not has_screen and termios.tcgetattr(self.slave) == self.modes


@contextlib.contextmanager
def on_terminal(*command):
    terminal = Terminal()
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), terminal.slave)
    try:
        with started(
            command,
            **streams,
            env=os.environ | {"TERM": "xterm"},
            preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
        ) as process:
            yield terminal, process
    finally:
        os.close(terminal.slave)
        if terminal.master is not None:
            terminal.close()


def test_pipe_gets_plain_frames_of_a_window_that_does_not_grow(jvm):
    with started([*TOP, "-e", "cpu,wall", "-d", "7s", "--thread", "resident-*", jvm]) as top:
        lines, held = [], []
        for line in top.stdout:
            lines.append(line.rstrip("\n"))
            if line.startswith("cpu every") and len(held) < 6:
                held.append([files_in_memory(pid) for pid in (top.pid, jvm.pid)])
        assert (top.wait(), top.stderr.read()) == (0, "")
    text = "\n".join(lines)
    assert "\033" not in text
    assert f"JVM {jvm} (" in lines[0]
    assert lines[0].endswith("OddNames")
    heading = r"wall every 2 ms, last ([\d.]+) s: (\d+) samples \(filtered\), [\d.]+% incomplete"
    windows = [(float(seconds), int(samples)) for seconds, samples in re.findall(heading, text)]
    assert [round(seconds) for seconds, _ in windows] == [1, 2, 3, 4, 5, 5, 5]
    for seconds, samples in windows[1:]:  # the wall time of one thread
        assert samples * 0.002 == pytest.approx(seconds, rel=0.15)
    assert [total > 90 for _, total in figures(lines, WORK)] == [True] * 14
    assert all(5 < int(share) < 200 for share in re.findall(r"CPU (\d+)%", text))
    assert held[-1][0] == 5
    assert held[-1][1] <= 2
    assert files_in_memory(jvm.pid) == 0


def test_keys_and_resizes(jvm):
    with on_terminal(*TOP, jvm) as (terminal, top):
        lines = terminal.showing(r"Resident\.burst")
        assert len(lines) == 24
        selves = [own for own, _ in figures(lines, "")]
        assert selves == sorted(selves, reverse=True)

        terminal.type("ps")
        by_total = terminal.showing("total<")
        assert by_total[2].startswith("Paused")
        totals = [total for _, total in figures(by_total, "")]
        assert totals == sorted(totals, reverse=True)
        assert figures(by_total[:6], r"java\.lang\.Thread\.run")
        assert "'surefoot top' is showing" in surefoot("status", jvm).stdout

        terminal.resize(24, 33)
        terminal.showing(r"  j\.l\.Thread\.run$")
        terminal.resize(7, 100)
        until(lambda: terminal.lines[:-1] == by_total[:6])
        terminal.type("\033[B")
        until(lambda: terminal.lines[4:6] == by_total[5:7])

        terminal.resize(24, 50)
        terminal.type("t")
        lines = terminal.showing(r"  odd\\u001b\[2J\\u000a漢e\u0301.*…$")
        assert max(map(columns, lines)) == 50
        assert figures(lines, "resident-worker-with-a-long-name")

        terminal.type("e")
        lines = terminal.showing(r"^wall every 2 ms")
        assert figures(lines, "in native wait +main")
        assert "Events:  wall every 2 ms\n" in surefoot("status", jvm).stdout

        terminal.type("q")
        assert top.wait() == 0
        assert terminal.is_restored
    assert not jvm.is_recorded


ENDINGS = {
    "ctrl-c": lambda terminal, top: terminal.type("\003"),
    "sigterm": lambda terminal, top: top.terminate(),
    "closed-terminal": lambda terminal, top: terminal.close(),
    "kill": lambda terminal, top: top.kill(),
    "kill-both": lambda terminal, top: [
        os.kill(pid, signal.SIGKILL) for pid in (top.pid, *children_of(top.pid))
    ],
}


@pytest.mark.parametrize("ending", ENDINGS)
def test_sampling_ends_with_top(jvm, ending):
    with on_terminal(*TOP, "-d", "1h", jvm) as (terminal, top):
        until(lambda: jvm.is_recorded)
        terminal.showing("q quit")
        [keeper] = children_of(top.pid)
        ENDINGS[ending](terminal, top)
        assert top.wait() == (-signal.SIGKILL if "kill" in ending else 0)
        if ending in ("ctrl-c", "sigterm"):
            assert terminal.is_restored
        until(lambda: has_ended(keeper) and not jvm.is_recorded)
    assert files_in_memory(jvm.pid) == 0


def test_ctrl_z_gives_the_terminal_back_until_fg(jvm):
    script = '"$@"; echo suspended; read line; fg; echo "status $?"'
    with on_terminal("sh", "-mc", script, "sh", *TOP, jvm) as (terminal, shell):
        terminal.showing("q quit")
        terminal.type("\032")
        until(lambda: "suspended" in terminal.text)
        assert terminal.is_restored
        terminal.type("\n")
        until(lambda: terminal.text.count(TAKE_SCREEN) == 2)
        terminal.type("q")
        shell.wait()
        assert "status 0" in terminal.text
        assert terminal.is_restored


def test_top_that_is_held_up_misses_frames(jvm):
    with started([*TOP, "-d", "2500ms", jvm]) as top:
        until(lambda: jvm.is_recorded)
        [keeper] = children_of(top.pid)
        top.send_signal(signal.SIGSTOP)
        held = set()
        until(lambda: held.add(files_in_memory(keeper)) or has_ended(keeper))
        assert not jvm.is_recorded
        top.send_signal(signal.SIGCONT)
        windows = re.findall(r"last ([\d.]+) s", top.stdout.read())
    assert max(held) <= 2
    assert len(windows) == 2  # the one that it had asked for, and the last
    assert float(windows[1]) < 1


def test_reader_that_leaves_ends_top(jvm):
    with started([*TOP, jvm]) as top:
        top.stdout.close()
        assert (top.wait(), top.stderr.read()) == (0, "")
    assert not jvm.is_recorded


def test_output_that_cannot_be_written_is_a_failure(jvm):
    with open("/dev/full", "w") as full, started([*TOP, "-d", "50ms", jvm], stdout=full) as top:
        assert top.wait() == 1
        assert "No space left" in top.stderr.read()


@pytest.mark.parametrize("option", ["--thread", "--include"])
def test_filter_that_passes_nothing_is_no_error(jvm, option):
    result = surefoot("top", "-i", "1ms", "-d", "100ms", option, "no-such-name", jvm)
    assert "Nothing passed the filters" in result.stdout
    assert result.stderr == ""


def test_excluded_stacks_are_left_out(jvm):
    lines = surefoot("top", "-i", "1ms", "-d", "300ms", "-X", "OddNames.*", jvm).stdout.splitlines()
    assert figures(lines, r"Resident\.burst")
    assert not figures(lines, r"OddNames\..*")


def test_another_recording_is_left_alone(jvm):
    surefoot("start", "-i", "1ms", jvm)
    with on_terminal(*TOP, jvm) as (terminal, top):
        assert top.wait() == 2
        assert "is being recorded already" in terminal.text.split(GIVE_SCREEN_BACK)[-1]
        assert terminal.is_restored
    jvm.wait_for_samples()
    assert re.search(WORK + r"|Resident\.burst", surefoot("stop", jvm).stderr)


def test_stop_ends_top(jvm):
    with started([*TOP, jvm]) as top:
        until(lambda: jvm.is_recorded)
        surefoot("stop", jvm)
        assert top.wait() == 0
        assert "'surefoot stop' has ended" in top.stderr.read()


@pytest.mark.parametrize("message", ["has ended", "crashed or was killed"])
def test_top_ends_with_the_jvm(classes, message):
    with running(resident(classes, jdk=Jdk(8))) as jvm, on_terminal(*TOP, jvm) as (terminal, top):
        until(lambda: jvm.samples >= 30)
        if message == "has ended":
            jvm.end()
        else:
            jvm.process.kill()
        assert top.wait() == 0
        left_on_screen = terminal.text.split(GIVE_SCREEN_BACK)[-1]
        assert left_on_screen.endswith(f"surefoot: JVM {jvm} {message}\r\n")
        assert message != "has ended" or "Resident.burst" in left_on_screen
        assert terminal.is_restored
