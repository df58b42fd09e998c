"""Measures what alloc, live, lock and perf events cost, beside async-profiler, and a label.

One JVM has its profiler off and on in turn. The figure is the CPU time that the process adds
for the same work, with the writing of the file, and without the fixed cost of a start and a stop.
"""

import argparse
import re
import subprocess
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from harness import ASYNC_PROFILER, real_programs_classpath
from jdks import Argument, Jdk, run
from table import Table

STEADY = ["-Xms1g", "-Xmx1g", "-XX:+AlwaysPreTouch", "-XX:-UseDynamicNumberOfCompilerThreads"]


@dataclass(frozen=True)
class Case:
    work: str
    ours: str
    peers: str  # the options for the same rate


CASES = [
    Case("objects", "alloc=512k", "alloc=512k"),
    Case("javac", "alloc=512k", "alloc=512k"),
    Case("javac", "alloc=16k", "alloc=16k"),
    Case("objects", "live", "alloc=512k,live"),
    Case("monitor", "lock=100us", "lock=100us"),
    Case("reentrant", "lock=10us", "lock=10us"),
    Case("pages", "event=page-faults:11", "event=page-faults,interval=11"),
    Case("reentrant", "event=context-switches:11", "event=context-switches,interval=11"),
]


def launcher(jdk: Jdk) -> list[Argument]:
    access = ["--enable-native-access=ALL-UNNAMED"] if jdk.version >= 24 else []
    return [jdk.java, *STEADY, *access, "-cp", real_programs_classpath(), "Costs"]


def cpu_ns_but_compilers(pid: int) -> int:
    """Their work comes in bursts that are larger than what is measured."""
    total = time.clock_gettime_ns(~pid << 3 | 2)  # Linux's encoding of a process's clock
    for task in Path(f"/proc/{pid}/task").iterdir():
        with suppress(FileNotFoundError, ProcessLookupError):
            if re.match("C[12] Compiler", (task / "comm").read_text()):
                total -= int((task / "schedstat").read_text().split()[0])
    return total


def added_percents(command: list[Argument]) -> list[float]:
    percents = []
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as jvm:
        assert jvm.stdout
        for line in jvm.stdout:
            if line == "time?\n":
                print(cpu_ns_but_compilers(jvm.pid), file=jvm.stdin, flush=True)
            elif line.startswith("turn "):
                off, on = map(int, line.split()[1:])
                percents.append(100 * (on / off - 1))
    if jvm.returncode:
        raise RuntimeError(f"{command} failed")
    return sorted(percents)


def with_quartiles(percents: list[float]) -> str:
    quarter = len(percents) // 4
    return f"{median(percents):.1f} ({percents[quarter]:.1f} to {percents[-1 - quarter]:.1f})"


def compare(jdk: Jdk, case: Case, pairs: int, file: Path) -> list[str]:
    start = [*launcher(jdk), case.work, str(pairs)]
    ours = added_percents([*start, f"{case.ours},file={file}"])
    peers = added_percents([*start, f"{case.peers},file={file}", ASYNC_PROFILER])
    return [with_quartiles(ours), with_quartiles(peers)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jdk", nargs="+", type=int, default=[21, 25])
    parser.add_argument("--pairs", type=int, default=12)
    parser.add_argument("--only", default="", help="a pattern of the work and our options")
    args = parser.parse_args()
    jdks = [Jdk(version).installed() for version in args.jdk]
    profilers = ["Surefoot, % added   ", "async-profiler, % added"]
    table = Table(["JDK", "work     ", "event".ljust(26), *profilers])
    with TemporaryDirectory(prefix="surefoot-") as folder:
        for jdk in jdks:
            for case in CASES:
                if re.search(args.only, f"{case.work} {case.ours}"):
                    figures = compare(jdk, case, args.pairs, Path(folder) / "out.jfr")
                    table.row([str(jdk), case.work, case.ours, *figures])
    table = Table(["JDK", "ns to set and close a label"])
    for jdk in jdks:
        times = map(float, re.findall(r"label (.*)", run([*launcher(jdk), "label"]).stdout))
        table.row([str(jdk), f"{median(times):.1f}"])


if __name__ == "__main__":
    main()
