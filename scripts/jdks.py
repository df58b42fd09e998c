"""Finds and runs the JDKs that scripts/install provides. Serves the tests, bench and demo."""

import os
import resource
import shlex
import signal
import subprocess
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
CPU = os.environ.get("SUREFOOT_CPU", "")  # one that is emulated, or "" for this machine's own
BUILD = ROOT / "build" / CPU
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "surefoot"
VERSIONS = (8, 11, 17, 21, 25)

Argument = str | Path
Result = subprocess.CompletedProcess[str]


class RunError(Exception):
    """A program hung or gave the wrong status. The message holds all that it printed."""


def _forbid_core_dumps() -> None:
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


def _crash_reports(folder: Path) -> str:
    reports = (path.read_text(errors="replace") for path in folder.glob("hs_err_pid*.log"))
    return "\n".join(line for report in reports for line in report.splitlines()[:80])


def run(
    command: Sequence[Argument],
    *,
    status: int | None = 0,
    timeout: float = 120,
    env: Mapping[str, str] | None = None,
    cwd: Path | None = None,
) -> Result:
    """Runs `command` and raises RunError unless it exits with `status` (None accepts any).

    `env` adds to the environment. Without `cwd`, the command runs in a temporary folder, which
    takes a JVM's crash report away with it. A timeout kills the command's children too.
    """
    words = [str(word) for word in command]
    if CPU and Path(words[0]).is_relative_to(BUILD):
        words = [f"qemu-{CPU}", "-L", str(CACHE / CPU / "dev"), *words]
    with tempfile.TemporaryDirectory(prefix="surefoot-") as scratch:
        folder = cwd or Path(scratch)
        process = subprocess.Popen(
            words,
            cwd=folder,
            env={**os.environ, **(env or {})},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            errors="replace",
            start_new_session=True,
            preexec_fn=_forbid_core_dumps,
        )
        try:
            stdout, stderr = process.communicate(timeout=timeout)
            if status in (None, process.returncode):
                return Result(words, process.returncode, stdout, stderr)
            problem = f"exit status {process.returncode}, expected {status}"
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGKILL)
            stdout, stderr = process.communicate()
            problem = f"still running after {timeout} s"
        except KeyboardInterrupt:  # its own session hides the terminal's signal from the command
            os.killpg(process.pid, signal.SIGKILL)
            raise
        raise RunError(
            f"{problem}: {shlex.join(words)}\n--- stdout\n{stdout}\n--- stderr\n{stderr}\n"
            + _crash_reports(folder)
        )


@cache
def jars_of(group: str) -> str:
    """The class path of the artifacts in scripts/GROUP.txt, which it installs."""
    subprocess.run([ROOT / "scripts" / "install", group], check=True)
    artifacts = (ROOT / "scripts" / f"{group}.txt").read_text().split()
    return ":".join(f"{CACHE}/{group}/{name.replace(':', '-')}/*" for name in artifacts)


def jfr_parsers() -> str:
    """JMC's parser and async-profiler's converter."""
    return jars_of("jfr-parsers")


@dataclass(frozen=True)
class Jdk:
    version: int

    def __str__(self) -> str:
        return f"jdk{self.version}"

    @property
    def home(self) -> Path:
        prefix = CACHE / str(self)
        return prefix if self.version == 8 else prefix / "lib" / "jvm"

    @property
    def java(self) -> Path:
        return CACHE / CPU / str(self) / "java" if CPU else self.home / "bin" / "java"

    @property
    def javac(self) -> Path:
        return self.home / "bin" / "javac"

    @property
    def has_c1(self) -> bool:
        return (CPU, self.version) != ("ppc64le", 8)

    def installed(self) -> Jdk:
        subprocess.run([ROOT / "scripts" / "install", str(self)], check=True)
        return self

    def compile(self, sources: Iterable[Path], classes: Path, *options: Argument) -> Path:
        """Compiles `sources` into the folder `classes`, and returns that."""
        classes.mkdir(parents=True, exist_ok=True)
        run([self.javac, "-g", "-encoding", "UTF-8", "-d", classes, *options, *sources])
        return classes
