"""Measures the throughput of 100,000 virtual threads under each profiler."""

import argparse
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from harness import workload
from jdks import Jdk
from peers import AsyncProfiler, Surefoot
from table import Table
from turns import in_turn, rate

# Steps of arithmetic between two waits: about 60 microseconds of it, and none.
LOADS = {"requests": 20_000, "switches": 0}
HEAP = ["-Xms2g", "-Xmx2g", "-XX:+AlwaysPreTouch"]


def compare(jdks: list[Jdk], loads: list[str], rounds: int, file: Path) -> None:
    profilers = {
        "none": [],
        "crash": Surefoot().flags("crash"),
        "Surefoot cpu,wall": Surefoot().flags(f"event=cpu+wall,file={file}"),
        "async-profiler cpu,wall": AsyncProfiler().flags(f"event=cpu,wall=10ms,file={file}"),
    }
    table = Table(["JDK", "a second", *(name.ljust(36) for name in profilers)])
    for jdk in jdks:
        for load in loads:
            program = [*HEAP, *workload("Server", 8), "100000", str(LOADS[load])]
            runs = [partial(rate, [jdk.java, *flags, *program]) for flags in profilers.values()]
            table.row([str(jdk), load, *in_turn(runs, rounds)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jdk", nargs="+", type=int, default=[21, 25])
    parser.add_argument("--load", nargs="+", choices=LOADS, default=list(LOADS))
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()
    with TemporaryDirectory(prefix="surefoot-") as folder:
        jdks = [Jdk(version).installed() for version in args.jdk]
        compare(jdks, args.load, args.rounds, Path(folder) / "out.jfr")


if __name__ == "__main__":
    main()
