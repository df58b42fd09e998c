"""Includes point down the table of docs/architecture.md, and it names all that there are."""

import re

from jdks import ROOT

SOURCES = ROOT / "src"


def documented():
    """Each part, from the top down, with the parts that it includes."""
    page = (ROOT / "docs" / "architecture.md").read_text(encoding="utf-8")
    rows = re.findall(r"^\| `src/(\S+)` \|.*\|(.*)\|$", page, re.MULTILINE)
    return {part: set(re.findall(r"`(.+?)`", includes)) for part, includes in rows}


def part_of(path, parts):
    """A header with no folder is one of those that each CPU has."""
    if path == "cpu.h":
        return "arch/machine.h"
    return path if path in parts else path.partition("/")[0] if "/" in path else "arch"


def found(parts):
    includes = {}
    for file in SOURCES.rglob("*.[ch]"):
        own = part_of(file.relative_to(SOURCES).as_posix(), parts)
        headers = re.findall(r'^#include "(.+)"', file.read_text(encoding="utf-8"), re.MULTILINE)
        others = {part_of(header, parts) for header in headers} - {own, "surefoot"}
        includes.setdefault(own, set()).update(others)
    return includes


def test_each_part_includes_only_parts_below_it():
    parts = list(documented())
    for part, includes in found(parts).items():
        assert part in parts, "the table needs a row for it"
        assert includes <= set(parts[parts.index(part) + 1 :]), part


def test_the_table_names_what_each_part_includes():
    assert found(documented()) == documented()
