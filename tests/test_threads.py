"""Other threads: their kinds, their states, and walking them while they are halted."""

import os

import pytest

from probing import Api, Asgst, End, Error, Kind, Native, Request, Source, asgst, every_way, native

ALIVE, RUNNABLE, INDEFINITELY, WITH_TIMEOUT, SLEEPING = 0x1, 0x4, 0x10, 0x20, 0x40
WAITING, IN_OBJECT_WAIT, PARKED, BLOCKED = 0x80, 0x100, 0x200, 0x400
INTERRUPTED, IN_NATIVE = 0x200000, 0x400000

STATES = {
    "native": RUNNABLE | IN_NATIVE,
    "sleeping": WAITING | WITH_TIMEOUT | SLEEPING,
    "waiting": WAITING | INDEFINITELY | IN_OBJECT_WAIT,
    "timed-waiting": WAITING | WITH_TIMEOUT | IN_OBJECT_WAIT,
    "parked": WAITING | INDEFINITELY | PARKED,
    "timed-parked": WAITING | WITH_TIMEOUT | PARKED,
    "blocked": BLOCKED,
    "running": RUNNABLE,
    "interrupted": RUNNABLE | INTERRUPTED,
}
SOURCES = (Source.SIGNAL, Source.HALTED)
WITH_STATE = [
    request
    for source in SOURCES
    for request in (asgst(source=source), native(Native.THREAD_STATE, source=source))
]
STATE_FILTER = PARKED | BLOCKED
FILTERED = [asgst(state_filter=STATE_FILTER), native(state_filter=STATE_FILTER)]


@pytest.fixture(scope="module")
def java_threads(probe):
    return probe(["Threads", *STATES], WITH_STATE + FILTERED + [native()])


@pytest.mark.parametrize("name", STATES)
def test_state_is_that_of_jvmti(java_threads, name):
    snapshot = java_threads[name]
    assert snapshot.truth.state == ALIVE | STATES[name]
    for request in WITH_STATE:
        walk = snapshot[request]
        assert (walk.kind, walk.state) == (Kind.JAVA, snapshot.truth.state), request
    assert snapshot[native()].state == -1


def test_interrupt_is_seen_in_native_code(probe):
    snapshot = probe(["Threads", "interrupted-native"], WITH_STATE)["interrupted-native"]
    assert snapshot.truth.state == ALIVE | STATES["native"] | INTERRUPTED
    assert {snapshot[request].state for request in WITH_STATE} == {snapshot.truth.state}


@pytest.mark.parametrize("name", STATES)
def test_state_filter_needs_one_bit_in_common(java_threads, name):
    jep, own = (java_threads[name][request] for request in FILTERED)
    assert jep.state == ALIVE | STATES[name]
    if STATES[name] & STATE_FILTER:
        assert jep.result > 0 and own.result == End.ROOT
    else:
        assert (jep.result, own.result, own.frames) == (Error.WRONG_STATE, End.FILTERED, [])


def test_resting_threads_match_jvmti(probe):
    names = [name for name in STATES if name not in ("running", "interrupted")]
    outcome = probe(["Threads", *names], every_way(*SOURCES))
    for name in names:
        outcome[name].assert_whole_and_true()
    for source in SOURCES:
        walk = outcome["native"][asgst(Asgst.C_FRAMES, source=source)]
        assert walk.landmarks[:3] == ["probe_wait_forever", "Java_Probe_waitInC", "waitInC"]


def test_running_thread_is_walked_while_halted(probe):
    snapshot = probe(["Threads", "running"], every_way(Source.HALTED))["running"]
    for request, walk in snapshot.walks.items():  # only the top frame's bci moves
        assert walk.java_frames[0].name == "spin", request
        assert walk.places[1:] == snapshot.truth.places[1:], request


GC_WORKER = "G(?:C Thread|ang worker)"  # the second is its name on JDK 8
NON_JAVA = ["foreign", "VM Thread", GC_WORKER, "C1 CompilerThread", "C2 CompilerThread"]
ALL_FRAMES = Asgst.C_FRAMES | Asgst.NON_JAVA_THREADS


@pytest.fixture(scope="module")
def other_threads(jdk, probe):
    requests = [
        asgst(),
        asgst(Asgst.C_FRAMES),
        asgst(Asgst.NON_JAVA_THREADS),
        asgst(ALL_FRAMES),
        asgst(ALL_FRAMES, state_filter=PARKED),
        asgst(ALL_FRAMES, kind_filter=Kind.CPP),
        asgst(ALL_FRAMES, kind_filter=Kind.JAVA),
        native(Native.C_FRAMES | Native.THREAD_STATE),
        native(Native.C_FRAMES, kind_filter=Kind.JAVA),
    ]
    names = [name for name in NON_JAVA if jdk.has_c1 or not name.startswith("C1")]
    return probe(["-XX:+UseG1GC", "Threads", *names, "visitor"], requests)


