"""Prints the man page of the command that the arguments name: its help, set in roff."""

import re
import sys
from collections.abc import Iterator

from command_help import EVENTS, OPTION, Command, Option


def roff(text: str) -> str:
    """One line of plain text."""
    return r"\&" + text.replace("\\", r"\e").replace("-", r"\-").replace("'", r"\(aq")


def entry(line: str) -> list[str]:
    if match := OPTION.match(line):
        option = Option(*match.groups(""))
        term = rf"\fB{roff(', '.join(option.spellings))}\fR \fI{roff(option.value)}\fR"
        return [".TP", term, roff(option.help)]
    if match := EVENTS.match(line):
        return [".TP", rf"\fB{roff(match[1])}\fR", roff(match[2])]
    return [".PP", roff(line.strip())]


def description(lines: list[str], subcommands: list[str]) -> Iterator[str]:
    yield ".SH DESCRIPTION"
    for line in lines:
        first, _, rest = line.partition(" ")
        yield f".PP\n.B {first}\n{roff(rest)}" if first in subcommands else roff(line)


def section(paragraph: str) -> list[str]:
    heading, *lines = paragraph.splitlines()
    if heading.endswith(":"):
        return [f".SS {roff(heading[:-1])}", *(text for line in lines for text in entry(line))]
    if heading.startswith("Examples:"):
        return [".SH EXAMPLES", ".nf", *map(roff, re.findall("surefoot .+", paragraph)), ".fi"]
    title = ".SH EXIT STATUS" if heading.startswith("The exit status") else ".PP"
    return [title, *map(roff, paragraph.splitlines())]


def page(command: Command) -> Iterator[str]:
    _, overview, *paragraphs = command.help.split("\n\n")
    yield f'.TH SUREFOOT 1 "" "{command.ask("--version").strip()}"'
    yield from (".nh", ".ad l", ".SH NAME", r"surefoot \- profile a JVM, and take its stacks")
    yield ".SH SYNOPSIS"
    yield "\n.br\n".join(f".B surefoot\n{roff(usage)}" for usage in command.usages)
    yield from description(overview.splitlines(), [each.name for each in command.subcommands])
    yield ".SH OPTIONS"
    for paragraph in paragraphs:
        yield from section(paragraph)


if __name__ == "__main__":
    print(*page(Command(sys.argv[1:])), sep="\n")
