"""`surefoot record`: its outputs, its exit statuses, and its answers to mistakes."""

import contextlib
import os
import pty
import re
import shlex
import shutil
import signal
import subprocess
from pathlib import Path

import pytest
from pytest import approx

from attaching import OLD_CONTENT
from jdks import ROOT, run
from profiles import AGENT, ANY_JDK, SUREFOOT, Profile, workload


@pytest.fixture
def program(classes):
    return lambda *arguments: [str(ANY_JDK.java), *workload(classes, *arguments)]


def record_command(output, command, surefoot=SUREFOOT):
    return [surefoot, "record", "-i", "1ms", "-o", output, "--", *command]


def record(output, command, **options):
    return run(record_command(output, command), **options)


def script(*commands):
    """A shell that runs the commands in turn, and stays their parent."""
    return ["sh", "-c", "".join(f"{shlex.join(command)}; " for command in commands) + "exit"]


@pytest.mark.long(but_on=[21])
def test_javac(jdk, output, tmp_path):
    sources = sorted((ROOT / "tests" / "java").glob("*.java"))
    result = record(output, [jdk.javac, "-encoding", "UTF-8", "-d", tmp_path, *sources])
    profile = Profile.read(output)
    assert profile.matching(r"^com\.sun\.tools\.javac\.Main\.main;.*JavaCompiler\.compile;") > 0
    assert profile.matching(r"ClassLoader\.\w+;.*;ClassFileParser::") > 0
    assert profile.matching(r"0x[0-9a-f]{8}|\$\$Lambda\$") == 0
    assert profile.incomplete < 0.03 * profile.total
    assert f"Samples:    {profile.total} of 1 ms" in result.stderr


def test_signal_is_passed_to_the_agent(program):
    """A real-time signal shows in the summary, because it rules out perf."""
    result = run([SUREFOOT, "record", "--signal", "40", "--", *program("exit", "0")])
    assert re.search(r"Threads: +\d+ by CPU timers", result.stderr)


def test_summary_agrees_with_the_file(output, program):
    result = record(output, program("shares"))
    profile = Profile.read(output)
    assert result.stdout == ""
    assert "JAVA_TOOL_OPTIONS" not in result.stderr
    assert float(re.search(r"mean walk time ([\d.]+) us", result.stderr)[1]) > 0
    incomplete = float(re.search(r"Incomplete: ([\d.]+)%", result.stderr)[1])
    assert incomplete == approx(100 * profile.incomplete / profile.total, abs=0.01)
    hottest = re.search(r"samples  method\n +\S+% +\S+% +(\d+)  (.*)", result.stderr)
    assert (int(hottest[1]), hottest[2]) == (profile.matching(r"Workload\.burn$"), "Workload.burn")


def test_without_a_file_only_the_summary_is_printed(program, tmp_path):
    result = run([SUREFOOT, "record", "--interval=2.5ms", "--", *program("halt")], cwd=tmp_path)
    assert "of 2.5 ms" in result.stderr
    assert "Workload.burn" in result.stderr
    assert not any(tmp_path.iterdir())


def test_text_report_lists_callers_too(program, tmp_path):
    result = record(tmp_path / "out.txt", program("halt"))
    report = (tmp_path / "out.txt").read_text()
    assert "Incomplete: " in report
    assert re.search(r"% +\d+  Workload\.main\n", report)
    assert not re.search(r"% +0  ", result.stderr)


def test_exit_status_is_passed_on(program, tmp_path):
    record(tmp_path / "out.collapsed", program("exit", "42"), status=42)
    assert Profile.read(tmp_path / "out.collapsed").matching(r"Workload\.burn") > 0


def test_failed_runs_lose_no_profile(output, program):
    record(output, [ANY_JDK.java, "NoSuchClass"], status=1)
    result = record(output, program("exit", "42"), status=42)
    assert output.read_text() == OLD_CONTENT
    assert f"Kept the earlier {output}" in result.stderr
    beside = Path(re.search(r"Wrote (.*)", result.stderr)[1])
    assert Profile.read(beside).matching(r"Workload\.burn") > 0


