"""Measures what a refresh of `surefoot top` costs the command, as it runs on."""

import argparse
import re
import subprocess
import time
from pathlib import Path

from harness import workload
from jdks import Jdk
from peers import SUREFOOT
from table import Table

WARM_UP_SECONDS, FRAMES_PER_ROW = 3, 10


def cpu_ms(pid: int) -> float:
    return int(Path(f"/proc/{pid}/schedstat").read_text().split()[0]) / 1e6


def peak_megabytes(pid: int) -> float:
    return int(re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[0]) / 1024


def measure(jvm: int, interval: str, rows: int) -> None:
    table = Table(["refreshes", "CPU ms each", "peak MB"])
    command = [str(SUREFOOT), "top", "-i", interval, str(jvm)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as top:
        assert top.stdout
        headings = (line for line in top.stdout if line.startswith("cpu every"))
        for first in range(0, rows * FRAMES_PER_ROW, FRAMES_PER_ROW):
            before = cpu_ms(top.pid)
            for _ in range(FRAMES_PER_ROW):
                next(headings)
            each = (cpu_ms(top.pid) - before) / FRAMES_PER_ROW
            span = f"{first + 1} to {first + FRAMES_PER_ROW}"
            table.row([span, f"{each:.1f}", f"{peak_megabytes(top.pid):.1f}"])
        top.terminate()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jdk", type=int, default=21)
    parser.add_argument("--interval", default="10ms")
    parser.add_argument("--rows", type=int, default=4, help=f"of {FRAMES_PER_ROW} seconds each")
    arguments = parser.parse_args()
    java = Jdk(arguments.jdk).installed().java
    command = [java, *workload("Javac", 2 * arguments.rows * FRAMES_PER_ROW)]
    with subprocess.Popen([str(word) for word in command], stdout=subprocess.DEVNULL) as jvm:
        try:
            time.sleep(WARM_UP_SECONDS)
            measure(jvm.pid, arguments.interval, arguments.rows)
        finally:
            jvm.terminate()


if __name__ == "__main__":
    main()
