"""What `make install` and `make package` give, used from outside the checkout."""

import os
import re
import shlex
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from embedding import (
    EXAMPLE,
    assert_profiles,
    build_embedder,
    configure_embedder,
    package,
    unpack_tarball,
)
from jdks import BUILD, ROOT, Jdk, run
from profiles import ANY_JDK, Profile

NOT_ROOT = ["setpriv", "--reuid=54321", "--regid=54321", "--clear-groups"]
MULTIARCH = f"lib/{os.uname().machine.replace('ppc', 'powerpc')}-linux-gnu"


@pytest.fixture
def public():
    """A folder that any user can enter, unlike pytest's."""
    with TemporaryDirectory(prefix="surefoot-") as folder:
        os.chmod(folder, 0o755)
        yield Path(folder)


def from_tarball(folder):
    return unpack_tarball(folder / "a path with spaces")


def from_deb(folder):
    (folder / "var/lib/dpkg").mkdir(parents=True)
    force = "--force-depends,not-root,bad-path"  # this root has no libc
    run(["dpkg", f"--root={folder}", f"--log={folder}/log", force, "-i", package("*.deb")])
    return folder / "usr"


def from_make_install(folder):
    """The tree is used where it was staged, and so not at its prefix."""
    make = ["make", "--assume-old=all", "CMAKE=cmake"]  # a build beside the tests holds the lock
    run([*make, "install", "PREFIX=/opt/a b", f"DESTDIR={folder}"], cwd=ROOT)
    return folder / "opt" / "a b"


@pytest.fixture(params=[from_tarball, from_deb, from_make_install])
def prefix(request, public):
    return request.param(public)


def exports(library):
    return set(run(["nm", "-D", "--defined-only", "--just-symbols", library]).stdout.split())


def test_cmake_builds_the_example(prefix, classes, tmp_path):
    getting = "find_package(surefoot 0.1 REQUIRED)"
    configure_embedder(tmp_path, getting, f"-DCMAKE_PREFIX_PATH={prefix}")
    _, (shared, static) = build_embedder(tmp_path)
    assert f"libsurefoot.so.0 => {prefix}/" in run(["ldd", shared]).stdout
    assert "libsurefoot" not in run(["ldd", static]).stdout
    assert not [name for name in exports(static) if name.startswith("sf_")]
    assert_profiles(shared, classes)
    assert_profiles(static, classes)


def test_a_user_who_is_not_root_records(prefix, public, classes):
    home = public / "home"
    home.mkdir()
    shutil.copy(classes / "OneHotMethod.class", home)
    run(["chmod", "-R", "a+rwX", home])
    (home / "link").symlink_to(prefix / "bin" / "surefoot")
    user = NOT_ROOT if os.geteuid() == 0 else []
    # The JDKs in the cache may be in a home that others cannot enter.
    java = [shutil.which("java"), "-cp", ".", "OneHotMethod"]
    run([*user, "./link", "record", "-o", "out.collapsed", "--", *java], cwd=home)
    assert (home / "out.collapsed").stat().st_uid != 0
    assert Profile.read(home / "out.collapsed").matching(r"OneHotMethod\.hot") >= 30


def test_pkg_config_builds_the_example(classes, tmp_path):
    prefix = from_tarball(tmp_path)
    found = run(
        ["pkg-config", "--cflags", "--libs", "surefoot"],
        env={"PKG_CONFIG_PATH": f"{prefix}/lib/pkgconfig"},
    )
    jni = Jdk(8).home / "include"
    options = ["-shared", "-fPIC", f"-I{jni}", f"-I{jni}/linux", f"-Wl,-rpath,{prefix}/lib"]
    run(["cc", *options, EXAMPLE, *shlex.split(found.stdout), "-o", tmp_path / "tiny.so"])
    assert_profiles(tmp_path / "tiny.so", classes)


def test_cmake_says_how_to_find_jni(tmp_path):
    prefix = from_tarball(tmp_path)
    options = [f"-DCMAKE_PREFIX_PATH={prefix}", f"-DSUREFOOT_JNI_FOLDER={tmp_path}"]
    result = configure_embedder(tmp_path, "find_package(surefoot REQUIRED)", *options, status=1)
    assert "set JAVA_HOME" in result.stderr


def test_libraries_suit_any_program_and_compiler(prefix):
    for name in ("libsurefoot.so", "libsurefoot-agent.so"):
        (library,) = prefix.glob(f"lib*/{name}")
        assert exports(library) == exports(BUILD / "lib" / name)
        assert "PATH)" not in run(["readelf", "--dynamic", library]).stdout
    sections = run(["readelf", "--sections", "--wide", library.with_name("libsurefoot.a")]).stdout
    assert ".text" in sections and "lto_" not in sections


def test_each_linked_library_has_its_notice(tmp_path):
    docs = from_tarball(tmp_path) / "share" / "doc" / "surefoot"
    link = (BUILD / "package/src/cli/CMakeFiles/surefoot_cli.dir/link.txt").read_text().split()
    archives = {Path(word).name for word in link if re.search(r"/lib(?!surefoot)[^/]+\.a$", word)}
    assert archives
    paths = [f"/usr/{MULTIARCH}/{name}" for name in archives]
    for line in run(["dpkg-query", "--search", *paths]).stdout.splitlines():
        name = line.split(":")[0]
        assert f"`{name}`" in (docs / "NOTICES.md").read_text()
        assert "copyright" in (docs / "licenses" / name).read_text().lower()


@pytest.mark.parametrize("folder", ["lib64", MULTIARCH])
def test_command_finds_a_moved_agent(folder, tmp_path):
    prefix = from_tarball(tmp_path)
    record = [prefix / "bin" / "surefoot", "record", "--", ANY_JDK.java, "-version"]
    (prefix / "lib").rename(tmp_path / "aside")
    assert "cannot find the agent at" in run(record, status=1).stderr
    (prefix / folder).parent.mkdir(exist_ok=True)
    (tmp_path / "aside").rename(prefix / folder)
    run(record)
