"""What x86-64's instructions do, in objdump's AT&T syntax."""

from __future__ import annotations

import re
from typing import ClassVar

from signal_safety_binary import WORD, Binary, Function
from signal_safety_paths import Address, Registers, Step, Value, Ways, raised, signed

PREFIXES = re.compile(r"^((bnd|notrack|lock|rep\w*|data16|addr32|[cd]s|rex\S*) +)+")
WRITES_NO_OPERAND = re.compile(r"(cmp|test|bt|nop)[bwlq]?$|prefetch")
WRITES_UNNAMED = re.compile(
    r"(i?div|mul|movs|stos|lods|scas|cmps)[bwlq]?$|c(ltq|ltd|qto|wtl|btw|wtd|puid)|cmpxchg|rdtsc"
)
WRITES_EVERY_OPERAND = re.compile(r"xchg|xadd|mulx")


def register(operand: str) -> str:
    """One name for all widths of a register: "ax" for %rax, %eax and %al; "" for other operands."""
    match = re.fullmatch(r"%(?:(r\d+)[dwb]?|[re]?([a-d])[xlh]|[re]?([sd]i|[sb]p)l?)", operand)
    return "" if not match else match[1] or match[3] or match[2] + "x"


def number(text: str) -> int:
    return signed(int(text.lstrip("$") or "0", 16))


class X86(Step):
    NAME = "x86_64"
    MACHINE = "Advanced Micro Devices X86-64"
    RED_ZONE = 128
    PUSHED_BY_CALL = WORD
    CHANGED_BY_CALL: ClassVar = ["ax", "cx", "dx", "si", "di", "r8", "r9", "r10", "r11"]
    SYSTEM_CALL_NAMES: ClassVar = {
        0: "read",
        3: "close",
        13: "rt_sigaction",
        14: "rt_sigprocmask",
        131: "sigaltstack",
        186: "gettid",
        202: "futex",
        228: "clock_gettime",
        257: "openat",
        310: "process_vm_readv",
    }

    def __init__(self, binary: Binary, function: Function, site: int, registers: Registers) -> None:
        super().__init__(binary, function, site, registers)
        text, _, comment = PREFIXES.sub("", self.text).partition("#")
        self.mnemonic, _, operands = text.strip().partition(" ")
        self.operands: list[str] = re.findall(r"(?:\(.*?\)|[^,])+", operands.strip()) or [""]
        self.reference: Address | None = (
            self.refer_to(int(comment.split()[0], 16)) if comment else None
        )

    def value_of(self, operand: str) -> Value | None:
        if operand.startswith("$"):
            return frozenset([number(operand)])
        if operand.endswith("(%rip)"):
            return self.loaded_from(self.reference)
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
            return raised(self.value_of(address[2]), number(address[1]))
        if self.mnemonic in ("add", "sub") and source.startswith("$"):
            return raised(old, number(source) if self.mnemonic == "add" else -number(source))
        if self.mnemonic == "and" and source.startswith("$") and last == "%rsp":
            return raised(old, number(source))  # aligning takes less than the alignment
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
        if operand.startswith("*"):
            return self.callee_in(self.value_of(operand[1:]))
        return self.callee_named(operand)

    def run(self) -> Ways:
        if re.match(r"ret|ud2|hlt|int3", self.mnemonic):
            return []
        if self.mnemonic.startswith("call"):
            return self.call(self.target())
        if re.match(r"j|loop", self.mnemonic):
            return self.jump(self.target(), not self.mnemonic.startswith("jmp"))
        if self.mnemonic in ("syscall", "sysenter", "int"):
            numbers = self.registers.get("ax") if self.mnemonic == "syscall" else None
            return self.system_call(numbers, ["ax", "cx", "r11"])
        self.compute()
        return [self.following]
