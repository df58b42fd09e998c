"""Source lines and inlined frames of C code, from the right debug file and from no other."""

import pytest

from jdks import ROOT, run
from profiles import AGENT, ANY_JDK, SUREFOOT, Profile, report
from test_pprof import convert, pprof

SOURCE = ROOT / "tests" / "sources" / "crunch.c"
OTHER_BUILD = "no source lines for libcrunch.so: the file is not the build that was recorded"
NO_ID = "-Wl,--build-id=none"


def line_of(comment):
    return 1 + SOURCE.read_text().split(f"/* {comment} */")[0].count("\n")


CHAIN = (
    f";JNI_OnLoad:{line_of('calls step')};step:{line_of('calls work')}"
    f";work:{line_of('calls mix')};mix:{line_of('spins')}$"
)


def build(folder, *flags, compiler="gcc"):
    include = ANY_JDK.home / "include"
    options = ["-g", "-O2", "-shared", "-fPIC", "-Wl,--build-id", *flags]
    headers = [f"-I{include}", f"-I{include}/linux"]
    run([compiler, *options, *headers, SOURCE, "-o", folder / "libcrunch.so"])


def split(folder, debug="crunch.debug"):
    run(["objcopy", "--only-keep-debug", "-R.comment", "libcrunch.so", debug], cwd=folder)
    run(["objcopy", "--strip-all", f"--add-gnu-debuglink={debug}", "libcrunch.so"], cwd=folder)


@pytest.fixture
def record(classes, tmp_path):
    def launch(name="app.jfr", folders=(".",)):
        agent = f"-agentpath:{AGENT}=interval=1ms,file={tmp_path / name}"
        libraries = [tmp_path / folder / "libcrunch.so" for folder in folders]
        run([ANY_JDK.java, agent, "-cp", classes, "Loader", *libraries])
        return tmp_path / name

    return launch


def with_lines(recording, *options):
    output = recording.with_suffix(".collapsed")
    result = run([SUREFOOT, "report", recording, "--lines", "-o", output, *options])
    return Profile.read(output), result.stderr


def assert_lines(recording):
    profile, messages = with_lines(recording)
    assert profile.matching(CHAIN) > 0.3 * profile.matching(";JNI_OnLoad") > 0
    assert profile.total == report(recording).total
    assert "no source lines" not in messages


def assert_no_lines(recording):
    profile, messages = with_lines(recording)
    assert profile.matching(";JNI_OnLoad;") > 0
    assert profile.matching(r";(JNI_OnLoad:|step|work:|mix)") == 0
    return messages


@pytest.mark.parametrize(("compiler", "flag"), [("gcc", "-gz"), ("gcc", NO_ID), ("clang-22", "-g")])
def test_library_itself_until_it_is_rebuilt(tmp_path, record, compiler, flag):
    build(tmp_path, flag, compiler=compiler)
    recording = record()
    assert_lines(recording)
    assert report(recording).matching(";JNI_OnLoad;work$") > 0
    build(tmp_path, flag, "-O1", compiler=compiler)
    assert OTHER_BUILD in assert_no_lines(recording)


@pytest.mark.parametrize(("flag", "debug"), [("-g", "crunch.debug"), (NO_ID, ".debug/crunch")])
def test_debug_file_until_it_is_of_another_build(tmp_path, record, flag, debug):
    other = tmp_path / "other"
    for folder, level in (tmp_path, "-O2"), (other, "-O1"):
        (folder / ".debug").mkdir(parents=True)
        build(folder, flag, level)
        split(folder, debug)
    recording = record()
    assert_lines(recording)
    (other / debug).replace(tmp_path / debug)
    assert_no_lines(recording)


def test_pprof_and_filters_have_them(tmp_path, record):
    build(tmp_path)
    recording = record()
    raw = pprof(convert(recording, tmp_path / "app.pprof"), "-raw")
    assert f"mix {SOURCE}:{line_of('spins')}:0 s=0()\n             work {SOURCE}:" in raw
    assert with_lines(recording, "-I", "mix")[0].total == with_lines(recording)[0].matching(";mix:")


def test_each_joined_recording_has_the_lines_of_its_own_build(tmp_path, record):
    build(tmp_path, "-O1")
    lost = record()
    build(tmp_path)
    kept, joined = record("second.jfr"), tmp_path / "joined.jfr"
    joined.write_bytes(kept.read_bytes() + lost.read_bytes() + kept.read_bytes())
    profile, messages = with_lines(joined)
    assert profile.matching(";mix:") == 2 * with_lines(kept)[0].matching(";mix:") > 0
    assert messages.count(OTHER_BUILD) == 1


def test_two_builds_of_one_name_in_one_jvm_have_no_lines(tmp_path, record):
    for name, level in ("a", "-O2"), ("b", "-O1"):
        (tmp_path / name).mkdir()
        build(tmp_path / name, level)
    assert "several builds of that name" in assert_no_lines(record(folders=["a", "b"]))
