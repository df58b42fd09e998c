"""Measures that take turns, so that the machine's drift meets them all."""

import time
from collections.abc import Callable, Sequence
from statistics import median

from harness import value_after
from jdks import Argument, run


def milliseconds(command: Sequence[Argument]) -> float:
    start = time.monotonic()
    run(command)
    return 1000 * (time.monotonic() - start)


def rate(command: Sequence[Argument]) -> float:
    return value_after("rounds per second: ", run(command).stdout)


def in_turn(measures: Sequence[Callable[[], float]], rounds: int) -> list[str]:
    """The median of each, with its range."""
    results = [[measure() for measure in measures] for _ in range(rounds)]
    columns = zip(*results, strict=True)
    return [f"{median(column):.1f} ({min(column):.1f} to {max(column):.1f})" for column in columns]
