"""Each way that a JVM can die: the report, and that the death is as it would have been."""

import json
import re
import resource
import signal
import subprocess
from functools import cache
from itertools import dropwhile
from pathlib import Path

import pytest

from attaching import running, started, surefoot, until
from crashing import (
    CRASH,
    LOCKED_MALLOC,
    Frame,
    Stacks,
    check_bystanders,
    crash,
    crashes,
    report_in,
)
from jdks import CPU, ROOT, run
from jfr_judges import counts_by_judge
from profiles import AGENT, ANY_JDK, report

FROM_JAVA = ["Java_Crashes_inC", "Crashes.inC", "Crashes.fail", "Crashes.main"]
SEGV = ["acme::Codec::decode", "segv", *FROM_JAVA]
ON_ERROR = "-XX:OnError=touch on-error"


def line_of(text):
    lines = (ROOT / "tests/java/Crashes.java").read_text().splitlines()
    return f"Crashes.java:{1 + next(i for i, line in enumerate(lines) if text in line)}"


def libjvm(jdk):
    return next(jdk.home.glob("**/server/libjvm.so"))


@cache
def environment(jdk):
    symbols = run(["nm", libjvm(jdk)]).stdout
    found = re.search(r"^(\w+) t _Z15report_vm_errorPKciS0_S0_z?$", symbols, re.MULTILINE)
    return {"REPORT_VM_ERROR": found[1]}


def native_frames(log):
    """On POWER the JVM's handler reads the instruction at a null pc, and so reports itself. The
    handlers that called it are then left out, down to the signal's frame, outside any library."""
    frames = re.findall(r"^[CjJV] .*", log.partition("P R O C E S S")[0], re.MULTILINE)
    if CPU == "ppc64le" and any("JVM_handle_linux_signal" in frame for frame in frames[:2]):
        return list(dropwhile(lambda frame: "[lib" in frame, frames))
    return frames


def death(result, folder):
    """All that a user sees of it, without the numbers that differ from run to run."""
    logs = [path.read_text(errors="replace") for path in folder.glob("hs_err_pid*.log")]
    ends = [log.rstrip().splitlines()[-1].split(":")[0] for log in logs]
    frames = [native_frames(log) for log in logs]
    printed = re.sub(r"(?m)^.*\[warning\].*\n", "", result.stdout.replace(str(folder), ""))
    words = re.sub(r"0x\w+|\d+", "N", f"{printed} {frames}")
    return result.returncode, words, ends, (folder / "on-error").exists()


@pytest.fixture
def dies_as_before(classes, tmp_path):
    def compare(jdk, way, *flags):
        plain = tmp_path / "plain"
        plain.mkdir()
        options = {"env": environment(jdk)}
        command = crashes(jdk, classes, way, ON_ERROR, *flags)
        expected = death(run(command, status=None, cwd=plain, **options), plain)
        command.insert(1, CRASH)
        result, stacks = crash(command, tmp_path, **options)
        assert death(result, tmp_path) == expected
        assert f"the crash report is in {tmp_path}/surefoot_crash_" in result.stderr
        return stacks

    return compare


def test_fault_in_jni_code(jdk, dies_as_before):
    stacks = dies_as_before(jdk, "segv", "-Dbystanders=true")
    assert stacks["Signal"] == ["SIGSEGV, the address is not mapped"]
    assert stacks["Address"] == ["0x10"]
    assert (stacks.failing.threads, stacks.failing.names) == (["main"], SEGV)
    assert re.fullmatch(r"libcrashes\.so\+0x\w+", stacks.failing.frames[0].place)
    assert stacks.failing.frames[-1] == Frame("interpreted", "Crashes.main", line_of("fail(argu"))
    check_bystanders(stacks)
    assert any("VMThread::run" in group.names for group in stacks.others)


def test_fault_under_the_interpreter(jdk, dies_as_before):
    stacks = dies_as_before(jdk, "unsafe", "-Xint")
    assert stacks["Address"] == ["0x8"]
    assert re.match("Unsafe_(Put|SetNative)Int", stacks.failing.names[0])
    assert stacks.failing.frames[-2] == Frame("interpreted", "Crashes.fail", line_of("putInt(8"))


