"""A Markdown table that is printed row by row, as its slow measurements come in."""

from collections.abc import Sequence
from statistics import median

MIN_WIDTH = 8


def with_range(values: Sequence[float]) -> str:
    return f"{median(values):.1f} ({min(values):.1f} to {max(values):.1f})"


class Table:
    def __init__(self, columns: Sequence[str]) -> None:
        self.widths = [max(len(column), MIN_WIDTH) for column in columns]
        print()
        self.row(columns)
        self.row(["-" * width for width in self.widths])

    def row(self, cells: Sequence[str]) -> None:
        padded = (cell.ljust(width) for cell, width in zip(cells, self.widths, strict=True))
        print(f"| {' | '.join(padded)} |", flush=True)
