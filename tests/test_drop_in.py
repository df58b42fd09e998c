"""AsyncGetCallTrace for clients that know nothing of Surefoot: preloaded, and with replace-agct.

The client calls the function that a global lookup finds, and the one in libjvm's handle. With the
library preloaded, the first is Surefoot's and the second is the JVM's.
"""

import re
import shutil
import subprocess
from collections import Counter, defaultdict
from dataclasses import dataclass

import pytest

from harness import ASYNC_PROFILER, DEBUG_RECORDS, workload
from jdks import BUILD, ROOT, VERSIONS, Jdk, run
from profiles import ANY_JDK, Profile

LIBRARY = BUILD / "lib" / "libsurefoot.so"
CLIENTS = BUILD / "tests" / "clients"
CLIENT = f"-agentpath:{CLIENTS}/libagct_client.so"
REPLACE = f"-agentpath:{LIBRARY}=replace-agct"
PRELOAD = {"LD_PRELOAD": str(LIBRARY)}
SOURCE = ROOT / "tests" / "clients" / "dropin" / "Client.java"
MAIN = "dropin.Client"

NO_JAVA_FRAME, NOT_READY, UNKNOWN_NOT_JAVA, THREAD_EXIT = 0, -1, -3, -8
FIRST_LINE = ["walk:-3", "main:1"]


@dataclass
class Walk:
    result: int
    frames: list[str]  # METHOD:LINENO, innermost first

    @property
    def methods(self):
        return [frame.split(":")[0] for frame in self.frames]


class Output:
    """What tests/clients/agct_client.c printed. `output["null", "global"]` is a list of walks."""

    def __init__(self, result):
        self.walks = defaultdict(list)
        self.origins = {}
        self.rest = result.stderr.splitlines()
        for line in result.stdout.splitlines():
            match line.split():
                case ["walk", label, lookup, code, *frames]:
                    assert -10 <= int(code) == min(int(code), len(frames)), line
                    self.walks[label, lookup].append(Walk(int(code), frames))
                case ["origin", lookup, *origin]:
                    self.origins[lookup] = origin
                case _:
                    self.rest.append(line)

    def __getitem__(self, key):
        return self.walks[key]

    def results(self, label, lookup="global"):
        return [walk.result for walk in self[label, lookup]]

    def check_served_from_first_line(self):
        assert self.origins["global"][0] == LIBRARY.resolve().name
        assert self.results("vm-start") == [NOT_READY]
        assert self["null", "global"][0].frames == FIRST_LINE
        assert self.rest == []


