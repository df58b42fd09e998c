"""`lock`, on a program that times its own waits."""

import re

import pytest

from attaching import running, surefoot
from harness import ASYNC_PROFILER
from jdks import run
from measured import flags_for, record, summary
from profiles import AGENT, ANY_JDK, SUREFOOT, report

LOCKS = {
    "monitor": "Contention$Ledger",
    "reentrant": "java.util.concurrent.locks.ReentrantLock$NonfairSync",
    "writer": "java.util.concurrent.locks.ReentrantReadWriteLock$FairSync",
    "stamped": "java.util.concurrent.locks.StampedLock",
    "permit": "java.util.concurrent.Semaphore$NonfairSync",
}


def waits_in(profile, method):
    return profile.matching(rf";Contention\.{method};(.*;)?{re.escape(LOCKS[method])}$")


@pytest.mark.parametrize("is_virtual", [False, True], ids=["platform", "virtual"])
@pytest.mark.long(but_on=[8, 25])
def test_wait_by_lock_is_within_5_percent(jdk, classes, tmp_path, is_virtual):
    file = tmp_path / "a.jfr"
    flags = flags_for(jdk, "G1", is_virtual)
    truth = record(jdk, classes, file, "event=lock", *flags, "Contention", "6", "8", "6000")
    profile = report(file)
    assert profile.incomplete == 0
    for method, waited in truth.items():
        # Before JDK 14 a StampedLock spins for long, which is CPU time.
        least = 0.3 if method == "stamped" and jdk.version < 14 else 0.95
        assert least * waited < waits_in(profile, method) < 1.01 * waited, method
    idle = (
        r"ConditionObject\.await[^;]*;[^;]*LockSupport|CountDownLatch|FutureTask\.get|Object\.wait"
    )
    assert profile.matching(idle) < 0.01 * profile.total


def test_waits_below_the_interval_add_up(classes, tmp_path):
    """Fair turns of 0.4 ms each; some 2,000 of them are drawn."""
    file = tmp_path / "a.jfr"
    truth = record(ANY_JDK, classes, file, "lock=1ms", "Contention", "4", "1200", "50")
    assert waits_in(report(file), "writer") == pytest.approx(truth["writer"], rel=0.12)
    draws = int(re.search(r"from (\d+) samples at an interval of 1 ms", summary(file))[1])
    assert draws < 1.05 * report(file).total / 1e6


def test_an_interval_of_0_takes_every_wait(classes, tmp_path):
    file = tmp_path / "a.jfr"
    command = [ANY_JDK.java, "-cp", classes, "Contention", "4", "50", "300", "writer"]
    run([SUREFOOT, "record", "--lock", "0", "-o", file, "--", *command])
    assert "samples at an interval of 1 ns" in summary(file)
    assert waits_in(report(file), "writer") > 0


def test_report_names_the_callers_and_the_classes(classes, tmp_path):
    record(ANY_JDK, classes, tmp_path / "a.jfr", "event=lock", "Contention", "3", "5", "2000")
    text = summary(tmp_path / "a.jfr")
    methods, locks = text.split("class of the lock")
    for method, lock in LOCKS.items():
        assert re.search(rf" ms  Contention\.{method}$", methods, re.M), text
        assert f" ms  {lock}\n" in locks


def test_recordings_come_and_go_while_threads_wait(jdk, classes, tmp_path):
    """The JVM would warn on stdout of a native method that is bound anew."""
    events = "lock" if jdk.version == 8 else "lock,alloc,live"
    checks = ["-Xcheck:jni"] if jdk.version > 8 else []  # JDK 8's own code fails that
    command = [jdk.java, *checks, "-cp", classes, "Contention", "4", "100000", "300"]
    with running([*command, "reentrant"], cwd=tmp_path) as jvm:
        for turn in range(3):
            file = tmp_path / f"{turn}.jfr"
            surefoot("record", "-e", events, "-d", "300ms", "-o", file, jvm)
            assert waits_in(report(file, "-e", "lock"), "reentrant") > 0
        assert jvm.process.poll() is None
        jvm.process.kill()
        assert jvm.process.stdout.read() == ""


def test_a_pattern_that_matches_no_thread_is_no_all_clear(classes):
    command = [ANY_JDK.java, "-cp", classes, "Contention", "2", "2", "100"]
    result = run([SUREFOOT, "record", "-e", "lock", "--thread", "nope", "--", *command], status=1)
    assert "no thread's name matched --thread" in result.stderr


def test_user_hears_of_another_profiler_that_takes_the_parks(classes, tmp_path):
    agents = [f"{AGENT}=event=lock", f"{ASYNC_PROFILER}=start,lock=1ms,file={tmp_path}/peer.txt"]
    for order, is_told in (agents, True), (agents[::-1], False):
        flags = [f"-agentpath:{agent}" for agent in order]
        result = run([ANY_JDK.java, *flags, "-cp", classes, "Contention", "3", "3", "1000"])
        assert ("has taken over Unsafe.park()" in result.stderr) == is_told
        assert ("Contention.reentrant" in result.stderr) != is_told
