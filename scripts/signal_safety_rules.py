"""What must be signal-safe, and what such code may do. Each allowance has its reason."""

from __future__ import annotations

import re
from dataclasses import dataclass

# Signal handlers, which no public header declares.
HANDLERS = ["on_fault"]

# The imports that may be called, and the bytes of stack to allow for each, beyond the red zone.
IMPORTS = {
    # Async-signal-safe by POSIX. A compiler may call the first four for any copy or comparison.
    "memcmp": 32,
    "memcpy": 32,
    "memmove": 32,
    "memset": 32,
    "strlen": 32,
    # Not in POSIX's list. glibc reads the thread's own array, with no lock and no allocation, and
    # HotSpot's own handlers depend on that.
    "pthread_getspecific": 32,
    # _FORTIFY_SOURCE's forms of the above, which first compare two sizes.
    "__memcpy_chk": 32,
    "__memmove_chk": 32,
    "__memset_chk": 32,
    # The stack protector calls this only to end a process whose stack is already corrupt.
    "__stack_chk_fail": 0,
}
NEVER_RETURN = {"__stack_chk_fail"}

# None of these waits for another thread of the process.
SYSTEM_CALLS = {
    "rt_sigaction",  # asks whose the fault handler is
    "rt_sigprocmask",  # unblocks the fault signals, and blocks them again
    "sigaltstack",  # asks how much room there is for a fault's signal frame
    "process_vm_readv",  # reads memory where a fault could not be caught
    "gettid",  # names the calling thread
    "clock_gettime",  # tells whether another thread has run
    "openat",  # these three read where a thread sleeps, from /proc
    "read",
    "close",
}
# A futex can be a lock, so only this function may use one: it compares a word, and never waits.
OWN_SYSTEM_CALLS = {"sf_kernel_finds": {"futex"}}

# The source functions that call through a pointer. Each of the first set is given its pointer by
# signal-safe code, so it is taken to call every function whose address such code takes.
CALL_OUR_POINTERS = {"sf_trace_jump", "jump_out"}  # the lookahead, through sf_code
CALL_EARLIER_HANDLER = {"pass_on"}  # which would have run without us

# Addresses of code that are taken, but not in order to call it.
ONLY_COMPARED = {"on_fault", "sf_guarded_load", "sf_guarded_fault", "sf_guarded_recovery"}
ONLY_PREFETCHED = {"sf_walk"}


@dataclass
class Promises:
    """What the public headers say."""

    safe: list[str]
    unstated: list[str]
    stack_bytes: int


COMMENT_OR_FUNCTION = re.compile(r"^/\*(?s:(.*?))\*/|^(?!typedef)\w[\w *]*?(\w+)\(", re.MULTILINE)
COUNTS = {"two": 2, "three": 3, "four": 4, "five": 5, "six": 6}


def verdicts(comment: str, previous: bool | None) -> list[bool | None]:
    """Whether each of the next functions is signal-safe, as far as the comment tells."""
    words = " ".join(word for word in comment.split() if word != "*")
    group = re.search(rf"None of these ({'|'.join(COUNTS)}) functions is signal-safe", words)
    if group:
        return [False] * COUNTS[group[1]]
    if re.search(r"\b[Nn]ot signal-safe", words):
        return [False]
    if re.search(r"(^|\. )Signal-safe\b", words):
        return [True]
    return [previous] if words.startswith("The same function") else []


def stack_bound(headers: str, cpu: str) -> int:
    """The CPU's own bound if it has one, else the common one. `cpu` is as `uname -m` gives it."""
    definition = r"^(?:#ifdef (\w+)\n)?#define SUREFOOT_STACK_BYTES (\d+)\b"
    bounds: dict[str, str] = dict(re.findall(definition, headers, re.MULTILINE))
    return int(bounds.get("__powerpc64__" if cpu == "ppc64le" else f"__{cpu}__", bounds[""]))


def read_promises(headers: str, cpu: str) -> Promises:
    promises = Promises([], [], stack_bound(headers, cpu))
    pending: list[bool | None] = []
    verdict = None
    for comment, function in COMMENT_OR_FUNCTION.findall(headers):
        if not function:
            pending = verdicts(comment, verdict) or (pending if False in pending else [])
            continue
        verdict = pending.pop(0) if pending else None
        if verdict:
            promises.safe.append(function)
        elif verdict is None:
            promises.unstated.append(function)
    return promises
