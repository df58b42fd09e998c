"""Follows every path through a function. Each CPU's module says what its instructions do.

It tracks just enough of the registers to know the stack's depth at each instruction, the number of
each system call, the addresses that the code forms, and the function that a register holds.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar, Optional, Union

from signal_safety_binary import Binary, Call, Function
from signal_safety_rules import NEVER_RETURN


@dataclass(frozen=True)
class Depth:
    """An address in the stack, this many bytes below the caller's stack pointer."""

    size: int


@dataclass(frozen=True)
class Address:
    """An address in the library, to which an index may have been added."""

    value: int


@dataclass(frozen=True)
class Linked:
    """What the loader has put in this slot of the GOT."""

    slot: int


# A set has the constants that the register may hold. Unknown registers are left out.
Value = Union[Depth, Address, Linked, frozenset[int]]  # noqa: UP007 - must run on Python 3.9
Registers = dict[str, Value]
Ways = list[Optional[int]]  # noqa: UP045 - likewise


def merge(one: Registers, other: Registers) -> Registers:
    merged: Registers = {}
    for name in one.keys() & other.keys():
        a, b = one[name], other[name]
        if isinstance(a, frozenset) and isinstance(b, frozenset):
            merged[name] = a | b
        elif a == b:
            merged[name] = a
    return merged


def signed(value: int) -> int:
    return value - (1 << 64) if value >= 1 << 63 else value


def only_constant(value: Value | None) -> int | None:
    return min(value) if isinstance(value, frozenset) and len(value) == 1 else None


def raised(value: Value | None, size: int) -> Depth | None:
    return Depth(value.size - size) if isinstance(value, Depth) else None


class Step(ABC):
    """One instruction, applied to the registers that it is reached with. It notes what it finds in
    `function`. The stack pointer is named "sp"."""

    NAME: ClassVar[str]
    MACHINE: ClassVar[str]  # as readelf names it
    RED_ZONE: ClassVar[int] = 0  # what any function may use below its stack pointer
    PUSHED_BY_CALL: ClassVar[int] = 0
    CHANGED_BY_CALL: ClassVar[list[str]]
    SYSTEM_CALL_NAMES: ClassVar[dict[int, str]]

    def __init__(self, binary: Binary, function: Function, site: int, registers: Registers) -> None:
        self.binary = binary
        self.function = function
        self.site = site
        self.text, self.following = binary.instructions[site]
        self.registers = dict(registers)
        depth = registers["sp"]
        assert isinstance(depth, Depth)
        self.depth = depth.size

    @abstractmethod
    def run(self) -> Ways:
        """Returns where the instruction may lead."""

    def assign(self, name: str, value: Value | None) -> None:
        if name and value is not None:
            self.registers[name] = value
        else:
            self.registers.pop(name, None)

    def forget(self, names: list[str]) -> None:
        for name in names:
            self.assign(name, None)

    def refer_to(self, address: int) -> Address:
        self.function.references.add(address)
        return Address(address)

    def displaced(self, base: Value | None, offset: int) -> Value | None:
        """A register plus a constant. Where that is in the library, the code refers to it."""
        if isinstance(base, Linked):
            pointer = self.binary.relocations[base.slot]
            base = None if pointer.symbol else Address(pointer.addend)
        if isinstance(base, Address):
            return self.refer_to(base.value + offset)
        return raised(base, offset)

    def added(self, one: Value | None, other: Value | None) -> Value | None:
        """The sum of two registers. A table's address stands for each of its elements."""
        if isinstance(one, Depth) and (size := only_constant(other)) is not None:
            return raised(one, size)
        tables = [self.displaced(v, 0) for v in (one, other) if isinstance(v, (Address, Linked))]
        return tables[0] if tables else None

    def store(self, place: Value | None, value: Value | None) -> None:
        """The compiler may spill an address, so a slot of the frame is kept like a register."""
        if isinstance(place, Depth):
            self.assign(str(place), value if isinstance(value, (Address, Linked)) else None)

    def loaded_from(self, place: Value | None) -> Value | None:
        if isinstance(place, Address) and self.binary.is_in_got(place.value):
            return Linked(place.value)
        return self.registers.get(str(place))

    def callee_in(self, value: Value | None) -> int | str | None:
        if not isinstance(value, Linked):
            return None
        pointer = self.binary.relocations[value.slot]
        if not pointer.symbol and not self.binary.starts_function(pointer.addend):
            return None
        self.function.called_slots.add(value.slot)
        return pointer.symbol or pointer.addend

    def callee_named(self, operand: str) -> int | str:
        """For an operand such as "7a0 <name+0x8>"."""
        return self.binary.callee_at(int(operand.split()[0], 16))

    def call(self, target: int | str | None) -> Ways:
        self.function.calls.add(Call(self.site, target, self.depth))
        self.forget(self.CHANGED_BY_CALL)
        is_last = self.following in self.binary.functions.values()
        return [] if is_last or target in NEVER_RETURN else [self.following]

    def jump(self, target: int | str | None, is_conditional: bool) -> Ways:
        ways = [self.following] if is_conditional else []
        if isinstance(target, int) and (
            target == self.function.entry or not self.binary.starts_function(target)
        ):
            return [*ways, target]
        self.function.calls.add(Call(self.site, target, self.depth - self.PUSHED_BY_CALL))
        return ways

    def system_call(self, numbers: Value | None, changed: list[str]) -> Ways:
        self.function.system_calls |= (
            {self.SYSTEM_CALL_NAMES.get(number, str(number)) for number in numbers}
            if isinstance(numbers, frozenset)
            else {"of unknown number"}
        )
        self.forget(changed)
        return [self.following]


def read_function(cpu: type[Step], binary: Binary, entry: int) -> Function:
    function = Function(entry)
    reached: dict[int, Registers] = {entry: {"sp": Depth(cpu.PUSHED_BY_CALL)}}
    pending = [entry]
    while pending:
        site = pending.pop()
        if not isinstance(reached[site].get("sp"), Depth):  # it was computed, or two paths disagree
            function.has_variable_frame = True
            continue
        step = cpu(binary, function, site, reached[site])
        function.frame = max(function.frame, step.depth)
        for way in filter(None, step.run()):
            merged = merge(reached.get(way, step.registers), step.registers)
            if merged != reached.get(way):
                reached[way] = merged
                pending.append(way)
    return function
