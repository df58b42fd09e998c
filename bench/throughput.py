"""The throughput that sampling takes from a program. Turns.java says how it is measured."""

import re
from collections import defaultdict
from math import sqrt
from statistics import median, quantiles

from harness import large_programs_classpath
from jdks import BUILD, Jdk, run
from peers import PEERS
from table import Table

STEADY = ["-Xms1g", "-Xmx1g", "-XX:+AlwaysPreTouch", "--enable-native-access=ALL-UNNAMED"]
FAST_NS, DEFAULT_NS, JFR_DEFAULT_NS = 100_000, 10_000_000, 20_000_000


def time_turns(
    jdk: Jdk, flags: list[str], name: str, seconds: tuple[int, int], interval_ns: int, *kinds: str
) -> dict[str, list[int]]:
    arguments = [name, *map(str, seconds), BUILD / "bench" / "libturns.so", str(interval_ns)]
    command = [jdk.java, *STEADY, *flags, "-cp", large_programs_classpath(), "Turns"]
    output = run([*command, *arguments, *kinds], timeout=sum(seconds) + 120).stdout
    times = defaultdict(list)
    for kind, time in re.findall(r"^turn (\w+) (\d+)", output, re.MULTILINE):
        times[kind].append(int(time))
    return times


def lost(times: dict[str, list[int]], kind: str, baseline: str) -> str:
    """In percent: the median of the pairs, which leaves out collections, and its standard error."""
    losses = [
        100 * (1 - base / time) for time, base in zip(times[kind], times[baseline], strict=True)
    ]
    low, _, high = quantiles(losses)
    error_of_median_per_quartile_range = 0.93  # for a normal distribution
    error = error_of_median_per_quartile_range * (high - low) / sqrt(len(losses))
    return f"{median(losses):.1f} ± {error:.1f}"


def compare(jdk: Jdk, seconds: dict[str, int], rounds: int) -> None:
    peers = [peer.name for peer in PEERS]
    fast_columns = ["100 us: empty handler", *(f"{peer} above it" for peer in peers)]
    table = Table(["% lost", *fast_columns, f"default: {peers[0]}", peers[1], "JFR".ljust(10)])
    for name, length in seconds.items():
        fast_agents = (peer.flags(f"event=cpu,interval={FAST_NS}ns,file=out.jfr") for peer in PEERS)
        fast = [
            time_turns(jdk, flags, name, (length, length), FAST_NS, "off", "empty", "agent")
            for flags in fast_agents
        ]
        longer = (length, length * rounds // 2 + 1)
        default = [
            time_turns(jdk, peer.flags("file=out.jfr"), name, longer, DEFAULT_NS, "off", "agent")
            for peer in PEERS
        ]
        jfr = time_turns(jdk, [], name, longer, JFR_DEFAULT_NS, "off", "jfr")
        table.row(
            [
                name,
                lost(fast[0], "empty", "off"),
                *(lost(times, "agent", "empty") for times in fast),
                *(lost(times, "agent", "off") for times in default),
                lost(jfr, "jfr", "off"),
            ]
        )
