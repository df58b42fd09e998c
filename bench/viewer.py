"""Times a large flame graph in Chromium, beside async-profiler's page of the same stacks."""

import argparse
import statistics
import tempfile
from pathlib import Path

from playwright.sync_api import Browser, Page

from browser import ROW_HEIGHT, chromium, new_page, write_large_profile
from jdks import Jdk, jfr_parsers, run
from peers import SUREFOOT
from table import Table

NEXT_FRAME = "await new Promise(done => requestAnimationFrame(() => setTimeout(done)));"
OPENED = f"async () => {{ {NEXT_FRAME} return performance.now(); }}"
# async-profiler's page finds the frame when the pointer moves, and ours at the click.
ZOOMED = f"""async ([clientX, clientY]) => {{
    const canvas = document.querySelector("#flames, #canvas");
    canvas.dispatchEvent(new MouseEvent("mousemove", {{clientX, clientY}}));
    const start = performance.now();
    canvas.dispatchEvent(new MouseEvent("click", {{clientX, clientY}}));
    {NEXT_FRAME}
    return performance.now() - start;
}}"""


def zoom_ms(page: Page, share: float, row: int, row_height: int) -> float:
    canvas = page.locator("#flames, #canvas").bounding_box()
    assert canvas
    point = [canvas["x"] + canvas["width"] * share, canvas["y"] + (row + 0.5) * row_height]
    return float(page.evaluate(ZOOMED, point))


def measure(browser: Browser, path: Path, row_height: int) -> tuple[float, float]:
    """The time to open, and that of the slowest zoom: into the deep stack, a fork, and out."""
    page = new_page(browser)
    page.goto(f"{path.as_uri()}#unfold=1", timeout=0)
    opened = float(page.evaluate(OPENED))
    clicks = [(0.1, 2), (0.5, 0), (0.5, 1), (0.55, 2), (0.5, 0)]
    slowest = max(zoom_ms(page, share, row, row_height) for share, row in clicks)
    page.close()
    return opened, slowest


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    rounds = parser.parse_args().rounds
    with tempfile.TemporaryDirectory(prefix="surefoot-") as folder, chromium() as browser:
        stacks, ours, theirs = (Path(folder) / n for n in ("x.collapsed", "a.html", "b.html"))
        write_large_profile(stacks)
        run([SUREFOOT, "report", stacks, "-o", ours])
        converter = ["-Xss64m", "-cp", jfr_parsers(), "one.convert.Main", "--inverted"]
        run([Jdk(21).installed().java, *converter, stacks, theirs])
        table = Table(["page of       ", "MB", "open ms", "slowest zoom ms"])
        for name, path, height in ("Surefoot", ours, ROW_HEIGHT), ("async-profiler", theirs, 16):
            times = zip(*(measure(browser, path, height) for _ in range(rounds)), strict=True)
            medians = (f"{statistics.median(each):.0f}" for each in times)
            table.row([name, f"{path.stat().st_size / 1e6:.1f}", *medians])


if __name__ == "__main__":
    main()
