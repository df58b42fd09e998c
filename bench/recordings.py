"""Measures the size of a recording, and the cost of reading it, beside async-profiler."""

import argparse
import resource
import statistics
import tempfile
from collections.abc import Sequence
from pathlib import Path

from harness import ASYNC_PROFILER, workload
from jdks import Argument, Jdk, jfr_parsers, run
from peers import AGENT, SUREFOOT
from table import Table

PROFILERS = ("surefoot", "async-profiler")


def cpu_seconds(command: Sequence[Argument]) -> float:
    """User and system time, which other load on the machine changes little."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    run(command)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def record_with_both(jdk: Jdk, folder: Path, interval: str, seconds: float) -> None:
    """One JVM has both profilers, so that they sample the same work."""
    agents = [
        f"-agentpath:{AGENT}=interval={interval},file=surefoot.jfr",
        f"-agentpath:{ASYNC_PROFILER}=start,event=cpu,interval={interval},file=async-profiler.jfr",
    ]
    run([jdk.java, *agents, *workload("Javac", seconds)], cwd=folder, timeout=seconds + 120)


def measure_file(jdk: Jdk, recording: Path) -> list[str]:
    output = recording.with_suffix(".collapsed")
    converter: list[Argument] = [jdk.java, "-cp", jfr_parsers(), "one.convert.Main"]
    theirs = statistics.median(cpu_seconds([*converter, recording, output]) for _ in range(3))
    report: list[Argument] = [SUREFOOT, "report", recording, "-o", output]
    ours = statistics.median(cpu_seconds(report) for _ in range(3))
    with output.open("rb") as lines:
        samples = sum(int(line.rsplit(b" ", 1)[1]) for line in lines)
    size = recording.stat().st_size
    sizes = [str(samples), str(size), f"{size / samples:.0f}"]
    return [*sizes, f"{ours:.2f}", f"{theirs:.2f}", f"{theirs / ours:.1f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jdk", type=int, default=21)
    parser.add_argument("--seconds", type=float, default=30, help="of each recording")
    parser.add_argument("--interval", nargs="+", default=["10ms", "500us"])
    arguments = parser.parse_args()
    jdk = Jdk(arguments.jdk).installed()
    sizes = ["samples", "     bytes", "per sample"]
    table = Table(["recorded by   ", "interval", *sizes, "report s", "converter s", "speed-up"])
    for interval in arguments.interval:
        with tempfile.TemporaryDirectory(prefix="surefoot-") as folder:
            record_with_both(jdk, Path(folder), interval, arguments.seconds)
            for name in PROFILERS:
                table.row([name, interval, *measure_file(jdk, Path(folder) / f"{name}.jfr")])


if __name__ == "__main__":
    main()
