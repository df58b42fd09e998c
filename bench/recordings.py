"""Measures the size of a recording, and the cost of reading it, beside async-profiler."""

import argparse
import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from harness import ASYNC_PROFILER, workload
from jdks import Argument, Jdk, jfr_parsers
from peers import AGENT, SUREFOOT
from table import Table

PROFILERS = ("surefoot", "async-profiler")
INTERVAL = "200us"


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float


def cost_of(command: Sequence[Argument]) -> Cost:
    start = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        raise RuntimeError(f"{command} failed")
    seconds = time.perf_counter() - start
    return Cost(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1000)


def median_costs(commands: Sequence[Sequence[Argument]], output: Path, runs: int) -> list[Cost]:
    """The commands take turns, because the machine's speed drifts."""
    costs: list[list[Cost]] = [[] for _ in commands]
    for _ in range(runs):
        for command, own in zip(commands, costs, strict=True):
            own.append(cost_of([*command, output]))
            output.unlink()
    return [Cost(*map(statistics.median, zip(*own, strict=True))) for own in costs]


def record_with_both(jdk: Jdk, folder: Path, megabytes: int) -> None:
    """One JVM has both profilers, so that they sample the same work."""
    folder.mkdir(parents=True)
    agents = [
        f"-agentpath:{AGENT}=interval={INTERVAL},file=surefoot.jfr",
        f"-agentpath:{ASYNC_PROFILER}=start,event=cpu,interval={INTERVAL},file=async-profiler.jfr",
    ]
    command: list[Argument] = [jdk.java, *agents, *workload("Javac", 3600)]
    with subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL) as jvm:
        own = folder / "surefoot.jfr"
        while jvm.poll() is None and (not own.exists() or own.stat().st_size < megabytes * 1e6):
            time.sleep(0.2)
        jvm.terminate()


def measure(jdk: Jdk, recording: Path, extension: str, runs: int) -> list[str]:
    output = recording.with_suffix(f".{extension}")
    report: list[Argument] = [SUREFOOT, "report", recording, "-o"]
    converter: list[Argument] = [jdk.java, "-cp", jfr_parsers(), "one.convert.Main", recording]
    ours, theirs = median_costs([report, converter], output, runs)
    return [
        f"{own:.{decimals}f} / {other:.{decimals}f} = 1/{other / own:.1f}"
        for own, other, decimals in zip(ours, theirs, (2, 2, 0), strict=True)
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jdk", type=int, default=21)
    parser.add_argument("--megabytes", nargs="+", type=int, default=[12, 120], help="of a file")
    parser.add_argument("--format", nargs="+", default=["html", "collapsed", "pb.gz"])
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--folder", type=Path, help="keeps the recordings for the next run")
    args = parser.parse_args()
    jdk = Jdk(args.jdk).installed()
    figures = ["elapsed s, over converter's", "CPU s, over converter's", "MB, over converter's"]
    table = Table(["recorded by   ", "MB", "format   ", *figures])
    with tempfile.TemporaryDirectory(prefix="surefoot-") as scratch:
        for megabytes in args.megabytes:
            folder = (args.folder or Path(scratch)) / str(megabytes)
            if not folder.exists():
                record_with_both(jdk, folder, megabytes)
            for name in PROFILERS:
                file = folder / f"{name}.jfr"
                for extension in args.format:
                    size = f"{file.stat().st_size / 1e6:.0f}"
                    table.row([name, size, extension, *measure(jdk, file, extension, args.runs)])


if __name__ == "__main__":
    main()
