"""Measures the profiler in service, beside async-profiler."""

import argparse
import re
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from harness import value_after, workload
from jdks import VERSIONS, Argument, Jdk, run
from peers import PEERS, Peer, collapsed, running
from table import Table

# A heap that is all there from the start, so that what grows is not the JVM's.
STEADY = ["-Xms64m", "-Xmx64m", "-XX:+AlwaysPreTouch", "-XX:+UseSerialGC"]
STEADY += ["-XX:MaxMetaspaceSize=48m", "-XX:TieredStopAtLevel=1"]


@dataclass(frozen=True)
class Trial:
    jdk: Jdk
    peer: Peer | None
    file: Path

    def java(self, options: str) -> list[Argument]:
        flags = self.peer.flags(f"{options},file={self.file}") if self.peer else []
        return [self.jdk.java, *flags]


def share_error(trial: Trial) -> list[float]:
    output = run([*trial.java("event=wall,interval=1ms"), *workload("Waits", 5)]).stdout
    stacks = collapsed(trial.file, "-e", "wall")
    kinds = ("compute", "sleep", "lock", "socket")
    counts = [sum(n for stack, n in stacks if f"perform;Waits.{kind}" in stack) for kind in kinds]
    truth = [value_after(f"{kind}=", output) for kind in kinds]
    return [max(abs(100 * n / sum(counts) - true) for n, true in zip(counts, truth, strict=True))]


def parked_cost(trial: Trial) -> list[float]:
    output = run([*trial.java("event=wall,interval=10ms"), *workload("Parked", 4)]).stdout
    if not trial.peer:
        return [value_after("percent of a core: ", output), 0]
    samples = sum(n for stack, n in collapsed(trial.file, "-e", "wall") if "Parked.rest" in stack)
    return [value_after("percent of a core: ", output), samples / 2000]


def start_time(trial: Trial, event: str) -> list[float]:
    start = time.monotonic()
    run([*trial.java(f"event={event}"), *workload("Clock", 0)])
    return [1000 * (time.monotonic() - start)]


def default_start_time(trial: Trial) -> list[float]:
    return start_time(trial, "cpu")


def ctimer_start_time(trial: Trial) -> list[float]:
    return start_time(trial, "ctimer")


def attach_time(trial: Trial) -> list[float]:
    with running([trial.jdk.java, *workload("Novelty", 25_000), "keep"]) as jvm:
        jvm.read_line()
        time.sleep(1.2)  # for the compilers, and for the kernel to turn perf's hooks off again
        jvm.ask()
        start = time.monotonic()
        if trial.peer:
            trial.peer.start(jvm.process.pid, trial.file)
        elapsed = time.monotonic() - start
        time.sleep(0.1)
        return [1000 * elapsed, value_after("longest pause, ms: ", jvm.ask())]


def memory_with_classes(trial: Trial) -> list[float]:
    sizes = []
    with running([*trial.java("event=cpu"), *STEADY, *workload("Novelty", 1_000_000)]) as jvm:
        while jvm.process.poll() is None:
            sizes.append(jvm.resident_mb())
            time.sleep(0.1)
        unloaded = value_after("unloaded classes: ", jvm.read_line())
    stacks = collapsed(trial.file) if trial.peer else []
    dropped = sum(n for stack, n in stacks if re.search("memory limit|too many walks", stack))
    return [max(sizes[: len(sizes) // 2]), max(sizes), unloaded, dropped]


def memory_with_cycles(trial: Trial) -> list[float]:
    sizes = []
    with running([trial.jdk.java, *STEADY, *workload("Novelty", 100), "keep"]) as jvm:
        jvm.read_line()
        for _ in range(2000):
            if trial.peer:
                trial.peer.start(jvm.process.pid, trial.file)
                trial.peer.stop(jvm.process.pid)
            sizes.append(jvm.resident_mb())
    return [max(sizes[: len(sizes) // 2]), max(sizes)]


@dataclass(frozen=True)
class Part:
    measure: Callable[[Trial], list[float]]
    columns: list[str]
    rounds: int = 1
    peers: tuple[Peer | None, ...] = (None, *PEERS)


HALVES = ["peak MB by half-way", "peak MB"]
PARTS = {
    "shares": Part(share_error, ["worst error, points"], peers=PEERS),
    "parked": Part(parked_cost, ["% of a core", "samples a thread"]),
    "start": Part(default_start_time, ["empty run with cpu, ms"], rounds=15),
    "start-ctimer": Part(ctimer_start_time, ["empty run with ctimer, ms"], rounds=15),
    "attach": Part(attach_time, ["until sampling, ms", "longest pause, ms"], rounds=3),
    "classes": Part(memory_with_classes, [*HALVES, "classes unloaded", "samples dropped"]),
    "cycles": Part(memory_with_cycles, HALVES),
}


def measure_once(part: Part, jdk: Jdk, peer: Peer | None) -> list[float]:
    with TemporaryDirectory(prefix="surefoot-") as folder:
        return part.measure(Trial(jdk, peer, Path(folder) / "out.jfr"))


def compare(part: Part, jdks: list[Jdk]) -> None:
    """The profilers take turns in each round, so that the machine's drift meets them all."""
    table = Table(["JDK", "profiler      ", *part.columns])
    for jdk in jdks:
        rounds = [[measure_once(part, jdk, p) for p in part.peers] for _ in range(part.rounds)]
        for peer, results in zip(part.peers, zip(*rounds, strict=True), strict=True):
            medians = (f"{median(column):.1f}" for column in zip(*results, strict=True))
            table.row([str(jdk), peer.name if peer else "none", *medians])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--part", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--jdk", nargs="+", type=int, default=VERSIONS)
    args = parser.parse_args()
    workload("Clock", 0)  # compiles them all, before anything is timed
    for name in args.part:
        compare(PARTS[name], [Jdk(version).installed() for version in args.jdk])


if __name__ == "__main__":
    main()
