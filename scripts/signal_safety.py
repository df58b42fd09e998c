"""Fails unless all code that a library's signal-safe functions can reach keeps to the rules.

It reads the linked machine code, so it also sees the calls that the compiler adds. The library
needs its symbols and debug information.
"""

from __future__ import annotations

import argparse
import re
import sys
from collections.abc import Iterator
from pathlib import Path

import signal_safety_rules as rules
from signal_safety_aarch64 import Aarch64
from signal_safety_binary import TOOLS, Binary, Call, Function
from signal_safety_paths import Step, read_function
from signal_safety_ppc64le import Ppc64le
from signal_safety_x86_64 import X86

CPUS: dict[str, type[Step]] = {cpu.MACHINE: cpu for cpu in (X86, Aarch64, Ppc64le)}
LAZY_TLS = re.compile(r"DTPMOD|DTPOFF|DTPREL|TLSDESC")  # in the kind of a relocation

Chain = list[tuple[str, int]]  # each function, and its bytes of stack


def total(chain: Chain) -> int:
    return sum(size for _, size in chain)


class Check:
    def __init__(self, binary: Binary, roots: list[int]) -> None:
        self.binary = binary
        self.cpu = CPUS[binary.machine]
        self.faults: list[str] = []
        self.functions: dict[int, Function] = {}
        self.routes = {root: binary.labels[root] for root in roots}
        self.pointed_to: list[int | str] = []
        self.pointer_calls: set[Call] = set()
        self.deepest: dict[int, Chain] = {}
        while unread := [address for address in self.routes if address not in self.functions]:
            for address in unread:
                self.examine(address)

    def fail(self, address: int, fault: str) -> None:
        self.faults.append(f"{self.routes[address]}: {fault}")

    def reach(self, caller: int, target: int | str, arrow: str) -> None:
        if isinstance(target, int):
            route = f"{self.routes[caller]} {arrow} {self.binary.labels[target]}"
            self.routes.setdefault(target, route)
        elif target not in rules.IMPORTS:
            self.fail(caller, f"uses {target}, which is not on the allow-list")

    def examine(self, address: int) -> None:
        function = self.functions[address] = read_function(self.cpu, self.binary, address)
        if function.has_variable_frame:
            self.fail(address, "has a frame of variable size")
        own = rules.OWN_SYSTEM_CALLS.get(self.binary.labels[address].split(".")[0], set())
        for name in sorted(function.system_calls - rules.SYSTEM_CALLS - own):
            self.fail(address, f"makes system call {name}, which is not on the allow-list")
        for call in sorted(function.calls, key=lambda call: call.site):
            if call.target is not None:
                self.reach(address, call.target, "->")
            elif (source := self.binary.source_of(call.site)) in rules.CALL_OUR_POINTERS:
                self.pointer_calls.add(call)
            elif source not in rules.CALL_EARLIER_HANDLER:
                self.fail(address, f"calls or jumps through an unknown pointer in {source}")
        # A call through the GOT passes no address on.
        for used in sorted(function.references - function.called_slots):
            for target in self.code_behind(address, used, set()):
                if self.may_be_called(target):
                    self.pointed_to.append(target)
                    self.reach(address, target, "-> (by its address)")

    def code_behind(self, user: int, address: int, seen: set[int]) -> Iterator[int | str]:
        """The functions at an address, or behind the pointers that the linker has put there."""
        seen.add(address)
        if self.binary.starts_function(address):
            yield self.binary.callee_at(address)
        for pointer in self.binary.pointers_at(address):
            if LAZY_TLS.search(pointer.kind):
                self.fail(user, "uses lazy TLS, whose first access allocates")
            elif not pointer.symbol and pointer.addend not in seen:
                yield from self.code_behind(user, pointer.addend, seen)
            elif pointer.symbol and pointer.symbol not in self.binary.object_names:
                yield pointer.symbol

    def may_be_called(self, target: int | str) -> bool:
        name = self.binary.labels[target].split(".")[0] if isinstance(target, int) else target
        return name not in rules.ONLY_COMPARED | rules.ONLY_PREFETCHED

    def deepest_from(self, target: int | str, callers: tuple[int, ...] = ()) -> Chain:
        if isinstance(target, str):
            return [(target, rules.IMPORTS.get(target, 0))]
        name = self.binary.labels[target]
        if target in callers:
            cycle = [self.binary.labels[caller] for caller in callers[callers.index(target) :]]
            self.fail(target, f"is recursive: {' -> '.join([*cycle, name])}")
            return []
        if target not in self.deepest:
            function = self.functions[target]
            chains = [[(name, function.frame)]]
            for call in sorted(function.calls, key=lambda call: call.site):
                for callee in self.callees(call):
                    below = self.deepest_from(callee, (*callers, target))
                    chains.append([(name, call.stack), *below])
            self.deepest[target] = max(chains, key=total)
        return self.deepest[target]

    def callees(self, call: Call) -> list[int | str]:
        if call in self.pointer_calls:
            return self.pointed_to
        return [] if call.target is None else [call.target]

    def stack_of(self, root: int) -> Chain:
        return [*self.deepest_from(root), ("(red zone)", self.cpu.RED_ZONE)]


def show(name: str, chain: Chain) -> str:
    frames = "".join(f"\n{size:8}  {function}" for function, size in chain)
    return f"{name} needs {total(chain)} bytes of stack:{frames}"


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", type=Path)
    parser.add_argument("headers", type=Path, nargs="+", help="they say what is signal-safe")
    parser.add_argument("--partial", action="store_true", help="unused functions may be missing")
    parser.add_argument("--stack", action="store_true", help="print each deepest call chain")
    for tool in TOOLS:
        parser.add_argument(f"--{tool}", default=tool, help="the one for the library's CPU")
    return parser.parse_args()


def main() -> int:
    arguments = parse_arguments()
    binary = Binary(arguments.library, {tool: getattr(arguments, tool) for tool in TOOLS})
    headers = "\n".join(path.read_text() for path in arguments.headers)
    promises = rules.read_promises(headers, CPUS[binary.machine].NAME)
    bound = promises.stack_bytes
    faults = [f"{name}: its comment must say if it is signal-safe" for name in promises.unstated]
    if not binary.binds_now:
        faults.append("lazy binding: link it with -z now")
    roots = []
    for name in promises.safe + rules.HANDLERS:
        roots += [(name, address) for address in binary.clones_of(name)]
        if not binary.clones_of(name) and (name in rules.HANDLERS or not arguments.partial):
            faults.append(f"{name}: not found")
    check = Check(binary, [address for _, address in roots])
    for name, address in roots:
        chain = check.stack_of(address)
        if total(chain) > bound:
            faults.append(f"over the bound of {bound} bytes, {show(name, chain)}")
        elif arguments.stack:
            print(show(name, chain))
    for fault in dict.fromkeys(faults + check.faults):
        print(f"{binary.path.name} is not signal-safe: {fault}", file=sys.stderr)
    return 1 if faults or check.faults else 0


if __name__ == "__main__":
    sys.exit(main())
