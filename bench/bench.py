"""Measures Surefoot beside the JVM's AsyncGetCallTrace and async-profiler."""

import argparse
import time
from collections.abc import Callable
from dataclasses import dataclass
from statistics import median

from harness import (
    ALL_WORKLOADS,
    ASYNC_PROFILER,
    TRUTH_COLUMNS,
    Sampling,
    measure,
    value_after,
    workload,
)
from jdks import BUILD, Argument, Jdk, run
from table import Table

INTERVAL_MS = 1
STARTS = 5  # for each round, since they are short
SLACK_S = 120


@dataclass(frozen=True)
class Profiler:
    name: str
    wrap: Callable[[Jdk], list[Argument]]  # gives the command in place of `java`
    walk_time_prefix: str | None = None  # what it prints before its mean walk time
    walk_time_unit_ns: int = 1


def with_surefoot(jdk: Jdk) -> list[Argument]:
    options = ["-i", f"{INTERVAL_MS}ms", "-o", "out.collapsed"]
    return [BUILD / "bin" / "surefoot", "record", *options, "--", jdk.java]


def with_async_profiler(jdk: Jdk) -> list[Argument]:
    options = f"start,event=cpu,interval={INTERVAL_MS}ms,features=stats,file=out.collapsed"
    return [jdk.java, f"-agentpath:{ASYNC_PROFILER}={options}"]


PROFILERS = [
    Profiler("none", lambda jdk: [jdk.java]),
    Profiler("surefoot record", with_surefoot, "mean walk time ", 1000),
    Profiler("async-profiler", with_async_profiler, "avg time = "),
]


def compare_walkers(jdk: Jdk, names: list[str], seconds: float) -> None:
    """The walkers take turns in one JVM, during the second half of its run."""
    table = Table(["workload", *TRUTH_COLUMNS, "frames", "mean ns", "p99 ns", "speed-up"])
    sampling = Sampling(interval_us=1000 * INTERVAL_MS, warmup_ms=int(500 * seconds), in_turn=True)
    for name in names:
        tallies = measure(jdk, sampling, workload(name, seconds), seconds + SLACK_S).tallies
        for tally in tallies.values():
            depth = tally.frames / max(tally.good, 1)
            speed_up = tallies["jvm"].mean_ns / max(tally.mean_ns, 1)
            times = [str(tally.mean_ns), str(tally.p99_ns), f"{speed_up:.1f}"]
            table.row([name, *tally.truth_cells(), f"{depth:.1f}", *times])


@dataclass(frozen=True)
class Cost:
    start_ms: float
    rounds_per_second: float
    walk_ns: float


def start_ms(command: list[Argument]) -> float:
    """From launch to exit, the writing of the profile included."""
    start = time.monotonic()
    run([*command, *workload("Clock", 0)])
    return 1000 * (time.monotonic() - start)


def measure_cost(profiler: Profiler, jdk: Jdk, seconds: float) -> Cost:
    command = profiler.wrap(jdk)
    result = run([*command, *workload("Javac", seconds)], timeout=seconds + SLACK_S)
    output = result.stdout + result.stderr
    prefix = profiler.walk_time_prefix
    return Cost(
        median(start_ms(command) for _ in range(STARTS)),
        value_after("rounds per second: ", output),
        value_after(prefix, output) * profiler.walk_time_unit_ns if prefix else 0,
    )


def compare_profilers(jdk: Jdk, seconds: float, rounds: int) -> None:
    """The profilers take turns in each round, so that the machine's drift meets them all."""
    results = [[measure_cost(p, jdk, seconds) for p in PROFILERS] for _ in range(rounds)]
    table = Table(["profiler       ", "empty run ms", "Javac rounds/s", "range      ", "walk ns"])
    for profiler, costs in zip(PROFILERS, zip(*results, strict=True), strict=True):
        rates = [cost.rounds_per_second for cost in costs]
        walk_ns = median(cost.walk_ns for cost in costs)
        table.row(
            [
                profiler.name,
                f"{median(cost.start_ms for cost in costs):.0f}",
                f"{median(rates):.1f}",
                f"{min(rates):.1f}-{max(rates):.1f}",
                f"{walk_ns:.0f}" if walk_ns else "",
            ]
        )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter
    )
    add = parser.add_argument
    add("--jdk", type=int, default=21, help="feature version")
    add("--workload", nargs="+", choices=ALL_WORKLOADS, default=ALL_WORKLOADS, help="first table")
    add("--seconds", type=float, default=20, help="for each run; the first half is warm-up")
    add("--rounds", type=int, default=3, help="of the second table; 0 leaves it out")
    args = parser.parse_args()

    jdk = Jdk(args.jdk).installed()
    print(f"\n{jdk}, a sample every {INTERVAL_MS} ms, {args.seconds:g} s a run")
    compare_walkers(jdk, args.workload, args.seconds)
    if args.rounds:
        compare_profilers(jdk, args.seconds, args.rounds)


if __name__ == "__main__":
    main()
