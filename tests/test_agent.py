"""The agent on its own: what it samples, how it counts, and that it leaves the JVM alone.

Workloads use fixed amounts of CPU time, so at 1 ms a test expects a sample for each millisecond.
"""

import os
import re
import shutil
import signal
import subprocess
from pathlib import Path

import pytest
from pytest import approx

from jdks import BUILD, run
from profiles import AGENT, ANY_JDK, WORKLOAD_LIBRARY, Profile, workload

SIGNALS_LIBRARY = BUILD / "tests" / "clients" / "libsignals.so"

both_events = pytest.mark.parametrize("event", ["cpu", "ctimer"])


@pytest.fixture
def profile_of(classes, tmp_path):
    """Runs a workload under the agent, and returns its profile and the process's result."""

    def launch(*arguments, jdk=ANY_JDK, flags=(), after=(), prefix=(), status=0, **options):
        output = tmp_path / "out.collapsed"
        options = {"interval": "1ms", "file": output, **options}
        agent = f"-agentpath:{AGENT}=" + ",".join(f"{k}={v}" for k, v in options.items())
        command = [*prefix, jdk.java, *flags, agent, *after, *workload(classes, *arguments)]
        result = run(command, status=status, cwd=tmp_path)
        return Profile.read(output), result

    return launch


@both_events
@pytest.mark.long(but_on=[8, 25])
def test_samples_follow_cpu_time(profile_of, jdk, event):
    profile, _ = profile_of("shares", jdk=jdk, event=event)
    major = r"^Workload\.main;Workload\.shares;Workload\.major;Workload\.burn"
    minor = r"^java\.lang\.Thread\.run;.*Workload\$\$Lambda\.run;Workload\.lambda\$shares\$\d;"
    assert profile.matching(major) == approx(600, rel=0.25)
    assert profile.matching(minor) == approx(200, rel=0.35)
    assert profile.incomplete < 0.03 * profile.total
    assert profile.matching("not ready") == 0


def test_gc_and_compiler_threads_have_demangled_stacks(profile_of, jdk):
    profile, _ = profile_of("gc", jdk=jdk, flags=["-XX:+UseSerialGC"])
    assert profile.matching(r";VMThread::run;.*;VM_Operation::evaluate;") > 0
    assert profile.matching(r";CompileBroker::compiler_thread_loop;") > 0
    assert profile.matching(r"(^|;)_Z") == 0


@both_events
def test_thread_that_the_jvm_does_not_know(profile_of, event):
    profile, _ = profile_of("foreign-thread", event=event)
    # The watcher finds such a thread only after it has run for a while.
    assert 100 < profile.matching(r"^(?!\[incomplete).*;burn_in_c") < 400


@both_events
def test_threads_that_live_for_less_than_an_interval(profile_of, event):
    profile, _ = profile_of("brief-threads", event=event, interval="5ms")
    brief = profile.matching(r"Workload\.brief;")
    assert 5 * brief > 200
    assert 5 * (brief + profile.matching("ran between ticks")) == approx(1000, rel=0.35)


def test_threads_that_the_ticks_miss_are_in_the_total(profile_of):
    one_cpu = ["taskset", "--cpu-list", str(min(os.sched_getaffinity(0)))]
    with subprocess.Popen([*one_cpu, "sh", "-c", "while :; do :; done"]) as rival:
        try:
            profile, _ = profile_of("brief-threads", event="ctimer", prefix=one_cpu)
        finally:
            rival.kill()
    assert profile.matching(r"Thread\.run;|ran between ticks") == approx(1100, rel=0.2)


@both_events
def test_bursts_of_computing_and_of_system_calls_get_their_shares(profile_of, event):
    profile, result = profile_of("mixed", event=event)
    computing, reading = map(int, result.stdout.split())
    in_compute = profile.matching(r"Workload\.mixed;Workload\.compute")
    in_read = profile.matching(r"Workload\.mixed;.*FileChannelImpl\.read;.*pread(64)?(;|$)")
    assert in_compute + in_read == approx(computing + reading, rel=0.1)
    assert in_read / (in_compute + in_read) == approx(reading / (computing + reading), abs=0.08)


