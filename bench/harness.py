"""Runs a Java program under the agent in bench/harness, and reads its verdicts."""

import json
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from functools import cache
from pathlib import Path

from jdks import BUILD, CACHE, ROOT, VERSIONS, Argument, Jdk, jars_of, run

WORKLOADS = ("Javac", "Calls", "Churn", "Clock", "Stubs")
REAL_PROGRAMS = ("H2", "Clojure", "Jackson")  # need `scripts/install programs async-profiler`
LARGE_PROGRAMS = ("Tomcat", "Scalac")  # also need `large-programs`, and JDK 17
ALL_WORKLOADS = (*WORKLOADS, *REAL_PROGRAMS)
VIRTUAL = "Virtual"
FIRST_JDK_WITH_VIRTUAL_THREADS = 21
OUR_WALKERS = ("agct", "asgst", "asgst+c", "native")
ALL_WALKERS = ("jvm", *OUR_WALKERS)
ASYNC_PROFILER = CACHE / "async-profiler" / "linux-x64" / "libasyncProfiler.so"
DEBUG_RECORDS = ("-XX:+UnlockDiagnosticVMOptions", "-XX:+DebugNonSafepoints")
# Its carriers are always busy, and its heap is collected often.
VIRTUAL_FLAGS = ("-Djdk.virtualThreadScheduler.parallelism=2", "-Xmx96m")
CONCURRENT_STACK_READERS = {"-XX:+UseZGC", "-XX:+UseShenandoahGC"}


@dataclass(frozen=True)
class Sampling:
    walkers: Sequence[str] = ALL_WALKERS
    threads: str = "main"  # a prefix of the names of the threads to sample
    root: str = "main"  # the name of their outermost method
    thread_class: str = "LWorker;"  # the run() of this class is an outermost method too
    interval_us: int = 100
    warmup_ms: int = 0
    in_turn: bool = False  # one walker to a signal, so that none warms the stack for another
    dual: bool = False  # a second timer, which can interrupt the first one's walks
    mask: bool = False  # the handler blocks every signal
    fuzz_seed: int = 0  # if not 0, walks from wrong contexts come before each true one
    fuzz_stacks: bool = True  # the fuzzer damages the real stack too, where that is harmless
    storm: bool = False  # serves Storm, whose classes are unloaded and redefined
    virtual: bool = False  # serves Virtual: counts the walks that met moving frames
    examples: int = 3  # how many bad stacks to show for each of our walkers

    def of(self, name: str) -> Sampling:
        """Samples the threads that do the work. The JVM's walker does not see frozen frames."""
        if name == "Tomcat":
            return replace(self, threads="http-nio-127.0.0.1-auto-1-exec", root="run")
        if name != VIRTUAL:
            return self
        carrier = "Ljava/util/concurrent/ForkJoinWorkerThread;"
        return replace(
            self, walkers=OUR_WALKERS, threads="ForkJoinPool", thread_class=carrier, virtual=True
        )

    def agent_flag(self) -> str:
        options = asdict(self) | {"walkers": "".join(f"[{name}]" for name in self.walkers)}
        pairs = (f"{key}={int(v) if isinstance(v, bool) else v}" for key, v in options.items())
        return f"-agentpath:{BUILD}/bench/libharness.so={','.join(pairs)}"


def percent(part: int, whole: int) -> float:
    return 100 * part / whole if whole else 0


@dataclass(frozen=True)
class Tally:
    """One walker's counts of samples. docs/development.md defines the words."""

    walker: str
    good: int
    failed: int
    cut: int
    wrong: int
    moving: int
    paused: int  # of the moving ones
    vague: int
    compared: int
    agreed: int
    frames: int
    mean_ns: int
    p99_ns: int

    @property
    def samples(self) -> int:
        return self.good + self.failed + self.cut + self.wrong

    def share(self, count: int) -> float:
        return percent(count, self.samples)

    def truth_cells(self) -> list[str]:
        """The cells under TRUTH_COLUMNS."""
        shares = (self.share(count) for count in (self.good, self.failed, self.cut, self.wrong))
        return [self.walker, str(self.samples), *(f"{share:.3f}" for share in shares)]


TRUTH_COLUMNS = ["walker", "samples", "good %", "failed %", "cut %", "wrong %"]


