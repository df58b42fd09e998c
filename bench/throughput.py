"""The throughput that samples take from a program. Turns.java says how it is measured."""

import os
import re
from collections import defaultdict
from dataclasses import dataclass
from math import sqrt
from pathlib import Path
from statistics import median, quantiles
from tempfile import TemporaryDirectory

from harness import large_programs_classpath, value_after
from jdks import BUILD, Jdk, run
from peers import SUREFOOT, AsyncProfiler, Surefoot
from table import Table

STEADY = ["-Xms1g", "-Xmx1g", "-XX:+AlwaysPreTouch", "--enable-native-access=ALL-UNNAMED"]
FAST_NS, DEFAULT_NS, JFR_DEFAULT_NS = 100_000, 10_000_000, 20_000_000
# Kernel stacks take a further timer, which Turns.java cannot stop.
UNPRIVILEGED = ["setpriv", "--bounding-set=-perfmon,-sys_admin"] if os.geteuid() == 0 else []


def agents(interval_ns: int) -> list[list[str]]:
    """Both on the timer of the empty handler: perf's cpu-clock, in user mode."""
    options = f"interval={interval_ns}ns,file=out.jfr"
    peers = AsyncProfiler().flags(f"event=cpu-clock,alluser,{options}")
    return [Surefoot().flags(f"event=cpu,{options}"), peers]


@dataclass(frozen=True)
class Turns:
    times: dict[str, list[int]]
    walks_per_ms: float  # over the warm-up and the agent's turns

    def lost(self, kind: str, baseline: str) -> str:
        """In percent: the median of the pairs, which leaves out collections, and its error."""
        pairs = zip(self.times[kind], self.times[baseline], strict=True)
        losses = [100 * (1 - base / time) for time, base in pairs]
        low, _, high = quantiles(losses)
        standard_error = 0.93 * (high - low) / sqrt(len(losses))  # for a normal distribution
        return f"{median(losses):.1f} ± {standard_error:.1f}"


def walks_in(file: Path) -> float:
    summary = run([SUREFOOT, "report", file]).stdout
    return value_after("Walks: +" if "Walks:" in summary else "Samples: +", summary)


def take_turns(
    jdk: Jdk, flags: list[str], name: str, seconds: int, interval_ns: int, *kinds: str
) -> Turns:
    library = BUILD / "bench" / "libturns.so"
    java = [*UNPRIVILEGED, str(jdk.java), *STEADY, *flags, "-cp", large_programs_classpath()]
    arguments = [name, str(seconds), str(seconds), str(library), str(interval_ns), *kinds]
    with TemporaryDirectory(prefix="surefoot-") as folder:
        result = run([*java, "Turns", *arguments], cwd=Path(folder), timeout=2 * seconds + 120)
        walks = walks_in(Path(folder) / "out.jfr") if flags else 0
    times = defaultdict(list)
    for kind, time in re.findall(r"^turn (\w+) (\d+)", result.stdout, re.MULTILINE):
        times[kind].append(int(time))
    return Turns(times, walks / (1000 * seconds + sum(times["agent"]) / 1e6))


def compare(jdk: Jdk, seconds: dict[str, int], _rounds: int) -> None:
    """One run has hundreds of turns, which are its rounds."""
    at_100us = ["100 us: empty handler", "Surefoot above it", "async-profiler", "their walks a ms"]
    at_default = ["10 ms: Surefoot", "async-profiler", "JFR, 20 ms"]
    table = Table(["% lost", "ms a turn", *at_100us, *at_default])
    for name, length in seconds.items():
        fast = [
            take_turns(jdk, flags, name, length, FAST_NS, "off", "empty", "agent")
            for flags in agents(FAST_NS)
        ]
        default = [
            take_turns(jdk, flags, name, length, DEFAULT_NS, "off", "agent")
            for flags in agents(DEFAULT_NS)
        ]
        jfr = take_turns(jdk, [], name, length, JFR_DEFAULT_NS, "off", "jfr")
        table.row(
            [
                name,
                f"{median(default[0].times['off']) / 1e6:.0f}",
                fast[0].lost("empty", "off"),
                *(turns.lost("agent", "empty") for turns in fast),
                " and ".join(f"{turns.walks_per_ms:.1f}" for turns in fast),
                *(turns.lost("agent", "off") for turns in default),
                jfr.lost("jfr", "off"),
            ]
        )
