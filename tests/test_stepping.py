"""Single-steps a Java thread and judges the walk at every instruction. See stepping/stepping.h."""

import re
from collections import Counter

import pytest

from jdks import BUILD, ROOT, run

AGENT = [
    f"-agentpath:{BUILD}/tests/stepping/libstepping.so",
    "-Xbatch",
    "-Xss8m",
    "-XX:CompileCommand=quiet",
    "-XX:CompileCommand=exclude,*::interpreted*",
    "-XX:CompileCommand=dontinline,*::outlined*",
]
C2_ONLY = ["-XX:-TieredCompilation", "-XX:CompileThreshold=1000"]
EARLY_OSR = ["-XX:Tier3BackEdgeThreshold=200", "-XX:Tier0BackedgeNotifyFreqLog=6"]
# The flags of each run, and its cases (none means all).
RUNS = [
    (["-Xint"], ["calls", "exceptions", "math", "natives", "handles", "signals", "redefinition"]),
    (["-Xint"], ["deep"]),
    (["-XX:+UseG1GC"], []),
    (["-XX:+UseParallelGC", *C2_ONLY], ["calls", "intrinsics", "handles", "deoptimization"]),
    (EARLY_OSR, ["osr"]),
]
# Each pattern must match the name of some code that was stepped.
KINDS = [
    "interpreter",
    "C1",
    "C2",
    "native wrapper",
    "call stub in compiled code",
    "vtable",
    "itable",
    "I2C/C2I",
    "call_stub",
    "DeoptimizationBlob",
    "UncommonTrapBlob",
    "ExceptionBlob",
    "SafepointBlob",
    "resolve",
    "invokeBasic|linkTo",
    "arraycopy",
    "CRC32",
    "libjvm",
    "libc",
    "vdso",
]


def judge(output):
    """Returns the run's totals, and its count of instructions for each kind of code."""
    totals = {key: int(value) for key, value in re.findall(r"(\w+)=(\d+)", output.splitlines()[-1])}
    assert totals["faults"] == 0, re.sub(r"(?m)^code .*\n", "", output)
    assert totals["checkpoints"] > 0
    kinds = Counter()
    for count, name in re.findall(r"(?m)^code (\d+) (.*)", output):
        kinds[re.sub(r"\(0x\w*\)|@0x\w+", "", name)] += int(count)
    assert kinds.total() == totals["instructions"]
    return Counter(totals), kinds


@pytest.fixture(autouse=True)
def bind_at_start(monkeypatch):
    """Otherwise the loader would use up the instructions that a case is given."""
    monkeypatch.setenv("LD_BIND_NOW", "1")


@pytest.fixture
def show(capsys, jdk):
    def print_kinds(kinds):
        with capsys.disabled():
            listing = ", ".join(f"{name} {count}" for name, count in kinds.most_common())
            print(f"\n{jdk}: {kinds.total()} instructions: {listing}")

    return print_kinds


def test_every_instruction(jdk, java, show):
    totals, kinds = Counter(), Counter()
    for flags, cases in RUNS:
        output = java(*AGENT, *flags, "Stepping", "3000", "60000", *cases, timeout=600).stdout
        more_totals, more_kinds = judge(output)
        totals += more_totals
        kinds += more_kinds
    show(kinds)
    assert totals["instructions"] >= 1_000_000
    assert totals["handlers"] > 0
    assert totals["osr"] > 0
    expected = KINDS + ["method_entry_barrier"] * (jdk.version >= 21)
    assert [kind for kind in expected if not any(re.search(kind, name) for name in kinds)] == []


@pytest.mark.parametrize("mode", ["-Xint", "-Xmixed"])
def test_stack_overflow(java, mode):
    _, kinds = judge(java(*AGENT, mode, "Stepping", "0", "30000", "overflow").stdout)
    assert kinds["libjvm.so"] > 1000  # where the error is made


def test_lazy_binding(java, monkeypatch):
    """The loader's trampoline finds its caller by rbx. With this setting, each call takes it."""
    monkeypatch.delenv("LD_BIND_NOW")
    monkeypatch.setenv("LD_BIND_NOT", "1")
    _, kinds = judge(java(*AGENT, "-Xint", "Stepping", "10", "20000", "natives").stdout)
    assert sum(count for name, count in kinds.items() if "ld-linux" in name) > 1000