def test_thread_does_without_perf_while_it_switches_often(profile_of):
    profile, result = profile_of("switching", interval="10ms", thread="main")
    if "by perf" not in result.stderr:
        pytest.skip("this kernel has no perf events for us")
    switching, missing, steady, missing_at_end = map(int, result.stdout.split())
    assert (missing, missing_at_end) == (1, 0)
    assert 10 * profile.matching(r"Workload\.switchOften") == approx(switching, rel=0.15)
    assert 10 * profile.matching(r"Workload\.burn") == approx(steady, rel=0.15)


def test_perf_needs_no_privilege(profile_of):
    """Whatever perf allows with every capability, it allows with none, up to paranoid level 2."""
    if int(Path("/proc/sys/kernel/perf_event_paranoid").read_text()) > 2:
        pytest.skip("this kernel keeps perf from ordinary users")
    no_capabilities = ["setpriv", "--bounding-set=-all"] if os.geteuid() == 0 else []
    _, privileged = profile_of("halt")
    _, ordinary = profile_of("halt", prefix=no_capabilities)
    assert ("by perf" in ordinary.stderr) == ("by perf" in privileged.stderr)


@both_events
def test_kernel_time_is_charged_to_the_system_call(profile_of, event):
    profile, _ = profile_of("kernel", event=event)
    in_read = profile.matching(
        r"Workload\.readRandomBytes;.*FileInputStream\.readBytes;.*read(;|$)"
    )
    assert in_read == approx(500, rel=0.35)


def test_kernel_frames_follow_the_system_call_that_entered_them(profile_of):
    profile, result = profile_of("mixed")
    if os.geteuid() != 0 or "by perf" not in result.stderr:
        pytest.skip("kernel frames need perf and privilege")
    in_read = profile.matching(r"Workload\.mixed;.*pread(64)?(;|$)")
    assert profile.matching(r"pread(64)?;.*;vfs_read_\[k\]") > 0.8 * in_read
    assert profile.matching(r"Workload\.compute;.*vfs_read") == 0


def test_timers_take_over_where_perf_is_denied(profile_of):
    profile, result = profile_of("shares", flags=[f"-agentpath:{WORKLOAD_LIBRARY}=deny-perf"])
    assert re.search(r"Threads: +\d+ by CPU timers", result.stderr)
    assert profile.matching(r"Workload\.major") == approx(600, rel=0.25)


def test_program_keeps_its_file_descriptors(profile_of):
    profile, _ = profile_of("many-threads", prefix=["prlimit", "--nofile=256"])
    # 32 descriptors may go to perf, which is too few for this many samples.
    assert profile.matching(r"Workload\.crowd") > 32 * 3 * 2


def test_ended_threads_do_not_pile_up(profile_of):
    _, result = profile_of("thread-churn", interval="10ms")
    assert int(result.stdout) < 1500  # of 8,000


def test_child_process_inherits_no_descriptor(profile_of):
    _, result = profile_of("descriptors")
    assert "/dev/null" in result.stdout
    assert "perf_event" not in result.stdout
    assert "/task" not in result.stdout


@both_events
@pytest.mark.parametrize("number", [signal.SIGPROF, signal.SIGRTMIN], ids=["shared", "apart"])
def test_other_handler_gets_its_own_signals_and_no_others(profile_of, event, number):
    flags = [f"-agentpath:{WORKLOAD_LIBRARY}=own-sigprof"]
    profile, result = profile_of("own-signals", event=event, flags=flags, signal=number)
    assert result.stdout == "3\n"
    assert profile.matching(r"^Workload\.main;.*;Java_Workload_runInC;.*burn_in_c") > 100


