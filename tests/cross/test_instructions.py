"""The harness under an emulator. Left to itself, that delivers signals only between blocks."""

import re
from dataclasses import replace

import pytest

from harness import OUR_WALKERS, VIRTUAL, Limits, Sampling, can_run, measure, workload
from pages import each_page_size, set_page_size

EVERY_INSTRUCTION = {"QEMU_SINGLESTEP": "1", "QEMU_ONE_INSN_PER_TB": "1"}  # its old and new names
# Each walker gets its turn, because a walk is as slow as the program.
SAMPLING = Sampling(walkers=OUR_WALKERS, interval_us=300, in_turn=True)
# Each of Medley's five parts is to have 99.9%, even if it has all the failures.
LIMITS = Limits(min_samples=1000, min_good=99.98, max_wrong=0)

# The compilers are emulated too, so they get only our classes and the callers of stubs.
COMPILED = [f"{name}*::*" for name in ("Calls", "Stubs", "Clock", "Natives", "Churn")]
COMPILED += ["java.util.zip.*::update*", "*SHA2::implCompress", "*BigInteger::multiplyToLen"]
AT_ONCE = ["-Xcomp", "-XX:+PrintCompilation", "-XX:CompileCommand=quiet"]
AT_ONCE += [f"-XX:CompileCommand=compileonly,{pattern}" for pattern in COMPILED]
MODES = {
    "int": ["-Xint"],
    "c1": [*AT_ONCE, "-XX:TieredStopAtLevel=3"],
    "c2": [*AT_ONCE, "-XX:-TieredCompilation"],
}


def assert_true_stacks(report, limits):
    for tally in report.tallies.values():
        assert not limits.broken_by(tally), f"{tally}\n{report.examples}"
        print(*tally.truth_cells())


@pytest.mark.parametrize("mode", MODES)
def test_signals_at_every_instruction(jdk, mode, monkeypatch):
    if mode == "c1" and not jdk.has_c1:
        pytest.skip("JDK 8 has no C1 on ppc64le")
    for name, value in EVERY_INSTRUCTION.items():
        monkeypatch.setenv(name, value)
    arguments = ["-XX:+UseSerialGC", *MODES[mode], *workload("Medley", 1.5)]
    report = measure(jdk, SAMPLING, arguments, timeout=900)
    assert_true_stacks(report, LIMITS)
    for method in "Calls::fib", "Stubs::math", "Clock::read", "Natives::call":
        assert bool(re.search(rf" {method} ", report.output)) == (mode != "int"), method


@each_page_size
def test_signals_between_blocks(jdk, page, monkeypatch):
    """The default collector and compilers, for which single instructions are too slow."""
    set_page_size(monkeypatch, jdk, page)
    report = measure(jdk, SAMPLING, workload("Medley", 0.8), timeout=300)
    assert_true_stacks(report, replace(LIMITS, min_good=99.9))


def test_javac(jdk):
    # Debian's runtime of JDK 8 lacks the compiler.
    compiler = [f"-Xbootclasspath/a:{jdk.home}/lib/tools.jar"] if jdk.version == 8 else []
    report = measure(jdk, SAMPLING, [*compiler, *workload("Javac", 1)], timeout=600)
    assert_true_stacks(report, Limits())


@pytest.mark.parametrize("collector", ["G1", "Z", "Shenandoah"])
def test_virtual_threads(jdk, collector):
    if not can_run(jdk, VIRTUAL):
        pytest.skip(f"{jdk} has no virtual threads")
    sampling = replace(SAMPLING, in_turn=False).of(VIRTUAL)
    report = measure(jdk, sampling, [f"-XX:+Use{collector}GC", *workload(VIRTUAL, 3)], timeout=300)
    # The JVM's C++ is slower here than its compiled Java, so more samples land in the thaw.
    assert_true_stacks(report, replace(Limits().of(VIRTUAL), max_moving=50))
