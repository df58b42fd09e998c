"""The parts `fuzz` and `storm` of `make soak`. Each is many short runs, in one series for each JDK
with `mask` and one without."""

import argparse
import sys
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from itertools import count, cycle, product
from math import ceil
from multiprocessing import get_context

from harness import VIRTUAL, WORKLOADS, Limits, can_run, workload_classes
from jdks import VERSIONS, Jdk
from matrix import COLLECTORS, MODES
from stress import DISTURBANCES, STORM, Trial, run_until
from table import Table

FUZZ_WORKLOADS = tuple(name for other in WORKLOADS for name in (STORM, other, VIRTUAL))
FUZZ_COLUMNS = ("walks", "with_frames", "damaged_stacks", "other_thread", "describes")
VERDICT_COLUMNS = ("judged", "moving", "bad", "wrong")
FIRST_JDK_WITH_CONCURRENT_UNLOADING = 17


@dataclass(frozen=True)
class Series:
    jdk: Jdk
    mask: bool

    def collectors(self) -> list[tuple[str, ...]]:
        has_all = self.jdk.version >= FIRST_JDK_WITH_CONCURRENT_UNLOADING
        modes = COLLECTORS if has_all else ("g1", "serial", "parallel")
        return [tuple(MODES[mode].flags) for mode in modes if MODES[mode].exists_in(self.jdk)]

    def trials(
        self, args: argparse.Namespace, names: Sequence[str], seeds: Iterator[int]
    ) -> Iterator[Trial]:
        """Without end. Storm and Virtual take each collector in turn."""
        limits = Limits(min_good=args.min_good, max_wrong=args.max_wrong)
        collectors = {name: cycle(self.collectors()) for name in (STORM, VIRTUAL)}
        for name, seed in zip(cycle(name for name in names if can_run(self.jdk, name)), seeds):
            flags = next(collectors[name]) if name in collectors else ()
            enough = args.min_disturbances
            yield Trial(self.jdk, name, args.run_seconds, self.mask, seed, flags, enough, limits)


def run_series(trials: Iterator[Trial], unit: str, goal: int) -> Counter[str]:
    outcome = run_until(trials, unit, goal)
    for problem in outcome.problems:
        print(problem, file=sys.stderr)
    return outcome.counts


def fuzz_series(args: argparse.Namespace, walks: int, series: Series) -> Counter[str]:
    return run_series(series.trials(args, FUZZ_WORKLOADS, count(args.seed)), "walks", walks)


def storm_series(args: argparse.Namespace, runs: int, series: Series) -> Counter[str]:
    return run_series(series.trials(args, [STORM], cycle([0])), "runs", runs)


def run_part(
    args: argparse.Namespace,
    run: Callable[[argparse.Namespace, int, Series], Counter[str]],
    goal: float,
    columns: Sequence[str],
) -> Counter[str]:
    """Shares `goal` out among the series, prints a row for each, and returns the sums."""
    jdks = [Jdk(version).installed() for version in args.jdk or VERSIONS]
    all_series = [Series(jdk, mask) for jdk, mask in product(jdks, (False, True))]
    workload_classes()  # compiles them once, before the workers are forked
    columns = ["runs", "passed", *columns, *VERDICT_COLUMNS]
    table = Table(["JDK", "mask", *(name.replace("_", " ").ljust(11) for name in columns)])
    total: Counter[str] = Counter()
    with ProcessPoolExecutor(args.jobs, get_context("fork")) as pool:
        results = pool.map(partial(run, args, ceil(goal / len(all_series))), all_series)
        for series, counts in zip(all_series, results, strict=True):
            labels = [str(series.jdk), "yes" if series.mask else "no"]
            table.row([*labels, *(f"{counts[name]:,}" for name in columns)])
            total += counts
    table.row(["all", "", *(f"{total[name]:,}" for name in columns)])
    return total


def fuzz(args: argparse.Namespace) -> bool:
    total = run_part(args, fuzz_series, args.walks, FUZZ_COLUMNS)
    return bool(total["passed"] == total["runs"] and total["walks"] >= args.walks)


def storm(args: argparse.Namespace) -> bool:
    total = run_part(args, storm_series, 60 * args.storm_minutes / args.run_seconds, DISTURBANCES)
    return 0 < total["passed"] == total["runs"]
