"""Profiles javac while it compiles java.util from the JDK's own sources."""

import shlex
import shutil
import subprocess
import sys
import zipfile

from jdks import BUILD, ROOT, Jdk

MODULE = "java.base"
PACKAGE = f"{MODULE}/java/util/"
FOLDER = BUILD.relative_to(ROOT) / "demo"
PROFILE = FOLDER / "javac.html"


def unpack_sources(jdk: Jdk) -> list[str]:
    with zipfile.ZipFile(jdk.home / "lib" / "src.zip") as archive:
        names = [n for n in archive.namelist() if n.startswith(PACKAGE) and n.endswith(".java")]
        return [archive.extract(name, FOLDER) for name in names]


def main() -> None:
    jdk = Jdk(21).installed()
    shutil.rmtree(FOLDER, ignore_errors=True)
    sources = unpack_sources(jdk)
    (FOLDER / "sources").write_text("\n".join(f'"{source}"' for source in sources))
    command = ["build/bin/surefoot", "record", "-i", "1ms", "--wall", "10ms", "-o", str(PROFILE)]
    command += ["--", str(jdk.java)]
    command += ["com.sun.tools.javac.Main", "-nowarn", "-Xlint:none", "-d", f"{FOLDER}/classes"]
    command += ["--patch-module", f"{MODULE}={FOLDER / MODULE}", f"@{FOLDER}/sources"]

    print(f"\nProfiling javac on the {len(sources)} source files of java.util:\n")
    print(f"$ {shlex.join(command)}\n", flush=True)
    if status := subprocess.call(command):
        sys.exit(status)
    print(f"\nOpen the flame graph in a browser: {PROFILE.resolve().as_uri()}")


if __name__ == "__main__":
    main()
