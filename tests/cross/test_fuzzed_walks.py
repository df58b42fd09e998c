"""The fuzzer of `make soak` under an emulator."""

import pytest

from harness import Limits
from stress import Trial, run_until

LIMITS = Limits(min_samples=100, min_good=99, max_wrong=0)
MAX_RUNS = 40
# The emulator can take 100 us to return from a signal, and the program would then hardly advance.
INTERVAL_US = 1000


@pytest.mark.parametrize("walks", [20_000, 200_000])
def test_damaged_input_does_no_harm(jdk, walks):
    trials = (
        Trial(
            jdk,
            "Medley",
            walks / 500_000,
            mask=seed % 2 == 0,
            fuzz_seed=seed,
            limits=LIMITS,
            interval_us=INTERVAL_US,
        )
        for seed in range(jdk.version, jdk.version + MAX_RUNS)
    )
    outcome = run_until(trials, "walks", walks)
    assert not outcome.problems, "\n".join(outcome.problems)
    counts = outcome.counts
    print(counts)
    assert 0.1 * counts["walks"] < counts["with_frames"] < 0.95 * counts["walks"], counts
    assert counts["damaged_stacks"] >= 100, counts
