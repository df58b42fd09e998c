"""The time of a walk, and the size of its record, with a sample every millisecond."""

from dataclasses import dataclass
from math import nan
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from harness import OUR_WALKERS, Sampling, Tally, measure, value_after, workload
from jdks import Jdk, run
from peers import SUREFOOT, AsyncProfiler, Surefoot
from table import Table, with_range

SLACK_S = 120


def beside_jvm(jdk: Jdk, walker: str, name: str, seconds: int) -> tuple[Tally, Tally]:
    """The two take turns in one JVM, during the second half of its run. With more of our walkers,
    each would find what the others have learnt."""
    sampling = Sampling(("jvm", walker), interval_us=1000, warmup_ms=500 * seconds, in_turn=True)
    tallies = measure(jdk, sampling.of(name), workload(name, seconds), seconds + SLACK_S).tallies
    return tallies["jvm"], tallies[walker]


def compare_walkers(jdk: Jdk, seconds: dict[str, int], rounds: int) -> None:
    others = [walker for walker in OUR_WALKERS if walker != "asgst"]
    ratios = ["jvm/asgst, mean  ", "99th percentile  ", *(f"jvm/{walker}" for walker in others)]
    table = Table(["workload", "frames", "jvm good %", "ours", "jvm ns", "asgst ns", *ratios])
    for name, length in seconds.items():
        pairs = [beside_jvm(jdk, "asgst", name, length) for _ in range(rounds)]
        further = [beside_jvm(jdk, walker, name, length) for walker in others]
        table.row(
            [
                name,
                f"{median(ours.frames / ours.good for _, ours in pairs):.0f}",
                f"{median(jvm.share(jvm.good) for jvm, _ in pairs):.1f}",
                f"{min(ours.share(ours.good) for _, ours in pairs + further):.2f}",
                *(f"{median(t.mean_ns for t in side):.0f}" for side in zip(*pairs, strict=True)),
                with_range([jvm.mean_ns / ours.mean_ns for jvm, ours in pairs]),
                with_range([jvm.p99_ns / ours.p99_ns for jvm, ours in pairs]),
                *(f"{jvm.mean_ns / ours.mean_ns:.1f}" for jvm, ours in further),
            ]
        )


@dataclass(frozen=True)
class Profile:
    walk_ns: float  # NaN if it gives none
    bytes_per_sample: float


def profile(jdk: Jdk, flags: list[str], name: str, seconds: int) -> Profile:
    """`flags` write out.jfr. Each profiler gives its own figure for its walks, and JFR none."""
    with TemporaryDirectory(prefix="surefoot-") as folder:
        file = Path(folder) / "out.jfr"
        command = [jdk.java, *flags, *workload(name, seconds)]
        result = run(command, cwd=file.parent, timeout=seconds + SLACK_S)
        output = result.stdout + result.stderr
        summary = run([SUREFOOT, "report", file, "-e", "cpu"]).stdout
        walk_ns = value_after("avg time = ", output) if "avg time" in output else nan
        if "mean walk time" in summary:
            walk_ns = 1000 * value_after("mean walk time ", summary)
        return Profile(walk_ns, file.stat().st_size / value_after(r"Samples: +", summary))


def compare_profilers(jdk: Jdk, seconds: dict[str, int], rounds: int) -> None:
    """They take turns in each round, so that the machine's drift meets both."""
    options = "event=cpu,interval=1ms,file=out.jfr"
    agents = Surefoot().flags(options), AsyncProfiler().flags(f"{options},features=stats")
    only_samples = "settings=none,+jdk.ExecutionSample#enabled=true,+jdk.ExecutionSample#period=1ms"
    jfr = [f"-XX:StartFlightRecording:filename=out.jfr,{only_samples}"]
    sizes = ["bytes a sample", "async-profiler", "JFR"]
    table = Table(["workload", "walk ns", "async-profiler", "ratio".ljust(17), *sizes])
    for name, length in seconds.items():
        runs = [[profile(jdk, flags, name, length) for flags in agents] for _ in range(rounds)]
        by_agent = list(zip(*runs, strict=True))
        table.row(
            [
                name,
                *(f"{median(p.walk_ns for p in profiles):.0f}" for profiles in by_agent),
                with_range([peer.walk_ns / ours.walk_ns for ours, peer in runs]),
                *(f"{median(p.bytes_per_sample for p in profiles):.0f}" for profiles in by_agent),
                f"{profile(jdk, jfr, name, length).bytes_per_sample:.0f}",
            ]
        )
