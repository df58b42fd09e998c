"""surefoot_walk_thread: other threads, with no signal. test_hazards.py has them move on cue."""

import os

import pytest

from probing import End, Kind, Native, Source, native

RESTING = ["native", "sleeping", "waiting", "timed-waiting", "parked", "timed-parked", "blocked"]
JAVA_ONLY = native(Native.THREAD_STATE, source=Source.UNHALTED)
MIXED = native(Native.THREAD_STATE | Native.C_FRAMES, source=Source.UNHALTED)
UNCACHED = native(MIXED.options | Native.UNCACHED, source=Source.UNHALTED)


def test_resting_threads_match_jvmti(probe):
    outcome = probe(["Threads", *RESTING], [JAVA_ONLY, MIXED, UNCACHED])
    for name in RESTING:
        snapshot = outcome[name]
        snapshot.assert_whole_and_true()
        assert {walk.state for walk in snapshot.walks.values()} == {snapshot.truth.state}
        assert os.path.basename(snapshot[MIXED].frames[0].library) == "libc.so.6"
    landmarks = outcome["native"][MIXED].landmarks
    assert landmarks[:3] == ["probe_wait_forever", "Java_Probe_waitInC", "waitInC"]


def test_thread_in_java_code_needs_a_context(probe):
    walk = probe(["Threads", "running"], [JAVA_ONLY])["running"][JAVA_ONLY]
    assert (walk.result, walk.kind, walk.frames) == (End.NEEDS_CONTEXT, Kind.JAVA, [])


def test_foreign_thread_is_walked_by_its_tid(probe):
    walk = probe(["Threads", "foreign"], [MIXED])["foreign"][MIXED]
    assert (walk.result, walk.kind) == (End.ROOT, Kind.CPP)
    assert walk.landmarks == ["probe_wait_forever", "probe_foreign_main"]


def test_thread_can_name_itself(probe):
    probe(["Recursion", "3"], [JAVA_ONLY])["deep"].assert_whole_and_true()


@pytest.mark.long(but_on=[8, 25])
def test_restless_threads_never_give_a_mixture(probe):
    seen = probe(["Restless"], []).counters
    paths = [f"root: run {side} {side}Again parkNanos park" for side in ("left", "right")]
    assert min(seen[path] for path in paths) >= 100
    assert seen["thread moved:"] > 0
    for line in seen:
        end, _, methods = line.partition(":")
        assert end == "root" or not methods, line
        if " left" in line or " right" in line:  # a thread can also rest where it loads a class
            assert ("left" in line) != ("right" in line) and line.startswith("root: run "), line