@pytest.mark.parametrize(
    ("way", "cause", "top"),
    [
        ("bus", "SIGBUS, no memory or file", ["acme::Codec::decode", "bus"]),
        ("illegal", "SIGILL, illegal instruction", ["illegal"]),
        ("divide", "SIGFPE, arithmetic error", ["divide"]),
        ("wild_call", "SIGSEGV, call or jump to no code", ["[unknown]", "wild_call"]),
        ("small_alternate_stack", "SIGSEGV", [*SEGV[:2], "small_alternate_stack"]),
        ("recover_then_segv", "SIGSEGV", [*SEGV[:2], "recover_then_segv"]),
    ],
)
def test_other_faults(dies_as_before, way, cause, top):
    stacks = dies_as_before(ANY_JDK, way)
    assert stacks["Signal"][0].startswith(cause)
    assert stacks.failing.names == top + FROM_JAVA


def test_call_through_a_null_pointer(jdk, dies_as_before):
    if CPU == "ppc64le" and jdk.version < 17:
        pytest.skip("the JVM's handler faults with SIGSEGV blocked, and the kernel ends it at once")
    stacks = dies_as_before(jdk, "null_call")
    assert stacks["Signal"] == ["SIGSEGV, call or jump through a null pointer"]
    assert stacks.failing.names == ["[unknown]", "null_call", *FROM_JAVA]


def test_native_stack_overflow(jdk, dies_as_before):
    stacks = dies_as_before(jdk, "overflow")
    assert stacks["Signal"] == ["SIGSEGV, native stack overflow"]
    assert stacks.failing.names[0] == "overflow" and len(stacks.failing.names) < 20
    assert re.search(r"the frame above, \d{4,} times more", stacks.text)
    assert stacks.failing.names[-5:] == [*FROM_JAVA, "[incomplete: depth limit]"]


def test_native_stack_overflow_in_a_later_thread(dies_as_before):
    failing = dies_as_before(ANY_JDK, "overflow_in_thread", "-Xss200k").failing
    assert failing.threads == ["deep"] and failing.names[-1] == "java.lang.Thread.run"


def test_abort(jdk, dies_as_before):
    stacks = dies_as_before(jdk, "give_up")
    assert stacks["Signal"] == ["SIGABRT, raised by the process itself"]
    assert stacks.failing.names[-6:] == ["abort", "give_up", *FROM_JAVA]


def test_failed_guarantee(jdk, dies_as_before):
    stacks = dies_as_before(jdk, "guarantee")
    assert stacks["Message"] == ["guarantee(false) failed", "as planned"]
    assert stacks.failing.names[-6:] == ["report_vm_error", "guarantee", *FROM_JAVA]
    assert not any("libsurefoot" in frame.place for frame in stacks.failing.frames)


def test_fatal_error_of_jni(dies_as_before):
    names = dies_as_before(ANY_JDK, "fatal_error").failing.names
    assert names[-6:] == ["jni_FatalError", "fatal_error", *FROM_JAVA]


def test_crash_on_out_of_memory(jdk, classes, tmp_path):
    command = crashes(jdk, classes, "fill_heap", CRASH, "-Xmx32m", "-XX:+CrashOnOutOfMemoryError")
    _, stacks = crash(command, tmp_path)
    assert any("Java heap space" in message for message in stacks["Message"])
    assert line_of("new long[") in [frame.place for frame in stacks.failing.frames]
    assert list(tmp_path.glob("hs_err_pid*.log"))


def test_crash_on_out_of_memory_records_what_fills_the_heap(classes, tmp_path):
    agent = f"-agentpath:{AGENT}=event=live,file=app.jfr"
    flags = ["-Xmx32m", "-XX:+CrashOnOutOfMemoryError"]
    crash(crashes(ANY_JDK, classes, "fill_heap", agent, *flags), tmp_path)
    assert report(tmp_path / "app.jfr").matching(r";Crashes\..*;long\[\]$") > 10 * 2**20


