"""The side-by-side table: Surefoot, async-profiler, JFR and the JVM's AsyncGetCallTrace."""

import argparse
from collections.abc import Callable

import throughput
import walks
from jdks import Jdk

REAL = ("Javac", "H2", "Tomcat", "Scalac")
SHALLOW = ("Calls", "Churn", "Clock", "Stubs")
SHAPES = ("Deep", "Crowd")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter
    )
    parts: dict[str, Callable[[Jdk, dict[str, int], int], None]] = {
        "walkers": walks.compare_walkers,
        "profilers": walks.compare_profilers,
        "throughput": throughput.compare,
    }
    everything = [*REAL, *SHALLOW, *SHAPES]
    add = parser.add_argument
    add("--jdk", type=int, default=25, help="feature version, 17 or later")
    add("--part", nargs="+", choices=parts, default=list(parts), help="tables")
    add("--workload", nargs="+", choices=everything, default=everything, help="programs")
    add(
        "--seconds", type=int, default=15, help="for each run of a real program; a fifth for others"
    )
    add("--rounds", type=int, default=3, help="runs of each")
    args = parser.parse_args()
    if args.jdk < 17:
        parser.error("Tomcat needs JDK 17 or later")

    jdk = Jdk(args.jdk).installed()
    seconds = {name: args.seconds if name in REAL else args.seconds // 5 for name in args.workload}
    for part in args.part:
        chosen = {name: s for name, s in seconds.items() if part != "throughput" or name in REAL}
        print(f"\n{part}, on {jdk}")
        parts[part](jdk, chosen, args.rounds)


if __name__ == "__main__":
    main()
