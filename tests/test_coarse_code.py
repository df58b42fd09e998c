"""Code with debug records only at safepoints must not get the frames of the next safepoint."""

from collections import Counter

import pytest

from probing import asgst, native

SAMPLES = 60
FLAGS = ["-Xbatch", "-XX:CompileCommand=quiet", "-XX:CompileCommand=dontinline,Misleading::apart"]
FLAGS += ["-XX:CompileCommand=dontinline,Misleading::outer", "-XX:CompileCommand=inline,*::heavy"]
NO_RECORDS = ["-XX:+UnlockDiagnosticVMOptions", "-XX:-DebugNonSafepoints"]
RECORDS = ["-XX:+UnlockDiagnosticVMOptions", "-XX:+DebugNonSafepoints"]


def top_frames(probe, flags, init_from):
    """How often each method was on top, by whether the walk knew what is inlined."""
    arguments = [*FLAGS, *flags, "Misleading", str(SAMPLES)]
    snapshots = probe(arguments, [native(), asgst()], init_from=init_from).snapshots.values()
    walks = [snapshot[native()] for snapshot in snapshots]
    tops = Counter((walk.frames[0].name, walk.is_inlining_unknown) for walk in walks)
    return tops, Counter(snapshot[asgst()].frames[0].name for snapshot in snapshots)


@pytest.mark.parametrize(
    ("flags", "init_from"),
    [([], "JNI_OnLoad"), (["-XX:TieredStopAtLevel=1"], "JNI_OnLoad"), (NO_RECORDS, "Agent_OnLoad")],
    ids=["late", "late-c1", "turned-off"],
)
def test_compiled_method_is_blamed(probe, flags, init_from):
    tops, old_api_tops = top_frames(probe, flags, init_from)
    assert tops["outer", True] > SAMPLES / 2
    assert old_api_tops["outer"] > SAMPLES / 2
    assert not {name for name, _ in tops} & {"cheap", "heavy"}


@pytest.mark.parametrize(("flags", "init_from"), [([], "Agent_OnLoad"), (RECORDS, "JNI_OnLoad")])
def test_inlined_method_is_blamed_where_it_has_records(probe, flags, init_from):
    tops, _ = top_frames(probe, flags, init_from)
    assert tops["heavy", False] > SAMPLES / 2
    assert not any(is_unknown for _, is_unknown in tops)
