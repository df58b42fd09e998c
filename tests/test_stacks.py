"""Whole stacks, through both APIs and from every kind of context, against JVMTI GetStackTrace."""

import os
import re

import pytest

from probing import OWN_SOURCES, Asgst, Native, Source, Type, asgst, every_way, native

REQUESTS = every_way(*OWN_SOURCES)
COMPILERS = {
    1: ["-XX:TieredStopAtLevel=1"],
    2: ["-XX:TieredStopAtLevel=2"],
    3: ["-XX:TieredStopAtLevel=3"],
    4: ["-XX:-TieredCompilation"],
}
NATIVE = (Type.NATIVE_METHOD, -1)
INTERPRETED = (Type.JAVA, 0)


def compile_flags(level, *commands):
    """Compiles in the foreground, so that the same calls always run the same code."""
    commands = ["quiet", "exclude,*::main", *commands]
    flags = ["-Xbatch", "-XX:+PrintCompilation", *COMPILERS[level]]
    return flags + [f"-XX:CompileCommand={command}" for command in commands]


def assert_logged(outcome, level, method, osr=False):
    """The JVM's own log confirms the tier. It has no column for it when C2 runs alone."""
    tier = "" if level == 4 else f" {level} +"
    assert re.search(rf"{tier}{method} {'@' if osr else '[(]'}", outcome.stdout), outcome.stdout


def has_compiled_wrapper(outcome):
    return "Probe::self (native)" in outcome.stdout


def assert_shape(outcome, *shape):
    snapshot = outcome["hot"]
    snapshot.assert_whole_and_true()
    for request, walk in snapshot.walks.items():
        assert tuple((frame.type, frame.level) for frame in walk.java_frames) == shape, request


def test_interpreter(probe):
    outcome = probe(["-Xint", "Tiers", "calls"], REQUESTS)
    assert_shape(outcome, NATIVE, *[INTERPRETED] * 4)
    names = [frame.name for frame in outcome["hot"].truth.frames]
    assert names == ["self", "inner", "middle", "outer", "main"]


@pytest.mark.parametrize("level", COMPILERS)
def test_compiled(probe, level):
    outcome = probe([*compile_flags(level, "dontinline,Tiers::*"), "Tiers", "calls"], REQUESTS)
    for method in ("inner", "middle", "outer"):
        assert_logged(outcome, level, f"Tiers::{method}")
    assert has_compiled_wrapper(outcome)
    assert_shape(outcome, NATIVE, *[(Type.JAVA, level)] * 3, INTERPRETED)


@pytest.mark.parametrize("level", COMPILERS)
def test_inlined(probe, level):
    flags = compile_flags(level, "inline,Tiers::inner", "inline,Tiers::middle")
    outcome = probe([*flags, "Tiers", "calls"], REQUESTS)
    assert_logged(outcome, level, "Tiers::outer")
    assert_shape(outcome, NATIVE, *[(Type.INLINED, level)] * 2, (Type.JAVA, level), INTERPRETED)


@pytest.mark.parametrize("level", [1, 3, 4])
def test_on_stack_replacement(probe, level):
    outcome = probe([*compile_flags(level, "inline,Tiers::inner"), "Tiers", "loop"], REQUESTS)
    assert_logged(outcome, level, "Tiers::loop", osr=True)
    assert_shape(outcome, NATIVE, (Type.INLINED, level), (Type.JAVA, level), INTERPRETED)


def test_interpreted_frame_between_compiled_ones(probe):
    flags = compile_flags(4, "dontinline,Tiers::*", "exclude,Tiers::middle")
    outcome = probe([*flags, "Tiers", "calls"], REQUESTS)
    assert_shape(outcome, NATIVE, (Type.JAVA, 4), INTERPRETED, (Type.JAVA, 4), INTERPRETED)


def test_compiled_wrapper_called_by_the_interpreter(probe):
    outcome = probe([*compile_flags(4, "exclude,Tiers::*"), "Tiers", "calls"], REQUESTS)
    assert has_compiled_wrapper(outcome)
    assert_shape(outcome, NATIVE, *[INTERPRETED] * 4)


def test_interpreted_wrapper_called_by_compiled_code(probe):
    flags = compile_flags(4, "dontinline,Tiers::*", "exclude,Probe::self")
    outcome = probe([*flags, "Tiers", "calls"], REQUESTS)
    assert not has_compiled_wrapper(outcome)
    assert_shape(outcome, NATIVE, *[(Type.JAVA, 4)] * 3, INTERPRETED)


def test_five_thousand_frames(probe):
    requests = [asgst(depth=8000), native(Native.C_FRAMES, depth=8000)]
    snapshot = probe(["-Xss8m", "Recursion", "5000"], requests)["deep"]
    assert len(snapshot.truth.frames) == 5002
    snapshot.assert_whole_and_true()


@pytest.fixture(scope="module", params=[0, 1, 4], ids="level{}".format)
def sandwich(request, probe):
    level = request.param
    flags = compile_flags(level) if level else ["-Xint"]
    requests = [*REQUESTS, native(Native.C_FRAMES | Native.STOP_AT_JAVA_ROOT)]
    snapshot = probe([*flags, "Sandwich"], requests)["hot"]
    assert {frame.level for frame in snapshot[native()].frames if frame.name == "run"} == {level}
    return snapshot


def test_java_frames_continue_below_c(sandwich):
    sandwich.assert_whole_and_true()


def test_c_functions_stand_between_the_java_frames(sandwich):
    layer = ["probe_c_inner", "probe_c_outer", "Java_Probe_callThroughC", "callThroughC", "run"]
    for request, walk in sandwich.walks.items():
        if request.options & Asgst.C_FRAMES:
            top = [] if request.source == Source.NULL else ["Java_Probe_self"]
            assert walk.landmarks == [*top, "self", "run", *layer, *layer, "main"], request


def test_c_frames_below_the_java_root_are_optional(sandwich):
    whole = sandwich[native(Native.C_FRAMES)]
    below = whole.frames[whole.java_frames[-1].index + 1 :]
    libraries = [os.path.basename(frame.dl_library) for frame in below]
    assert {"libjvm.so", "libjli.so"} < set(libraries)
    assert libraries[-1] == "libc.so.6"
    stopped = sandwich[native(Native.C_FRAMES | Native.STOP_AT_JAVA_ROOT)]
    assert stopped.frames == whole.frames[: -len(below)]


def test_c_frames_are_described_as_the_dynamic_linker_sees_them(sandwich):
    walk = sandwich[native(Native.C_FRAMES)]
    c_frames = [frame for frame in walk.frames if frame.type == Type.C]
    assert [frame.is_return_address for frame in c_frames] == [0] + [1] * (len(c_frames) - 1)
    for frame in c_frames:
        assert os.path.realpath(frame.library) == os.path.realpath(frame.dl_library)
        assert frame.offset == frame.dl_offset - frame.is_return_address


def test_both_apis_see_the_same_c_frames(sandwich):
    jep, own = (
        [(min(frame.type, Type.C), frame.dl_library, frame.dl_offset) for frame in walk.frames]
        for walk in (sandwich[asgst(Asgst.C_FRAMES)], sandwich[native(Native.C_FRAMES)])
    )
    assert jep == own
