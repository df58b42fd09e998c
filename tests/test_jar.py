"""surefoot.jar: control from Java, labels, and the profiler for JMH."""

import json
import re
import zipfile
from collections import Counter

import pytest

from attaching import running, surefoot
from jdks import CACHE, ROOT, Jdk, run
from measured import JAR, flags_for, record, summary
from profiles import AGENT, ANY_JDK, SUREFOOT, Profile, report

ENDPOINTS = {"cart": "/cart", "menu": "/menü", "inner": "/inner", "plain": None}


def command(jdk, users, *steps, flags=(), jar=JAR):
    access = ["--enable-native-access=ALL-UNNAMED"] if jdk.version >= 24 else []
    return [jdk.java, *access, *flags, "-cp", f"{users}:{jar}", "Control", *steps]


def control(users, folder, *steps, jdk=ANY_JDK, **options):
    return run(command(jdk, users, *steps, **options), cwd=folder, env={"LC_ALL": "C.UTF-8"})


def labels_in(recording):
    """Any sample may fall into a pause of the collector, which hides its labels."""
    table = summary(recording).partition("amount  label\n")[2]
    return {line[22:] for line in table.splitlines()} - {"labels=[unread]"}


def test_start_dump_and_stop(jdk, users, tmp_path):
    (tmp_path / "tmp").mkdir()
    steps = ["ask", "start:interval=1ms,file=all.jfr", "ask", "first", "dump:early.collapsed"]
    steps += ["dump:early.html", "second", "stop", "ask", "stop"]
    steps += ["start:event=wall,file=again.collapsed", "second"]
    result = control(users, tmp_path, *steps, jdk=jdk, flags=["-Djava.io.tmpdir=tmp"])
    assert result.stdout.split() == ["false", "true", "false"]
    assert "Wrote all" not in result.stderr and "Wrote early" not in result.stderr
    early, whole = Profile.read(tmp_path / "early.collapsed"), report(tmp_path / "all.jfr")
    assert early.matching("Control.first") == whole.matching("Control.first") > 20
    assert early.matching("Control.second") == 0 < whole.matching("Control.second")
    assert "Control.first" in (tmp_path / "early.html").read_text()
    assert Profile.read(tmp_path / "again.collapsed").matching("Control.second") > 0
    assert not list((tmp_path / "tmp").iterdir())


def test_mistakes_are_exceptions_and_lose_nothing(users, tmp_path):
    wrong, state = "java.lang.IllegalArgumentException: ", "java.lang.IllegalStateException: "
    steps = {
        "dump:a.jfr": state + "this JVM is not being recorded",
        "start:event=nope": wrong + "unknown event 'nope'",
        "start:file=none/a.jfr": wrong + "cannot write 'none/a.jfr': its folder does not exist",
        "start:event=cpu+lock,file=é😀.jfr": None,
        "start:": state + "this JVM is being recorded already",
        "dump:a.png": wrong + "unknown format for 'a.png'",
        "dump:a.collapsed": wrong + "a .collapsed file holds one event",
        "dump:é😀.jfr": wrong + "'é😀.jfr' is the recording itself",
        "first": None,
        "stop": None,
    }
    result = control(users, tmp_path, *steps)
    for line, start in zip(result.stdout.splitlines(), filter(None, steps.values()), strict=True):
        assert line.startswith(start)
    assert result.stderr == ""
    assert [path.name for path in tmp_path.iterdir()] == ["é😀.jfr"]
    assert report(tmp_path / "é😀.jfr").matching("Control.first") > 0


def test_alloc_on_jdk_8_is_an_exception(users, tmp_path):
    result = control(users, tmp_path, "start:event=alloc,file=a.jfr", "ask", jdk=Jdk(8))
    assert "IllegalArgumentException: alloc and live need JDK 11" in result.stdout
    assert result.stdout.endswith("false\n")
    assert not list(tmp_path.iterdir())


