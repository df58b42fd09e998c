"""The unit tests run on Debian 12's C library. The newer JDKs come with a later one."""

from jdks import BUILD, CACHE, CPU, run


def test_waits_in_the_leaf_of_glibc_2_41():
    root = CACHE / CPU / "jdk25"
    (libc,) = root.glob("usr/lib/*/libc.so.6")
    assert b"GLIBC_2.41" in libc.read_bytes()
    (cmocka,) = (CACHE / CPU / "dev").glob("usr/lib/*/libcmocka.so.0")
    settings = ["-E", f"LD_PRELOAD={cmocka}", "-E", f"LD_LIBRARY_PATH={libc.parent}"]
    result = run([f"qemu-{CPU}", "-L", root, *settings, BUILD / "tests/unit/waiting_test"])
    assert "3 test(s)" in result.stderr
