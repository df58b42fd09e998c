"""Fixtures for tests that drive real JVMs. `run`, `BUILD` and `Jdk` come from scripts/jdks.py."""

import re
import signal

import pytest

from attaching import OLD_CONTENT
from jdks import CPU, ROOT, VERSIONS, Jdk, run
from jfr_scenes import record, record_rich
from measured import compile_with_jar, record_mixed
from profiles import ANY_JDK

pytest.register_assert_rewrite("probing")
collect_ignore = [] if CPU else ["cross"]

# A shell ignores these two for a background job, and the tests' processes would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)
signal.signal(signal.SIGQUIT, signal.SIG_DFL)


def pytest_itemcollected(item):
    """`make test` leaves out `@pytest.mark.long(but_on=[8, 25])`, except on those JDKs."""
    if (long := item.get_closest_marker("long")) is None:
        return
    kept = long.kwargs.get("but_on")
    if not kept or item.callspec.params["jdk"].version not in kept:
        item.add_marker("soak")


@pytest.fixture(scope="session", params=[Jdk(version) for version in VERSIONS], ids=str)
def jdk(request):
    """Repeats a test on every supported JDK. Narrow a run with `-k jdk21`."""
    return request.param


@pytest.fixture(scope="session")
def classes(tmp_path_factory):
    """The folder of tests/java/*.java, compiled by the oldest JDK so that all can run them."""
    sources = (ROOT / "tests" / "java").glob("*.java")
    return Jdk(VERSIONS[0]).compile(sources, tmp_path_factory.mktemp("classes"))


@pytest.fixture(scope="session")
def users(tmp_path_factory):
    """Likewise that of tests/jar/*.java, which use surefoot.jar."""
    return compile_with_jar(tmp_path_factory.mktemp("users"))


@pytest.fixture(scope="session")
def mixed(users, tmp_path_factory):
    """A recording of cpu, alloc, live and lock, with labels."""
    return record_mixed(ANY_JDK, users, tmp_path_factory.mktemp("mixed") / "mixed.jfr")


@pytest.fixture
def output(tmp_path):
    """A path that already holds a profile, which only a new profile may replace."""
    path = tmp_path / "out.collapsed"
    path.write_text(OLD_CONTENT)
    return path


@pytest.fixture(scope="module")
def brief(tmp_path_factory):
    return record(tmp_path_factory.mktemp("brief"), "brief")


@pytest.fixture(scope="module")
def rich(tmp_path_factory):
    return record_rich(tmp_path_factory.mktemp("rich"))


def skip_without_c1(jdk, arguments):
    wants_c1 = any(re.fullmatch("-XX:TieredStopAtLevel=[123]", str(word)) for word in arguments)
    if wants_c1 and not jdk.has_c1:
        pytest.skip("JDK 8 has no C1 on ppc64le")


@pytest.fixture(scope="session")
def java(jdk, classes):
    """`java("-Xint", "Main", "arg")` runs a test class on each JDK. Keywords go to `run`."""

    def launch(*arguments, **options):
        skip_without_c1(jdk, arguments)
        return run([jdk.java, "-cp", classes, *arguments], **options)

    return launch


@pytest.fixture(scope="session")
def probe(jdk, classes):
    """`probe(["Main", "arg"], requests)` runs a test class with tests/probe, on each JDK."""
    from probing import run_probe  # only now, so that its assertions are rewritten

    def launch(arguments, *requests, **options):
        skip_without_c1(jdk, arguments)
        return run_probe(jdk, classes, arguments, *requests, **options)

    return launch
