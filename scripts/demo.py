"""Profiles javac while it compiles java.util from the JDK's own sources."""

import shlex
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

from jdks import BUILD, ROOT, Jdk

MODULE = "java.base"
PACKAGE = f"{MODULE}/java/util/"
FOLDER = BUILD.relative_to(ROOT) / "demo"
PROFILE = FOLDER / "javac.collapsed"


def unpack_sources(jdk: Jdk) -> list[str]:
    with zipfile.ZipFile(jdk.home / "lib" / "src.zip") as archive:
        names = [n for n in archive.namelist() if n.startswith(PACKAGE) and n.endswith(".java")]
        return [archive.extract(name, FOLDER) for name in names]


def show_hottest_stack(profile: Path) -> None:
    """Of those that pass through javac and end in the JVM: the kind that mixes Java and C++."""
    stacks = (line.rsplit(" ", 1) for line in profile.read_text().splitlines())
    mixed = ((int(n), s.split(";")) for s, n in stacks if "com.sun.tools" in s and "::" in s)
    count, frames = max(mixed)
    print(f"\nThe hottest stack of both Java and C++ ({count} samples), innermost first:")
    print(*(f"  {frame}" for frame in frames[:-13:-1]), sep="\n")
    print(f"  ... {len(frames)} frames in all")


def main() -> None:
    jdk = Jdk(21).installed()
    shutil.rmtree(FOLDER, ignore_errors=True)
    sources = unpack_sources(jdk)
    (FOLDER / "sources").write_text("\n".join(f'"{source}"' for source in sources))
    command = ["build/bin/surefoot", "record", "-i", "1ms", "-o", str(PROFILE), "--", str(jdk.java)]
    command += ["com.sun.tools.javac.Main", "-nowarn", "-Xlint:none", "-d", f"{FOLDER}/classes"]
    command += ["--patch-module", f"{MODULE}={FOLDER / MODULE}", f"@{FOLDER}/sources"]

    print(f"\nProfiling javac on the {len(sources)} source files of java.util:\n")
    print(f"$ {shlex.join(command)}\n", flush=True)
    if status := subprocess.call(command):
        sys.exit(status)
    show_hottest_stack(PROFILE)
    print(f"\nAll the stacks are in {PROFILE}, which flame graph tools can read.")


if __name__ == "__main__":
    main()