@pytest.mark.parametrize("collector", ["UseZGC", "UseShenandoahGC"])
@pytest.mark.long(but_on=[21, 25])
def test_barriers_of_concurrent_collectors(jdk, java, collector):
    flags = ["-XX:+UnlockExperimentalVMOptions", f"-XX:+{collector}"]
    if java(*flags, "-version", status=None).returncode != 0:
        pytest.skip(f"{jdk} has no {collector}")
    judge(java(*AGENT, *flags, "Stepping", "3000", "100000", "safepoints", timeout=600).stdout)


def entered_functions(jdk, output):
    """The names of the functions in libjvm that the stepped thread entered."""
    (libjvm,) = jdk.java.resolve().parents[1].glob("lib/server/libjvm.so")
    offsets = {int(offset, 16) for offset in re.findall(r"(?m)^entered (\w+)", output)}
    symbols = re.findall(r"(?m)^(\w+) [tT] (.*)", run(["nm", libjvm]).stdout)
    return " ".join(name for offset, name in symbols if int(offset, 16) in offsets)


@pytest.mark.parametrize("mode", ["interpreted", "compiled"])
@pytest.mark.long(but_on=[25])
def test_continuations(jdk, classes, tmp_path, mode, capsys):
    if jdk.version < 21:
        pytest.skip("virtual threads came with JDK 21")
    source = ROOT / "tests" / "stepping" / "SteppingContinuations.java"
    access = ["--add-exports=java.base/jdk.internal.vm=ALL-UNNAMED", "-cp", f"{classes}:{tmp_path}"]
    run([jdk.javac, *access, "-d", tmp_path, source])
    flags = [*AGENT, *access, "--add-opens=java.base/java.lang=ALL-UNNAMED"]
    is_compiled = mode == "compiled"
    flags += [] if is_compiled else ["-Xint", "-Dlarge=3"]
    warm_up = "3000" if is_compiled else "1"
    output = run([jdk.java, *flags, source.stem, warm_up], timeout=600).stdout
    totals, _ = judge(output)
    with capsys.disabled():
        print(f"\n{jdk} {mode}: {output.splitlines()[-1]}")

    events = ["yields", "thaws", "barriers", "throwing_barriers", "thaw_gaps"]
    events += ["preemptions", "cancellations", "refusals"] * (jdk.version >= 24)
    assert [event for event in events if not totals[event]] == []
    freezes = totals["yields"] + totals["preemptions"]
    assert freezes + totals["refusals"] == totals["thaws"], "a case was cut short"
    # Only a freeze into a part-full chunk has a gap, while it copies the oldest frame.
    assert 0 < totals["freeze_gaps"] < 50 * freezes
    functions = ["freeze_slow", "thaw_slow"]
    if is_compiled:
        functions += ["freeze_fast_copy", "freeze_fast_existing_chunk", "thaw_fast"]
        functions += ["uncommon_trap", "fetch_unroll_infoE"]
    entered = entered_functions(jdk, output)
    assert [name for name in functions if name not in entered] == []


@pytest.mark.parametrize("mode", ["-Xint", "-Xmixed"])
def test_foreign_calls(jdk, classes, tmp_path, mode):
    if jdk.version < 21:
        pytest.skip("the foreign function API came with JDK 21")
    source = ROOT / "tests" / "stepping" / "SteppingForeign.java"
    preview = ["--enable-preview", "-cp", f"{classes}:{tmp_path}"]
    run([jdk.javac, *preview, "--release", str(jdk.version), "-d", tmp_path, source])
    flags = [*AGENT, *preview, "--enable-native-access=ALL-UNNAMED", mode]
    totals, kinds = judge(run([jdk.java, *flags, "SteppingForeign", "20000", "100000"]).stdout)
    assert totals["checkpoints"] > 2, "besides those at the start and the stop, one for each upcall"
    for name in ["nep_invoker_blob", "libm"]:
        assert any(name in kind for kind in kinds), name
