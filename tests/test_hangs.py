"""`surefoot stacks`, on JVMs that are well and on those that answer nothing else."""

import re

import pytest

from attaching import recording, running, surefoot, until
from crashing import CRASH, LOCKED_MALLOC, Stacks, check_bystanders, crashes
from jdks import Jdk, run
from profiles import ANY_JDK, SUREFOOT

NO_SAFEPOINT_IN_LOOPS = ["-Xbatch", "-XX:-TieredCompilation", "-XX:+UseSerialGC"]


def stacks_of(jvm):
    return Stacks(surefoot("stacks", jvm).stdout)


def stacks_when(jvm, thread, frame):
    def attempt():
        stacks = stacks_of(jvm)
        found = (group for group in stacks.others if thread in (None, *group.threads))
        return any(frame in group.names for group in found) and stacks

    return until(attempt)


def test_every_thread_of_a_jvm_with_no_agent(jdk, classes):
    with running(crashes(jdk, classes, "wait", "-Dbystanders=true")) as jvm:
        stacks = stacks_when(jvm, "main", "java.io.FileInputStream.readBytes")
        tasks = len(list((jvm.proc / "task").iterdir()))
        assert not jvm.is_recorded and (jvm.proc / "timers").read_text() == ""
    check_bystanders(stacks)
    listed = sum(len(group.threads) for group in stacks.others)
    assert (
        stacks["Threads"] == [str(listed)] and abs(tasks - 1 - listed) <= 2
    )  # compilers come and go
    assert all(group.is_whole for group in stacks.others), stacks.text
    assert stacks.others[0].state == "running"
    assert "java.util.Scanner.nextLine" in stacks.of("main").names
    assert stacks.of("deaf").names[:2] == ["[missing C frames]", "Crashes.inC"]


@pytest.mark.parametrize(
    "flag",
    [
        "-XX:-UseCompressedOops",
        "-XX:-UseCompressedClassPointers",
        "-XX:-CompactStrings",
        "-XX:+UseCompactObjectHeaders",
        "-XX:+UseZGC",
    ],
)
@pytest.mark.parametrize("version", [21, 25])
def test_names_in_each_layout_of_the_heap(classes, version, flag):
    flags = [CRASH, "-Dbystanders=true", "-XX:+IgnoreUnrecognizedVMOptions", "-Xshare:off", flag]
    with running(crashes(Jdk(version), classes, "wait", *flags)) as jvm:
        check_bystanders(stacks_of(jvm))


def test_jvm_stuck_on_its_way_to_a_safepoint(jdk, classes):
    with running(crashes(jdk, classes, "stall", CRASH, *NO_SAFEPOINT_IN_LOOPS)) as jvm:
        stacks_when(jvm, "collector", "java.lang.Runtime.gc")
        stacks = stacks_when(jvm, None, "SafepointSynchronize::begin")
    main = stacks.of("main")
    assert main.state == "running" and main.is_whole
    assert ("C2", "Crashes.count") in [frame[:2] for frame in main.frames]


def test_stacks_do_not_wait_behind_a_command_that_hangs(classes):
    with running(crashes(ANY_JDK, classes, "stall", CRASH, *NO_SAFEPOINT_IN_LOOPS)) as jvm:
        stacks_when(jvm, None, "SafepointSynchronize::begin")
        with recording(jvm):
            assert "Crashes.count" in stacks_when(jvm, None, "host_start_session").of("main").names


def test_jvm_whose_malloc_is_locked(classes):
    with running(crashes(ANY_JDK, classes, "wait", CRASH), env=LOCKED_MALLOC) as jvm:
        print("lock_malloc", file=jvm.process.stdin, flush=True)
        assert stacks_when(jvm, "main", "free").of("main").names[-1] == "Crashes.main"


def test_stacks_during_a_recording(classes):
    with running(crashes(ANY_JDK, classes, "wait", "-Dbystanders=true")) as jvm:
        surefoot("start", "-i", "1ms", jvm)
        check_bystanders(stacks_of(jvm))
        jvm.wait_for_samples()
        surefoot("stop", jvm)


def test_locked_memory_stays_small(classes):
    with running(crashes(ANY_JDK, classes, "wait", CRASH, "-Xint")) as jvm:
        print("lock_memory", file=jvm.process.stdin, flush=True)
        stacks_when(jvm, "main", "Crashes.rest")
        stacks_of(jvm)
        assert int(re.search(r"VmHWM:\s*(\d+)", (jvm.proc / "status").read_text())[1]) < 200_000


def test_closed_output_is_a_failure(classes):
    with running(crashes(ANY_JDK, classes, "wait", CRASH)) as jvm:
        run(["sh", "-c", f"'{SUREFOOT}' stacks {jvm} >&- <&-"], status=1)


def test_wrong_calls():
    assert "needs one PID" in surefoot("stacks", status=2).stderr
    assert "not for stacks" in surefoot("stacks", "-o", "x.txt", "1", status=2).stderr