def caught_signals(status):
    mask = int(re.search(r"SigCgt:\s+(\w+)", status)[1], 16)
    return {number for number in range(1, signal.NSIG) if mask >> (number - 1) & 1}


@pytest.mark.parametrize(
    ("prefix", "options", "expected"),
    [
        ([], {}, signal.SIGSTKFLT),
        (["env", "--ignore-signal=STKFLT"], {}, signal.SIGRTMAX - 3),
        (["env", "--block-signal=STKFLT,RTMAX-3"], {}, signal.SIGRTMAX - 4),
        ([], {"signal": 40}, 40),
    ],
)
def test_agent_takes_one_signal_that_is_free(profile_of, classes, prefix, options, expected):
    flags = [f"-agentpath:{SIGNALS_LIBRARY}=show-status"]
    alone = run([*prefix, ANY_JDK.java, *flags, *workload(classes, "exit", "0")])
    profile, result = profile_of("exit", "0", prefix=prefix, after=flags, **options)
    assert caught_signals(result.stdout) - caught_signals(alone.stdout) == {
        expected,
        signal.SIGABRT,
    }
    assert profile.matching(r"Workload\.burn") > 0


def test_program_runs_on_if_no_signal_is_free(classes, tmp_path):
    taken = ",".join(map(str, [signal.SIGSTKFLT, *range(signal.SIGRTMIN, signal.SIGRTMAX - 2)]))
    java = ["env", f"--ignore-signal={taken}", ANY_JDK.java, f"-agentpath:{AGENT}=file=out.txt"]
    result = run([*java, *workload(classes, "exit", "7")], status=7, cwd=tmp_path)
    assert "no signal is free" in result.stderr
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("options", [{}, {"signal": 40}], ids=["default", "real-time"])
@pytest.mark.parametrize("scene", ["block-signals", "fill-queue"])
def test_signals_neither_pile_up_nor_need_room_in_the_queue(profile_of, scene, options):
    flags = [f"-agentpath:{SIGNALS_LIBRARY}={scene}"]
    profile, result = profile_of("exit", "0", after=flags, **options)
    assert int(result.stdout) <= 2  # those that were waiting: the timer's and perf's
    assert profile.matching(r"Workload\.burn") > 0


@both_events
def test_sleep_is_never_interrupted(profile_of, event):
    profile, result = profile_of("sleep", event=event, interval="100us")
    assert result.stdout == "0\n"
    assert profile.matching("sleep_often|nanosleep|ran between ticks") > 2000  # of 4,000


def test_thread_that_each_tick_finds_running_is_held_to_its_clock(profile_of):
    profile, result = profile_of("at-ticks", event="ctimer")
    assert 0 < profile.matching("runInC") < int(result.stdout) + 100  # 8 ticks of up to 10 ms


@pytest.mark.parametrize("option", ["event=cpu", "event=ctimer", "signal=40"])
def test_no_signal_outlives_exec(classes, option):
    agent = f"-agentpath:{AGENT}={option},interval=100us"
    assert run([ANY_JDK.java, agent, *workload(classes, "exec")]).stdout == "replaced\n"


@pytest.mark.parametrize(
    ("scene", "names"),
    [
        ("replace-after-use", {"[old.so]"}),
        ("replace-before-use", {"[old.so]"}),
        ("replace-and-reload", {"[old.so]", "new_build"}),
    ],
)
def test_library_never_gets_the_names_of_another_build(profile_of, tmp_path, scene, names):
    for build in ("old.so", "new.so"):
        shutil.copy(WORKLOAD_LIBRARY.with_name(build), tmp_path)
    profile, result = profile_of(scene)
    assert result.stdout == "0\n"
    found = {s[s.index("burn_in_c") - 1] for s in profile.stacks if "burn_in_c" in s}
    # A name that was written before the file was replaced is known.
    may_be_known = scene != "replace-before-use"
    assert {"[old.so]" if n == "old_build" and may_be_known else n for n in found} == names