@dataclass(frozen=True)
class Limits:
    """In percent of samples, but for the first."""

    min_samples: int = 500
    min_good: float = 99.9
    max_wrong: float = 0.01
    max_vague: float = 1
    min_agree: float = 85
    max_moving: float = 0  # these count as good; see broken_by

    def of(self, name: str) -> Limits:
        """Virtual does little but switch, so many of its samples land in the JVM's thaw."""
        return replace(self, max_wrong=0, max_moving=20) if name == VIRTUAL else self

    def broken_by(self, tally: Tally) -> list[str]:
        """How long the collector's pauses take is up to the machine, so the walks that fail in
        one count neither toward `min_samples` nor against `max_moving`."""
        unpaused = tally.samples - tally.paused
        moving = percent(tally.moving - tally.paused, unpaused)
        broken = {
            f"samples < {self.min_samples}": unpaused < self.min_samples,
            f"good < {self.min_good}%": tally.share(tally.good + tally.moving) < self.min_good,
            f"moving > {self.max_moving}%": moving > self.max_moving,
            f"wrong > {self.max_wrong}%": tally.share(tally.wrong) > self.max_wrong,
            f"vague > {self.max_vague}%": tally.share(tally.vague) > self.max_vague,
            f"agree < {self.min_agree}%": 100 * tally.agreed < self.min_agree * tally.compared,
        }
        return [limit for limit, is_broken in broken.items() if is_broken]


@dataclass(frozen=True)
class Report:
    tallies: dict[str, Tally]
    fuzzed: Counter[str]  # the counts of bench/harness/fuzz.c
    lost_samples: int  # taken, but not kept for the judge
    output: str
    examples: str


@cache
def workload_classes() -> Path:
    sources = (ROOT / "bench" / "workloads").glob("*.java")
    return Jdk(VERSIONS[0]).compile(sources, BUILD / "bench" / "classes")


@cache
def real_programs_classpath() -> str:
    libraries = f"{workload_classes()}:{CACHE}/async-profiler/*:{jars_of('programs')}"
    libraries += f":{BUILD}/lib/surefoot.jar"
    sources = (ROOT / "bench" / "workloads" / "real").glob("*.java")
    drivers = Jdk(VERSIONS[0]).compile(sources, BUILD / "bench" / "real-classes", "-cp", libraries)
    return f"{drivers}:{libraries}"


@cache
def large_programs_classpath() -> str:
    libraries = f"{real_programs_classpath()}:{jars_of('large-programs')}"
    sources = (ROOT / "bench" / "workloads" / "large").glob("*.java")
    drivers = (
        Jdk(17).installed().compile(sources, BUILD / "bench" / "large-classes", "-cp", libraries)
    )
    return f"{drivers}:{libraries}"


def classpath_of(name: str) -> Argument:
    if name in LARGE_PROGRAMS:
        return large_programs_classpath()
    return real_programs_classpath() if name in REAL_PROGRAMS else workload_classes()


def can_run(jdk: Jdk, name: str) -> bool:
    return name != VIRTUAL or jdk.version >= FIRST_JDK_WITH_VIRTUAL_THREADS


def workload(name: str, seconds: float) -> list[Argument]:
    """The arguments of `java` that run a workload."""
    flags = VIRTUAL_FLAGS if name == VIRTUAL else ()
    return [*flags, "-cp", classpath_of(name), name, str(seconds)]


def measure(
    jdk: Jdk, sampling: Sampling, arguments: Sequence[Argument], timeout: float = 120
) -> Report:
    """Raises RunError if the JVM dies or hangs."""
    # The JVM's walker needs the debug records. But for Storm, the judge reads classes at exit.
    flags = [*DEBUG_RECORDS, *([] if sampling.storm else ["-Xnoclassgc"])]
    if CONCURRENT_STACK_READERS.intersection(arguments):
        sampling = replace(sampling, fuzz_stacks=False)
    result = run([jdk.java, sampling.agent_flag(), *flags, *arguments], timeout=timeout)
    lines = re.findall(r"^harness: (.*)", result.stdout, re.MULTILINE)
    tallies = {tally.walker: tally for tally in (Tally(**json.loads(line)) for line in lines)}
    (fuzzed,) = re.findall(r"^harness fuzzed: (.*)", result.stdout, re.MULTILINE)
    return Report(
        {name: tallies[name] for name in sampling.walkers},
        Counter(json.loads(fuzzed)),
        int(value_after("harness lost: ", result.stdout)),
        result.stdout,
        result.stderr,
    )


def value_after(prefix: str, text: str) -> float:
    """The number that follows `prefix`, a regular expression."""
    match = re.search(prefix + r"([\d.]+(?:E\d+)?)", text)
    if not match:
        raise ValueError(f"no {prefix!r} in:\n{text}")
    return float(match[1])