def test_link_and_mode_of_the_output_survive(output, program, tmp_path):
    output.chmod(0o640)
    (tmp_path / "link.collapsed").symlink_to(output)
    record(tmp_path / "link.collapsed", program("halt"))
    assert Profile.read(output).matching(r"Workload\.burn") > 0
    assert output.stat().st_mode & 0o777 == 0o640
    assert {path.name for path in tmp_path.iterdir()} == {"link.collapsed", output.name}


def test_full_disk_is_a_failure(program, tmp_path):
    (tmp_path / "full.txt").symlink_to("/dev/full")
    result = record(tmp_path / "full.txt", program("halt"), status=1, env={"TMPDIR": str(tmp_path)})
    assert "No space left on device" in result.stderr


def test_jvms_of_a_script_add_up(output, program):
    result = record(
        output, script(program("halt"), program("child"), [str(ANY_JDK.java), "-version"])
    )
    profile = Profile.read(output)
    assert "of 4 JVMs" in result.stderr
    assert profile.matching(r"^Workload\.main;Workload\.burn") > 0
    assert profile.matching(r"Workload\.descend") > 0
    assert profile.matching(r"Workload\.major") > 0


def test_children_of_java_are_left_alone(output, program):
    record(output, program("child"))
    profile = Profile.read(output)
    assert profile.matching(r"Workload\.major") > 0
    assert profile.matching(r"Workload\.descend") == 0


def test_awkward_paths_and_existing_tool_options(jdk, classes, tmp_path):
    home = tmp_path / 'it\'s, "odd"'
    for artifact in (SUREFOOT, AGENT):
        (home / artifact.parent.name).mkdir(parents=True)
        shutil.copy(artifact, home / artifact.parent.name)
    command = script([str(jdk.java), "-XshowSettings:properties", *workload(classes, "halt")])
    result = run(
        record_command("a, b.collapsed", command, home / "bin" / "surefoot"),
        cwd=home,
        env={"TMPDIR": str(home), "JAVA_TOOL_OPTIONS": "-Dkept=yes"},
    )
    assert "kept = yes" in result.stderr
    assert Profile.read(home / "a, b.collapsed").matching(r"Workload\.burn") > 0
    assert {path.name for path in home.iterdir()} == {"bin", "lib", "a, b.collapsed"}


def test_jvm_started_after_the_recording_still_runs(output, program):
    leaked = record(output, ["printenv", "JAVA_TOOL_OPTIONS"], status=1).stdout.strip()
    result = run(program("idle"), env={"JAVA_TOOL_OPTIONS": leaked})
    assert result.stdout == "ready\n"
    assert "surefoot: " not in result.stderr


@contextlib.contextmanager
def on_terminal(command):
    """Yields the process, and its terminal's keyboard, once the workload says that it is ready."""
    keyboard, terminal = pty.openpty()
    with subprocess.Popen(
        ["env", "--default-signal", "setsid", "--ctty", *command],
        stdin=terminal,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    ) as process:
        try:
            assert process.stdout.readline() == "ready\n"
            yield process, keyboard
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            os.close(terminal)
            os.close(keyboard)


@pytest.mark.parametrize("wrap", [list, script], ids=["java", "script"])
@pytest.mark.parametrize("request_to_end", [signal.SIGINT, signal.SIGTERM], ids=["ctrl-c", "kill"])
def test_interrupted_recording_is_kept(output, program, wrap, request_to_end):
    with on_terminal(record_command(output, wrap(program("idle")))) as (process, keyboard):
        if request_to_end == signal.SIGINT:
            os.write(keyboard, b"\x03")
        else:
            process.terminate()
        assert process.wait(timeout=60) == 128 + request_to_end
    assert Profile.read(output).matching(r"Workload\.burn") > 0


def test_daemon_outlives_a_request_to_end(output, program, tmp_path):
    pid_file = tmp_path / "pid"
    os.mkfifo(tmp_path / "silence")
    daemon = f"setsid {shlex.join(program('idle'))} <>{tmp_path}/silence 2>/dev/null"
    command = ["sh", "-c", f"{daemon} & echo $! > {pid_file}; wait"]
    with on_terminal(record_command(output, command)) as (process, _):
        pid = int(pid_file.read_text())
        try:
            process.terminate()
            assert process.wait(timeout=60) == 128 + signal.SIGTERM
            assert f"JVM {pid} is left out: it is still running" in process.stderr.read()
        finally:
            os.kill(pid, signal.SIGKILL)


