"""What the tests of crashes and hangs share: a program that has them, and a reader of stacks."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from jdks import BUILD, run
from profiles import AGENT

LIBRARIES = BUILD / "tests" / "crash"
CRASH = f"-agentpath:{AGENT}=crash"
LOCKED_MALLOC = {"LD_PRELOAD": str(LIBRARIES / "liblocked_malloc.so")}


def crashes(jdk, classes, way, *flags):
    """The command that runs tests/java/Crashes.java."""
    library = f"-Dcrashes.library={LIBRARIES / 'libcrashes.so'}"
    return [jdk.java, *flags, "-cp", classes, library, "Crashes", way]


class Frame(NamedTuple):
    kind: str
    name: str
    place: str


@dataclass
class Group:
    state: str
    threads: list[str]
    frames: list[Frame]

    @classmethod
    def read(cls, text):
        title, *lines = text.splitlines()
        threads = [
            re.fullmatch(r'  "(.*)"(?: #\d+)?(, virtual)?(, (on )?tid \d+)?', line)
            for line in lines
        ]
        frames = [re.fullmatch(r"    (.{12}) (.+?)(?: \((\S+)\))?", line) for line in lines]
        return cls(
            title.partition(", ")[2].rstrip(":"),
            [found[1] for found in threads if found],
            [Frame(found[1].strip(), found[2], found[3] or "") for found in frames if found],
        )

    @property
    def names(self):
        return [frame.name for frame in self.frames]

    @property
    def is_whole(self):
        return bool(self.frames) and not self.names[-1].startswith("[incomplete")


@dataclass
class Stacks:
    """A crash report, or what `surefoot stacks` prints."""

    text: str

    def __getitem__(self, field):
        return re.findall(rf"^{field}: +(.*)", self.text, re.MULTILINE)

    def _groups(self, title):
        return [Group.read(part) for part in self.text.split("\n\n") if re.match(title, part)]

    @property
    def failing(self):
        (group,) = self._groups("Failing thread:")
        return group

    @property
    def others(self):
        return self._groups(r"\d+ threads?, ")

    def of(self, thread):
        (group,) = (group for group in self.others if thread in group.threads)
        return group


def report_in(folder: Path):
    (path,) = folder.glob("surefoot_crash_*.txt")
    text = path.read_text(encoding="utf-8")
    assert text.endswith("\nEnd of report\n"), text
    return Stacks(text)


def crash(command, folder, **options):
    """Returns the result of a JVM that must fail, and its report."""
    result = run(command, status=None, cwd=folder, **options)
    assert result.returncode != 0, result.stdout
    return result, report_in(folder)


def check_bystanders(stacks):
    resting = stacks.of("resting with a long name 0")
    assert resting.threads == [f"resting with a long name {i}" for i in range(3)]
    assert resting.state == "parked" and resting.frames[0].kind == "C"
    assert "Crashes.rest" in resting.names and resting.names[-1] == "java.lang.Thread.run"
    blocked = stacks.of("é世\\u001b[2J\\u000a")
    assert blocked.state == "blocked on a monitor" and "Crashes.enter" in blocked.names
    spinner = stacks.of("spinner")
    assert "Crashes.spin" in spinner.names and spinner.is_whole
