"""Drives tests/probe: asks a JVM for walks, and reads back what they and JVMTI gave."""

import json
from dataclasses import astuple, dataclass, field
from enum import IntEnum, IntFlag
from pathlib import Path
from tempfile import TemporaryDirectory

from jdks import BUILD, run

LIBRARY = BUILD / "tests" / "probe" / "libprobe.so"

# The probe's constants, as in tests/probe/probe.h.
Api = IntEnum("Api", "ASGST NATIVE JVM", start=0)
Source = IntEnum("Source", "NULL GETCONTEXT SIGNAL HALTED UNHALTED", start=0)
Twist = IntFlag("Twist", "BLOCK_SIGNALS BAD_SP BAD_PC BAD_METHOD SMALL_BUFFER")

# The public constants, spelt out again so that a change of a value fails the tests.
Type = IntEnum("Type", "JAVA INLINED NATIVE_METHOD C STUB GAP")
Kind = IntFlag("Kind", "JAVA CPP GC DEOPT NEW UNKNOWN")
Asgst = IntFlag("Asgst", "C_FRAMES NON_JAVA_THREADS UNSAFE_STATES SAME_THREAD")
Native = IntFlag("Native", "C_FRAMES STOP_AT_JAVA_ROOT THREAD_STATE OTHER_THREAD UNCACHED")
End = IntEnum(
    "End",
    "ROOT DEPTH NOT_READY FILTERED NO_THREAD BAD_CONTEXT UNKNOWN_CODE NO_UNWIND_RULE BAD_FRAME"
    " FAULT CONTINUATION NEEDS_CONTEXT MOVED",
    start=0,
)


class Error(IntEnum):
    NO_JAVA_FRAME = 0
    NO_CLASS_LOAD = -1
    UNKNOWN_NOT_JAVA = -3
    NOT_WALKABLE_NOT_JAVA = -4
    UNKNOWN_JAVA = -5
    NOT_WALKABLE_JAVA = -6
    UNKNOWN_STATE = -7
    THREAD_NOT_JAVA = -10
    NO_THREAD = -11
    WRONG_STATE = -13
    WRONG_KIND = -14


@dataclass(frozen=True)
class Request:
    api: Api
    source: Source = Source.SIGNAL
    twists: int = 0
    options: int = 0
    depth: int = 512
    kind_filter: int = 0
    state_filter: int = 0

    @property
    def marks_gaps(self):
        return self.api == Api.NATIVE and bool(self.options & Native.C_FRAMES)


def asgst(options=0, **settings):
    """A request for AsyncGetStackTrace, with the option that its source calls for."""
    own = settings.get("source") != Source.HALTED
    return Request(Api.ASGST, options=options | own * Asgst.SAME_THREAD, **settings)


def native(options=0, **settings):
    """A request for surefoot_walk, likewise."""
    other = settings.get("source") == Source.HALTED
    return Request(Api.NATIVE, options=options | other * Native.OTHER_THREAD, **settings)


def every_way(*sources):
    """Both APIs from each source, with and without C frames; cached and uncached."""
    ways = [(asgst, 0), (asgst, Asgst.C_FRAMES), (native, 0), (native, Native.C_FRAMES)]
    ways += [(native, Native.C_FRAMES | Native.UNCACHED)]
    return [api(options, source=source) for source in sources for api, options in ways]


OWN_SOURCES = (Source.NULL, Source.GETCONTEXT, Source.SIGNAL)


@dataclass(frozen=True)
class Frame:
    index: int
    type: int = Type.JAVA
    level: int | None = None
    bci: int | None = None
    class_name: str = ""
    name: str = ""
    signature: str = ""
    source_file: str = ""
    line: int = -1
    truncated: int = 0
    is_return_address: int = 0
    library: str = ""
    offset: int = 0
    dl_library: str = ""
    dl_symbol: str = ""
    dl_offset: int = 0

    @property
    def place(self):
        return (self.class_name, self.name, self.signature, self.bci, self.source_file, self.line)