@pytest.fixture(scope="session")
def jar(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dropin")
    oldest = Jdk(VERSIONS[0])
    classes = oldest.compile([SOURCE], folder / "classes")
    run([oldest.home / "bin" / "jar", "cfe", folder / "dropin.jar", MAIN, "-C", classes, "."])
    return folder / "dropin.jar"


@pytest.fixture
def copy(tmp_path):
    return shutil.copy(LIBRARY, tmp_path / "libcopy.so")


@pytest.fixture
def client(jdk, jar):
    def launch(scene, *flags, env=PRELOAD):
        return Output(run([jdk.java, *flags, "-cp", jar, MAIN, scene], env=env))

    return launch


each_jdk_after_8 = pytest.mark.parametrize("jdk", [Jdk(n) for n in VERSIONS[1:]], ids=str)

COMPILED = ["-Xbatch", "-XX:-TieredCompilation", "-XX:CompileThreshold=1000", *DEBUG_RECORDS]
NOT_INLINED = [*COMPILED, "-XX:-Inline"]
each_kind_of_code = pytest.mark.parametrize(
    "flags", [["-Xint"], NOT_INLINED, COMPILED], ids=["interpreted", "compiled", "inlined"]
)


@each_kind_of_code
def test_jni_method_gets_the_answers_of_the_jvm(client, flags):
    output = client("hot", CLIENT, *flags)
    output.check_served_from_first_line()
    assert output.origins["handle"][:3] == ["libjvm.so", "untouched", "r-xp"]
    truth = output["null", "jvmti"]
    assert truth[-1].methods == ["walk", "inner", "outer", "hot", "main"]
    for source in ("null", "getcontext", "signal"):
        assert output[source, "global"] == output[source, "handle"] == truth, source
    for label, expected in {
        "depth=1": Walk(1, ["walk:-3"]),
        "depth=0": Walk(0, []),
        "depth=-1": Walk(0, []),
        "no-env": Walk(THREAD_EXIT, []),
    }.items():
        assert output[label, "global"] == output[label, "handle"] == [expected] * 2, label


@each_kind_of_code
def test_signal_in_java_code_gets_the_answers_of_the_jvm(client, flags):
    output = client("sample", CLIENT, *flags)
    ours = output["sample", "global"]
    chain = ["mix", "compute", "sample", "main"]
    for walk in ours:
        assert walk.methods[-2:] == chain[-2:], walk
    pairs = [
        (mine, theirs)
        for mine, theirs in zip(ours, output["sample", "handle"], strict=True)
        if theirs.methods == chain
    ]
    assert len(pairs) > 100
    # The JVM misplaces frames that are half built, and in the interpreter it has a stale top bci.
    skip = 1 if "-Xint" in flags else 0
    same = sum(a.methods == b.methods and a.frames[skip:] == b.frames[skip:] for a, b in pairs)
    # C2 gives its epilogue no bci, where the JVM takes that of the instruction before. How many
    # samples land there depends on the CPU.
    in_epilogue = sum(a.frames == ["mix:-1", *b.frames[1:]] != b.frames for a, b in pairs)
    assert same > 0.95 * (len(pairs) - in_epilogue)
    assert same > len(pairs) / 2


@each_kind_of_code
def test_context_that_the_client_has_unwound_to_java_code(client, flags):
    """Some profilers take the C frames themselves, and pass the registers of the frame below."""
    output = client("unwind", CLIENT, *flags)
    ours, theirs = output["sample", "global"], output["sample", "handle"]
    assert len(ours) == 1000
    for true, edited, edited_by_jvm in zip(ours[0::2], ours[1::2], theirs[1::2], strict=True):
        assert true.methods[-1] == "main"
        if flags is COMPILED:
            # Nothing marks the pc as a return address, so both take the next debug record.
            assert edited.methods[-2:] == true.methods[-2:]
            assert edited.methods == edited_by_jvm.methods or edited_by_jvm.result < 0
        else:
            assert (edited.methods, edited.frames[1:]) == (true.methods, true.frames[1:])


def check_threads(output, lookup, without_frames):
    for label, results in {
        "foreign": [THREAD_EXIT],
        "attached": [without_frames],
        "attached-signal": [without_frames],
        "detached": [THREAD_EXIT],
        "other": [THREAD_EXIT, without_frames, without_frames],  # VM, compiler, service thread
    }.items():
        assert output.results(label, lookup) == results, label


@each_jdk_after_8  # whose function trusts the wrong JNIEnv that a thread without one passes
def test_threads_without_java_frames(client):
    output = client("threads", CLIENT)
    check_threads(output, "global", NO_JAVA_FRAME)
    # The JVM looks for a top frame before it asks whether there is any.
    check_threads(output, "handle", UNKNOWN_NOT_JAVA)


def test_header_has_the_layout_of_the_jvm(tmp_path):
    facts = {
        "sizeof(ASGCT_CallTrace)": 24,
        "offsetof(ASGCT_CallTrace, env_id)": 0,
        "offsetof(ASGCT_CallTrace, num_frames)": 8,
        "offsetof(ASGCT_CallTrace, frames)": 16,
        "sizeof(ASGCT_CallFrame)": 16,
        "offsetof(ASGCT_CallFrame, lineno)": 0,
        "offsetof(ASGCT_CallFrame, method_id)": 8,
    }
    lines = ["#include <stddef.h>", "#include <surefoot/call_trace.h>"]
    lines += [f'_Static_assert({fact} == {value}, "{fact}");' for fact, value in facts.items()]
    (tmp_path / "layout.c").write_text("\n".join(lines))
    folders = [ROOT / "include", ANY_JDK.home / "include", ANY_JDK.home / "include" / "linux"]
    run(["cc", "-fsyntax-only", *(f"-I{folder}" for folder in folders), tmp_path / "layout.c"])


def test_preloaded_without_class_sharing(client):
    client("none", CLIENT, "-Xshare:off").check_served_from_first_line()


@pytest.mark.parametrize(
    ("flags", "env"), [([], PRELOAD), ([REPLACE], {})], ids=["preload", "agent"]
)
def test_check_jni_has_nothing_more_to_say(client, flags, env):
    """JDK 8's launcher earns a warning by itself."""
    output = client("none", *flags, CLIENT, "-Xcheck:jni", env=env)
    assert output["null", "global"][0].frames == FIRST_LINE
    assert output.rest == client("none", CLIENT, "-Xcheck:jni", env={}).rest


def test_preloaded_with_jar(jdk, jar):
    output = Output(run([jdk.java, CLIENT, "-jar", jar, "none"], env=PRELOAD))
    output.check_served_from_first_line()


@each_jdk_after_8
def test_preloaded_with_module(jdk, jar):
    quiet = ["--enable-native-access=dropin"] if jdk.version > 21 else []
    command = [jdk.java, CLIENT, *quiet, "-p", jar, "-m", f"dropin/{MAIN}", "none"]
    Output(run(command, env=PRELOAD)).check_served_from_first_line()


def test_preloaded_into_javac(jdk):
    agent = f"-J{CLIENT}=Lcom/sun/tools/javac/main/Main;"
    output = Output(run([jdk.javac, agent, "-version"], env=PRELOAD))
    (walk,) = output["prepare", "global"]
    assert [walk] == output["prepare", "jvmti"]
    assert walk.methods[-2:] == ["compile", "main"]


def test_preloaded_with_aot_cache(jar, tmp_path):
    """The main class is then loaded before any class loader runs."""
    java, cache = Jdk(25).java, tmp_path / "app.aot"
    run([java, f"-XX:AOTCacheOutput={cache}", CLIENT, "-cp", jar, MAIN, "none"])
    command = [java, "-XX:AOTMode=on", f"-XX:AOTCache={cache}", CLIENT, "-cp", jar, MAIN, "none"]
    Output(run(command, env=PRELOAD)).check_served_from_first_line()


@pytest.mark.parametrize("scope", ["local", "global"])
def test_preloaded_under_another_launcher(jdk, jar, scope):
    libjvm = next(jdk.home.glob("**/server/libjvm.so"))
    options = [CLIENT, f"-Djava.class.path={jar}"]
    command = [CLIENTS / "launcher", libjvm, scope, "dropin/Client", "none", *options]
    Output(run(command, env=PRELOAD)).check_served_from_first_line()


def test_two_copies_preloaded(client, copy):
    client("none", CLIENT, env={"LD_PRELOAD": f"{LIBRARY}:{copy}"}).check_served_from_first_line()


def test_preloaded_and_initialised_by_an_agent_too(client):
    output = client("none", REPLACE, CLIENT)
    output.check_served_from_first_line()
    assert output["null", "handle"][0].frames == FIRST_LINE


def footprint(env):
    """The threads, signal settings and mappings of a small program. Addresses are left out."""
    result = run(["cat", "/proc/self/status", "/proc/self/maps"], env=env)
    assert result.stderr == ""
    status = re.findall(r"^(?:Threads|SigBlk|SigIgn|SigCgt):.*", result.stdout, re.MULTILINE)
    maps = re.findall(r"^(\w+)-(\w+) \S+ \S+ \S+ \S+ *(.*)", result.stdout, re.MULTILINE)
    anonymous = sum(int(end, 16) - int(begin, 16) for begin, end, name in maps if not name)
    return status, {name for _, _, name in maps}, anonymous


def test_does_nothing_in_a_process_that_is_no_jvm():
    status, files, anonymous = footprint({})
    preloaded_status, preloaded_files, preloaded_anonymous = footprint(PRELOAD)
    assert (preloaded_status, preloaded_files) == (status, files | {str(LIBRARY.resolve())})
    bss = int(run(["size", LIBRARY]).stdout.splitlines()[1].split()[2])
    assert preloaded_anonymous - anonymous <= bss + 3 * 4096  # rounding, and the loader's records
    assert run([CLIENTS / "no_jvm"], env=PRELOAD).stdout == f"{NOT_READY}\n"


def test_another_kind_of_jvm_runs_on():
    assert run([CLIENTS / "other_jvm"], env=PRELOAD).stdout == "found\n"


def test_does_nothing_in_the_children_of_a_jvm(client):
    def child_status(env):
        rest = client("child", CLIENT, env=env).rest
        assert all(re.match(r"\w+:", line) for line in rest)
        return [line for line in rest if re.match("Threads|SigBlk|SigIgn|SigCgt", line)]

    status = child_status(PRELOAD)
    assert "Threads:\t1" in status
    assert status == child_status({})


@pytest.mark.parametrize("agents", [[REPLACE, CLIENT], [CLIENT, REPLACE]], ids=["before", "after"])
def test_replacement_serves_both_lookups(client, agents):
    output = client("threads", *agents, env={})
    size_of_mapping = client("none", CLIENT, env={}).origins["handle"][3]
    for lookup in ("global", "handle"):
        assert output.origins[lookup] == ["libjvm.so", "changed", "r-xp", size_of_mapping]
        assert output["signal", lookup] == [Walk(2, FIRST_LINE)]
        check_threads(output, lookup, NO_JAVA_FRAME)
    assert output.rest == []


def test_library_that_an_agent_links_leaves_the_jvm_untouched(client):
    output = client("none", f"-agentpath:{BUILD}/examples/libtiny_profiler.so", CLIENT, env={})
    assert output.origins["global"][:3] == ["libjvm.so", "untouched", "r-xp"]


@pytest.mark.parametrize("option", ["", "=replace", "=replace-agct,file=out.txt"])
def test_wrong_option_stops_the_jvm(jdk, option):
    result = run([jdk.java, f"-agentpath:{LIBRARY}{option}", "-version"], status=1)
    assert "libsurefoot.so takes one option, replace-agct" in result.stderr


def test_attach_is_refused_and_the_jvm_runs_on(jar):
    command = [ANY_JDK.java, CLIENT, "-cp", jar, MAIN, "wait"]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command, text=True, **pipes) as jvm:
        assert "waiting\n" in jvm.stdout
        jcmd = [ANY_JDK.home / "bin" / "jcmd", jvm.pid, "JVMTI.agent_load", LIBRARY, "replace-agct"]
        assert "return code: -1" in run(jcmd, status=None).stdout
        assert "works only at start-up" in jvm.communicate(timeout=60)[1]
    assert jvm.returncode == 0


