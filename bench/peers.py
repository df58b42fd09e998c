"""The profilers that `make bench` compares, each as an agent and by attach."""

import os
import re
import signal
import socket
import subprocess
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from harness import ASYNC_PROFILER
from jdks import BUILD, Argument, run

SUREFOOT = BUILD / "bin" / "surefoot"
AGENT = BUILD / "lib" / "libsurefoot-agent.so"


def load_async_profiler(pid: int, options: str) -> None:
    """HotSpot's attach protocol. Its jar has no launcher, and this polls faster than that does."""
    address = Path(f"/tmp/.java_pid{pid}")
    if not address.exists():
        trigger = Path(f"/tmp/.attach_pid{pid}")
        trigger.touch()
        os.kill(pid, signal.SIGQUIT)
        while not address.exists():
            time.sleep(0.0002)
        trigger.unlink()
    with socket.socket(socket.AF_UNIX) as jvm:
        jvm.connect(str(address))
        jvm.sendall(f"1\0load\0{ASYNC_PROFILER}\0true\0{options}\0".encode())
        answer = jvm.makefile().read()
    if re.findall(r"-?\d+", answer) != ["0", "0"]:
        raise RuntimeError(f"async-profiler did not take {options}: {answer}")


class Surefoot:
    name = "Surefoot"

    def flags(self, options: str) -> list[str]:
        return [f"-agentpath:{AGENT}={options}"]

    def start(self, pid: int, file: Path, with_wall: bool = False) -> None:
        options: list[Argument] = ["-e", "cpu,wall" if with_wall else "cpu", "-o", file]
        subprocess.run([SUREFOOT, "start", *options, str(pid)], check=True, capture_output=True)

    def stop(self, pid: int) -> None:
        subprocess.run([SUREFOOT, "stop", str(pid)], check=True, capture_output=True)


class AsyncProfiler:
    name = "async-profiler"

    def flags(self, options: str) -> list[str]:
        return [f"-agentpath:{ASYNC_PROFILER}=start,quiet,{options}"]

    def start(self, pid: int, file: Path, with_wall: bool = False) -> None:
        wall = ",wall=10ms" if with_wall else ""
        load_async_profiler(pid, f"start,quiet,event=cpu{wall},file={file}")

    def stop(self, pid: int) -> None:
        load_async_profiler(pid, "stop,quiet")


Peer = Surefoot | AsyncProfiler
PEERS: tuple[Peer, ...] = (Surefoot(), AsyncProfiler())


def collapsed(recording: Path, *options: str) -> list[tuple[str, int]]:
    """Each stack of a recording by either profiler, with its samples."""
    output = recording.with_suffix(".collapsed")
    run([SUREFOOT, "report", recording, *options, "-o", output])
    lines = (line.rpartition(" ") for line in output.read_text().splitlines())
    return [(stack, int(samples)) for stack, _, samples in lines]


@dataclass(frozen=True)
class Running:
    process: subprocess.Popen[str]

    def ask(self) -> str:
        """Sends an empty line, and returns the answer."""
        assert self.process.stdin
        print(file=self.process.stdin, flush=True)
        return self.read_line()

    def read_line(self) -> str:
        assert self.process.stdout
        return str(self.process.stdout.readline())

    def resident_mb(self) -> float:
        pages = Path(f"/proc/{self.process.pid}/statm").read_text().split()[1]
        return int(pages) * os.sysconf("SC_PAGE_SIZE") / 2**20


@contextmanager
def running(command: Sequence[Argument]) -> Iterator[Running]:
    pipe, nowhere = subprocess.PIPE, subprocess.DEVNULL
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=nowhere, text=True) as process:
        try:
            yield Running(process)
        finally:
            process.terminate()
