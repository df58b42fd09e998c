"""The frame cache never outlives the code and the classes that it remembers."""

import pytest


@pytest.mark.parametrize("compiler", ["-XX:+TieredCompilation", "-XX:TieredStopAtLevel=1"])
def test_cached_and_uncached_walks_agree_while_code_and_classes_are_replaced(
    probe, classes, compiler
):
    flags = [compiler, "-Xbatch", "-XX:ReservedCodeCacheSize=4m", "-XX:+UseSerialGC", "-Xmx32m"]
    counters = probe([*flags, "CodeChurn", classes], [], init="surefoot_init_native").counters

    # The walks took place, and met what they are meant to meet.
    assert counters["walks"] >= 500, counters
    assert counters["whole_walks"] >= 0.99 * counters["walks"], counters
    assert counters["compiled_guest_frames"] >= 100, counters
    assert counters["unloaded_classes"] >= 200, counters
    assert counters["flushed_code"] >= 200, counters
    assert counters["reused_code"] >= 100, counters
    assert counters["reused_methods"] >= 20, counters

    assert counters["disagreements"] == 0, counters
    assert counters["misnamed_frames"] == 0, counters
    assert counters["reused_identities"] == 0, counters
