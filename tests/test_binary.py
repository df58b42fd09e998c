"""What libsurefoot.so asks of a process, and what it adds to it."""

import re

from jdks import BUILD, ROOT, run

LIBRARY = BUILD / "lib" / "libsurefoot.so"


def test_needs_only_libc():
    dynamic_section = run(["readelf", "--dynamic", LIBRARY], env={"LC_ALL": "C"}).stdout
    assert re.findall(r"\(NEEDED\).*\[(.*)\]", dynamic_section) == ["libc.so.6"]


def test_exports_just_what_the_headers_declare():
    headers = "".join(path.read_text() for path in (ROOT / "include" / "surefoot").glob("*.h"))
    declared = set(re.findall(r"^\w[\w *]*?(\w+)\(", headers, re.MULTILINE))
    symbols = run(["nm", "--dynamic", "--defined-only", "--just-symbols", LIBRARY]).stdout
    assert "AsyncGetStackTrace" in declared
    for_the_jvm = {
        "Agent_OnLoad",
        "Agent_OnAttach",
        "JVM_FindClassFromBootLoader",
        "JVM_FindLoadedClass",
    }
    assert set(symbols.split()) == declared | for_the_jvm
