"""A linked library as binutils shows it. Nothing here depends on the CPU."""

from __future__ import annotations

import os
import re
import subprocess
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

WORD = 8
TOOLS = ["objdump", "readelf", "addr2line"]
PLT_STUB = re.compile(r"(.*)@plt|\w+\.plt_call\.([^@]*).*")  # the second is ppc64le's


class Instruction(NamedTuple):
    text: str
    following: int | None  # the address of the next one


class Relocation(NamedTuple):
    kind: str
    symbol: str  # empty for an address within the library, which is then the addend
    addend: int


class Call(NamedTuple):
    site: int
    target: int | str | None  # a function's address, an import's name, or None for a pointer
    stack: int  # the caller's bytes that are in use meanwhile: 0 in a tail call


@dataclass
class Function:
    """What is found in one function, with its cold parts."""

    entry: int
    frame: int = 0  # the most stack that it holds, with its return address
    calls: set[Call] = field(default_factory=set)
    system_calls: set[str] = field(default_factory=set)
    references: set[int] = field(default_factory=set)  # the addresses that it uses
    called_slots: set[int] = field(default_factory=set)  # of the GOT
    has_variable_frame: bool = False


class Binary:
    def __init__(self, path: Path, tools: dict[str, str]) -> None:
        self.tools = tools
        self.path = path
        self.labels: dict[int, str] = {}
        self.instructions: dict[int, Instruction] = {}
        self._read_code()
        tables = self._tool(
            "readelf", "--wide", "--file-header", "--sections", "--dynamic", "--relocs", "--syms"
        )
        self.got = {
            slot
            for start, size in re.findall(
                r"\] \.(?:got|got\.plt|plt) +\w+ +(\w+) \w+ (\w+)", tables
            )
            for slot in range(int(start, 16), int(start, 16) + int(size, 16), WORD)
        }
        self.machine: str = re.findall(r"Machine: +(.*)", tables)[0]
        self.binds_now = bool(re.search(r"\(FLAGS(_1)?\).*NOW\b|\(BIND_NOW\)", tables))
        self.relocations = {
            int(slot, 16): Relocation(kind, symbol, int(addend, 16))
            for slot, kind, symbol, addend in re.findall(
                r"^(\w+) +\w+ (R_\w+) +(?:\w+ ([^@ ]+)\S* [+-] )?(\w+)$", tables, re.MULTILINE
            )
        }
        self.functions: dict[str, int] = {}
        self.objects: list[range] = []
        self.object_names: dict[str, int] = {}
        self._read_symbols(tables)

    def _tool(self, name: str, *arguments: str) -> str:
        environment = {**os.environ, "LC_ALL": "C"}
        command = [self.tools[name], *arguments, str(self.path)]
        return subprocess.check_output(command, env=environment, text=True)

    def _read_code(self) -> None:
        listing = self._tool("objdump", "--disassemble", "--wide", "--no-show-raw-insn")
        for at, name in re.findall(r"^(\w+) <(.*)>:$", listing, re.MULTILINE):
            self.labels[int(at, 16)] = name
        following = None
        for at, text in reversed(re.findall(r"^ *([0-9a-f]+):\t(.*)", listing, re.MULTILINE)):
            self.instructions[int(at, 16)] = Instruction(text, following)
            following = int(at, 16)

    def _read_symbols(self, tables: str) -> None:
        row = r"^ *\d+: (\w+) +(\w+) (FUNC|OBJECT) .* (\d+|UND) ([^@\s]+)"
        for value, size, kind, section, name in re.findall(row, tables, re.MULTILINE):
            address = int(value, 16)
            if kind == "OBJECT":
                self.object_names[name] = address
                self.objects.append(range(address, address + int(size, 0)))
            elif section != "UND":
                self.functions[name] = address

    def clones_of(self, name: str) -> list[int]:
        """The function, and the copies that the compiler names NAME.lto_priv.0 and the like."""
        return [
            address
            for symbol, address in self.functions.items()
            if symbol.split(".")[0] == name and self.starts_function(address)
        ]

    def starts_function(self, address: int) -> bool:
        return address in self.labels and ".cold" not in self.labels[address]

    def callee_at(self, address: int) -> int | str:
        """An import's name for its entry in the PLT, otherwise the address."""
        stub = PLT_STUB.fullmatch(self.labels.get(address, ""))
        return stub[1] or stub[2] if stub else address

    def is_in_got(self, address: int) -> bool:
        return address in self.relocations and address in self.got

    def pointers_at(self, address: int) -> list[Relocation]:
        """The pointers that code can get from this address: all those in the object there."""
        if address in self.instructions:
            return []
        extent = next((o for o in self.objects if address in o), range(address, address + WORD))
        return [pointer for slot, pointer in self.relocations.items() if slot in extent]

    def source_of(self, site: int) -> str:
        """The source function of an instruction, which stays the same whatever is inlined."""
        return re.split(r"[.\n]", self._tool("addr2line", "--functions", f"{site:x}", "--exe"))[0]
