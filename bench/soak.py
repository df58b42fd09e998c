"""Judges Surefoot's stacks over a matrix of JDKs, modes and workloads. Fails if any cell does."""

import argparse
import sys
from dataclasses import dataclass, field, replace
from itertools import product

from harness import (
    ALL_WORKLOADS,
    OUR_WALKERS,
    TRUTH_COLUMNS,
    Limits,
    Report,
    Sampling,
    measure,
    percent,
    workload,
)
from jdks import VERSIONS, Argument, Jdk, RunError, run
from table import Table

EXPERIMENTAL = "-XX:+UnlockExperimentalVMOptions"
SLOWEST_START_S = 600  # -Xcomp compiles all of javac before it runs


@dataclass(frozen=True)
class Mode:
    flags: list[str] = field(default_factory=list)
    sampling: Sampling = field(default_factory=Sampling)
    optional: bool = False  # only some JDKs have the flags

    def exists_in(self, jdk: Jdk) -> bool:
        command: list[Argument] = [jdk.java, *self.flags, "-version"]
        return not self.optional or run(command, status=None).returncode == 0


# The JVM's own walker stays out of the fuzzing, which it does not survive.
FUZZING = Sampling(walkers=OUR_WALKERS, fuzz_seed=1)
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
    "shenandoah": Mode([EXPERIMENTAL, "-XX:+UseShenandoahGC"], optional=True),
    "compact": Mode([EXPERIMENTAL, "-XX:+UseCompactObjectHeaders"], optional=True),
    "dual": Mode(sampling=Sampling(dual=True)),
    "mask": Mode(sampling=Sampling(mask=True)),
    "fuzz": Mode(sampling=FUZZING),
    "fuzz-mask": Mode(sampling=replace(FUZZING, mask=True)),
}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter
    )
    add = parser.add_argument
    add("--jdk", nargs="+", type=int, default=VERSIONS, help="feature versions")
    add("--mode", nargs="+", choices=MODES, default=list(MODES), help="JVM flags and sampling")
    add("--workload", nargs="+", choices=ALL_WORKLOADS, default=ALL_WORKLOADS, help="to run")
    add("--seconds", type=float, default=8, help="for each cell")
    add("--seed", type=int, default=FUZZING.fuzz_seed, help="of the fuzz modes; not 0")
    add("--min-good", type=float, default=Limits.min_good, help="percent")
    add("--max-wrong", type=float, default=Limits.max_wrong, help="percent")
    return parser.parse_args()


def print_report(table: Table, cell: list[str], report: Report, limits: Limits) -> bool:
    """Returns whether all of our walkers kept the limits."""
    passed = True
    for tally in report.tallies.values():
        ours = tally.walker in OUR_WALKERS
        broken = limits.broken_by(tally) if ours else []
        passed &= not broken
        agree = f"{percent(tally.agreed, tally.compared):.1f}" if tally.compared else ""
        verdict = ", ".join(broken) or ("ok" if ours else "")
        table.row([*cell, *tally.truth_cells(), f"{tally.share(tally.vague):.2f}", agree, verdict])
    if not passed:
        print(report.examples, file=sys.stderr)
    return passed


def soak(table: Table, jdk: Jdk, mode_name: str, name: str, args: argparse.Namespace) -> bool:
    mode = MODES[mode_name]
    sampling = replace(mode.sampling, fuzz_seed=args.seed if mode.sampling.fuzz_seed else 0)
    arguments = [*mode.flags, *workload(name, args.seconds)]
    try:
        report = measure(jdk, sampling, arguments, timeout=args.seconds + SLOWEST_START_S)
    except RunError as error:
        print(error, file=sys.stderr)
        return False
    limits = Limits(min_good=args.min_good, max_wrong=args.max_wrong)
    return print_report(table, [str(jdk), mode_name, name], report, limits)


def main() -> None:
    args = parse_arguments()
    jdks = [Jdk(version).installed() for version in args.jdk]
    table = Table(["JDK", "mode      ", "workload", *TRUTH_COLUMNS, "vague %", "agree %", "limits"])
    passed = {
        f"{jdk} {mode} {name}": soak(table, jdk, mode, name, args)
        for jdk, mode in product(jdks, args.mode)
        if MODES[mode].exists_in(jdk)
        for name in args.workload
    }
    failures = [cell for cell, ok in passed.items() if not ok]
    print(*(f"\nfailed: {cell}" for cell in failures), sep="")
    print(f"soak: {len(passed) - len(failures)} passed, {len(failures)} failed")
    sys.exit(1 if failures or not passed else 0)


if __name__ == "__main__":
    main()
