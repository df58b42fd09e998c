"""The frame cache never outlives the code and the classes that it remembers."""

import pytest


@pytest.mark.parametrize("compiler", ["-XX:+TieredCompilation", "-XX:TieredStopAtLevel=1"])
@pytest.mark.long(but_on=[11, 25])
def test_cached_and_uncached_walks_agree_while_code_and_classes_are_replaced(
    probe, classes, compiler
):
    flags = [compiler, "-Xbatch", "-XX:ReservedCodeCacheSize=4m", "-XX:+UseSerialGC", "-Xmx32m"]
    # Inlined, an earlier guest would rightly be named by debug records of its caller's code.
    flags += ["-XX:CompileCommand=quiet", "-XX:CompileCommand=dontinline,Guest*::applyAsLong"]
    outcome = probe([*flags, "CodeChurn", classes], [], init="surefoot_init_native")
    counters = outcome.counters

    # The walks took place, and met what they are meant to meet.
    assert counters["walks"] >= 500, outcome.stdout
    assert counters["whole_walks"] >= 0.99 * counters["walks"], outcome.stdout
    assert counters["compiled_guest_frames"] >= 100, outcome.stdout
    assert counters["unloaded_classes"] >= 200, outcome.stdout
    assert counters["flushed_code"] >= 200, outcome.stdout
    assert counters["reused_code"] >= 100, outcome.stdout
    assert counters["reused_methods"] >= 20, outcome.stdout
    assert counters["nameless_old_frames"] >= 1, outcome.stdout

    assert counters["disagreements"] == 0, outcome.stdout
    assert counters["nameless_frames"] == 0, outcome.stdout
    assert counters["misnamed_frames"] == 0, outcome.stdout
    assert counters["misnamed_old_frames"] == 0, outcome.stdout
    assert counters["reused_identities"] == 0, outcome.stdout


@pytest.mark.long(but_on=[21])
def test_hidden_classes_do_not_pass_for_their_loaders(probe, classes, jdk):
    if jdk.version < 15:
        pytest.skip("hidden classes came with JDK 15")
    test_cached_and_uncached_walks_agree_while_code_and_classes_are_replaced(
        probe, classes, "-Dhidden=true"
    )
