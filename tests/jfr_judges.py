"""Reads JFR files with other people's parsers, and with our own.

    assert set(counts_by_judge(path, jdk).values()) == {Counts(cpu=120, wall=3000)}

Each call of a Parser starts one JVM, for any number of files.
A file that the parser refuses raises RunError.
"""

import atexit
import re
import shutil
import tempfile
from base64 import b64decode
from collections import Counter
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

from jdks import BUILD, ROOT, VERSIONS, Jdk, jfr_parsers, run

SOURCES = ROOT / "tests" / "jfr"
JARS_JDK = Jdk(21)


class Counts(NamedTuple):
    cpu: int
    wall: int


class Frame(NamedTuple):
    class_name: str  # with dots
    name: str
    descriptor: str
    line: int
    bci: int
    type: str


@dataclass(frozen=True, eq=False)
class Stack:
    """Made by `stack_of`, so that equal ones are the same object and compare quickly."""

    frames: tuple[Frame, ...]  # innermost first
    truncated: bool | None  # None if the parser does not tell

    def __repr__(self):
        return f"Stack({len(self.frames)} frames from {self.frames[:2]!r:.300}, {self.truncated})"


@cache
def stack_of(frames, truncated):
    return Stack(frames, truncated)


class Sample(NamedTuple):
    event: str  # "cpu" or "wall"
    thread: str
    state: str
    stack: Stack


def count_events(samples):
    return Counts(*(sum(n for s, n in samples.items() if s.event == e) for e in Counts._fields))


class Reading(NamedTuple):
    samples: Counter[Sample]
    first_ns: int  # the times of the first and the last sample, since 1970
    last_ns: int


def _text(encoded):
    return b64decode(encoded).decode()


@cache
def _frame(word):
    class_name, name, descriptor, line, bci, kind = word.split(",")
    dotted = _text(class_name).replace("/", ".")
    return Frame(dotted, _text(name), _text(descriptor), int(line), int(bci), _text(kind))


def _readings(output):
    stacks, samples = [], Counter()
    for line in output.splitlines():
        match line.split(" "):
            case ["stack", truncated, *frames]:
                flag = {"true": True, "false": False, "null": None}[truncated]
                stacks.append(stack_of(tuple(map(_frame, frames)), flag))
            case ["samples", event, thread, state, stack, count]:
                samples[Sample(event, _text(thread), state, stacks[int(stack)])] += int(count)
            case ["end", first, last]:
                yield Reading(samples, int(first), int(last))
                samples = Counter()
            case _:
                raise ValueError(f"a judge printed {line!r}")


@cache
def _class_path(needs_jars):
    folder = Path(tempfile.mkdtemp(prefix="surefoot-judges-"))
    atexit.register(shutil.rmtree, folder)
    if needs_jars:
        jdk, names, path = JARS_JDK, ["Jmc", "Converter"], f"{folder}:{jfr_parsers()}"
    else:
        jdk, names, path = Jdk(VERSIONS[0]), ["RecordingFile", "Tool"], str(folder)
    jdk.compile([SOURCES / f"{name}Judge.java" for name in ["", *names]], folder, "-cp", path)
    return path


@dataclass(frozen=True)
class Parser:
    name: str  # of its class in tests/jfr, without "Judge"
    jdk: Jdk | None = None  # None for one that comes in a jar

    def __str__(self):
        return f"{self.name}-{self.jdk}" if self.jdk else self.name

    @property
    def only_counts(self):
        """Then its samples have no thread, state, frames or time."""
        return self.name == "Tool"

    def read(self, files):
        """A Reading for each file."""
        jdk = self.jdk or JARS_JDK
        options = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-esa"]
        if jdk.version > 8:
            options.append("--add-opens=jdk.jfr/jdk.jfr.internal.tool=ALL-UNNAMED")
        with tempfile.NamedTemporaryFile("w") as names:
            names.writelines(f"{Path(file).resolve()}\n" for file in files)
            names.flush()
            main = ["-cp", _class_path(self.jdk is None), f"{self.name}Judge", names.name]
            return list(_readings(run([jdk.java, *options, *main]).stdout))

    def counts(self, files):
        """The Counts of each file."""
        return [count_events(reading.samples) for reading in self.read(files)]


def parsers(*jdks):
    """RecordingFile and the jfr tool of each of `jdks`, JMC's parser and async-profiler's."""
    own = [Parser(name, jdk) for jdk in jdks for name in ("RecordingFile", "Tool")]
    return [*own, Parser("Jmc"), Parser("Converter")]


def counts_in_summary(summary):
    found = (re.search(rf"(?m)^{label}: +(\d+)", summary) for label in ("Samples", "Wall"))
    return Counts(*(int(match[1]) if match else 0 for match in found))


def own_counts(path):
    """What `surefoot report` finds. It must see no damage."""
    result = run([BUILD / "bin" / "surefoot", "report", Path(path).resolve()], status=None)
    was_cut_before_its_settings = result.stderr.endswith(
        "has no samples of cpu, wall, alloc or lock\n"
    )
    assert (result.returncode, result.stderr) == (0, "") or was_cut_before_its_settings, result
    return counts_in_summary(result.stdout)


def counts_by_judge(path, *jdks):
    """The Counts of one file by the name of each of `parsers(*jdks)`, and by "surefoot"."""
    outside = {str(parser): parser.counts([path])[0] for parser in parsers(*jdks)}
    return {"surefoot": own_counts(path), **outside}
