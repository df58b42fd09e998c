"""What the tests of alloc, live, lock, perf events and surefoot.jar share."""

import re

import pytest

from jdks import BUILD, ROOT, Jdk, run
from profiles import AGENT, SUREFOOT

JAR = BUILD / "lib" / "surefoot.jar"
COLLECTORS = ["G1", "Serial", "Parallel", "Z", "Shenandoah"]


def flags_for(jdk, collector, is_virtual=False):
    if is_virtual and jdk.version < 21:
        pytest.skip("virtual threads came with JDK 21")
    if jdk.version < {"Z": 11, "Shenandoah": 17}.get(collector, 8):
        pytest.skip(f"{jdk} has no {collector}")
    virtual = f"-Dvirtual={str(is_virtual).lower()}"
    return ["-XX:+UnlockExperimentalVMOptions", f"-XX:+Use{collector}GC", virtual]


def record(jdk, classes, file, options, *arguments):
    """Returns the numbers that the program has printed, by name."""
    agent = f"-agentpath:{AGENT}={options},file={file}"
    result = run([jdk.java, agent, "-cp", f"{classes}:{JAR}", *arguments])
    assert re.fullmatch(r"(\w+ \d+\n)*", result.stdout), result.stdout
    return {name: int(number) for name, number in re.findall(r"(\w+) (\d+)", result.stdout)}


def summary(recording, *options):
    return run([SUREFOOT, "report", recording, *options]).stdout


def record_mixed(jdk, users, file, rounds=60):
    record(jdk, users, file, "event=cpu+alloc:64k+live+lock", "-Xmx200m", "Mixed", str(rounds))
    return file


def compile_with_jar(folder):
    sources = (ROOT / "tests" / "jar").glob("*.java")
    return Jdk(8).compile(sources, folder, "-cp", JAR, "-sourcepath", ROOT / "tests" / "java")
