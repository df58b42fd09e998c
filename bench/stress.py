"""One run under the fuzzer or in Storm, and what it takes to pass. Serves soak and the tests."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from harness import OUR_WALKERS, Limits, Report, Sampling, measure, workload, workload_classes
from jdks import BUILD, Argument, Jdk, RunError

STORM = "Storm"
DISTURBANCES = (
    "classes unloaded",
    "redefinitions",
    "deoptimizations",
    "threads ended",
    "libraries unloaded",
    "code freed",
)
STORM_FLAGS = ("-XX:ReservedCodeCacheSize=4m", "-Xmx64m")
# Their code is at the same offsets, and their frames differ in size.
PLUGINS = ("sha1_a", "sha1_b", "none_a", "none_b")
HANG_S = 180  # after the run should have ended; more than Storm's own overtime


@dataclass(frozen=True)
class Outcome:
    counts: Counter[str]
    problems: list[str]


@dataclass(frozen=True)
class Trial:
    jdk: Jdk
    workload: str
    seconds: float
    mask: bool
    fuzz_seed: int = 0  # if 0, there is no fuzzing, and a second timer
    flags: tuple[str, ...] = ()
    min_disturbances: int = 10  # of each kind, in Storm
    limits: Limits = field(default_factory=Limits)
    interval_us: int = Sampling.interval_us

    def __str__(self) -> str:
        seed = [f"seed {self.fuzz_seed}"] if self.fuzz_seed else []
        mask = ["mask"] if self.mask else []
        return " ".join([str(self.jdk), self.workload, *self.flags, *mask, *seed])

    def arguments(self) -> list[Argument]:
        program = [*self.flags, *workload(self.workload, self.seconds)]
        if self.workload != STORM:
            return program
        template = workload_classes() / "Tenant000000.class"
        plugins = (BUILD / "tests" / "probe" / f"libplugin_{name}.so" for name in PLUGINS)
        return [*STORM_FLAGS, *program, str(self.min_disturbances), template, *plugins]

    def problems_in(self, report: Report, counts: Counter[str]) -> list[str]:
        problems = [
            f"{limit}: {tally}"
            for tally in report.tallies.values()
            for limit in self.limits.of(self.workload).broken_by(tally)
        ]
        if problems:
            problems.append(f"examples:\n{report.examples}")
        if report.lost_samples:
            problems.append(f"{report.lost_samples} samples were not kept: make the run shorter")
        if self.workload == STORM:
            rare = (kind for kind in DISTURBANCES if counts[kind] < self.min_disturbances)
            problems += (f"only {counts[kind]} {kind}" for kind in rare)
        return problems

    def run(self) -> Outcome:
        # The JVM's own walker stays out: it survives neither.
        sampling = Sampling(
            walkers=OUR_WALKERS,
            interval_us=self.interval_us,
            dual=not self.fuzz_seed,
            mask=self.mask,
            fuzz_seed=self.fuzz_seed,
            storm=self.workload == STORM,
        ).of(self.workload)
        try:
            report = measure(self.jdk, sampling, self.arguments(), self.seconds + HANG_S)
        except RunError as error:
            return Outcome(Counter(runs=1), [str(error)])
        counts = count(report)
        problems = self.problems_in(report, counts)
        counts["passed"] = int(not problems)
        return Outcome(counts, problems)


def count(report: Report) -> Counter[str]:
    """The fuzzer's counts, Storm's, and the verdicts on the true walks of all walkers."""
    counts = Counter(runs=1) + report.fuzzed
    for kind, number in re.findall(r"^storm (.*)=(\d+)$", report.output, re.MULTILINE):
        counts[kind] = int(number)
    for tally in report.tallies.values():
        bad = tally.samples - tally.good - tally.moving
        counts.update(judged=tally.samples, moving=tally.moving, bad=bad, wrong=tally.wrong)
    return counts


def run_until(trials: Iterable[Trial], unit: str, goal: int) -> Outcome:
    """Runs `trials` until the count of `unit` reaches `goal`, or one fails."""
    counts: Counter[str] = Counter()
    for trial in trials:
        outcome = trial.run()
        counts += outcome.counts
        if outcome.problems:
            return Outcome(counts, [f"{trial}: {problem}" for problem in outcome.problems])
        if counts[unit] >= goal:
            return Outcome(counts, [])
    return Outcome(counts, [f"only {counts[unit]} of {goal} {unit}"])
