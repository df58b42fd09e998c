"""Counts the stacks of async-profiler that miss their root method."""

from pathlib import Path
from tempfile import TemporaryDirectory

from harness import ASYNC_PROFILER, DEBUG_RECORDS, percent, real_programs_classpath
from jdks import Argument, Jdk, run
from table import Table

OPTIONS = "event=wall,interval=500us,nobatch,threads,file=out.collapsed"
SLACK_S = 120


def main_thread_stacks(jdk: Jdk, name: str, seconds: float) -> list[tuple[list[str], int]]:
    """The frames of each distinct stack, and its number of samples."""
    # Loaded as an agent, async-profiler sees the JVM start, although it samples only later.
    java: list[Argument] = [jdk.java, f"-agentpath:{ASYNC_PROFILER}", *DEBUG_RECORDS]
    driver: list[Argument] = ["-cp", real_programs_classpath(), "Profiled", ASYNC_PROFILER, OPTIONS]
    with TemporaryDirectory() as folder:
        run([*java, *driver, name, str(seconds)], cwd=Path(folder), timeout=seconds + SLACK_S)
        lines = (Path(folder) / "out.collapsed").read_text().splitlines()
    stacks = (line.rsplit(" ", 1) for line in lines if line.startswith("[main tid="))
    return [(frames.split(";"), int(count)) for frames, count in stacks]


def print_rootless_shares(jdk: Jdk, names: list[str], seconds: float) -> None:
    table = Table([f"async-profiler on {jdk}", "samples", "miss the root %"])
    for name in names:
        stacks = main_thread_stacks(jdk, name, seconds)
        samples = sum(count for _, count in stacks)
        rootless = sum(count for frames, count in stacks if "Profiled.main" not in frames)
        table.row([name, f"{samples:,}", f"{percent(rootless, samples):.3f}"])
