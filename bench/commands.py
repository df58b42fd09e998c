"""The commands that control a running JVM, beside async-profiler and the JDK's own tools."""

import argparse
import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from harness import workload
from jdks import Argument, Jdk, run
from peers import SUREFOOT, load_async_profiler, running
from table import Table, with_range

RECORDING_S = 2
Steps = dict[str, Callable[[], object]]


def steps_of_surefoot(pid: int, folder: Path) -> Steps:
    def command(*words: Argument) -> Callable[[], object]:
        return lambda: run([SUREFOOT, *words])

    return {
        "list": command("list"),
        "start": command("start", "-o", folder / "ours.jfr", str(pid)),
        "status": command("status", str(pid)),
        "dump": command("dump", "-o", folder / "ours-dump.jfr", str(pid)),
        "stop": command("stop", str(pid)),
    }


def steps_of_async_profiler(pid: int, folder: Path) -> Steps:
    """Its jar has no launcher, so these times lack the start of a process."""
    file = folder / "peer.jfr"
    return {
        "start": lambda: load_async_profiler(pid, f"start,quiet,event=cpu,file={file}"),
        "status": lambda: load_async_profiler(pid, f"status,file={folder}/status.txt"),
        "dump": lambda: load_async_profiler(pid, f"dump,quiet,file={file}"),
        "stop": lambda: load_async_profiler(pid, "stop,quiet"),
    }


def steps_of_jdk(jdk: Jdk, pid: int, folder: Path) -> Steps:
    def jcmd(*words: Argument) -> Callable[[], object]:
        return lambda: run([jdk.home / "bin" / "jcmd", *words])

    return {
        "list": jcmd("-l"),
        "start": jcmd(str(pid), "JFR.start", "name=bench", f"filename={folder}/jdk.jfr"),
        "status": jcmd(str(pid), "JFR.check"),
        "dump": jcmd(str(pid), "JFR.dump", "name=bench", f"filename={folder}/jdk-dump.jfr"),
        "stop": jcmd(str(pid), "JFR.stop", "name=bench"),
    }


def time_steps(jdk: Jdk, steps_for: Callable[[int, Path], Steps]) -> dict[str, float]:
    """In milliseconds, on a new JVM that runs H2."""
    times = {}
    with (
        TemporaryDirectory(prefix="surefoot-") as folder,
        running([jdk.java, *workload("H2", 600)]) as jvm,
    ):
        for name, step in steps_for(jvm.process.pid, Path(folder)).items():
            time.sleep(RECORDING_S if name in ("start", "dump") else 0)
            start = time.monotonic()
            step()
            times[name] = 1000 * (time.monotonic() - start)
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jdk", type=int, default=25)
    parser.add_argument("--rounds", type=int, default=5)
    args = parser.parse_args()
    jdk = Jdk(args.jdk).installed()
    tools: dict[str, Callable[[int, Path], Steps]] = {
        "Surefoot": steps_of_surefoot,
        "async-profiler": steps_of_async_profiler,
        "jcmd and JFR": lambda pid, folder: steps_of_jdk(jdk, pid, folder),
    }
    rounds = [[time_steps(jdk, steps) for steps in tools.values()] for _ in range(args.rounds)]
    table = Table(["ms", *(name.ljust(24) for name in tools)])
    for step in rounds[0][0]:
        columns = ([t[step] for t in runs if step in t] for runs in zip(*rounds, strict=True))
        table.row([step, *(with_range(column) if column else "" for column in columns)])


if __name__ == "__main__":
    main()