# This agent hides a field of the JVM's tables. A copy of the library has yet to find that out.
UNKNOWN_JVM = f"-agentpath:{BUILD}/tests/probe/librefusal.so=JavaThread::_anchor"


def test_replacement_stops_a_jvm_that_is_refused(jdk, copy):
    result = run([jdk.java, UNKNOWN_JVM, f"-agentpath:{copy}=replace-agct", "-version"], status=1)
    assert result.stderr.count("this JVM is not supported") == 2
    assert "remove it to run with the JVM's own AsyncGetCallTrace" in result.stderr


def test_preloading_lets_a_jvm_that_is_refused_run_on(client):
    output = client("none", UNKNOWN_JVM, CLIENT)
    assert output.results("null") == [NOT_READY]
    assert sum("this JVM is not supported" in line for line in output.rest) == 1


def stacks_by_async_profiler(jdk, folder, cstack, *flags, seconds=0.6):
    """The Java frames and error frames of the main thread in Stubs, and those of other threads."""
    options = f"start,event=cpu,interval=500us,features=agct,cstack={cstack},threads,dot,ann"
    agent = f"-agentpath:{ASYNC_PROFILER}={options},file=out.collapsed"
    run([jdk.java, *flags, agent, *workload("Stubs", seconds)], cwd=folder)
    main, others = Counter(), Counter()
    for line in (folder / "out.collapsed").read_text().splitlines():
        stack, count = line.rsplit(" ", 1)
        thread, *frames = stack.split(";")
        kept = (re.fullmatch(r"(.*)_\[[01ij]\]|(\[\w+\])", frame) for frame in frames)
        is_main = thread.startswith(("[main ", "[DestroyJavaVM "))
        (main if is_main else others)[tuple(m[1] or m[2] for m in kept if m)] += int(count)
    return Profile(main), Profile(others)


