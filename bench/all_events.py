"""The part `events` of `make soak`: all events at once, in a JVM that does everything at once."""

import argparse
import re
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from harness import real_programs_classpath, value_after
from jdks import VERSIONS, Argument, Jdk, RunError, run
from matrix import COLLECTORS, MODES
from peers import collapsed
from table import Table

EVENTS = ("cpu", "wall", "alloc", "live", "lock")
# Percent. Samples of time also meet virtual threads that the JVM is moving, and brief threads.
MOST_INCOMPLETE = {"cpu": 5, "wall": 5, "alloc": 0.1, "live": 0.1, "lock": 0.1}
ROOTS = r"(Worker\.run|Everything\.main|[\w.$]*(Thread|Handler|Continuation)\.\w+);|\[incomplete"


def incomplete_share(file: Path, event: str) -> float:
    stacks = collapsed(file, "-e", event)
    strays = [stack for stack, _ in stacks if not re.match(ROOTS, stack)]
    if not stacks or (strays and event not in ("cpu", "wall")):
        raise RunError(f"{event} has no samples, or stacks with no root: {strays[:3]}")
    if event == "live" and not any("Everything.request;short[]" in stack for stack, _ in stacks):
        raise RunError("live lacks the leak")
    incomplete = sum(amount for stack, amount in stacks if stack.startswith("[incomplete"))
    return 100 * incomplete / sum(amount for _, amount in stacks)


def run_cell(seconds: float, cell: tuple[Jdk, str]) -> list[str]:
    jdk, collector = cell
    events = [event for event in EVENTS if jdk.version > 8 or event not in ("alloc", "live")]
    options = f"event={'+'.join(events)},interval=2ms" + (",alloc=64k" if jdk.version > 8 else "")
    java: list[Argument] = [jdk.java, "-Xmx400m", *MODES[collector].flags]
    java += ["-cp", real_programs_classpath()]
    with TemporaryDirectory(prefix="surefoot-") as folder:
        file = Path(folder) / "out.jfr"
        try:
            output = run([*java, "Everything", str(seconds), options, file], timeout=seconds + 120)
            for written in file, f"{file}.at-exit.jfr":
                run([Jdk(VERSIONS[-1]).home / "bin" / "jfr", "summary", written])
            shares = {event: incomplete_share(file, event) for event in events}
        except RunError as error:
            print(error, file=sys.stderr)
            return [str(jdk), collector, "", *[""] * len(EVENTS), "FAILED"]
    is_good = all(share <= MOST_INCOMPLETE[event] for event, share in shares.items())
    figures = [f"{shares[event]:.2f}" if event in shares else "" for event in EVENTS]
    recordings = f"{value_after('recordings ', output.stdout):.0f}"
    return [str(jdk), collector, recordings, *figures, "passed" if is_good else "FAILED"]


def soak(args: argparse.Namespace) -> bool:
    jdks = [Jdk(version).installed() for version in args.jdk or VERSIONS]
    Jdk(VERSIONS[-1]).installed()
    real_programs_classpath()  # compiles them once, before the workers start
    cells = [(jdk, name) for jdk in jdks for name in COLLECTORS if MODES[name].exists_in(jdk)]
    table = Table(["JDK", "collector ", "recordings", *(f"{e} % incomplete" for e in EVENTS), ""])
    has_passed = True
    with ThreadPoolExecutor(args.jobs) as pool:
        for row in pool.map(partial(run_cell, args.event_seconds), cells):
            table.row(row)
            has_passed &= row[-1] == "passed"
    return has_passed
