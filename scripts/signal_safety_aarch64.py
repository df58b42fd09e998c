"""What aarch64's instructions do, in objdump's syntax."""

from __future__ import annotations

import re
from typing import ClassVar

from signal_safety_binary import WORD
from signal_safety_paths import Address, Depth, Step, Value, Ways, only_constant, raised, signed

WRITES_NO_OPERAND = re.compile(r"f?c?cm[pn]e?$|tst|msr")
WRITES_BEFORE_MEMORY = re.compile(r"ld|swp|cas|stl?x")


def register(operand: str) -> str:
    """One name for both widths of a register: "x3" for x3 and w3; "" for other operands."""
    return "sp" if operand == "sp" else f"x{operand[1:]}" if re.match(r"[wx]\d+$", operand) else ""


def number(operand: str) -> int:
    return signed(int(operand.lstrip("#"), 0))


class Aarch64(Step):
    NAME = "aarch64"
    MACHINE = "AArch64"
    # The compiler reads another only if it knows that the callee keeps it.
    CHANGED_BY_CALL: ClassVar = ["x0", "x1", "x30"]
    SYSTEM_CALL_NAMES: ClassVar = {
        56: "openat",
        57: "close",
        63: "read",
        113: "clock_gettime",
        132: "sigaltstack",
        134: "rt_sigaction",
        135: "rt_sigprocmask",
        178: "gettid",
        98: "futex",
        270: "process_vm_readv",
    }

    def value_of(self, operand: str) -> Value | None:
        if operand.startswith("#"):
            return frozenset([number(operand)])
        return self.registers.get(register(operand))

    def add(self, sign: int, first: str, second: str, shift: str = "lsl #0") -> Value | None:
        base, other = self.value_of(first), self.value_of(second)
        size = only_constant(other) if shift.startswith("lsl") else None
        if size is None:
            return self.added(base, other) if sign > 0 and first != "sp" else None
        size = sign * size << number(shift.split()[1])
        if second.startswith("#") or isinstance(base, Depth):
            return self.displaced(base, size)
        return self.added(base, None)

    def result(self, mnemonic: str, sources: list[str]) -> Value | None:
        if mnemonic == "mov":
            return self.value_of(sources[0])
        if mnemonic in ("adr", "adrp"):
            address = int(sources[0].split()[0], 16)
            return self.refer_to(address) if mnemonic == "adr" else Address(address)
        if mnemonic in ("add", "sub"):
            return self.add(1 if mnemonic == "add" else -1, *sources)
        return None

    def access(self, mnemonic: str, operands: list[str], at: int) -> None:
        """For an instruction whose operand number `at` is in memory."""
        base, *rest = operands[at].strip("[]!").split(", ")
        offset = number(rest[0]) if rest and rest[0].startswith("#") else 0
        place = self.displaced(self.value_of(base), offset)
        if operands[at].endswith("!"):
            self.assign(register(base), place)
        elif operands[at + 1 :]:
            self.assign(register(base), self.add(1, base, operands[at + 1]))
        for index, operand in enumerate(operands[:at]):
            word = raised(place, index * WORD) if index else place
            if mnemonic in ("ldr", "ldur", "ldp"):
                self.assign(register(operand), self.loaded_from(word))
            elif WRITES_BEFORE_MEMORY.match(mnemonic):
                self.forget([register(operand)])
            elif mnemonic.startswith("st"):
                self.store(word, self.value_of(operand))

    def compute(self, mnemonic: str, operands: list[str]) -> None:
        in_memory = [at for at, operand in enumerate(operands) if operand.startswith("[")]
        if in_memory:
            self.access(mnemonic, operands, in_memory[0])
        elif operands and register(operands[0]) and not WRITES_NO_OPERAND.match(mnemonic):
            self.assign(register(operands[0]), self.result(mnemonic, operands[1:]))

    def run(self) -> Ways:
        mnemonic, _, rest = self.text.partition("//")[0].strip().partition("\t")
        operands = [part.strip() for part in re.findall(r"(?:\[.*?\]|[^,])+", rest)]
        if re.match(r"ret|brk|udf|hlt", mnemonic):
            return []
        if mnemonic == "bl":
            return self.call(self.callee_named(operands[0]))
        if mnemonic.startswith("blr"):
            return self.call(self.callee_in(self.value_of(operands[0])))
        if re.match(r"br(a[ab]z?)?$", mnemonic):
            return self.jump(self.callee_in(self.value_of(operands[0])), False)
        if re.match(r"b$|bc?\.|[ct]bn?z", mnemonic):
            return self.jump(self.callee_named(operands[-1]), mnemonic != "b")
        if mnemonic == "svc":
            return self.system_call(self.registers.get("x8"), ["x0"])
        self.compute(mnemonic, operands)
        return [self.following]