@pytest.mark.parametrize("cstack", ["fp", "dwarf"])
@pytest.mark.long(but_on=[8, 25])
def test_async_profiler_gets_whole_stacks(jdk, tmp_path, cstack):
    main, others = stacks_by_async_profiler(jdk, tmp_path, cstack, REPLACE)
    error = r"^\[(unknown_\w+|not_walkable\w+|GC_active|deoptimization|thread_exit)\]"
    assert main.matching(error) + others.matching(error) <= 0.002 * main.total
    # Every stack that has a piece of this chain has all of it up to there, once and in order.
    chain = r"^Stubs\.main;Loop\.run;Loop\.repeat;Stubs\$\$Lambda[^;]*;Stubs\.lambda\$main\$0"
    in_work = main.matching(r"Stubs\.lambda|Stubs\.math|CRC32\.update|implCompress")
    assert main.matching(chain + r"(;Stubs\.math)?(;(?!Stubs|Loop)[^;]*)*$") == in_work > 100


def test_async_profiler_loses_stacks_without_the_replacement(tmp_path):
    """It loses them in compiled code, which a slow machine takes a while to reach."""
    main, _ = stacks_by_async_profiler(ANY_JDK, tmp_path, "fp", seconds=2)
    assert main.matching(r"^\[unknown_Java\]") > 0.05 * main.total