def test_only_a_run_that_succeeds_replaces_a_profile(profile_of, jdk, tmp_path):
    first, _ = profile_of("deep", "3", jdk=jdk)
    assert profile_of("exit", "1", jdk=jdk, status=1)[0] == first
    (beside,) = tmp_path.glob("out.new-*.collapsed")
    assert Profile.read(beside).matching(r"Workload\.main;Workload\.burn") > 0
    assert profile_of("halt", jdk=jdk)[0].matching("descend") == 0


def test_deep_stack_is_whole(profile_of):
    profile, _ = profile_of("deep", "5000", flags=["-Xss16m"])
    assert profile.matching(r"^Workload\.main(;Workload\.descend){5000};Workload\.burn") > 0


def test_deeper_stack_is_marked_and_the_program_advances(profile_of):
    profile, result = profile_of("deep", "9000", flags=["-Xss16m"], interval="100us")
    cut = [frames for frames in profile.stacks if frames[0] == "[incomplete: depth limit]"]
    assert {sum(not name.endswith("_[k]") for name in frames) for frames in cut} == {1 + 8192}
    assert "% [incomplete: depth limit]" in result.stderr


def test_samples_over_the_memory_limit_are_counted(profile_of):
    profile, result = profile_of("maze", memlimit="64k")
    dropped = profile.stacks[("[incomplete: memory limit]",)]
    assert f"the stacks of {dropped} samples did not fit" in result.stderr
    assert dropped < profile.total
    assert profile.total > 350


def test_odd_method_name_stays_text(profile_of):
    profile, result = profile_of("names")
    name = "Workload$Odd.odda\\u000a\\u001b \\u0000é😀"
    assert profile.matching(re.escape(name)) > 0
    assert name in result.stderr


@pytest.mark.parametrize(("arguments", "status"), [(["exit", "7"], 7), (["halt"], 0)])
def test_profile_is_written_however_the_program_ends(profile_of, jdk, arguments, status):
    profile, _ = profile_of(*arguments, jdk=jdk, status=status)
    assert profile.matching(r"Workload\.burn") > 0


def test_doubled_comma_is_part_of_a_path(classes, tmp_path):
    agent = f"-agentpath:{AGENT}=file=a,,b c.txt,interval=1ms"
    run([ANY_JDK.java, agent, *workload(classes, "exit", "0")], cwd=tmp_path)
    assert "Workload.burn" in (tmp_path / "a,b c.txt").read_text()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("colour=red", "unknown option 'colour': the options are event, interval, wall, alloc"),
        ("interval", "option 'interval' needs a value"),
        ("event=heat", "unknown event 'heat'"),
        ("signal=11", "signal '11' cannot carry samples: use 16, 26, 27, 30, or 34 to 61"),
        ("file=missing/out.txt", "its folder does not exist"),
    ],
)
def test_mistake_stops_the_jvm_before_the_program_runs(classes, options, message):
    agent = f"-agentpath:{AGENT}={options}"
    result = run([ANY_JDK.java, agent, *workload(classes, "idle")], status=1)
    assert message in result.stderr
    assert "ready" not in result.stdout


def test_agent_given_twice_is_refused():
    result = run([ANY_JDK.java, f"-agentpath:{AGENT}", f"-agentpath:{AGENT}", "-version"], status=1)
    assert "the agent is given twice" in result.stderr


def test_agent_is_self_contained():
    exported = run(["nm", "--dynamic", "--defined-only", "--just-symbols", AGENT]).stdout
    assert exported.split() == ["Agent_OnAttach", "Agent_OnLoad", "Java_surefoot_Agent_bind"]
    dynamic = run(["readelf", "--dynamic", AGENT]).stdout
    assert "BIND_NOW" in dynamic
    needed = re.findall(r"\(NEEDED\).*\[(.+?)\.so", dynamic)
    assert "libc" in needed
    assert set(needed) <= {"libc", "libm", "libpthread", "libdl", "ld-linux-x86-64"}
