"""Debian's Chromium under Playwright, and a large profile, for the viewer's tests and benchmark."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Browser, Page, sync_playwright

ROW_HEIGHT = 18
DEEPEST = 5000


@contextmanager
def chromium() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


def new_page(browser: Browser) -> Page:
    return browser.new_page(viewport={"width": 1400, "height": 900})


def write_large_profile(path: Path) -> None:
    """Collapsed stacks of 506,110 nodes. The deep stack has 20,000 samples, and 10,000 others have
    8 each: these branch ten ways at each of four levels, and then go on for 49 frames."""
    with path.open("w") as out:
        print(";".join(f"com.acme.Deep.level{i}" for i in range(DEEPEST)), 20000, file=out)
        for number in range(10000):
            forks = [f"com.acme.Fork{i}.way{digit}" for i, digit in enumerate(f"{number:04}")]
            tail = [f"com.acme.Tail{(number + i) % 1000}.step{i}" for i in range(49)]
            print(";".join(forks + tail), 8, file=out)