@pytest.mark.parametrize("way", ["segv", "guarantee"])
def test_exit_with_no_core_dump(jdk, dies_as_before, way):
    if jdk.version < 11:
        pytest.skip("JDK 8 has no such flag")
    names = dies_as_before(jdk, way, "-XX:-CreateCoredumpOnCrash").failing.names
    assert names[-5:] == [way, *FROM_JAVA]


def test_fault_with_none_of_our_handlers(jdk, dies_as_before):
    stacks = dies_as_before(jdk, "segv", "-Xcheck:jni")
    assert (stacks["Address"], stacks.failing.names) == (["0x10"], SEGV)


def test_two_threads_at_once(jdk, classes, tmp_path):
    result, stacks = crash(crashes(jdk, classes, "together", CRASH), tmp_path)
    assert result.returncode == -signal.SIGABRT
    (first,) = stacks.failing.threads
    (second,) = {"main", "twin"} - {first}
    for group in (stacks.failing, stacks.of(second)):
        assert "together" in group.names and group.is_whole
    (log,) = tmp_path.glob("hs_err_pid*.log")
    assert re.search(rf'Current thread .*"{first}"', log.read_text(errors="replace"))


def test_thread_that_the_jvm_does_not_know(dies_as_before):
    stacks = dies_as_before(ANY_JDK, "foreign_thread")
    assert stacks.failing.names[:3] == [*SEGV[:2], "crash_unattached"]
    assert stacks.of("main").names[-4:] == FROM_JAVA


def test_corrupt_java_heap(jdk, classes, tmp_path):
    command = crashes(jdk, classes, "corrupt_heap", CRASH, "-XX:+UseSerialGC", "-Xmx32m")
    _, stacks = crash(command, tmp_path)
    assert "VMThread::run" in stacks.failing.names and stacks.failing.is_whole
    assert any("Crashes.corruptHeap" in group.names for group in stacks.others)


def recorded(folder, output="app.jfr"):
    return f"-agentpath:{AGENT}=event=cpu+wall,interval=1ms,file={folder / output}", "-Dwork=300"


def check_recording(path, names, jdk=ANY_JDK):
    tool = (jdk if jdk.version > 8 else ANY_JDK).home / "bin" / "jfr"
    printed = run(
        [tool, "print", "--json", "--stack-depth", "64", "--events", "jdk.Shutdown", path]
    )
    (event,) = (event["values"] for event in json.loads(printed.stdout)["recording"]["events"])
    assert (event["reason"], event["eventThread"]["javaName"]) == ("VM Error", "main")
    methods = [frame["method"]["name"] for frame in event["stackTrace"]["frames"]]
    assert methods[-len(names) :] == [name.removeprefix("Crashes.") for name in names]
    # The program ends before the first regular flush.
    assert report(path, "-e", "cpu").matching("Crashes.count") > 20
    assert report(path, "-e", "wall").matching("Crashes.count") > 20


def test_recording_gets_its_last_samples_and_the_crash(jdk, classes, tmp_path):
    crash(crashes(jdk, classes, "segv", *recorded(tmp_path)), tmp_path)
    check_recording(tmp_path / "app.jfr", SEGV, jdk)


def test_recording_of_the_command_is_read_by_all(classes, tmp_path):
    command = crashes(ANY_JDK, classes, "segv", "-Dwork=300")
    options = ["-e", "cpu,wall", "-i", "1ms", "-o", "app.jfr"]
    surefoot("record", *options, "--", *command, status=128 + signal.SIGABRT, cwd=tmp_path)
    assert report_in(tmp_path).failing.names == SEGV
    check_recording(tmp_path / "app.jfr", SEGV)
    assert len(set(counts_by_judge(tmp_path / "app.jfr", ANY_JDK).values())) == 1


def test_recording_with_no_file_of_its_own_is_saved(classes, tmp_path):
    result, _ = crash(crashes(ANY_JDK, classes, "segv", *recorded(tmp_path, "app.txt")), tmp_path)
    (saved,) = tmp_path.glob("surefoot_crash_*.jfr")
    assert f"the recording is in {saved}" in result.stderr
    check_recording(saved, SEGV)


