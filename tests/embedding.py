"""What the tests of installing and embedding share: the packages, and the example profiler."""

import re
import shutil

from jdks import BUILD, ROOT, run
from profiles import ANY_JDK

EXAMPLE = ROOT / "examples" / "tiny_profiler.c"

# After the lines that get Surefoot, this builds the example against each form of the library.
PROJECT = """
cmake_minimum_required(VERSION 4.4)
project(embedder C)
{getting}
foreach(form surefoot static)
  add_library(tiny_${{form}} MODULE tiny_profiler.c)
  target_link_libraries(tiny_${{form}} PRIVATE surefoot::${{form}})
endforeach()
"""


def package(pattern):
    found = list((BUILD / "package").glob(pattern))
    assert found, "run `make package` first"
    return max(found, key=lambda path: path.stat().st_mtime)


def unpack_tarball(prefix):
    prefix.mkdir(parents=True)
    run(["tar", "-xpf", package("*.tar.gz"), "--strip-components=1", "-C", prefix])
    return prefix


def configure_embedder(folder, getting, *options, **run_options):
    (folder / "CMakeLists.txt").write_text(PROJECT.format(getting=getting))
    shutil.copy(EXAMPLE, folder)
    return run(["cmake", "-B", "build", *options], cwd=folder, **run_options)


def build_embedder(folder):
    """Returns what the build printed, and the two profilers."""
    output = run(["cmake", "--build", "build", "--parallel", "2"], cwd=folder, timeout=600).stdout
    return output, [folder / "build" / f"libtiny_{form}.so" for form in ("surefoot", "static")]


def assert_finds_the_hot_method(output):
    samples, failed = map(int, re.match(r"(\d+) samples, (\d+) failed", output).groups())
    hottest = output.splitlines()[2].split()
    assert samples >= 50 and failed <= samples / 20, output
    assert hottest[2] == "OneHotMethod.hot", output
    assert samples / 2 < int(hottest[0]) <= int(hottest[1]) <= samples, output


def assert_profiles(profiler, classes):
    command = [ANY_JDK.java, f"-agentpath:{profiler}", "-cp", classes, "OneHotMethod"]
    assert_finds_the_hot_method(run(command).stdout)