@pytest.fixture(params=[*NON_JAVA, "before attaching", "detached"])
def non_java_thread(request, jdk, other_threads):
    if request.param.startswith("C1") and not jdk.has_c1:
        pytest.skip("JDK 8 has no C1 on ppc64le")
    return other_threads[request.param]


def test_non_java_thread_is_walked_to_its_start(non_java_thread):
    own = non_java_thread[native(Native.C_FRAMES | Native.THREAD_STATE)]
    assert own.result == End.ROOT
    for walk in (own, non_java_thread[asgst(ALL_FRAMES)]):
        assert (walk.kind, walk.state, walk.java_frames) == (Kind.CPP, -1, [])
        libraries = [os.path.basename(frame.dl_library) for frame in walk.frames]
        assert libraries[-3:-2] in (["libjvm.so"], ["libprobe.so"])
        assert libraries[-2:] == ["libc.so.6"] * 2  # start_thread and clone


def test_non_java_thread_needs_its_options(non_java_thread):
    assert non_java_thread[asgst()].result == Error.THREAD_NOT_JAVA
    assert non_java_thread[asgst(Asgst.C_FRAMES)].result == Error.THREAD_NOT_JAVA
    assert non_java_thread[asgst(Asgst.NON_JAVA_THREADS)].result == Error.NO_JAVA_FRAME


def test_non_java_thread_meets_the_kind_filter_only(non_java_thread):
    assert non_java_thread[asgst(ALL_FRAMES, state_filter=PARKED)].result > 0
    assert non_java_thread[asgst(ALL_FRAMES, kind_filter=Kind.CPP)].result > 0
    jep = non_java_thread[asgst(ALL_FRAMES, kind_filter=Kind.JAVA)]
    own = non_java_thread[native(Native.C_FRAMES, kind_filter=Kind.JAVA)]
    assert (jep.result, jep.kind) == (Error.WRONG_KIND, Kind.CPP)
    assert (own.result, own.kind, own.frames) == (End.FILTERED, Kind.CPP, [])


def test_foreign_thread_shows_its_functions(other_threads):
    walk = other_threads["foreign"][asgst(ALL_FRAMES)]
    assert walk.landmarks == ["probe_wait_forever", "probe_foreign_main"]


def test_attached_thread_is_a_java_thread_with_no_java_frame(other_threads):
    walk = other_threads["attached"][asgst()]
    assert (walk.result, walk.kind) == (Error.NO_JAVA_FRAME, Kind.JAVA)
    assert other_threads["attached"][asgst(Asgst.C_FRAMES)].landmarks == ["probe_visitor_main"]


def test_halted_foreign_thread_is_not_found_and_the_filters_stay(probe):
    filters = {"kind_filter": Kind.JAVA | Kind.CPP, "state_filter": PARKED}
    jep = Request(Api.ASGST, Source.HALTED, options=ALL_FRAMES, **filters)
    own = native(Native.C_FRAMES, source=Source.HALTED)
    snapshot = probe(["Threads", "foreign"], [jep, own])["foreign"]
    assert snapshot[jep].result == Error.NO_THREAD
    assert (snapshot[jep].kind, snapshot[jep].state) == tuple(filters.values())
    assert (snapshot[own].result, snapshot[own].kind) == (End.NO_THREAD, 0)


def test_thread_that_comes_and_goes_is_seen_leaving(jdk, probe):
    if jdk.version == 8:
        pytest.skip("JDK 8 does not export JavaThread::_terminated")
    counters = probe(["Visits"], []).counters
    assert min(counters["outside"], counters["inside"], counters["leaving"]) >= 20, counters


def without_lambdas(places):
    """JVMTI spells the names of their classes differently."""
    return [place for place in places if "$$Lambda" not in place[0]]


def test_virtual_thread_with_frames_in_the_heap_is_whole(jdk, probe):
    if jdk.version < 21:
        pytest.skip("virtual threads came with JDK 21")
    outcome = probe(["Yielded"], [native(), asgst()])
    for snapshot in (outcome["fresh"], outcome["resumed"]):
        assert snapshot[native()].result == End.ROOT
        own = without_lambdas(snapshot.truth.places)
        for request in (native(), asgst()):
            places = without_lambdas(snapshot[request].places)
            assert [place[1] for place in places].count("descend") == 201
            assert places[: len(own)] == own
            assert (places[len(own)][1], places[-1][1]) == ("enterSpecial", "run")
