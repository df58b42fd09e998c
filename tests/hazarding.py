"""Links and runs tests/hazards."""

from dataclasses import dataclass
from pathlib import Path

from jdks import BUILD, Jdk, run
from probing import parse_settings

FOLDER = BUILD / "tests" / "hazards"
# Nothing but the walker may look at a stack while a scenario has it unmapped.
QUIET = [
    "-Xbatch",
    "-XX:+UnlockDiagnosticVMOptions",
    "-XX:GuaranteedSafepointInterval=0",
    "-XX:-MethodFlushing",
]


def link(library, *objects):
    """Each of `objects` takes the place of its namesake in the walker."""
    scenarios = ["-Wl,--whole-archive", FOLDER / "libhazards.a", "-Wl,--no-whole-archive"]
    options = ["-shared", "-fno-lto", "-Wl,-z,now,-z,defs,-Bsymbolic,--wrap=sf_guarded_load"]
    run(["cc", *options, "-o", library, *scenarios, *objects, BUILD / "lib" / "libsurefoot.a"])
    return library


@dataclass(frozen=True)
class Hazards:
    jdk: Jdk
    classes: Path
    library: Path
    timeout: float = 120

    def run(self, *scenarios, first="", before=(), after=(), env=None, **options):
        """`before` and `after` are JVM flags, on either side of the library's."""
        agent = f"-agentpath:{self.library}={first}"
        command = [self.jdk.java, *QUIET, *before, agent, *after, "-cp", self.classes, "Hazards"]
        env = {"LAZY_TLS": str(FOLDER / "liblazy_tls.so"), **(env or {})}
        return run([*command, *scenarios], env=env, timeout=self.timeout, **options)

    def __call__(self, *scenarios, **options):
        """Returns the counts that the scenarios printed."""
        output = self.run(*scenarios, **options).stdout
        return {key: int(value) for key, value in parse_settings(output).items()}

    def find(self, name):
        return next(self.jdk.home.glob(f"**/server/{name}"))