def test_corrupt_malloc_heap(jdk, classes, tmp_path):
    command = crashes(jdk, classes, "corrupt_malloc", CRASH)
    result, stacks = crash(command, tmp_path, env={"MALLOC_ARENA_MAX": "1"})
    assert result.returncode == -signal.SIGABRT
    assert stacks.failing.names[-5:] == ["corrupt_malloc", *FROM_JAVA]


def test_abort_with_the_malloc_lock_held(jdk, classes, tmp_path):
    command = crashes(jdk, classes, "locked_abort", *recorded(tmp_path), "-Dbystanders=true")
    result, stacks = crash(command, tmp_path, env=LOCKED_MALLOC)
    assert result.returncode == -signal.SIGABRT
    assert "Crashes.rest" in stacks.of("resting with a long name 0").names
    check_recording(tmp_path / "app.jfr", ["locked_abort", *FROM_JAVA])


@pytest.mark.parametrize("event", ["alloc:1k", "live:1k", "lock:1us"])
def test_last_samples_of_any_event_need_no_malloc(classes, tmp_path, event):
    agent = f"-agentpath:{AGENT}=event={event},file=app.jfr"
    command = crashes(ANY_JDK, classes, "locked_abort", agent, "-Dbystanders=true")
    _, stacks = crash(command, tmp_path, env=LOCKED_MALLOC)
    assert "could not be given its last samples" not in stacks.text


def test_report_comes_though_hs_err_hangs(classes, tmp_path):
    command = crashes(ANY_JDK, classes, "locked_segv", CRASH)
    with started(command, cwd=tmp_path, env=LOCKED_MALLOC) as process:
        assert "the crash report is in" in process.stderr.readline()
        assert report_in(tmp_path).failing.names[:3] == [*SEGV[:2], "locked_segv"]


def test_report_comes_before_on_error(classes, tmp_path):
    result, stacks = crash(
        crashes(ANY_JDK, classes, "segv", CRASH, "-XX:OnError=kill -9 %p"), tmp_path
    )
    assert (result.returncode, stacks.failing.names) == (-signal.SIGKILL, SEGV)


def test_blocked_reporter_does_not_hang_the_process(classes, tmp_path):
    result, _ = crash(crashes(ANY_JDK, classes, "blocked_stderr", CRASH), tmp_path, timeout=60)
    assert result.returncode == -signal.SIGABRT


def test_report_goes_to_stderr_if_no_file_can_be_made(classes):
    command = ["prlimit", "--nofile=256", *crashes(ANY_JDK, classes, "no_descriptors", CRASH)]
    result = run(command, status=-signal.SIGABRT)
    assert Stacks(result.stderr).failing.names[-3:] == FROM_JAVA[1:]


@pytest.mark.parametrize("way", ["handled", "child_aborts", "survive_abort_signal"])
def test_a_jvm_that_lives_on_writes_nothing(jdk, classes, tmp_path, way):
    result = run(crashes(jdk, classes, way, CRASH), cwd=tmp_path)
    assert not list(tmp_path.iterdir()) and "surefoot" not in result.stderr


def test_exit_during_the_report_does_not_hide_the_crash(jdk, classes, tmp_path):
    result, _ = crash(crashes(jdk, classes, "exit_meanwhile", CRASH), tmp_path)
    assert result.returncode == -signal.SIGABRT and list(tmp_path.glob("hs_err_pid*.log"))


def test_busy_threads_do_not_crowd_the_report_out(classes, tmp_path):
    _, stacks = crash(crashes(ANY_JDK, classes, "crowd", CRASH), tmp_path)
    assert sum(group.threads.count("spinner") for group in stacks.others) == 200


def test_abort_after_our_handler_was_put_back_by_signal(dies_as_before):
    stacks = dies_as_before(ANY_JDK, "restore_and_abort")
    assert stacks["Signal"] == ["SIGABRT, raised by the process itself"]
    assert stacks.failing.names[-6:] == ["abort", "restore_and_abort", *FROM_JAVA]