def test_killed_jvm_leaves_the_old_file(output, program, tmp_path):
    pid_file = tmp_path / "pid"
    command = ["sh", "-c", f'echo $$ > {shlex.quote(str(pid_file))}; exec "$@"', "sh"]
    with on_terminal(record_command(output, [*command, *program("idle")])) as (process, _):
        os.kill(int(pid_file.read_text()), signal.SIGKILL)
        assert process.wait(timeout=60) == 128 + signal.SIGKILL
        assert "crashed or was killed" in process.stderr.read()
    assert output.read_text() == OLD_CONTENT


@pytest.mark.parametrize(
    ("command", "status", "message"),
    [
        (["true"], 1, "'true' started no JVM"),
        (["sh", "-c", "exit 9"], 9, "'sh' started no JVM"),
        (["no-such-command"], 2, "cannot run 'no-such-command': command not found"),
        (["/"], 2, "cannot run '/': Permission denied"),
        ([ANY_JDK.java, "-XX:NoSuchFlag"], 1, "no profile: "),
    ],
)
def test_command_without_a_profile_leaves_the_old_file(output, command, status, message):
    assert message in record(output, command, status=status).stderr
    assert output.read_text() == OLD_CONTENT


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("-o missing/out.txt", "cannot write 'missing/out.txt': its folder does not exist"),
        ("-o /proc/out.txt", "cannot write '/proc/out.txt'"),
        ("-o folder.txt", "cannot write 'folder.txt': Is a directory"),
        ("-o out.svg", "unknown format for 'out.svg': end the name with .jfr, .html, "),
        ("-o out", "unknown format for 'out'"),
        ("-e heat", "unknown event 'heat': use cpu, ctimer, wall, alloc"),
        ("-e cpu,wall -o out.collapsed", "a .collapsed file holds one event"),
        ("-d 30", "duration '30' needs a number and a unit"),
        ("--loop 1h -o out.txt", "loop and filesize need a file that ends in .jfr"),
        ("--keep 3 -o out.jfr", "keep needs loop or filesize"),
        ("-j 0", "jstackdepth '0' is out of range"),
        ("-i 10", "interval '10' needs a number and a unit, such as 10ms"),
        ("-i ms", "interval 'ms' needs a number and a unit"),
        ("-i -1ms", "interval '-1ms' needs a number and a unit"),
        ("-i 0ms", "interval '0ms' is out of range"),
        ("-i 99999999999999999999999s", "is out of range"),
        ("--memlimit 1k", "memlimit '1k' is out of range"),
        ("--signal 0", "signal '0' cannot carry samples"),
        ("--signal 62", "signal '62' cannot carry samples"),
        ("--signal 27x", "signal '27x' cannot carry samples"),
        ("--signal 4294967323", "signal '4294967323' cannot carry samples"),
        ("--colour", "unknown option '--colour'"),
        ("-xy", "unknown option '-xy'"),
        ("--parts .", "unknown option '--parts'"),
        ("12345", "record needs '--' and then a command"),
    ],
)
def test_mistake_is_caught_before_the_command_runs(options, message, tmp_path):
    (tmp_path / "folder.txt").mkdir()
    command = [SUREFOOT, "record", *options.split(), "--", "echo", "ran"]
    result = run(command, status=2, cwd=tmp_path)
    assert message in result.stderr
    assert result.stdout == ""


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("", "a command is missing"),
        ("replay", "unknown command 'replay'"),
        ("record --", "record needs '--' and then a command"),
        ("record -o", "option '-o' needs a value"),
    ],
)
def test_incomplete_call(arguments, message):
    assert message in run([SUREFOOT, *arguments.split()], status=2).stderr


def test_help_and_version():
    assert "-i, --interval TIME" in run([SUREFOOT, "--help"]).stdout
    assert run([SUREFOOT, "record", "-h"]).stdout == run([SUREFOOT, "--help"]).stdout
    assert re.fullmatch(r"surefoot \d+\.\d+\.\d+\n", run([SUREFOOT, "--version"]).stdout)
