"""Start-up, limits and errors. probing.py checks errno, the mask and the context on every walk."""

from dataclasses import replace

import pytest

from jdks import BUILD, CPU
from probing import (
    OWN_SOURCES,
    Api,
    Asgst,
    End,
    Error,
    Kind,
    Request,
    Source,
    Twist,
    asgst,
    every_way,
    native,
    parse_settings,
)

FRAMES = 12
RECURSION = ["Recursion", str(FRAMES - 2)]


@pytest.mark.parametrize("entry_point", ["Agent_OnLoad", "Agent_OnAttach", "JNI_OnLoad"])
def test_init_from(probe, entry_point):
    arguments = ["-Djdk.attach.allowAttachSelf=true", "LateStart", entry_point]
    probe(arguments, every_way(*OWN_SOURCES), init_from=entry_point)["late"].assert_whole_and_true()


def test_walks_before_init_are_refused(probe):
    snapshot = probe(RECURSION, [asgst(), native()], init_from="nowhere")["deep"]
    assert snapshot[asgst()].result == Error.NO_CLASS_LOAD
    assert (snapshot[native()].result, snapshot[native()].frames) == (End.NOT_READY, [])


@pytest.mark.parametrize(
    ("init", "makes_ids"), [("surefoot_init", True), ("surefoot_init_native", False)]
)
def test_only_the_jep_api_makes_jmethod_ids(jdk, probe, init, makes_ids):
    if (CPU, jdk.version) == ("ppc64le", 8):
        pytest.skip("the JVM's own walker, which this test asks, crashes there")
    jvm = Request(Api.JVM, Source.NULL)
    snapshot = probe(RECURSION, [native(), jvm], init=init)["deep"]
    assert snapshot[native()].places == snapshot.truth.places
    has_id = [bool(frame.name) for frame in snapshot[jvm].frames]
    assert has_id[:-1] == [makes_ids] * (FRAMES - 1)  # the launcher makes one for main


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        ("mock", "HotSpot"),
        ("JavaThread::_anchor", "JavaThread::_anchor"),
        ("Method::_constMethod", "Method::_constMethod"),
        ("PcDesc::_scope_decode_offset", "PcDesc::_scope_decode_offset"),
    ],
)
def test_unknown_jvm_is_refused_and_runs_on(java, fault, reason):
    result = java(f"-agentpath:{BUILD}/tests/probe/librefusal.so={fault}", "-version")
    outcome = parse_settings(result.stdout)
    assert (outcome["init"], outcome["init_native"], outcome["num_frames"]) == ("-1", "-1", "-1")
    assert reason in outcome["refusal"]
    assert outcome["refusal"] in result.stderr


def test_depth_limit_keeps_the_innermost_frames(probe):
    depths = (0, 1, FRAMES - 1, FRAMES, FRAMES + 1)
    snapshot = probe(RECURSION, [api(depth=n) for api in (asgst, native) for n in depths])["deep"]
    assert len(snapshot.truth.frames) == FRAMES
    for depth in depths:
        jep, own = snapshot[asgst(depth=depth)], snapshot[native(depth=depth)]
        assert jep.places == own.places == snapshot.truth.places[:depth]
        assert jep.result == min(depth, FRAMES)
        assert own.result == (End.DEPTH if depth < FRAMES else End.ROOT), depth
        assert own.java_frames_whole == (depth >= FRAMES), depth


def test_c_frames_count_against_the_depth(probe):
    whole, cut = asgst(Asgst.C_FRAMES), asgst(Asgst.C_FRAMES, depth=FRAMES)
    snapshot = probe(RECURSION, [whole, cut])["deep"]
    assert snapshot[cut].frames == snapshot[whole].frames[:FRAMES]
    assert len(snapshot[cut].java_frames) < FRAMES


def test_names_are_cut_to_fit_a_small_buffer(probe):
    small = native(twists=Twist.SMALL_BUFFER)
    snapshot = probe(RECURSION, [native(), small])["deep"]
    assert len(snapshot[small].frames) == FRAMES
    for whole, cut in zip(snapshot[native()].frames, snapshot[small].frames, strict=True):
        assert cut.truncated and not whole.truncated
        for part in ("class_name", "name", "signature", "source_file"):
            assert getattr(whole, part).startswith(getattr(cut, part))


