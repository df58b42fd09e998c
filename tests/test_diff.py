"""`surefoot diff`, on seeded profiles whose true change is known."""

import gzip
import random
import re
from collections import Counter
from itertools import accumulate, chain

import pytest

from jdks import run
from jfr_scenes import record
from profiles import AGENT, ANY_JDK, SUREFOOT

WRONG_CALL, SLOWER = 2, 3
GATE = ("--fail-above", "5%")
PROGRAM = {f"App.main;App.step{n}": 4000 / n for n in range(1, 301)}
WHOLE = sum(PROGRAM.values())


@pytest.fixture
def diff(tmp_path):
    def call(before, after, *options, status=0):
        for name, stacks in ("a", before), ("b", after):
            lines = (f"{stack} {round(n)}\n" for stack, n in stacks.items() if round(n) > 0)
            (tmp_path / name).write_text("".join(lines))
        return run([SUREFOOT, "diff", "a", "b", *options], cwd=tmp_path, status=status)

    return call


def sampled(stacks, seed, speed=1.0):
    draw = random.Random(seed)
    means = {stack: n * speed * draw.gauss(1, 0.01) for stack, n in stacks.items()}
    return {stack: draw.gauss(n, n**0.5) for stack, n in means.items()}


def verdicts(text):
    return re.findall(r"^ [ \d.+-]+  (slower|faster|new|gone|moved) +(.+)$", text, re.M)


def beginnings(stack):
    return accumulate(stack.split(";"), "{};{}".format)


def real_change(text):
    return float(re.search(r"^Real: +(\S+?)%", text, re.M)[1])


def test_a_slower_machine_is_no_regression(diff):
    for seed in range(20):
        after = sampled(PROGRAM, seed + 100, speed=0.88 + seed * 0.015)
        assert verdicts(diff(sampled(PROGRAM, seed), after, *GATE).stdout) == []


def test_a_method_that_is_a_tenth_slower_comes_first(diff):
    # Of 4,000 samples, a tenth is only three standard deviations, and chance can hide it.
    longer = {stack: 4 * n for stack, n in PROGRAM.items()}
    slower = longer | {"App.main;App.step1": 17600}
    for seed in range(20):
        table = diff(sampled(longer, seed), sampled(slower, seed + 100, 1.08)).stdout
        assert re.search(r"App\.\w+", table)[0] == "App.step1"


def test_the_threshold_applies_to_the_real_change(diff):
    slower = PROGRAM | {"App.main;App.step40": 100 + WHOLE / 10}
    before, after = sampled(PROGRAM, 1), sampled(slower, 2, 1.1)
    result = diff(before, after, *GATE, status=SLOWER)
    assert verdicts(result.stdout) == [("slower", "App.step40")]
    assert real_change(result.stdout) == pytest.approx(10, abs=1.5)
    assert "above 5%" in result.stderr
    diff(before, after, "--fail-above", "15%")
    diff(before, after)
    assert verdicts(diff(after, before, *GATE).stdout) == [("faster", "App.step40")]


def test_a_uniform_slowdown_counts_beyond_the_drift(diff):
    after = {stack: n * 1.15 for stack, n in PROGRAM.items()}
    assert real_change(diff(PROGRAM, after, *GATE).stdout) == 0
    table = diff(PROGRAM, after, *GATE, "--drift", "0%", status=SLOWER).stdout
    assert real_change(table) == pytest.approx(15, abs=0.5)
    assert "more than --drift" in table


def test_a_dominant_method_is_not_taken_for_the_machine(diff):
    before, after = (PROGRAM | {"App.main;App.hot": n} for n in (100_000, 115_000))
    assert verdicts(diff(before, after, *GATE, status=SLOWER).stdout) == [("slower", "App.hot")]


def test_time_that_inlining_moves_is_not_real(diff):
    before = PROGRAM | {"App.main;App.f": 3000, "App.main;App.f;App.g;App.h": 100}
    after = PROGRAM | {"App.main;App.f": 100, "App.main;App.f;App.g;App.h": 3000}
    table = diff(before, after, *GATE).stdout
    assert real_change(table) == 0
    assert sorted(verdicts(table)) == [("moved", "App.f"), ("moved", "App.h")]


