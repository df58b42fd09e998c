"""Fixtures for tests that drive real JVMs. `run`, `BUILD` and `Jdk` come from scripts/jdks.py."""

from functools import partial

import pytest

from jdks import CPU, ROOT, VERSIONS, Jdk, run

pytest.register_assert_rewrite("probing")
collect_ignore = [] if CPU else ["cross"]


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
def java(jdk, classes):
    """`java("-Xint", "Main", "arg")` runs a test class on each JDK. Keywords go to `run`."""

    def launch(*arguments, **options):
        return run([jdk.java, "-cp", classes, *arguments], **options)

    return launch


@pytest.fixture(scope="session")
def probe(jdk, classes):
    """`probe(["Main", "arg"], requests)` runs a test class with tests/probe, on each JDK."""
    from probing import run_probe  # only now, so that its assertions are rewritten

    return partial(run_probe, jdk, classes)