def test_kind_filter_needs_one_bit_in_common(probe):
    accepting, rejecting = Kind.JAVA | Kind.NEW, Kind.CPP | Kind.NEW
    requests = [api(kind_filter=k) for api in (asgst, native) for k in (accepting, rejecting)]
    snapshot = probe(RECURSION, requests)["deep"]
    results = [snapshot[request].result for request in requests]
    assert results == [FRAMES, Error.WRONG_KIND, End.ROOT, End.FILTERED]
    assert {walk.kind for walk in snapshot.walks.values()} == {Kind.JAVA}


def test_own_context_needs_no_option_and_unknown_options_are_ignored(probe):
    options = (0, Asgst.UNSAFE_STATES, Asgst.SAME_THREAD | 1 << 31 | 1 << 4)
    requests = [Request(Api.ASGST, source, options=o) for source in OWN_SOURCES for o in options]
    probe(RECURSION, requests)["deep"].assert_whole_and_true()


def test_walks_with_every_signal_blocked(probe):
    requests = [replace(r, twists=Twist.BLOCK_SIGNALS) for r in every_way(*OWN_SOURCES)]
    probe(RECURSION, requests)["deep"].assert_whole_and_true()


# With the periodic safepoint off, only the walker looks at the damaged stack.
QUIET_INTERPRETER = ["-Xint", "-XX:+UnlockDiagnosticVMOptions", "-XX:GuaranteedSafepointInterval=0"]


@pytest.mark.parametrize("mask", [0, Twist.BLOCK_SIGNALS], ids=["open", "blocked"])
def test_walk_that_breaks_is_never_passed_off_as_whole(probe, mask):
    jep, own = asgst(twists=Twist.BAD_METHOD | mask), native(twists=Twist.BAD_METHOD | mask)
    outcome = probe([*QUIET_INTERPRETER, "Threads", "native", "running"], [jep, own, asgst()])
    errors = {"native": Error.NOT_WALKABLE_NOT_JAVA, "running": Error.NOT_WALKABLE_JAVA}
    for name, error in errors.items():
        snapshot = outcome[name]
        names = [frame.name for frame in snapshot.truth.frames]
        assert snapshot[jep].result == error
        assert snapshot[own].result in (End.FAULT, End.BAD_FRAME)
        assert not snapshot[own].java_frames_whole
        assert snapshot[own].landmarks == names[:-2]
        assert snapshot[asgst()].landmarks == names  # the damage left nothing behind


def test_fault_in_the_first_frame(probe):
    jep, own = asgst(twists=Twist.BAD_METHOD), native(twists=Twist.BAD_METHOD)
    arguments = [*QUIET_INTERPRETER, "-Dvictim=spin", "Threads", "running"]
    snapshot = probe(arguments, [jep, own])["running"]
    assert (snapshot[own].result, snapshot[own].frames) == (End.FAULT, [])
    assert snapshot[jep].result == Error.UNKNOWN_STATE


@pytest.mark.parametrize(
    ("twist", "end"),
    [(Twist.BAD_SP, End.BAD_CONTEXT), (Twist.BAD_PC, End.UNKNOWN_CODE)],
    ids=["sp", "pc"],
)
def test_native_api_says_what_is_wrong_with_a_context(probe, twist, end):
    request = native(twists=twist)
    outcome = probe([*QUIET_INTERPRETER, "Threads", "foreign", "running"], [request])
    for name in ("foreign", "running"):
        assert (outcome[name][request].result, outcome[name][request].frames) == (end, []), name


def test_jep_api_rejects_an_unusable_context(probe):
    request = asgst(Asgst.C_FRAMES | Asgst.NON_JAVA_THREADS, twists=Twist.BAD_SP | Twist.BAD_PC)
    outcome = probe([*QUIET_INTERPRETER, "Threads", "foreign", "running"], [request])
    foreign, running = outcome["foreign"][request], outcome["running"][request]
    assert (foreign.result, foreign.kind) == (Error.UNKNOWN_NOT_JAVA, Kind.UNKNOWN)
    assert (running.result, running.kind) == (Error.UNKNOWN_JAVA, Kind.JAVA)
