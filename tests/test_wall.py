"""Wall time: its shares and states, threads by name, and that waiting threads are left alone."""

import re

import pytest
from pytest import approx

import harness
from jdks import VERSIONS, Jdk, run
from probing import parse_settings
from profiles import ANY_JDK, SUREFOOT, report, workload


@pytest.fixture
def record(tmp_path):
    """Returns the recording and the command's result."""

    def launch(options, arguments, jdk=ANY_JDK):
        path = tmp_path / "out.jfr"
        return path, run([SUREFOOT, "record", *options, "-o", path, "--", jdk.java, *arguments])

    return launch


@pytest.mark.parametrize(
    ("jdk", "crowd"), [*((Jdk(version), 0) for version in VERSIONS), (ANY_JDK, 600)], ids=str
)
@pytest.mark.long(but_on=[17])
def test_shares_of_computing_and_of_each_wait(record, jdk, crowd):
    waits = [*harness.workload("Waits", 3), str(crowd)]
    path, result = record(["-e", "cpu,wall", "-i", "1ms"], waits, jdk)
    truth = {name: float(value) for name, value in parse_settings(result.stdout).items()}
    wall = report(path, "-e", "wall", "--thread", "main")
    total = wall.matching(r"Waits\.perform")
    assert total / 1000 == approx(truth.pop("seconds"), rel=0.05)
    shares = {name: 100 * wall.matching(rf"perform;Waits\.{name}\b") / total for name in truth}
    assert shares == approx(truth, abs=2)
    cpu = report(path, "-e", "cpu", "--thread", "main")
    assert cpu.matching(r"Waits\.compute") > 5 * cpu.matching(r"Waits\.sleep")

    summary = run([SUREFOOT, "report", path, "-e", "wall", "--thread", "main"]).stdout
    for state, method in [("running", "compute"), ("sleeping", "sleep"), ("blocked", "lock")]:
        assert re.search(rf"(?m) {state}.* Waits\.{method}$", summary), summary
    assert re.search(r"(?m) in native wait .*(?i:socket|poll)", summary), summary


def test_each_parked_thread_gets_all_its_time(record, jdk):
    path, _ = record(["-e", "wall"], [*harness.workload("Parked", 1), "600"], jdk)
    one = report(path, "--thread", "parked-7")
    every = report(path, "--thread", "parked-*")
    whole = r"^java\.lang\.Thread\.run;.*(Parked\.rest;){21}.*Unsafe\.park;"
    assert one.matching(whole) >= 115
    assert every.matching(whole) >= 600 * 119
    assert every.matching(whole) > 0.9 * every.total
    assert report(path).matching(r"^_start;") >= 115  # the launcher's thread is whole too


def test_threads_are_selected_by_name(record):
    options = ["-e", "cpu,wall", "--thread", "hold*"]
    path, result = record(options, harness.workload("Waits", 0.5))
    assert report(path, "-e", "wall").matching(r"Waits\.holdOnRequest") >= 45
    assert "Waits.compute" not in result.stderr
    threads = result.stderr.rpartition(" thread\n")[2].split("\n\n")[0]
    assert {line.split()[-1] for line in threads.splitlines()} == {"holder"}


@pytest.mark.parametrize("event", ["wall", "cpu,wall"])
@pytest.mark.long(but_on=[8, 25])
def test_wait_in_jni_code_is_never_woken(record, jdk, classes, event):
    path, result = record(["-e", event, "-i", "1ms"], workload(classes, "wait"), jdk)
    assert result.stdout == "0\n"
    profile = report(path, "-e", "wall", "--thread", "main")
    for call in ("nanosleep", "poll"):
        assert profile.matching(rf"^Workload\.main;.*;Java_Workload_runInC;.*{call}") > 450


def test_fork_that_takes_many_intervals_completes(record, classes):
    _, result = record(["-e", "cpu,wall", "-i", "100us"], workload(classes, "fork"))
    assert result.stdout == "0\n"
