"""Measures what crash reports cost a JVM that runs well, and `surefoot stacks` beside jstack."""

import argparse
import time
from collections.abc import Callable, Sequence
from functools import partial

from harness import value_after, workload
from jdks import VERSIONS, Argument, Jdk, run
from peers import SUREFOOT, Surefoot, running
from table import Table, with_range

CRASH = Surefoot().flags("crash")


def milliseconds(command: Sequence[Argument]) -> float:
    start = time.monotonic()
    run(command)
    return 1000 * (time.monotonic() - start)


def rate(command: Sequence[Argument]) -> float:
    return value_after("rounds per second: ", run(command).stdout)


def in_turn(measures: Sequence[Callable[[], float]], rounds: int) -> list[str]:
    """The median of each, with its range."""
    results = [[measure() for measure in measures] for _ in range(rounds)]
    columns = zip(*results, strict=True)
    return [with_range(column) for column in columns]


def compare_cost(jdks: list[Jdk]) -> None:
    table = Table(["JDK", "measure                ", "no agent" + 24 * " ", "crash"])
    parts = [
        ("empty program, ms", milliseconds, workload("Clock", 0), 21),
        ("threads a second", rate, workload("Spawns", 1), 5),
        ("Javac rounds a second", rate, workload("Javac", 8), 3),
    ]
    switches = ("virtual thread switches a second", rate, [*workload("Server", 2), "1000", "0"], 3)
    for jdk in jdks:
        for name, measure, program, rounds in parts + [switches] * (jdk.version >= 21):
            runs = [partial(measure, [jdk.java, *flags, *program]) for flags in ([], CRASH)]
            table.row([str(jdk), name, *in_turn(runs, rounds)])


def compare_stacks(jdks: list[Jdk]) -> None:
    table = Table(["JDK", "threads", "surefoot stacks, ms     ", "jstack, ms"])
    for jdk in jdks:
        for threads in (10, 2000):
            with running([jdk.java, *workload("Parked", 600), str(threads)]) as jvm:
                time.sleep(2)
                tools: list[list[Argument]] = [[SUREFOOT, "stacks"], [jdk.home / "bin" / "jstack"]]
                runs = [partial(milliseconds, [*tool, str(jvm.process.pid)]) for tool in tools]
                table.row([str(jdk), str(threads), *in_turn(runs, 5)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jdk", nargs="+", type=int, default=VERSIONS)
    jdks = [Jdk(version).installed() for version in parser.parse_args().jdk]
    compare_stacks(jdks)
    compare_cost(jdks)


if __name__ == "__main__":
    main()
