"""A crash in inlined code shows its true chain of calls, or says that the chain is approximate."""

import os
import re

import pytest

from attaching import running, surefoot
from jdks import ROOT, run
from profiles import AGENT, ANY_JDK

RUNS = int(os.environ.get("SUREFOOT_CRASH_RUNS", "1"))
SOURCE = (ROOT / "tests" / "java" / "InlinedCrash.java").read_text().splitlines()
FLAGS = ["-Xbatch", "-XX:CompileCommand=quiet", "-XX:CompileCommand=dontinline,InlinedCrash::top*"]
C1 = "-XX:TieredStopAtLevel=1"
TIER_3 = "-XX:TieredStopAtLevel=3"
C2 = "-XX:TieredStopAtLevel=4"
APPROXIMATE = "are approximate"
DEDUCED = "are deduced"

# The comments on the lines of each scene's chain, innermost first.
CHAINS = {
    "write": ["write", "middle", "outer", "topWrite"],
    "read": ["read", "topRead"],
    "loop": ["write", "middle", "outer", "topLoop"],
    "osr": ["write", "middle", "outer", "topLoop"],
    "instance": ["accept", "pass", "topInstance"],
    "add": ["add", "topAdd"],
    "swap": ["swap", "topSwap"],
    "first": ["write", "middle", "topPair first"],
    "second": ["write", "middle", "topPair second"],
    "early": ["write", "choose early", "topChoice"],
    "late": ["write", "choose late", "topChoice"],
    "then": ["write", "topBranch then"],
    "else": ["write", "topBranch else"],
    "case": ["write", "topSwitch case"],
    "default": ["write", "topSwitch default"],
    "field": ["set", "topField"],
}


def true_chain(scene):
    lines = {line.partition("; // ")[2]: number for number, line in enumerate(SOURCE, 1)}
    return [(comment.split()[0], lines[comment]) for comment in CHAINS[scene]]


def chain_in(text, pattern):
    """The scene's methods and lines, down to the one that is never inlined."""
    frames = [(name, int(line or 0)) for name, line in re.findall(pattern, text)]
    top = next(i for i, (name, _) in enumerate(frames) if name.startswith("top"))
    return frames[: top + 1]


class Report:
    """What the one report in a folder says of the failing thread."""

    def __init__(self, folder):
        (path,) = folder.glob("surefoot_crash_*.txt")
        self.text = path.read_text().partition("Failing thread:")[2].partition("Other threads")[0]
        self.chain = chain_in(self.text, r"InlinedCrash\S*\.(\w+) \(InlinedCrash\.java:?(\d*)\)")
        self.tier = re.search(r"(\S.*?) +InlinedCrash\.top", self.text)[1]


@pytest.fixture
def crash(java, tmp_path_factory):
    def play(scene, *flags, options="crash"):
        folder = tmp_path_factory.mktemp("crash")
        agent = f"-agentpath:{AGENT}={options}"
        # -Xmixed would undo an earlier -Xbatch.
        java(agent, *flags, *FLAGS, "InlinedCrash", scene, status=-6, cwd=folder)
        return Report(folder), folder

    return play


@pytest.mark.parametrize("_run", range(RUNS))
@pytest.mark.parametrize(
    ("mode", "tier"),
    [("-Xmixed", "C2"), ("-Xint", "interpreted"), ("-Xcomp", "C2"), (C1, "C1 tier 1")],
    ids=["default", "int", "comp", "c1"],
)
@pytest.mark.long(but_on=[8, 25])
def test_every_method_and_line_is_in_report_and_recording(crash, mode, tier, _run):
    report, folder = crash("write", mode, options="file=out.jfr")
    assert (report.chain, report.tier) == (true_chain("write"), tier)
    assert APPROXIMATE not in report.text
    assert (DEDUCED in report.text) == (mode == C1)
    (recording,) = folder.glob("*.jfr")
    tool = [ANY_JDK.home / "bin" / "jfr", "print", "--stack-depth", "64"]
    event = run([*tool, "--events", "jdk.Shutdown", recording]).stdout
    assert chain_in(event, r"InlinedCrash\.(\w+)\(.*line: +(\d+)") == true_chain("write")


@pytest.mark.parametrize(
    ("scene", "mode"),
    [
        *((scene, C1) for scene in ("read", "osr", "instance", "second", "add")),
        *((scene, TIER_3) for scene in ("loop", "then", "else", "case")),
    ],
)
def test_access_without_a_record_is_deduced(crash, scene, mode):
    report, _ = crash(scene, mode)
    assert report.chain == true_chain(scene)
    assert DEDUCED in report.text


@pytest.mark.parametrize(("scene", "mode"), [("swap", C1), ("field", C1), ("loop", C2)])
def test_access_with_a_record_needs_no_remark(crash, scene, mode):
    report, _ = crash(scene, mode, "-XX:-UseCompressedOops")
    assert report.chain == true_chain(scene)
    assert DEDUCED not in report.text
    assert APPROXIMATE not in report.text


@pytest.mark.parametrize(
    ("scene", "mode"),
    [("first", C1), ("first", C2), ("early", C2), ("late", C1), ("default", C1), ("field", C2)],
)
def test_close_accesses_are_told_apart_or_marked(crash, scene, mode):
    report, _ = crash(scene, mode, "-XX:-UseCompressedOops")
    truth = true_chain(scene)
    if APPROXIMATE not in report.text:
        assert report.chain == truth
    for (name, line), (true_name, true_line) in zip(report.chain[::-1], truth[::-1], strict=False):
        assert name == true_name
        assert line in (0, true_line)


@pytest.mark.parametrize(
    ("mode", "chain", "remark"),
    [(C1, true_chain("write"), DEDUCED), (C2, [("topWrite", 0)], APPROXIMATE)],
    ids=["c1", "c2"],
)
def test_code_that_was_compiled_before_the_attach(jdk, classes, tmp_path, mode, chain, remark):
    command = [jdk.java, *FLAGS, mode, "-cp", classes, "InlinedCrash", "write", "wait"]
    with running(["prlimit", "--core=0", *command], cwd=tmp_path) as jvm:
        surefoot("stacks", jvm)
        jvm.process.communicate("\n", timeout=60)
    report = Report(tmp_path)
    assert report.chain == chain
    assert remark in report.text
