"""What the `surefoot` command says of itself, so that no manual repeats its options."""

import re
import subprocess
from dataclasses import dataclass
from functools import cached_property

OPTION = re.compile(r"^ +(?:-(\w), )?--([\w-]+)(?: ([A-Z][A-Z,=]+))? +(.+)$", re.MULTILINE)
EVENTS = re.compile(r"^  (\w[\w, ]*?)  +(.+)$", re.MULTILINE)


@dataclass(frozen=True)
class Option:
    letter: str  # this and `value` may be empty
    name: str
    value: str
    help: str

    @property
    def spellings(self) -> list[str]:
        return [f"-{self.letter}", f"--{self.name}"] if self.letter else [f"--{self.name}"]


@dataclass(frozen=True)
class Subcommand:
    name: str
    operands: str
    options: list[Option]

    @property
    def takes_jvm(self) -> bool:
        return "PID" in self.operands

    @property
    def takes_files(self) -> bool:
        return bool(self.operands) and not self.takes_jvm


@dataclass
class Command:
    words: list[str]  # an emulator may come first

    def ask(self, *arguments: str, check: bool = True) -> str:
        result = subprocess.run([*self.words, *arguments], capture_output=True, check=check)
        return (result.stdout + result.stderr).decode()

    @cached_property
    def help(self) -> str:
        return self.ask("--help")

    @property
    def usages(self) -> list[str]:
        """Each way to call it, without its name."""
        return re.findall(r"surefoot (.+)", self.help.split("\n\n")[0])

    @property
    def events(self) -> list[str]:
        return [name for names, _ in EVENTS.findall(self.help) for name in names.split(", ")]

    def takes(self, subcommand: str, option: Option) -> bool:
        """The help does not say in full. The call is wrong in any case, so nothing runs."""
        wrong = f"--{option.name}" if option.value else f"--{option.name}=x"
        return f"is not for {subcommand}" not in self.ask(subcommand, wrong, check=False)

    @cached_property
    def subcommands(self) -> list[Subcommand]:
        options = [Option(*fields) for fields in OPTION.findall(self.help)]
        return [
            Subcommand(name, usage[2], [option for option in options if self.takes(name, option)])
            for line in self.usages
            if (usage := re.fullmatch(r"(\w+(?: \| \w+)*) ?(.*)", line))
            for name in usage[1].split(" | ")
        ]
