"""Attach across users and namespaces. These tests need root."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from attaching import OLD_CONTENT, WORK, resident, running, surefoot, until
from jdks import CACHE, run
from profiles import AGENT, ANY_JDK, SUREFOOT, Profile, report

USER, STRANGER = 54321, 54322
NAMESPACES = ["unshare", "--mount", "--pid", "--net", "--fork", "--mount-proc", "--kill-child"]

pytestmark = pytest.mark.skipif(
    os.geteuid() != 0 or subprocess.run([*NAMESPACES, "true"], check=False).returncode != 0,
    reason="needs root, and the right to make namespaces",
)


def as_user(uid):
    return ["setpriv", f"--reuid={uid}", f"--regid={uid}", "--clear-groups"]


def container(classes, setup="", *, jdk=ANY_JDK, uid=USER):
    """A JVM that is pid 1, with temporary folders of its own and no sight of the agent."""
    prefix = CACHE / str(jdk)
    script = f"""
        mount -t tmpfs -o mode=755 none /mnt
        mkdir /mnt/jdk /mnt/classes /mnt/home
        mount --bind "$1" /mnt/jdk
        cp "$2"/Resident* /mnt/classes
        chmod -R a+rX /mnt/classes
        for folder in "$(dirname "$3")" /tmp /var/tmp /dev/shm; do
            mount -t tmpfs none "$folder"
        done
        cd /mnt/home
        {setup}
        shift 3
        exec "$@"
    """
    java = [Path("/mnt/jdk") / jdk.java.relative_to(prefix), "-cp", "/mnt/classes"]
    command = ["sh", "-ec", script, "sh", prefix, classes, AGENT, *as_user(uid), *java, "Resident"]
    return running([*NAMESPACES, *command], is_child=True)


def record(jvm, output, **options):
    return surefoot("record", "-i", "1ms", "-d", "200ms", "-o", output, jvm, **options)


@pytest.fixture
def public():
    """A folder like /tmp, with a copy of Surefoot that every user can run."""
    with tempfile.TemporaryDirectory(dir="/tmp") as name:
        folder = Path(name)
        for artifact in (SUREFOOT, AGENT):
            (folder / artifact.parent.name).mkdir(mode=0o755)
            shutil.copy(artifact, folder / artifact.parent.name)
        folder.chmod(0o1777)
        yield folder


def test_root_records_another_users_jvm_in_a_container(jdk, classes, tmp_path):
    with container(classes, jdk=jdk) as jvm:
        record(jvm, tmp_path / "out.jfr")
        left = {path.name: path.lstat().st_uid for path in (jvm.proc / "root/tmp").iterdir()}
        jvm.end()
    assert report(tmp_path / "out.jfr").matching(WORK) > 0
    assert (tmp_path / "out.jfr").stat().st_uid == 0
    assert set(left.values()) == {USER}
    assert not [name for name in left if "attach" in name or "agent" in name]


def test_series_is_written_outside_the_container(classes, tmp_path):
    with container(classes) as jvm:
        surefoot("start", "-i", "1ms", "--loop", "1s", "-o", tmp_path / "a.jfr", jvm)
        until(lambda: list(tmp_path.glob("a-*-000002.jfr")))
        surefoot("stop", jvm)
    assert report(min(tmp_path.iterdir())).matching(WORK) > 0


def test_top_watches_a_jvm_in_a_container(classes):
    with container(classes) as jvm:
        assert "Resident.burst" in surefoot("top", "-i", "1ms", "-d", "1200ms", jvm).stdout
        assert not jvm.is_recorded


def noexec(*folders):
    return "".join(f"mount -o remount,noexec {folder}; " for folder in folders)


ALL_NOEXEC = noexec("/tmp", "/var/tmp", "/dev/shm")


@pytest.mark.parametrize(
    "setup",
    [noexec("/tmp"), f"{ALL_NOEXEC} chown {USER} /mnt/home"],
    ids=["tmp", "all-but-working-folder"],
)
def test_noexec_folders_are_passed_over(classes, tmp_path, setup):
    with container(classes, setup) as jvm:
        record(jvm, tmp_path / "out.collapsed")
    assert Profile.read(tmp_path / "out.collapsed").matching(WORK) > 0


@pytest.mark.parametrize(
    ("setup", "message"),
    [
        (ALL_NOEXEC, "Mount one of them with exec"),
        ("mount -o remount,ro /tmp", "Read-only file system. Give it a writable /tmp"),
    ],
    ids=["noexec", "read-only"],
)
def test_no_route_gives_one_message(classes, tmp_path, setup, message):
    with container(classes, setup) as jvm:
        (line,) = record(jvm, tmp_path / "out.jfr", status=2).stderr.splitlines()
        assert not list((jvm.proc / "root/var/tmp").iterdir())
        jvm.end()
    assert message in line
    assert not list(tmp_path.iterdir())


def test_link_in_a_container_does_not_lead_out(classes, public):
    """Seen from outside, the container's /var/tmp leads to a folder of the host's."""
    outside = public / "outside"
    outside.mkdir()
    untouched = outside.stat().st_mtime_ns
    setup = f"{noexec('/tmp')} mount -t tmpfs none /var; ln -s {outside} /var/tmp"
    with container(classes, setup, uid=0) as jvm:
        record(jvm, public / "out.jfr")
        assert jvm.agents.pop().startswith("/dev/shm/")
    assert outside.stat().st_mtime_ns == untouched


def test_root_follows_no_path_of_the_users(classes, public):
    precious = public / "precious.txt"
    precious.write_text(OLD_CONTENT)
    home = public / "home"
    home.mkdir()
    (home / "link.txt").symlink_to(precious)
    (public / "link.txt").symlink_to(precious)
    (public / "detour.txt").symlink_to("bin/../link.txt")
    for path in (home, public / "link.txt"):
        os.lchown(path, USER, USER)
    with container(classes) as jvm:
        for path in (home / "link.txt", public / "link.txt", public / "detour.txt"):
            assert "user controls that path" in record(jvm, path, status=2).stderr
        record(jvm, "out.jfr", cwd=home)
    assert precious.read_text() == OLD_CONTENT
    assert (home / "out.jfr").stat().st_uid == USER


def test_user_controls_own_jvm_and_a_stranger_does_not(classes, public):
    command = [public / "bin" / "surefoot"]
    with container(classes) as jvm:
        run([*as_user(USER), *command, "start", "-i", "1ms", "-o", "out.jfr", jvm], cwd=public)
        for verb in ("record", "status", "stop"):
            result = run([*as_user(STRANGER), *command, verb, jvm], status=2, cwd=public)
            assert f"belongs to user {USER}, so run surefoot as that user" in result.stderr
        jvm.wait_for_samples(100)
        surefoot("stop", jvm)
    assert report(public / "out.jfr").matching(WORK) > 0


CONNECT = f"""
import os, socket, sys
os.setuid({STRANGER})
with socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) as agent:
    agent.connect(sys.argv[1])
    agent.settimeout(5)
    print(agent.recv(100))
"""


def test_agent_hangs_up_on_a_stranger_who_reaches_its_socket(classes):
    with running(resident(classes, f"-agentpath:{AGENT}")) as jvm:
        connect = [sys.executable, "-c", CONNECT, jvm.control_socket]
        assert "PermissionError" in run(connect, status=1).stderr
        jvm.control_socket.chmod(0o666)
        assert run(connect).stdout == "b''\n"
        assert jvm.is_recorded
