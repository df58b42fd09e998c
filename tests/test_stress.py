"""Short seeded versions of the parts `fuzz` and `storm` of `make soak`."""

import pytest

from harness import VIRTUAL, Limits, can_run
from jdks import VERSIONS
from stress import STORM, Trial, run_until

# These runs are too short for the limits of `make soak`. With these, one failed walk passes.
LIMITS = Limits(min_good=99, max_wrong=0)
WALKS = 100_000
MAX_RUNS = 20


@pytest.mark.parametrize("mask", [False, True], ids=["open", "blocked"])
@pytest.mark.long(but_on=[8, 21])
def test_true_stacks_while_all_that_they_refer_to_is_taken_away(jdk, mask):
    outcome = Trial(jdk, STORM, 1.5, mask, limits=LIMITS).run()
    assert not outcome.problems, "\n".join(outcome.problems)


@pytest.mark.parametrize("name", [STORM, "Javac", VIRTUAL])
@pytest.mark.long(but_on=[11, 25])
def test_damaged_input_does_no_harm(jdk, name):
    """Each JDK and each workload is fuzzed both with SIGSEGV blocked and without."""
    if not can_run(jdk, name):
        pytest.skip(f"{jdk} has no virtual threads")
    mask = (VERSIONS.index(jdk.version) % 2 == 0) == (name == STORM)
    seeds = range(1, MAX_RUNS + 1)
    trials = (Trial(jdk, name, 1, mask, seed, min_disturbances=3, limits=LIMITS) for seed in seeds)
    outcome = run_until(trials, "walks", WALKS)
    assert not outcome.problems, "\n".join(outcome.problems)
    counts = outcome.counts
    # Damage that always or never stops a walk would test little.
    assert 0.1 * counts["walks"] < counts["with_frames"] < 0.95 * counts["walks"], counts
    assert 0 < counts["described"] < counts["describes"], counts
    assert counts["damaged_stacks"] >= 100, counts
    assert counts["other_thread"] >= 0.05 * counts["walks"], counts