def test_with_no_agent_for_the_platform_labels_do_nothing(users, tmp_path):
    with zipfile.ZipFile(JAR) as whole, zipfile.ZipFile(tmp_path / "bare.jar", "w") as bare:
        for name in whole.namelist():
            if not name.endswith(".so"):
                bare.writestr(name, whole.read(name))
    result = control(users, tmp_path, "label:a b", "ask", "start:", jar=tmp_path / "bare.jar")
    assert re.fullmatch(
        r"false\n.*UnsupportedOperationException: .*has none for Linux-\w+\n", result.stdout
    )


def test_jar_uses_the_agent_that_the_jvm_has(jdk, users, tmp_path):
    flags = [f"-agentpath:{AGENT}=file=a.jfr", "-Djava.io.tmpdir=/nonexistent"]
    result = control(users, tmp_path, "ask", "label:a b", "first", "stop", jdk=jdk, flags=flags)
    assert result.stdout == "true\n"
    assert labels_in(tmp_path / "a.jfr") == {"a=b"}


def test_copies_in_two_class_loaders_share_one_agent(users, tmp_path):
    steps = ["label:a b", "start:file=a.jfr", "other-loader", "first", "stop"]
    assert control(users, tmp_path, *steps).stdout == "true\n"
    assert labels_in(tmp_path / "a.jfr") == {"a=b", "loader=other"}


def test_labels_outlast_many_redeployments(users, tmp_path):
    steps = ["ask", "redeploy", "other-loader", "start:file=a.jfr", "first", "stop"]
    assert control(users, tmp_path, *steps, flags=["-Xmx32m"]).stderr == ""
    assert labels_in(tmp_path / "a.jfr") == {"loader=other"}


def test_stop_tells_why_a_recording_was_cut_short(users, tmp_path):
    flags = [f"-agentpath:{AGENT}=crash", "-XX:-UsePerfData"]
    steps = ["start:event=alloc:1k,file=a.jfr", "first", "stop"]
    limited = ["prlimit", "--fsize=20000", *command(ANY_JDK, users, *steps, flags=flags)]
    assert "could not be written: File too large" in run(limited, cwd=tmp_path).stdout


def test_command_sees_labels_that_were_set_before_it_came(users, tmp_path):
    with running(command(ANY_JDK, users, "label:job nightly", "wait"), cwd=tmp_path) as jvm:
        surefoot("record", "-d", "300ms", "-o", tmp_path / "a.jfr", jvm)
        top = surefoot("top", "-e", "alloc", "--label", "job=n*", "-d", "1200ms", jvm).stdout
    assert report(tmp_path / "a.jfr", "--label", "job=nightly").matching("Control.first") > 0
    assert re.search(r"alloc every 512 KB, last [\d.]+ s: [\d.]+ .B allocated \(filtered\)", top)
    assert re.search(r"% +[\d.]+ .B +Control\.work$", top, re.M)


def test_odd_labels_stay_text(users, tmp_path):
    steps = ["misnest", "label:a=b\nc \033[2J</script>\n", f"label:long {'é' * 200}", "label:none "]
    control(users, tmp_path, *steps, "start:file=a.jfr", "first", "stop")
    assert labels_in(tmp_path / "a.jfr") == {
        *("later=open", "a_b_c=\\u001b[2J</script>_", f"long={'é' * 64}", "none=")
    }


def samples_of(recording):
    """The event, the thread's labels and the methods of each, as the JDK's own tool reads them."""
    tool = [Jdk(25).home / "bin" / "jfr", "print", "--json", "--stack-depth", "64", "--events"]
    kinds = "ExecutionSample,WallClockSample,ObjectAllocationSample,JavaMonitorEnter"
    for event in json.loads(run([*tool, kinds, recording]).stdout)["recording"]["events"]:
        values = event["values"]
        thread = values.get("sampledThread") or values["eventThread"]
        labels = dict(line.split("=", 1) for line in (thread["labels"] or "").splitlines())
        yield event["type"], labels, {f["method"]["name"] for f in values["stackTrace"]["frames"]}


