"""What the profiler's tests share: its artifacts, and a strict reader of collapsed stacks."""

import re
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from jdks import BUILD, Jdk, run

SUREFOOT = BUILD / "bin" / "surefoot"
AGENT = BUILD / "lib" / "libsurefoot-agent.so"
WORKLOAD_LIBRARY = BUILD / "tests" / "workload" / "libworkload.so"

# For behaviour that does not depend on the JVM's version.
ANY_JDK = Jdk(21)


def workload(classes: Path, *arguments: str) -> list[str]:
    """The arguments of `java` that run tests/java/Workload.java."""
    return ["-cp", str(classes), f"-Dworkload.library={WORKLOAD_LIBRARY}", "Workload", *arguments]


@dataclass
class Profile:
    stacks: dict[tuple[str, ...], int]

    @classmethod
    def read(cls, path: Path) -> Profile:
        stacks = {}
        for line in path.read_text(encoding="utf-8").splitlines():
            match = re.fullmatch(r"(.+) ([1-9]\d*)", line)
            assert match, f"not a collapsed stack: {line!r}"
            frames = tuple(match[1].split(";"))
            assert all(frames) and frames not in stacks, f"empty frame or repeated stack: {line!r}"
            stacks[frames] = int(match[2])
        return cls(stacks)

    @property
    def total(self) -> int:
        return sum(self.stacks.values())

    def matching(self, pattern: str) -> int:
        """The samples of the stacks in which, joined by ';', the regular expression is found."""
        return sum(n for frames, n in self.stacks.items() if re.search(pattern, ";".join(frames)))

    @property
    def incomplete(self) -> int:
        return self.matching(r"^\[incomplete: ")


def report(recording: Path, *options: str) -> Profile:
    with TemporaryDirectory() as folder:
        output = Path(folder) / "out.collapsed"
        run([SUREFOOT, "report", recording, *options, "-o", output])
        return Profile.read(output)
