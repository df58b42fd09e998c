"""Measures how often `surefoot diff` raises a false alarm, and how often it finds a slowdown.

Every run does fixed work. Each ordered pair of runs is a trial, so trials share runs.
"""

import argparse
import itertools
import re
import subprocess
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from harness import workload
from jdks import Argument, Jdk, run
from peers import AGENT, SUREFOOT, collapsed
from table import Table

STAGES = 100  # the n-th takes about 1/n of the first one's steps
FIRST_STAGE_STEPS, MILL_ROUNDS, JAVAC_ROUNDS = 200_000, 700, 2
EXIT_SLOWER = 3
KERNELS = (
    "x = (x ^ x >>> 29) * 0x9E3779B97F4A7C15L + i;",
    "x += TABLE[(int) x & 4095] + i;",
    "x = mix(x) + i;",
    "x += Long.rotateLeft(x, 7) ^ Long.bitCount(x) + i;",
)
MILL = """
public class Mill {
    static final long[] TABLE = new java.util.Random(1).longs(4096).toArray();
    static volatile long sink;
    static long mix(long x) { return x * 31 + (x >>> 17); }
    %s
    public static void main(String[] args) {
        int[] steps = java.util.Arrays.stream(args).mapToInt(Integer::parseInt).toArray();
        java.util.Random random = new java.util.Random(1);
        for (int round = 0; round < steps[0]; round++) {
            sink = turn(steps, 0.5 + random.nextDouble(), round);
        }
    }
    static long turn(int[] steps, double size, long x) {
        %s
        return x;
    }
}
"""


def compile_mill(jdk: Jdk, folder: Path) -> None:
    """A program of many methods, whose arguments are its rounds and each stage's steps."""
    numbers = range(1, STAGES + 1)
    loop = "static long stage%d(int n, long x) { for (int i = 0; i < n; i++) { %s } return x; }"
    methods = (loop % (n, KERNELS[(n - 1) % len(KERNELS)]) for n in numbers)
    calls = (f"x = stage{n}((int) (steps[{n}] * size), x);" for n in numbers)
    (folder / "Mill.java").write_text(MILL % ("\n".join(methods), "\n".join(calls)))
    run([jdk.javac, "Mill.java"], cwd=folder)


def mill(slow_stage: int = 0, extra: float = 0) -> list[Argument]:
    steps = (FIRST_STAGE_STEPS / n * (1 + extra * (n == slow_stage)) for n in range(1, STAGES + 1))
    return ["-cp", ".", "Mill", str(MILL_ROUNDS), *(str(round(each)) for each in steps)]


def share_of(stage: int, recording: Path) -> float:
    stacks = collapsed(recording)
    inside = sum(samples for stack, samples in stacks if f"Mill.stage{stage}" in stack.split(";"))
    return inside / sum(samples for _, samples in stacks)


@dataclass(frozen=True)
class Recorder:
    jdk: Jdk
    folder: Path

    def record(self, name: str, interval: str, program: Sequence[Argument]) -> Path:
        file = self.folder / f"{name}.jfr"
        if not file.exists():
            agent = f"-agentpath:{AGENT}=interval={interval},file={file}"
            run([self.jdk.java, agent, *program], cwd=self.folder)
        return file


@dataclass(frozen=True)
class Trial:
    fails: bool  # with --fail-above 5%
    first: str
    slower: list[str]  # the methods that are called so
    noise: float  # of the whole, in percent

    @classmethod
    def of(cls, before: Path, after: Path) -> Trial:
        command: list[Argument] = [SUREFOOT, "diff", before, after, "--fail-above", "5%"]
        result = subprocess.run(command, capture_output=True, text=True, check=False)
        if result.returncode not in (0, EXIT_SLOWER):
            raise RuntimeError(result.stderr)
        head, table, *_ = result.stdout.split("\n\n")
        titles, *rows = table.splitlines()
        names = [row[titles.index("method") :] for row in rows]
        verdicts = [row[titles.index("verdict") :].split()[0] for row in rows]
        slower = [n for n, v in zip(names, verdicts, strict=True) if v in ("slower", "new")]
        noise = float(re.findall(r"noise of ([\d.]+)%", head)[0])
        return cls(result.returncode == EXIT_SLOWER, names[0], slower, noise)


def judge(pairs: Iterable[tuple[Path, ...]], stage: int = 0) -> list[str]:
    trials = [Trial.of(*pair) for pair in pairs]
    planted = f"Mill.stage{stage}"

    def percent(outcomes: Iterable[bool]) -> str:
        return f"{100 * sum(outcomes) / len(trials):.1f}%"

    return [
        str(len(trials)),
        percent(trial.first == planted for trial in trials) if stage else "",
        percent(planted in trial.slower for trial in trials) if stage else "",
        percent(any(name != planted for name in trial.slower) for trial in trials),
        percent(trial.fails for trial in trials),
        f"{median(trial.noise for trial in trials):.1f}%",
    ]


def measure(recorder: Recorder, runs: int, interval: str) -> None:
    compile_mill(recorder.jdk, recorder.folder)
    share = share_of(9, recorder.record("same-0", interval, mill()))
    javac = [*workload("Javac", 0)[:-1], f"{JAVAC_ROUNDS}x"]
    same, method, whole, javacs = [], [], [], []
    for n in range(runs):
        same.append(recorder.record(f"same-{n}", interval, mill()))
        method.append(recorder.record(f"method-{n}", interval, mill(1, 0.1)))
        whole.append(recorder.record(f"whole-{n}", interval, mill(9, 0.1 / share)))
        javacs.append(recorder.record(f"javac-{n}", "1ms", javac))
    print(f"Mill.stage1 has {share_of(1, same[0]):.0%} of the time, and Mill.stage9 {share:.1%}.")
    outcomes = ["ranked first", "called slower", "false alarm", "status 3", "noise of the whole"]
    table = Table(["change                     ", "trials", *outcomes])
    table.row(["Mill, none", *judge(itertools.permutations(same, 2))])
    table.row(["javac, none", *judge(itertools.permutations(javacs, 2))])
    table.row(["stage1 10% slower", *judge(itertools.product(same, method), 1)])
    table.row(["Mill 10% slower, by stage9", *judge(itertools.product(same, whole), 9)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jdk", type=int, default=21)
    parser.add_argument("--runs", type=int, default=5, help="of each program")
    parser.add_argument("--interval", default="200us", help="for Mill; javac has 1ms")
    parser.add_argument("--folder", type=Path, help="keeps the recordings, and reuses them")
    args = parser.parse_args()
    with TemporaryDirectory(prefix="surefoot-") as temporary:
        folder = (args.folder or Path(temporary)).resolve()
        folder.mkdir(exist_ok=True)
        measure(Recorder(Jdk(args.jdk).installed(), folder), args.runs, args.interval)


if __name__ == "__main__":
    main()
