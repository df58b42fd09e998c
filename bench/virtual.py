"""Measures what `cpu,wall` costs 100,000 virtual threads that keep every CPU busy.

JVMs differ from run to run by more than that, so one JVM has the profiler on and off in turn.
"""

import argparse
import time
from pathlib import Path
from statistics import mean, stdev
from tempfile import TemporaryDirectory

from harness import value_after, workload
from jdks import Jdk
from peers import PEERS, Peer, Running, Surefoot, running
from table import Table

STEPS = 5000  # of arithmetic between two waits, which is some 15 microseconds
HEAP = ["-Xms2g", "-Xmx2g", "-XX:+AlwaysPreTouch"]
SETTLING_SECONDS, SECONDS = 1.0, 1.6  # two flushes


def rate(jvm: Running) -> float:
    jvm.ask()
    time.sleep(SECONDS)
    return value_after("rounds per second: ", jvm.ask())


def measure(jdk: Jdk, peer: Peer, rounds: int, file: Path) -> list[str]:
    flags = peer.flags("crash") if isinstance(peer, Surefoot) else []
    with running([jdk.java, *HEAP, *flags, *workload("Server", 0), "100000", str(STEPS)]) as jvm:
        rate(jvm)
        rates, losses = [rate(jvm)], []
        for _ in range(rounds):
            peer.start(jvm.process.pid, file, with_wall=True)
            time.sleep(SETTLING_SECONDS)
            profiled = rate(jvm)
            peer.stop(jvm.process.pid)
            rates.append(rate(jvm))
            losses.append(100 - 100 * profiled / mean(rates[-2:]))
    return [f"{mean(rates):.0f}", f"{mean(losses):.1f} ± {stdev(losses) / rounds**0.5:.1f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jdk", nargs="+", type=int, default=[21, 25])
    parser.add_argument("--rounds", type=int, default=16)
    args = parser.parse_args()
    table = Table(["JDK", "profiler      ", "requests a second", "lost %, with standard error"])
    with TemporaryDirectory(prefix="surefoot-") as folder:
        for jdk in (Jdk(version).installed() for version in args.jdk):
            for peer in PEERS:
                figures = measure(jdk, peer, args.rounds, Path(folder) / "out.jfr")
                table.row([str(jdk), peer.name, *figures])


if __name__ == "__main__":
    main()
