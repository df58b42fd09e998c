"""The package in JVMs that run under glibc 2.17's own loader and libraries."""

import re
import shutil
from pathlib import Path

import pytest

from attaching import WORK, resident, running, until
from embedding import EXAMPLE, assert_finds_the_hot_method, unpack_tarball
from jdks import CACHE, Jdk, run
from profiles import Profile

GLIBC = re.compile(r"/\S+/(?:ld|lib(?:c|m|dl|rt|pthread))[-.]\S+")


@pytest.fixture(scope="module")
def sysroot():
    (folder,) = (CACHE / "glibc-2.17").glob("*/sysroot")
    return folder


def set_loader(program, sysroot):
    """As an argument of the loader, a program would not find itself in /proc/self/exe."""
    run(["patchelf", "--set-interpreter", sysroot / "lib64" / "ld-2.17.so", program])
    return program


@pytest.fixture(scope="module")
def prefix(sysroot, tmp_path_factory):
    folder = unpack_tarball(tmp_path_factory.mktemp("old") / "surefoot")
    set_loader(folder / "bin" / "surefoot", sysroot)
    return folder


@pytest.fixture(params=[Jdk(8), Jdk(17)], ids=str)
def old(request, sysroot, tmp_path):
    """What to put before a command to run it there, and a `java` of the JDK."""
    jdk, home = request.param, tmp_path / "jdk"
    (home / "bin").mkdir(parents=True)
    for name in ("lib", "jre"):
        (home / name).symlink_to(jdk.home / name)
    java = set_loader(Path(shutil.copy(jdk.java, home / "bin")), sysroot)
    return ["env", f"LD_LIBRARY_PATH={sysroot}/lib64:{CACHE}/{jdk}/lib"], java


def test_command_attaches_and_records(old, prefix, sysroot, classes, tmp_path):
    there, java = old
    surefoot = [*there, prefix / "bin" / "surefoot"]
    with running([*there, java, *resident(classes)[1:]]) as jvm:
        run([*surefoot, "start", "-e", "cpu,wall", "-i", "1ms", "-o", tmp_path / "a.jfr", jvm])
        until(lambda: re.search(r"Samples: \d{3}", run([*surefoot, "status", jvm]).stdout))
        assert "Resident.main" in run([*surefoot, "stacks", jvm]).stdout
        run([*surefoot, "stop", jvm])
        loaded = {Path(path) for path in GLIBC.findall((jvm.proc / "maps").read_text())}
        assert {path.parent for path in loaded} == {(sysroot / "lib64").resolve()}
        assert {"ld-2.17.so", "libc-2.17.so"} <= {path.name for path in loaded}
        assert jvm.agents == {f"{prefix}/lib/libsurefoot-agent.so"}
    run([*surefoot, "report", tmp_path / "a.jfr", "-e", "cpu", "-o", tmp_path / "a.collapsed"])
    assert Profile.read(tmp_path / "a.collapsed").matching(WORK) > 0


def test_command_starts_a_jvm_and_records(old, prefix, classes, tmp_path):
    there, java = old
    record = [prefix / "bin" / "surefoot", "record", "-i", "4ms", "-o", tmp_path / "a.collapsed"]
    run([*there, *record, "--", java, "-cp", classes, "OneHotMethod"])
    profile = Profile.read(tmp_path / "a.collapsed")
    assert profile.matching(r"OneHotMethod\.main;.*OneHotMethod\.hot") > profile.total / 2
    assert profile.incomplete <= profile.total / 20


def test_library_serves_the_example(old, prefix, sysroot, classes, tmp_path):
    there, java = old
    jni, profiler = Jdk(8).home / "include", tmp_path / "tiny.so"
    headers = [f"-I{prefix}/include", f"-I{jni}", f"-I{jni}/linux"]
    library = [f"-L{prefix}/lib", "-lsurefoot", f"-Wl,-rpath,{prefix}/lib", "-o", profiler]
    run(["cc", f"--sysroot={sysroot}", "-shared", "-fPIC", *headers, EXAMPLE, *library])
    result = run([*there, java, f"-agentpath:{profiler}", "-cp", classes, "OneHotMethod"])
    assert_finds_the_hot_method(result.stdout)
