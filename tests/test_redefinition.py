"""A class is given new bytecode while its old method runs."""

import pytest

from probing import OWN_SOURCES, Api, every_way

COMPILE = ["-Xcomp", "-XX:CompileCommand=quiet", "-XX:CompileCommand=compileonly,Edition1::*"]
TIERS = {
    0: ["-Xint"],
    1: [*COMPILE, "-XX:TieredStopAtLevel=1"],
    4: [*COMPILE, "-XX:-TieredCompilation"],
}


def run_redefinition(probe, classes, level, api):
    requests = [request for request in every_way(*OWN_SOURCES) if request.api == api]
    outcome = probe([*TIERS[level], "Redefinition", classes], requests)
    assert outcome.counters == {"old_result": 1, "new_result": 2}
    outcome["before"].assert_whole_and_true()
    for request, walk in outcome["before"].walks.items():
        assert [frame.level for frame in editions(walk)] == [level], request
    new, old = editions(outcome["both"].truth)
    assert new.bci > old.bci
    return outcome


def editions(stack):
    return [frame for frame in stack.frames if frame.class_name == "Edition1"]


def calls(stack):
    return [
        (frame.class_name, frame.name, frame.signature, frame.bci) for frame in stack.java_frames
    ]


@pytest.mark.parametrize("level", TIERS)
def test_the_old_method_keeps_its_name_and_lines(probe, classes, level):
    outcome = run_redefinition(probe, classes, level, Api.NATIVE)
    outcome["after"].assert_whole_and_true()
    outcome["both"].assert_whole_and_true()


@pytest.mark.parametrize("level", [0, 1, 4])
def test_the_old_methods_id_keeps_its_name(probe, classes, level):
    """Redefinition hands the jmethodID to the new method, so its lines are not the old one's."""
    outcome = run_redefinition(probe, classes, level, Api.ASGST)
    for snapshot in (outcome["after"], outcome["both"]):
        for request, walk in snapshot.walks.items():
            assert calls(walk) == calls(snapshot.truth), request
    # By now JVMTI has given the old method a second id, which would die with it.
    for request, walk in outcome["both"].walks.items():
        new, old = editions(walk)
        assert old.line == new.line - 1, request
