"""Recordings whose content is known, because tests/jfr/scenes.c prints what it writes."""

import re
import time
from collections import Counter
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from jdks import BUILD, run
from jfr_judges import Frame, Sample, stack_of

DRIVER = BUILD / "tests" / "jfr" / "jfr_driver"
EVENTS = ["cpu", "wall"]
FRAME_TYPES = ["Interpreted", "JIT compiled", "Inlined", "Native", "C++", "Kernel", "C1 compiled"]
STATES = [
    "STATE_RUNNABLE",
    "STATE_WAITING_IN_NATIVE",
    "STATE_SLEEPING",
    "STATE_IN_OBJECT_WAIT",
    "STATE_PARKED",
    "STATE_BLOCKED_ON_MONITOR_ENTER",
]


def text_of(hexadecimal):
    """What Java makes of a name: one U+FFFD for a lone surrogate, and for each stray run."""
    data = bytes.fromhex(hexadecimal).replace(b"\xc0\x80", b"\0")
    parts = re.split(rb"((?:\xed[\xa0-\xbf][\x80-\xbf])+)", data)
    parts[0::2] = [part.decode(errors="replace") for part in parts[0::2]]
    parts[1::2] = [part.decode(errors="surrogatepass") for part in parts[1::2]]
    return "".join(parts).encode("utf-16", "surrogatepass").decode("utf-16", "replace")


@cache
def frame_of(word):
    class_name, name, signature, line, bci, kind = word.split(",")
    return Frame(
        text_of(class_name).replace("/", "."),
        text_of(name),
        text_of(signature) or "()L;",
        max(int(line), 0),
        int(bci) if signature else max(int(bci), 0),
        FRAME_TYPES[int(kind)],
    )


@dataclass
class Recording:
    path: Path
    flushes: list[list[tuple[Sample, int]]]  # what each one added
    began_ns: int
    ended_ns: int

    def samples(self, flushes=None):
        total = Counter()
        for flush in self.flushes[:flushes]:
            for sample, count in flush:
                total[sample] += count
        return +total


def record(folder, scene, seed=1, **options):
    began_ns = time.time_ns()
    output = run([DRIVER, "write", scene, str(seed)], cwd=folder, **options).stdout
    ended_ns = time.time_ns()
    threads, stacks, flushes = [], [], [[]]
    for line in output.splitlines():
        match line.split(" "):
            case ["thread", name]:
                threads.append(text_of(name))
            case ["stack", truncated, *frames]:
                stacks.append(stack_of(tuple(map(frame_of, frames)), truncated == "1"))
            case ["sample", *numbers]:
                event, state, thread, stack, count = map(int, numbers)
                state = "STATE_DEFAULT" if EVENTS[event] == "cpu" else STATES[state]
                sample = Sample(EVENTS[event], threads[thread], state, stacks[stack])
                flushes[-1].append((sample, count))
            case ["flush"]:
                flushes.append([])
    return Recording(folder / "scene.jfr", flushes[:-1], began_ns, ended_ns)


def record_rich(folder):
    recording = record(folder, "rich", env={"TZ": "EAST-5:30"})
    stacks = {sample.stack for sample in recording.samples()}
    names = {frame.name for stack in stacks for frame in stack.frames}
    assert max(len(stack.frames) for stack in stacks) == 8192
    assert {"pair\U0001f600", "nul\0.\0", "stray\ufffd\ufffd.", "x" * 65535} <= names
    return recording
