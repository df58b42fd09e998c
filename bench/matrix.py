"""The part `matrix` of `make soak`: judges stacks for each JDK, mode and workload."""

import argparse
import sys
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from itertools import product
from multiprocessing import get_context

from harness import (
    OUR_WALKERS,
    TRUTH_COLUMNS,
    Limits,
    Report,
    Sampling,
    Tally,
    can_run,
    measure,
    percent,
    workload,
)
from jdks import Argument, Jdk, RunError, run
from table import Table

VERSIONS = (8, 11, 17, 20, 21, 22, 23, 24, 25)
EXPERIMENTAL = "-XX:+UnlockExperimentalVMOptions"
SLOWEST_START_S = 600  # -Xcomp compiles all of javac before it runs


@dataclass(frozen=True)
class Mode:
    flags: list[str] = field(default_factory=list)
    sampling: Sampling = field(default_factory=Sampling)
    optional: bool = False  # only some JDKs have the flags
    versions: Sequence[int] = VERSIONS  # those in which it differs from the other modes

    def exists_in(self, jdk: Jdk) -> bool:
        if jdk.version not in self.versions:
            return False
        command: list[Argument] = [jdk.java, *self.flags, "-version"]
        return not self.optional or run(command, status=None).returncode == 0


MODES = {
    "default": Mode(),
    "alone": Mode(sampling=Sampling(walkers=OUR_WALKERS)),
    "int": Mode(["-Xint"]),
    "comp": Mode(["-Xcomp"]),
    "c1": Mode(["-XX:TieredStopAtLevel=1"]),
    "serial": Mode(["-XX:+UseSerialGC"]),
    "parallel": Mode(["-XX:+UseParallelGC"]),
    "g1": Mode(["-XX:+UseG1GC"]),
    "zgc": Mode([EXPERIMENTAL, "-XX:+UseZGC"], optional=True),
    "genzgc": Mode(["-XX:+UseZGC", "-XX:+ZGenerational"], versions=range(21, 23)),
    "shenandoah": Mode([EXPERIMENTAL, "-XX:+UseShenandoahGC"], optional=True),
    "compact": Mode([EXPERIMENTAL, "-XX:+UseCompactObjectHeaders"], optional=True),
    "dual": Mode(sampling=Sampling(dual=True)),
    "mask": Mode(sampling=Sampling(mask=True)),
}
COLLECTORS = ("g1", "serial", "parallel", "zgc", "genzgc", "shenandoah")


@dataclass(frozen=True)
class Cell:
    jdk: Jdk
    mode: str
    workload: str

    @property
    def labels(self) -> list[str]:
        return [str(self.jdk), self.mode, self.workload]


@dataclass(frozen=True)
class Result:
    cell: Cell
    passed: bool
    tallies: list[Tally]  # empty if the JVM died


def run_cell(args: argparse.Namespace, cell: Cell) -> Report | RunError:
    mode = MODES[cell.mode]
    arguments = [*mode.flags, *workload(cell.workload, args.seconds)]
    sampling = mode.sampling.of(cell.workload)
    try:
        return measure(cell.jdk, sampling, arguments, timeout=args.seconds + SLOWEST_START_S)
    except RunError as error:
        return error


def judge_cell(table: Table, cell: Cell, report: Report | RunError, limits: Limits) -> Result:
    """Prints the cell's rows, and what went wrong in it."""
    if isinstance(report, RunError):
        print(report, file=sys.stderr)
        return Result(cell, False, [])
    passed = True
    for tally in report.tallies.values():
        ours = tally.walker in OUR_WALKERS
        broken = limits.of(cell.workload).broken_by(tally) if ours else []
        passed &= not broken
        vague = f"{tally.share(tally.vague):.2f}"
        agree = f"{percent(tally.agreed, tally.compared):.1f}" if tally.compared else ""
        verdict = ", ".join(broken) or ("ok" if ours else "")
        table.row([*cell.labels, *tally.truth_cells(), vague, agree, verdict])
    if not passed:
        print(report.examples, file=sys.stderr)
    return Result(cell, passed, list(report.tallies.values()))


def run_matrix(args: argparse.Namespace) -> list[Result]:
    jdks = [Jdk(version).installed() for version in args.jdk or VERSIONS]
    cells = [
        Cell(jdk, mode, name)
        for jdk, mode in product(jdks, args.mode)
        if MODES[mode].exists_in(jdk)
        for name in args.workload
        if can_run(jdk, name)
    ]
    for name in args.workload:
        workload(name, args.seconds)  # compiles it once, before the workers are forked
    limits = Limits(min_good=args.min_good, max_wrong=args.max_wrong)
    table = Table(["JDK", "mode      ", "workload", *TRUTH_COLUMNS, "vague %", "agree %", "limits"])
    with ProcessPoolExecutor(args.jobs, get_context("fork")) as pool:
        reports = zip(cells, pool.map(partial(run_cell, args), cells), strict=True)
        return [judge_cell(table, cell, report, limits) for cell, report in reports]


def summary_cells(results: list[Result]) -> list[str]:
    """Our figures are those of the worst walker in the worst cell. The JVM's pool all cells."""
    tallies = [tally for result in results for tally in result.tallies]
    ours = [tally for tally in tallies if tally.walker in OUR_WALKERS]
    jvm = [tally for tally in tallies if tally.walker == "jvm"]
    jvm_good = percent(sum(tally.good for tally in jvm), sum(tally.samples for tally in jvm))
    return [
        f"{sum(result.passed for result in results)}/{len(results)}",
        f"{sum(tally.samples for tally in ours) // len(OUR_WALKERS):,}",
        f"{min(t.share(t.good + t.moving) for t in ours):.3f}" if ours else "",
        f"{max(tally.share(tally.wrong) for tally in ours):.3f}" if ours else "",
        f"{jvm_good:.1f}" if jvm else "",
    ]


def print_summary(results: list[Result]) -> None:
    table = Table([" " * 10, "passed", "samples   ", "worst good %", "worst wrong %", "JVM good %"])
    for labels in zip(*(result.cell.labels for result in results), strict=True):
        for label in dict.fromkeys(labels):
            table.row([label, *summary_cells([r for r in results if label in r.cell.labels])])
    table.row(["all", *summary_cells(results)])


def soak(args: argparse.Namespace) -> bool:
    """Returns whether there were cells, and all of them passed."""
    results = run_matrix(args)
    failures = [" ".join(result.cell.labels) for result in results if not result.passed]
    print(*(f"\nfailed: {cell}" for cell in failures), sep="")
    print(f"soak: {len(results) - len(failures)} passed, {len(failures)} failed")
    print_summary(results)
    return bool(results) and not failures
