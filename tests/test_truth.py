"""Short runs of the harness in bench/: stacks taken at random instructions, judged by bytecode."""

import pytest

from harness import OUR_WALKERS, WORKLOADS, Limits, Sampling, measure, workload
from jdks import VERSIONS, Jdk

OFTEN = Sampling(interval_us=150)
# These runs are too short for the limits of `make soak`. With these, one stray stack passes.
LIMITS = Limits(min_samples=2000, min_good=99, max_wrong=0.05)


def assert_within_limits(report):
    for walker in OUR_WALKERS:
        tally = report.tallies[walker]
        assert not LIMITS.broken_by(tally), f"{tally}\n{report.examples}"


@pytest.mark.parametrize("name", WORKLOADS)
def test_stacks_are_true(jdk, name):
    assert_within_limits(measure(jdk, OFTEN, workload(name, 2)))


def test_the_judge_sees_the_failures_of_the_jvms_walker():
    """AsyncGetCallTrace loses most samples in stubs, so a judge that passes it is blind."""
    report = measure(Jdk(VERSIONS[-1]), Sampling(walkers=["jvm"]), workload("Stubs", 1))
    assert "good < 99%" in LIMITS.broken_by(report.tallies["jvm"])
    assert report.tallies["jvm"].good > 0
