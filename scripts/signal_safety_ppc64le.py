"""What the instructions of POWER8 and POWER9 do under the ELFv2 ABI, in objdump's syntax."""

from __future__ import annotations

import re
from typing import ClassVar

from signal_safety_paths import Address, Depth, Step, Value, Ways, only_constant

BRANCH = re.compile(r"b(l[te]|g[te]|eq|n[es]|so|dn?z[tf]?|[ctf])?(lr|ctr)?(l)?[+-]?$")
WRITES_NO_OPERAND = re.compile(r"cmp|mt|dcb|icb|t[wd]")
UPDATES_BASE = re.compile(r"(l|st)\w+ux?$")
INDEXED = re.compile(r"(l|st)\w+x\.?$")
LOCAL_ENTRY = 8  # past the two instructions that find the TOC


def register(operand: str) -> str:
    return "sp" if operand == "r1" else operand if re.match(r"r\d+$", operand) else ""


class Ppc64le(Step):
    NAME = "ppc64le"
    MACHINE = "PowerPC64"
    RED_ZONE = 288
    # The compiler reads another only if it knows that the callee keeps it.
    CHANGED_BY_CALL: ClassVar = ["r3", "r4", "ctr"]
    SYSTEM_CALL_NAMES: ClassVar = {
        3: "read",
        6: "close",
        173: "rt_sigaction",
        174: "rt_sigprocmask",
        185: "sigaltstack",
        207: "gettid",
        221: "futex",
        246: "clock_gettime",
        286: "openat",
        351: "process_vm_readv",
    }

    def value_of(self, operand: str) -> Value | None:
        if operand == "r2":
            return Address(self.binary.object_names[".TOC."])
        return self.registers.get(register(operand))

    def callee_named(self, operand: str) -> int | str:
        start = int(operand.split()[0], 16) - LOCAL_ENTRY
        is_local_entry = self.binary.starts_function(start) and re.match(
            r"addis +r2,r12,", self.binary.instructions[start].text
        )
        return start if is_local_entry else super().callee_named(operand)

    def result(self, mnemonic: str, sources: list[str]) -> Value | None:
        if mnemonic in ("li", "lis"):
            return frozenset([int(sources[0]) << (16 if mnemonic == "lis" else 0)])
        first = self.value_of(sources[0]) if sources else None
        if mnemonic == "mr":
            return first
        if mnemonic == "ori" and (high := only_constant(first)) is not None:
            return frozenset([high | int(sources[1])])
        if mnemonic == "addis" and isinstance(first, Address):
            return Address(first.value + (int(sources[1]) << 16))
        if mnemonic == "addi":
            return self.displaced(first, int(sources[1]))
        return self.added(first, self.value_of(sources[1])) if mnemonic == "add" else None

    def access(self, mnemonic: str, operands: list[str], base: str, place: Value | None) -> None:
        if UPDATES_BASE.match(mnemonic):
            self.assign(register(base), place)
        if mnemonic == "ld" and place == Depth(self.depth):  # the back chain
            self.assign(register(operands[0]), Depth(0))
        elif mnemonic.startswith("st"):
            self.store(place, self.value_of(operands[0]))
        elif not WRITES_NO_OPERAND.match(mnemonic):
            self.assign(register(operands[0]), self.loaded_from(place))

    def compute(self, mnemonic: str, operands: list[str]) -> None:
        if memory := re.fullmatch(r"(-?\d+)\((\w+)\)", operands[-1]):
            place = self.displaced(self.value_of(memory[2]), int(memory[1]))
            self.access(mnemonic, operands, memory[2], place)
        elif INDEXED.match(mnemonic):
            place = self.added(self.value_of(operands[1]), self.value_of(operands[2]))
            self.access(mnemonic, operands, operands[1], place)
        elif mnemonic == "mtctr":
            self.assign("ctr", self.value_of(operands[0]))
        elif operands[0] != "r2" and not WRITES_NO_OPERAND.match(mnemonic):
            self.assign(register(operands[0]), self.result(mnemonic, operands[1:]))

    def branch(self, condition: str | None, through: str | None, links: bool, last: str) -> Ways:
        if through == "lr" and not links:
            return [self.following] if condition else []
        target = self.callee_in(self.registers.get(through)) if through else self.callee_named(last)
        return self.call(target) if links else self.jump(target, bool(condition))

    def run(self) -> Ways:
        mnemonic, _, rest = self.text.strip().partition(" ")
        operands = rest.strip().split(",")
        if mnemonic in (".long", "trap"):  # a table follows each function
            return []
        if branch := BRANCH.match(mnemonic):
            return self.branch(branch[1], branch[2], bool(branch[3]), operands[-1])
        if mnemonic in ("sc", "scv"):
            changed = ["r0", "ctr", *(f"r{number}" for number in range(3, 13))]
            return self.system_call(self.registers.get("r0"), changed)
        self.compute(mnemonic, operands)
        return [self.following]