def test_interrupts_are_the_machines(diff):
    interrupt = "App.main;App.step1;asm_sysvec_apic_timer_interrupt_[k];irqentry_exit_[k]"
    assert verdicts(diff(PROGRAM, PROGRAM | {interrupt: 5000}, *GATE).stdout) == []
    fault = "App.main;App.step1;asm_exc_page_fault_[k];clear_page_[k]"
    diff(PROGRAM, PROGRAM | {fault: 5000}, *GATE, status=SLOWER)


def test_what_disappeared_and_appeared(diff):
    before = PROGRAM | {"App.main;Old.a;Old.b": 900, "App.main;Old.a;Old.c": 600}
    table = diff(before, PROGRAM | {"App.main;App.step2;App.step1": 300, "T.run": 400}).stdout
    assert verdicts(table)[:3] == [("gone", "Old.b"), ("gone", "Old.c"), ("new", "T.run")]
    assert table.endswith(
        "stacks that disappeared\n      1500  App.main;Old.a\n\n"
        "   samples  stacks that appeared\n       400  T.run\n"
        "       300  App.main;App.step2;App.step1\n"
    )


def test_lone_stacks_are_those_of_a_plain_search(diff, tmp_path):
    draw = random.Random(1)
    sides = [
        {";".join(draw.choices(["a", "ab", "b", "c"], k=draw.randint(1, 6))): 1 for _ in range(300)}
        for _ in range(2)
    ]
    diff(*sides, "-o", "d.txt")
    sections = (tmp_path / "d.txt").read_text().split("\n\n")[2:]
    for own, other, section in zip(sides, sides[::-1], sections, strict=True):
        known = {path for stack in other for path in beginnings(stack)}
        firsts = (next((p for p in beginnings(s) if p not in known), None) for s in own)
        lines = map(str.split, section.splitlines()[1:])
        assert sorted((p, int(n)) for n, p in lines) == sorted(
            Counter(filter(None, firsts)).items()
        )


def test_operations_divide_the_amounts(diff):
    thrice = {stack: 3 * round(n) for stack, n in PROGRAM.items()}
    diff(PROGRAM, thrice, *GATE, status=SLOWER)
    table = diff(PROGRAM, thrice, *GATE, "--ops", "1000,3000").stdout
    assert re.search(r"^Before: +25\.1\d+ samples/op", table, re.M)
    assert re.search(r"Change: +[+-]0\.0%", table)


def test_files(diff, tmp_path):
    after = PROGRAM | {"App.main;App.</script>\x1b": 5000}
    (tmp_path / "d.txt").write_text("old")
    result = diff(PROGRAM, after, *GATE, "-o", "d.txt", status=SLOWER)
    assert result.stdout == "" and "Wrote d.txt" in result.stderr and "\x1b" not in result.stderr
    assert "App.step300\n" in (tmp_path / "d.txt").read_text()
    diff(PROGRAM, after, "-o", "d.html")
    assert (tmp_path / "d.html").read_text().count('"isReal":true') == 2
    assert {file.name for file in tmp_path.iterdir()} == {"a", "b", "d.txt", "d.html"}


def test_recordings_are_compared_by_time(tmp_path):
    once = record(tmp_path, "brief").path
    twice = tmp_path / "twice.jfr.gz"
    twice.write_bytes(gzip.compress(2 * once.read_bytes()))
    for event in "cpu", "wall":
        table = run([SUREFOOT, "diff", once, twice, "-e", event]).stdout
        assert "Change:     +100.0%" in table and re.search(rf"s in .* {event} samples of", table)
        table = run([SUREFOOT, "diff", once, twice, "-e", event, "--ops", "5,10", *GATE]).stdout
        assert "s/op" in table and real_change(table) == 0


