"""On POWER the JVM checks for null and polls by SIGTRAP. A sample in that handler crashed its own
AsyncGetCallTrace (JDK-8350111)."""

import json

import pytest

from jdks import BUILD, CPU

WANTED = 300
MODES = {
    "int": ["-Xint"],
    "c1": ["-Xbatch", "-XX:TieredStopAtLevel=1"],
    "c2": ["-Xbatch", "-XX:-TieredCompilation"],
}


@pytest.mark.skipif(CPU != "ppc64le", reason="the JVM uses SIGTRAP only there")
@pytest.mark.parametrize("mode", MODES)
def test_samples_inside_the_handler_reach_the_root(jdk, java, mode):
    if jdk.version == 8 and mode == "c2":
        pytest.skip("JDK 8 polls by SIGSEGV")
    library = BUILD / "tests" / "sigtrap" / "libtraps.so"
    counts = json.loads(java(*MODES[mode], "Traps", library, str(WANTED)).stdout)
    print(counts)
    assert counts["inside"] >= WANTED
    for walk in "java_only", "with_c", "call_trace":
        assert counts[walk] == counts["inside"], counts
    assert (counts["compiled"] > WANTED / 2) == (mode != "int"), counts
