"""Surefoot beside async-profiler and JFR, in every order of start and stop.

tests/clients/Coexistence.java explains the letters.
"""

import os
import re
from itertools import permutations

import pytest

from harness import ASYNC_PROFILER, DEBUG_RECORDS
from jdks import BUILD, CACHE, ROOT, VERSIONS, Jdk, run
from profiles import AGENT, Profile

CLIENT = BUILD / "tests" / "clients" / "libasgst_client.so"


def orders_of(profilers):
    steps = permutations(profilers + profilers.lower())
    return ["".join(s) for s in steps if all(s.index(p) < s.index(p.lower()) for p in profilers)]


def starts_of(order):
    return "".join(filter(str.isupper, order))


def orders_for(jdk, starts):
    """The JDKs take turns, so that together they cover all 90 orders."""
    orders = [order for order in orders_of("SAJ") if starts_of(order) == starts]
    assert len(orders) == 15
    if os.environ.get("SUREFOOT_ALL_ORDERS"):
        return orders
    return orders[VERSIONS.index(jdk.version) :: len(VERSIONS)]


@pytest.fixture(scope="session")
def classpath(tmp_path_factory):
    sources = (ROOT / "tests" / "clients").glob("*.java")
    jars = ":".join(map(str, CACHE.glob("async-profiler/*.jar")))
    classes = Jdk(VERSIONS[0]).compile(sources, tmp_path_factory.mktemp("clients"), "-cp", jars)
    return f"{classes}:{jars}"


@pytest.fixture
def take_steps(jdk, classpath, tmp_path):
    """Runs the orders in one JVM, checks who had samples in each phase, and returns the output."""
    if not any(jdk.home.glob("**/lib/jfr/default.jfc")):
        pytest.skip(f"{jdk} was built without JFR")

    def launch(orders, async_event, flags=()):
        settings = {"client.library": CLIENT, "async.library": ASYNC_PROFILER}
        settings |= {"async.event": async_event, "java.io.tmpdir": tmp_path}
        properties = [f"-D{name}={value}" for name, value in settings.items()]
        # Without the records, JFR cannot place a sample in a loop that has no safepoint.
        java = [jdk.java, *DEBUG_RECORDS, *flags, *properties, "-cp", classpath]
        output = run([*java, "Coexistence", *orders], cwd=tmp_path).stdout
        running = set()
        for step, phase in zip("".join(orders), output.split("step ")[1:], strict=True):
            running ^= {step.upper()}
            assert set(re.findall(r"^samples (\w) [1-9]", phase, re.MULTILINE)) == running
        return output

    return launch


@pytest.mark.parametrize("starts", ["".join(order) for order in permutations("SAJ")])
@pytest.mark.long(but_on=[17])
def test_library_client(take_steps, jdk, starts):
    """The order of the first starts decides whose SIGSEGV handler is in front, for good."""
    output = take_steps(orders_for(jdk, starts), "cpu")
    counts = re.findall(r"client whole=(\d+) broken=(\d+) in_other_handler=(\d+)", output)
    whole, broken, in_other_handler = map(int, counts[-1])
    assert broken == 0, re.findall("last broken stack.*", output)[-1]
    assert whole > in_other_handler > 0


@pytest.mark.parametrize(
    ("agent_is_first", "async_event"),
    # With ctimer, each of async-profiler's signals comes at the same tick as one of the agent's.
    [(True, "cpu"), (False, "ctimer")],
    ids=["before", "after"],
)
@pytest.mark.long(but_on=[21])
def test_agent(take_steps, tmp_path, agent_is_first, async_event):
    agents = [f"-agentpath:{AGENT}=interval=1ms,file=out.collapsed", f"-agentpath:{ASYNC_PROFILER}"]
    orders = orders_of("AJ")
    take_steps(orders, async_event, agents if agent_is_first else agents[::-1])
    profile = Profile.read(tmp_path / "out.collapsed")
    for phase in range(1, len("".join(orders)) + 1):
        stack = rf"^Coexistence\.main;Coexistence\.runPhase(;Coexistence\.descend){{{phase}}};"
        assert profile.matching(stack + r"Coexistence\.known") > 0, phase
    assert profile.matching(r"^\[incomplete.*(Coexistence\.|signalHandler)") == 0
