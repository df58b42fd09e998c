"""The programs in examples/ work as their comments say."""

from embedding import assert_finds_the_hot_method
from jdks import BUILD


def test_tiny_profiler_finds_the_hot_method(java):
    output = java(f"-agentpath:{BUILD}/examples/libtiny_profiler.so", "OneHotMethod").stdout
    assert_finds_the_hot_method(output)