@dataclass
class Stack:
    frames: list[Frame]
    state: int
    result: int = 0
    kind: int = 0
    java_frames_whole: int = 0
    is_inlining_unknown: int = 0

    @property
    def java_frames(self):
        return [frame for frame in self.frames if frame.type <= Type.NATIVE_METHOD]

    @property
    def places(self):
        return [frame.place for frame in self.java_frames]

    @property
    def landmarks(self):
        """The names of the Java methods and of the probe's exported C functions."""
        java = self.java_frames
        names = (
            frame.name if frame in java else frame.dl_symbol
            for frame in self.frames
            if frame in java or frame.dl_library == str(LIBRARY)
        )
        return [name for name in names if name]


@dataclass
class Snapshot:
    """The walks of one thread at one place, and JVMTI's account if the thread has one."""

    walks: dict[Request, Stack] = field(default_factory=dict)
    truth: Stack | None = None

    def __getitem__(self, request):
        return self.walks[request]

    def assert_whole_and_true(self, gaps=0):
        """`gaps` is how many the native API must mark when it reports C frames."""
        assert self.walks and self.truth.frames
        for request, walk in self.walks.items():
            whole = End.ROOT if request.api == Api.NATIVE else len(walk.frames)
            assert (walk.result, walk.kind) == (whole, Kind.JAVA), request
            assert walk.places == self.truth.places, request
            assert walk.java_frames_whole or request.api != Api.NATIVE, request
            marked = [frame.type for frame in walk.frames].count(Type.GAP)
            assert marked == (gaps if request.marks_gaps else 0), request
            if not request.options & Asgst.C_FRAMES:  # the same bit in both APIs
                assert walk.frames == walk.java_frames, request


@dataclass
class Outcome:
    snapshots: dict[str, Snapshot]
    stdout: str

    def __getitem__(self, label):
        return self.snapshots[label]

    @property
    def counters(self):
        return {key: int(value) for key, value in parse_settings(self.stdout).items()}


def parse_settings(text):
    return dict(line.split("=", 1) for line in text.splitlines() if "=" in line)


def read_snapshots(path, requests):
    snapshots = {}
    for record in map(json.loads, path.read_text().splitlines()):
        label = record.pop("label")
        snapshot = snapshots.setdefault(label, Snapshot())
        record["frames"] = [Frame(**frame) for frame in record["frames"]]
        if "result" not in record:
            snapshot.truth = Stack(**record)
            continue
        request = requests[len(snapshot.walks)]
        # Every walk of every test is held to these.
        for promise in ("kept_errno", "kept_mask", "kept_context", "kept_bounds"):
            assert record.pop(promise) or request.api == Api.JVM, (promise, label, request)
        snapshot.walks[request] = Stack(**record)
    assert all(len(snapshot.walks) == len(requests) for snapshot in snapshots.values())
    return snapshots


def run_probe(jdk, classes, arguments, requests, init_from="Agent_OnLoad", init="surefoot_init"):
    requests = list(dict.fromkeys(requests))
    encoded = "".join(" ".join(str(int(n)) for n in astuple(r)) + ";" for r in requests)
    command = [jdk.java, "-cp", f"{classes}:{jdk.home}/lib/tools.jar", f"-Dprobe.library={LIBRARY}"]
    if init_from == "Agent_OnLoad":
        command.append(f"-agentpath:{LIBRARY}")
    with TemporaryDirectory() as folder:
        output = Path(folder) / "records"
        output.touch()
        env = {
            "PROBE_INIT": init,
            "PROBE_INIT_FROM": init_from,
            "PROBE_OUTPUT": str(output),
            "PROBE_REQUESTS": encoded,
        }
        stdout = run([*command, *arguments], env=env).stdout
        return Outcome(read_snapshots(output, requests), stdout)
