"""Judges Surefoot's stacks in long runs of many kinds. Fails if any part does."""

import argparse
import sys

import all_events
import endurance
import matrix
from harness import ALL_WORKLOADS, VIRTUAL, Limits
from jdks import Jdk
from rootless import print_rootless_shares
from stress import Trial


def async_profiler(args: argparse.Namespace) -> bool:
    """A measurement with no limits, so it passes."""
    names = [name for name in args.workload if name != VIRTUAL]  # it counts the main thread's
    print_rootless_shares(Jdk(args.async_profiler_jdk).installed(), names, args.seconds)
    return True


PARTS = {
    "matrix": matrix.soak,
    "fuzz": endurance.fuzz,
    "storm": endurance.storm,
    "events": all_events.soak,
    "async-profiler": async_profiler,
}


def seed(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)  # 0 turns the fuzzer off
    return int(text)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter
    )
    add = parser.add_argument
    add("--part", nargs="+", choices=PARTS, default=list(PARTS), help="to run")
    add("--jdk", nargs="+", type=int, help="feature versions, in place of each part's own")
    add("--jobs", type=int, default=2, help="JVMs that run at once")
    add("--min-good", type=float, default=Limits.min_good, help="percent")
    add("--max-wrong", type=float, default=Limits.max_wrong, help="percent")

    add = parser.add_argument_group("matrix and async-profiler").add_argument
    add("--mode", nargs="+", choices=matrix.MODES, default=list(matrix.MODES), help="JVM flags")
    workloads = (*ALL_WORKLOADS, VIRTUAL)
    add("--workload", nargs="+", choices=workloads, default=workloads, help="to run")
    add("--seconds", type=float, default=3, help="for each cell")
    add("--async-profiler-jdk", type=int, default=21, help="feature version")

    add = parser.add_argument_group("fuzz and storm").add_argument
    add("--walks", type=int, default=100_000_000, help="fuzzed walks in all")
    add("--seed", type=seed, default=1, help="of the first fuzzed run of each series")
    add("--storm-minutes", type=float, default=30, help="of dual sampling in all")
    add("--run-seconds", type=float, default=10, help="for each JVM")
    add("--min-disturbances", type=int, default=Trial.min_disturbances, help="of each kind, a run")

    parser.add_argument("--event-seconds", type=float, default=60, help="for each cell of events")
    return parser.parse_args()


def main() -> None:
    args = parse_arguments()
    failed = [name for name in args.part if not PARTS[name](args)]
    sys.exit(f"\nsoak: failed: {', '.join(failed)}" if failed else 0)


if __name__ == "__main__":
    main()
