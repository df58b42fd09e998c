"""Short runs of the harness in bench/: stacks taken at random instructions, judged by bytecode."""

from dataclasses import replace

import pytest

from harness import OUR_WALKERS, VIRTUAL, WORKLOADS, Limits, Sampling, can_run, measure, workload
from jdks import VERSIONS, Jdk
from matrix import COLLECTORS, MODES

OFTEN = Sampling(interval_us=150)
# These runs are too short for the limits of `make soak`. With these, one stray stack passes.
LIMITS = Limits(min_samples=2000, min_good=99, max_wrong=0.05)


def assert_within_limits(report, limits=LIMITS):
    for walker in OUR_WALKERS:
        tally = report.tallies[walker]
        assert not limits.broken_by(tally), f"{tally}\n{report.examples}"


@pytest.mark.parametrize("name", WORKLOADS)
@pytest.mark.long(but_on=[17, 25])
def test_stacks_are_true(jdk, name):
    assert_within_limits(measure(jdk, OFTEN, workload(name, 2)))


@pytest.mark.parametrize("collector", COLLECTORS)
@pytest.mark.long(but_on=[21])
def test_stacks_of_virtual_threads_are_true(jdk, collector):
    if not (can_run(jdk, VIRTUAL) and MODES[collector].exists_in(jdk)):
        pytest.skip(f"{jdk} has no virtual threads under {collector}")
    report = measure(jdk, OFTEN.of(VIRTUAL), [*MODES[collector].flags, *workload(VIRTUAL, 1.5)])
    assert_within_limits(report, replace(LIMITS, min_samples=500).of(VIRTUAL))


def test_the_judge_sees_the_failures_of_the_jvms_walker():
    """AsyncGetCallTrace loses most samples in stubs, so a judge that passes it is blind."""
    report = measure(Jdk(VERSIONS[-1]), Sampling(walkers=["jvm"]), workload("Stubs", 1))
    assert "good < 99%" in LIMITS.broken_by(report.tallies["jvm"])
    assert report.tallies["jvm"].good > 0
