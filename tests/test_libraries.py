"""C libraries that have no unwind table, and libraries that take turns at one address."""

from itertools import pairwise

import pytest

from jdks import CPU, run
from probing import (
    LIBRARY,
    OWN_SOURCES,
    Asgst,
    Native,
    Source,
    Type,
    every_way,
    native,
    parse_settings,
)

REQUESTS = every_way(*OWN_SOURCES)
TURNS = 8
TIERS = {
    "interpreted": ["-Xint"],
    "compiled": ["-Xcomp", "-XX:CompileCommand=compileonly,Plugins::*"],
}
in_each_tier = pytest.mark.parametrize("flags", TIERS.values(), ids=TIERS)


def plugin(name):
    return str(LIBRARY.with_name(f"libplugin_{name}.so"))


def gap_edges(snapshot):
    """For each walk that marks gaps: the C function above each gap, and the method below it."""
    return {
        tuple(
            (walk.frames[gap.index - 1].dl_symbol, walk.frames[gap.index + 1].name)
            for gap in walk.frames
            if gap.type == Type.GAP
        )
        for request, walk in snapshot.walks.items()
        if request.marks_gaps
    }


@in_each_tier
def test_code_without_unwind_table_between_java_frames(probe, flags):
    snapshot = probe([*flags, "Plugins", "between", plugin("bare")], REQUESTS)["between"]
    if CPU == "ppc64le":  # its back chain needs no table
        snapshot.assert_whole_and_true()
        names = [frame.dl_symbol for frame in snapshot[native(Native.C_FRAMES)].frames]
        assert list(pairwise(names)).count(("plugin_call", "Java_Plugins_callThrough")) == 2
        return
    snapshot.assert_whole_and_true(gaps=2)
    assert gap_edges(snapshot) == {(("plugin_call", "callThrough"),) * 2}


def spinning_snapshot(probe, flags, forever):
    arguments = [*flags, "Plugins", "top", plugin("bare"), str(forever)]
    return probe(arguments, every_way(Source.SIGNAL, Source.HALTED))["top"]


@in_each_tier
def test_code_without_unwind_table_on_top(probe, flags):
    snapshot = spinning_snapshot(probe, flags, forever=True)
    snapshot.assert_whole_and_true(gaps=1)
    assert gap_edges(snapshot) == {(("plugin_spin_forever", "spinIn"),)}


@in_each_tier
def test_code_on_top_that_leads_to_a_return_leaves_no_gap(probe, flags):
    snapshot = spinning_snapshot(probe, flags, forever=False)
    snapshot.assert_whole_and_true()
    for request, walk in snapshot.walks.items():
        if request.options & Asgst.C_FRAMES:
            top = [frame.dl_symbol for frame in walk.frames[:2]]
            assert top == ["plugin_spin", "Java_Plugins_spinIn"], request


def take_turns(probe, build_id):
    """The path of each turn's library, and the outcome."""
    paths = [plugin(f"{build_id}_{letter}") for letter in "ab"] * (TURNS // 2)
    assert ("Build ID" in run(["readelf", "-n", paths[0]]).stdout) == (build_id == "sha1")
    outcome = probe(["-Xint", "-XX:+UseSerialGC", "Plugins", "turns", *paths], REQUESTS)
    # Another thread may map memory between two turns, but not between all of them.
    printed = parse_settings(outcome.stdout)
    loads = [(printed[f"address {turn}"], path) for turn, path in enumerate(paths)]
    successors = {path for (old, _), (new, path) in pairwise(loads) if old == new}
    assert successors == set(paths), "the libraries did not take turns at one address"
    return paths, outcome


@pytest.fixture(scope="module", params=["sha1", "none"], ids="build-id-{}".format)
def turns(request, probe):
    return take_turns(probe, request.param)


def test_walks_pass_through_each_library_in_its_turn(turns):
    paths, outcome = turns
    for turn, path in enumerate(paths):
        snapshot = outcome[f"turn {turn}"]
        snapshot.assert_whole_and_true()
        for request, walk in snapshot.walks.items():
            if request.options & Asgst.C_FRAMES:
                [frame] = [frame for frame in walk.frames if frame.dl_library == path]
                assert walk.frames[frame.index + 1].dl_symbol == "Java_Plugins_callThrough", request
                assert frame.library == path or not request.marks_gaps, request


def test_a_kept_frame_never_gets_the_path_of_another_library(turns):
    paths, outcome = turns
    printed = parse_settings(outcome.stdout)
    for turn, path in enumerate(paths):
        assert printed[f"frame {turn} in turn {turn}"] == path
        for later in range(turn, TURNS):
            allowed = {"null", path} if paths[later] == path else {"null"}
            assert printed[f"frame {turn} in turn {later}"] in allowed
            assert printed[f"frame {turn} after turn {later}"] == "null"