@pytest.mark.parametrize(
    ("collector", "is_virtual"),
    [*((name, False) for name in ("G1", "Z", "Shenandoah")), ("G1", True), ("Z", True)],
)
@pytest.mark.long(but_on=[8, 25])
def test_each_sample_has_the_labels_of_its_scope(jdk, users, tmp_path, collector, is_virtual):
    if (jdk.version, collector) == (11, "Z"):
        pytest.skip("the first ZGC hides labels")
    file = tmp_path / "a.jfr"
    events = "cpu:2ms+wall:5ms+lock:1ms" + ("+alloc:4m" if jdk.version > 8 else "")
    flags = [*flags_for(jdk, collector, is_virtual), "-Xmx100m", "-XX:CompileCommand=quiet"]
    flags += [f"-XX:CompileCommand=dontinline,Labelled::{name}" for name in ENDPOINTS]
    record(jdk, users, file, f"event={events}", *flags, "Labelled", "1")
    counts = Counter()
    for event, labels, methods in samples_of(file):
        for method in methods & set(ENDPOINTS):
            counts["unread" if labels == {"labels": "[unread]"} else event] += 1
            if "labels" not in labels:
                assert labels.get("endpoint") == ENDPOINTS[method], (event, method, labels)
                assert ("trace" in labels) == (method != "plain")
    assert counts.pop("unread", 0) < 0.1 * counts.total()
    assert len(counts) == len(events.split("+")), counts


def test_labels_filter_the_reports(users, tmp_path):
    file = tmp_path / "a.jfr"
    record(ANY_JDK, users, file, "event=alloc", "Labelled", "0.5")

    def methods(*patterns):
        profile = report(file, *(f"--label={pattern}" for pattern in patterns))
        return {name for name in ENDPOINTS if profile.matching(rf"Labelled\.{name};")}

    assert methods() == set(ENDPOINTS)
    assert methods("endpoint=/menü") == {"menu"}
    assert methods("trace=*") == {"cart", "menu", "inner"}
    assert methods("endpoint=/c*", "endpoint=/inner", "trace=*") == {"cart", "inner"}
    none = run([SUREFOOT, "report", file, "--label=endpoint=/cart", "--label=user=*"], status=1)
    assert "passes --label" in none.stderr
    assert (
        "needs a key and a value" in run([SUREFOOT, "report", file, "--label=a"], status=2).stderr
    )
    assert re.search(r"  label\n.* endpoint=/", summary(file))


@pytest.fixture(scope="module")
def benchmarks(tmp_path_factory):
    jars = [*CACHE.glob("jmh/*/*.jar"), *CACHE.glob("jmh-runner/*/*.jar")]
    path = ":".join(map(str, [*jars, JAR]))
    sources = (ROOT / "tests" / "jar" / "jmh").glob("*.java")
    return f"{Jdk(8).compile(sources, tmp_path_factory.mktemp('jmh'), '-cp', path)}:{path}"


def jmh(jdk, benchmarks, folder, *arguments, status=0):
    launcher = [jdk.java, "-Djmh.ignoreLock=true", "-cp", benchmarks, "org.openjdk.jmh.Main"]
    return run([*launcher, *arguments], cwd=folder, status=status)


@pytest.mark.parametrize("version", [8, 25])
def test_jmh_writes_a_flame_graph_of_the_measured_iterations(benchmarks, tmp_path, version):
    profiler = "surefoot.JmhProfiler:event=wall;interval=1ms;dir=out"
    arguments = ["-prof", profiler, "-f", "2", "-wf", "1", "-p", "input=a/b"]
    result = jmh(Jdk(version), benchmarks, tmp_path, *arguments)
    page, recording = sorted((tmp_path / "out").iterdir())
    assert re.fullmatch(r"jmh\.Measured\.burn-thrpt-input=a_b-\w{8}\.html", page.name)
    assert f"Flame graph: {page}" in result.stdout
    assert "Measured.measured" in page.read_text()
    profile = report(recording)
    assert profile.matching("Measured.warmingUp") == 0
    assert 600 < profile.matching("Measured.burn") < 1150  # four of 200 ms, and not six


def test_jmh_refuses_a_wrong_option_before_any_benchmark(benchmarks, tmp_path):
    result = jmh(ANY_JDK, benchmarks, tmp_path, "-prof", "surefoot.JmhProfiler:event=x", status=1)
    assert "unknown event 'x'" in result.stderr
    assert "Iteration" not in result.stdout
