"""Follows every path through a function of x86-64 code, in objdump's AT&T syntax.

It tracks just enough of the registers to know the stack's depth at each instruction, the number of
each system call, and the import that a register holds.
"""

from __future__ import annotations

import re
from typing import NamedTuple, Union

from signal_safety_binary import WORD, Binary, Call, Function
from signal_safety_rules import NEVER_RETURN

MACHINE = "Advanced Micro Devices X86-64"
RED_ZONE = 128  # what any function may use below its stack pointer
LAZY_TLS = {"R_X86_64_DTPMOD64", "R_X86_64_DTPOFF64", "R_X86_64_TLSDESC"}
SYSTEM_CALL_NAMES = {
    0: "read",
    3: "close",
    13: "rt_sigaction",
    14: "rt_sigprocmask",
    131: "sigaltstack",
    186: "gettid",
    228: "clock_gettime",
    257: "openat",
    310: "process_vm_readv",
}

PREFIXES = re.compile(r"^((bnd|notrack|lock|rep\w*|data16|addr32|[cd]s|rex\S*) +)+")
WRITES_NO_OPERAND = re.compile(r"(cmp|test|bt|nop)[bwlq]?$|prefetch")
WRITES_UNNAMED = re.compile(
    r"(i?div|mul|movs|stos|lods|scas|cmps)[bwlq]?$|c(ltq|ltd|qto|wtl|btw|wtd|puid)|cmpxchg|rdtsc"
)
WRITES_EVERY_OPERAND = re.compile(r"xchg|xadd|mulx")
CALLER_SAVED = ["ax", "cx", "dx", "si", "di", "r8", "r9", "r10", "r11"]


class Depth(NamedTuple):
    """An address in the stack, this many bytes below the caller's stack pointer."""

    size: int


# A depth, an import's name, or the constants that the register may hold. Unknown ones are left out.
Value = Union[Depth, str, frozenset[int]]  # noqa: UP007 - the build must run on Python 3.9
Registers = dict[str, Value]


def register(operand: str) -> str:
    """One name for all widths of a register: "ax" for %rax, %eax and %al; "" for other operands."""
    match = re.fullmatch(r"%(?:(r\d+)[dwb]?|[re]?([a-d])[xlh]|[re]?([sd]i|[sb]p)l?)", operand)
    return "" if not match else match[1] or match[3] or match[2] + "x"


def merge(one: Registers, other: Registers) -> Registers:
    merged: Registers = {}
    for name in one.keys() & other.keys():
        a, b = one[name], other[name]
        if isinstance(a, frozenset) and isinstance(b, frozenset):
            merged[name] = a | b
        elif a == b:
            merged[name] = a
    return merged


def signed(text: str) -> int:
    value = int(text.lstrip("$") or "0", 16)
    return value - (1 << 64) if value >= 1 << 63 else value


def raised(value: Value | None, size: int) -> Depth | None:
    return Depth(value.size - size) if isinstance(value, Depth) else None


