"""Surefoot inside another CMake project, which fetches it from a git URL."""

import json
import re
import shutil

from embedding import assert_profiles, build_embedder, configure_embedder
from jdks import ROOT, Jdk, run

FETCHING = """
include(FetchContent)
FetchContent_Declare(surefoot GIT_REPOSITORY {url} GIT_TAG main)
FetchContent_MakeAvailable(surefoot)
"""


def publish(folder):
    """A repository of the files as they are now, whether or not they are committed."""
    listed = run(["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"], cwd=ROOT)
    for name in listed.stdout.split("\0"):
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    author = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for step in (["init", "-b", "main"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "All"]):
        run(["git", *author, *step], cwd=folder)
    return folder.as_uri()


def test_fetched_walker_profiles_and_leaves_its_parent_alone(classes, tmp_path):
    parent = tmp_path / "a parent"
    parent.mkdir()
    getting = FETCHING.format(url=publish(tmp_path / "repository"))
    options = ["-DCMAKE_EXPORT_COMPILE_COMMANDS=ON", "-DSUREFOOT_WERROR=ON"]
    configure_embedder(parent, getting, *options, env={"JAVA_HOME": str(Jdk(8).home), "CFLAGS": ""})
    output, profilers = build_embedder(parent)
    for profiler in profilers:
        assert_profiles(profiler, classes)

    targets = "surefoot_walker surefoot surefoot_static surefoot-safety tiny_surefoot tiny_static"
    assert set(re.findall(r"Built target (\S+)", output)) == set(targets.split())
    cache = (parent / "build" / "CMakeCache.txt").read_text()
    assert "\nCMAKE_BUILD_TYPE:STRING=\n" in cache and "\nCMAKE_C_FLAGS:STRING=\n" in cache
    assert not re.search(
        r"^(LIBDW|LIBIBERTY|NANOPB|ZLIB|Java_|CPACK_|CMAKE_C_STANDARD:)", cache, re.M
    )
    commands = json.loads((parent / "build" / "compile_commands.json").read_text())
    own = [each["command"] for each in commands if each["file"].endswith("tiny_profiler.c")]
    assert own and not re.search(r" -(O|W|g|std|f(?!PIC)|D_GNU)", " ".join(own))
    run(["cmake", "--install", "build", "--prefix", tmp_path / "prefix"], cwd=parent)
    assert not (tmp_path / "prefix").exists()