def test_spare_stacks_are_used_again(classes):
    with running(crashes(ANY_JDK, classes, "churn", CRASH)) as jvm:
        mappings = re.findall(
            r"(?ms)^Size: +(\d+) kB.*?^VmFlags:(.*?)$", (jvm.proc / "smaps").read_text()
        )
    spare_kb = sum(
        int(size) for size, flags in mappings if {"nh", "nr", "wr"} <= set(flags.split())
    )
    assert 0 < spare_kb < 64 * 264


def test_report_goes_beside_hs_err(classes, tmp_path):
    folder = tmp_path / "100%"
    folder.mkdir()
    flag = f"-XX:ErrorFile={tmp_path}/100%%/error-%p.log"
    run(crashes(ANY_JDK, classes, "segv", CRASH, flag), status=-signal.SIGABRT)
    assert report_in(folder).failing.names == SEGV and list(folder.glob("error-*.log"))


@pytest.mark.parametrize("flag", ["-XX:+ErrorFileToStderr", "-XX:ErrorFile=/dev/stderr"])
def test_report_follows_hs_err_to_a_stream(classes, tmp_path, flag):
    result = run(crashes(ANY_JDK, classes, "segv", CRASH, flag), status=None, cwd=tmp_path)
    assert Stacks(result.stderr).failing.names == SEGV and not list(tmp_path.glob("surefoot*"))


def test_no_link_is_followed_and_no_report_replaced(classes, tmp_path):
    with running(crashes(ANY_JDK, classes, "wait", CRASH), cwd=tmp_path) as jvm:
        (tmp_path / f"surefoot_crash_{jvm}.txt").symlink_to("victim")
        (tmp_path / f"surefoot_crash_{jvm}-2.txt").write_text("an older report")
        socket = jvm.control_socket
        jvm.process.communicate("give_up\n", timeout=60)
        assert not socket.exists()
    assert not (tmp_path / "victim").exists()
    assert (tmp_path / f"surefoot_crash_{jvm}-2.txt").read_text() == "an older report"
    assert "give_up" in (tmp_path / f"surefoot_crash_{jvm}-3.txt").read_text()


def test_abort_signal_from_outside(classes, tmp_path):
    with running(crashes(ANY_JDK, classes, "wait", CRASH), cwd=tmp_path) as jvm:
        jvm.process.send_signal(signal.SIGABRT)
        assert jvm.process.wait(60) == -signal.SIGABRT
    assert report_in(tmp_path)["Signal"][0].startswith("SIGABRT, sent by process ")


def test_crash_reports_for_a_running_jvm(jdk, classes, tmp_path):
    with running(crashes(jdk, classes, "wait"), cwd=tmp_path) as jvm:
        assert f"surefoot_crash_{jvm}.txt" in surefoot("start", "--crash", jvm).stderr
        assert not jvm.is_recorded
        jvm.process.communicate("segv\n", timeout=60)
    assert report_in(tmp_path).failing.names == SEGV


def test_crash_alone_samples_nothing(classes):
    with running(crashes(ANY_JDK, classes, "wait", CRASH)) as jvm:
        until(jvm.control_socket.exists)
        assert not jvm.is_recorded and (jvm.proc / "timers").read_text() == ""


@pytest.mark.parametrize(("way", "fatal"), [("segv", signal.SIGABRT), ("overflow", signal.SIGSEGV)])
def test_core_is_dumped(classes, tmp_path, way, fatal):
    hard = resource.getrlimit(resource.RLIMIT_CORE)[1]
    pattern = Path("/proc/sys/kernel/core_pattern").read_text()
    if hard == 0 or not re.fullmatch(r"core[^/]*\n", pattern):
        pytest.skip("this machine keeps no core files in the working folder")
    command = ["prlimit", "--core=1000000", *crashes(ANY_JDK, classes, way, CRASH, "-Xmx16m")]
    assert subprocess.run(command, cwd=tmp_path, capture_output=True).returncode == -fatal
    assert report_in(tmp_path) and list(tmp_path.glob("core*"))
