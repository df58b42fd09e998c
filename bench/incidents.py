"""Measures what crash reports cost a JVM that runs well, and `surefoot stacks` beside jstack."""

import argparse
import time
from functools import partial

from harness import workload
from jdks import VERSIONS, Argument, Jdk
from peers import SUREFOOT, Surefoot, running
from table import Table
from turns import in_turn, milliseconds, rate

CRASH = Surefoot().flags("crash")


def compare_cost(jdks: list[Jdk]) -> None:
    table = Table(["JDK", "measure                ", "no agent" + 24 * " ", "crash"])
    parts = [
        ("empty program, ms", milliseconds, workload("Clock", 0), 21),
        ("threads a second", rate, workload("Spawns", 1), 5),
        ("Javac rounds a second", rate, workload("Javac", 8), 3),
    ]
    for jdk in jdks:
        for name, measure, program, rounds in parts:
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