class Step:
    """One instruction, applied to the registers that it is reached with."""

    def __init__(self, binary: Binary, site: int, registers: Registers) -> None:
        text, _, comment = PREFIXES.sub("", binary.instructions[site].text).partition("#")
        self.mnemonic, _, operands = text.strip().partition(" ")
        self.operands: list[str] = re.findall(r"(?:\(.*?\)|[^,])+", operands.strip()) or [""]
        self.reference = int(comment.split()[0], 16) if comment else None
        self.binary = binary
        self.site = site
        self.registers = dict(registers)

    def assign(self, name: str, value: Value | None) -> None:
        if name and value is not None:
            self.registers[name] = value
        else:
            self.registers.pop(name, None)

    def forget(self, names: list[str]) -> None:
        for name in names:
            self.assign(name, None)

    def value_of(self, operand: str) -> Value | None:
        if operand.startswith("$"):
            return frozenset([signed(operand)])
        if operand.endswith("(%rip)") and self.reference in self.binary.relocations:
            pointer = self.binary.relocations[self.reference]
            return pointer.symbol if pointer.kind == "R_X86_64_GLOB_DAT" else None
        return self.registers.get(register(operand))

    def result(self) -> Value | None:
        """What the instruction leaves in its last operand."""
        source, last = self.operands[0], self.operands[-1]
        old = self.registers.get(register(last))
        if not re.fullmatch(r"%(e..|r..?|r\d+d)", last):  # a part of a register keeps the rest
            return None
        if self.mnemonic == "mov":
            return self.value_of(source)
        if self.mnemonic == "xor" and source == last:
            return frozenset([0])
        address = re.fullmatch(r"(-?\w*)\((%\w+)\)", source)
        if self.mnemonic == "lea" and address:
            return raised(self.value_of(address[2]), signed(address[1]))
        if self.mnemonic in ("add", "sub") and source.startswith("$"):
            return raised(old, signed(source) if self.mnemonic == "add" else -signed(source))
        if self.mnemonic == "and" and source.startswith("$") and last == "%rsp":
            return raised(old, signed(source))  # aligning takes less than the alignment
        return None

    def compute(self) -> None:
        last = register(self.operands[-1])
        if re.match(r"push", self.mnemonic):
            self.assign("sp", raised(self.registers["sp"], -WORD))
        elif re.match(r"pop(q|fq?)?$", self.mnemonic):
            self.assign("sp", raised(self.registers["sp"], WORD))
            self.forget([last])
        elif re.match(r"leave", self.mnemonic):
            self.assign("sp", raised(self.registers.pop("bp", None), WORD))
        elif WRITES_EVERY_OPERAND.match(self.mnemonic):
            self.forget([register(operand) for operand in self.operands])
        elif WRITES_UNNAMED.match(self.mnemonic) or (
            self.mnemonic.startswith("imul") and len(self.operands) == 1
        ):
            self.forget(["ax", "cx", "dx", "si", "di", "bx" if self.mnemonic == "cpuid" else last])
        elif not WRITES_NO_OPERAND.match(self.mnemonic):
            self.assign(last, self.result())

    def target(self) -> int | str | None:
        """Where a call or a jump goes."""
        operand = self.operands[0]
        if not operand.startswith("*"):
            return self.binary.callee_at(int(operand.split()[0], 16))
        value = self.value_of(operand[1:])
        return value if isinstance(value, str) else None

    def system_calls(self) -> set[str]:
        numbers = self.registers.get("ax")
        if self.mnemonic != "syscall" or not isinstance(numbers, frozenset):
            return {"of unknown number"}
        return {SYSTEM_CALL_NAMES.get(number, str(number)) for number in numbers}

    def run(self, entry: int, depth: int, function: Function) -> list[int | None]:
        """Notes what the instruction does in `function`, and returns where it may lead."""
        following = self.binary.instructions[self.site].following
        if self.reference is not None:
            function.references.add((self.site, self.reference))
        if re.match(r"ret|ud2|hlt|int3", self.mnemonic):
            return []
        if self.mnemonic.startswith("call"):
            target = self.target()
            function.calls.add(Call(self.site, target, depth))
            self.forget(CALLER_SAVED)
            is_last = following in self.binary.functions.values()
            return [] if is_last or target in NEVER_RETURN else [following]
        if re.match(r"j|loop", self.mnemonic):
            target = self.target()
            ways = [] if self.mnemonic.startswith("jmp") else [following]
            if target == entry or (
                isinstance(target, int) and not self.binary.starts_function(target)
            ):
                return [*ways, target]
            function.calls.add(Call(self.site, target, depth - WORD))
            return ways
        if self.mnemonic in ("syscall", "sysenter", "int"):
            function.system_calls |= self.system_calls()
            self.forget(["ax", "cx", "r11"])
        else:
            self.compute()
        return [following]


def read_function(binary: Binary, entry: int) -> Function:
    function = Function()
    reached: dict[int, Registers] = {entry: {"sp": Depth(WORD)}}
    pending = [entry]
    while pending:
        site = pending.pop()
        depth = reached[site].get("sp")
        if not isinstance(depth, Depth):  # it was computed, or two paths disagree
            function.has_variable_frame = True
            continue
        function.frame = max(function.frame, depth.size)
        step = Step(binary, site, reached[site])
        for way in filter(None, step.run(entry, depth.size, function)):
            merged = merge(reached.get(way, step.registers), step.registers)
            if merged != reached.get(way):
                reached[way] = merged
                pending.append(way)
    return function
