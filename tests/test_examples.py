"""The programs in examples/ work as their comments say."""

import re

from jdks import BUILD


def test_tiny_profiler_finds_the_hot_method(java):
    output = java(f"-agentpath:{BUILD}/examples/libtiny_profiler.so", "OneHotMethod").stdout
    samples, failed = map(int, re.match(r"(\d+) samples, (\d+) failed", output).groups())
    hottest = output.splitlines()[2].split()
    assert samples >= 50 and failed <= samples / 20, output
    assert hottest[2] == "OneHotMethod.hot", output
    assert samples / 2 < int(hottest[0]) <= int(hottest[1]) <= samples, output