def test_twice_the_samples_at_half_the_interval_are_no_change(tmp_path):
    slow = record(tmp_path, "rich").path
    ten_us, five_us, wall = b"\x90\x4e", b"\x88\x27", b"\x80\xda\xc4\x09"  # as a file has them
    fast = tmp_path / "fast.jfr"
    fast.write_bytes(2 * slow.read_bytes().replace(ten_us + wall, five_us + wall))
    table = run([SUREFOOT, "diff", slow, fast, *GATE, "--drift", "0%"]).stdout
    sides = re.findall(r"(\d+) cpu samples of (\S+) ms", table)
    assert sides == [(sides[0][0], "0.01"), (str(2 * int(sides[0][0])), "0.005")]
    assert re.search(r"Change: +[+-]0\.0%", table) and verdicts(table) == []


@pytest.fixture(scope="module")
def pauses(classes, tmp_path_factory):
    """Wall recordings without and with a sleep and a collection."""
    files = [tmp_path_factory.mktemp("pauses") / name for name in ("without.jfr", "with.jfr")]
    for file, arguments in zip(files, ([], ["pause"]), strict=True):
        agent = f"-agentpath:{AGENT}=event=wall,interval=1ms,file={file}"
        flags = ["-XX:+UseSerialGC", "-Xmx300m", "-Xmn200m"]
        run([ANY_JDK.java, agent, *flags, "-cp", classes, "Pauses", *arguments])
    return files


def test_files_that_share_no_event_are_refused(pauses, tmp_path):
    (tmp_path / "a").write_text("main 5\n")
    result = run([SUREFOOT, "diff", "a", pauses[0], "-o", "d.html"], cwd=tmp_path, status=1)
    assert f"'a' has only cpu samples, and '{pauses[0]}' only wall" in result.stderr
    assert not (tmp_path / "d.html").exists()


def test_a_sleep_is_real_but_one_pause_of_the_collector_is_noise(pauses):
    table = run([SUREFOOT, "diff", *pauses, "--thread", "main"]).stdout
    assert ("new", "Pauses.nap") in verdicts(table)
    assert re.search(r"  - +java\.lang\.Runtime\.gc$", table, re.M)


def test_a_running_threads_batch_of_wall_samples_is_one_draw(tmp_path):
    recording = record(tmp_path, "brief")
    variances = Counter()
    for sample, count in chain(*recording.flushes):
        java = [frame for frame in sample.stack.frames if frame.descriptor != "()L;"]
        if sample.state == "STATE_RUNNABLE" and java:
            variances[f"{java[0].class_name}.{java[0].name}"] += 2 * (count * 20) ** 2
    options = ["-e", "wall", "--drift", "0%", "-o", tmp_path / "d.txt"]
    run([SUREFOOT, "diff", recording.path, recording.path, *options])
    table = (tmp_path / "d.txt").read_text()
    noises = {name: float(noise) for noise, name in re.findall(r"(\S+) +\S+  - +(\S+)", table)}
    assert "method, in ms\n" in table and variances
    assert all(noises[name] >= 3 * variance**0.5 for name, variance in variances.items())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["c"], "two recordings"),
        (["-o", "x.collapsed"], ".html or .txt"),
        (["-o", "no/x.txt"], "folder does not exist"),
        (["-e", "cpu,wall"], "one event"),
        (["--ops", "5"], "two counts"),
        (["--ops", "5,0"], "out of range"),
        (["--fail-above", "5"], "such as 5%"),
    ],
)
def test_wrong_calls(diff, options, message):
    assert message in diff(PROGRAM, PROGRAM, *options, status=WRONG_CALL).stderr


def test_an_unreadable_file_is_not_a_regression(diff):
    assert "'b'" in diff(PROGRAM, {}, *GATE, status=1).stderr


def test_a_file_that_is_cut_short_passes_no_gate(tmp_path):
    whole = record(tmp_path, "brief").path
    cut = tmp_path / "cut.jfr"
    cut.write_bytes(whole.read_bytes()[:-3000])
    assert "is cut short" in run([SUREFOOT, "diff", whole, cut]).stderr
    assert "is not whole" in run([SUREFOOT, "diff", whole, cut, *GATE], status=1).stderr
