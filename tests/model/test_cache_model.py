"""Has spin check the frame cache's protocol under C11's weak ordering."""

import re
import shutil
from pathlib import Path

import pytest

from jdks import ROOT, run

HERE = Path(__file__).parent
MODEL = (HERE / "cache.pml").read_text()
SOURCE = "".join((ROOT / "src" / "safe" / name).read_text() for name in ("cache.h", "cache.c"))
ORDERED = list(re.finditer(r"(\w+)\((?:(\w+), )?(acquire|release)\b", MODEL))
KINDS = {"load": "load", "store": "store", "compare": "swap", "thread": "fence"}


def body(text, name):
    return re.search(rf"^\w.*\b{name}\([^;{{]*\)\s*{{\n((?:.*\n)*?)}}", text, re.MULTILINE)[1]


def accesses_in_source(function):
    """Each as (kind, field, order). The payload is copied, which orders nothing."""
    pattern = r"atomic_([a-z]+)\w*\((?:&[\w.]+->(\w+))?[^;]*?memory_order_(\w+)"
    pattern += r"|memcpy\((line->)?payload|(sf_cache_open|sf_cache_is_hit)\("
    accesses = []
    for kind, field, order, to_line, callee in re.findall(pattern, body(SOURCE, function)):
        if callee:
            accesses += accesses_in_source(callee)
        elif kind:
            accesses.append((KINDS[kind], field.upper(), order))
        else:
            accesses.append(("store" if to_line else "load", "PAYLOAD", "relaxed"))
    return accesses


@pytest.mark.parametrize("function", ["sf_cache_get", "sf_cache_put"])
def test_the_model_has_the_accesses_of_the_source(function):
    in_model = re.findall(r"(load|store|swap|fence)\((?:(\w+), )?(\w+)", body(MODEL, function))
    assert len(in_model) >= 6
    assert in_model == accesses_in_source(function)


@pytest.fixture
def verify(tmp_path):
    """Returns what a search of every state says of a model."""

    def search(model):
        shutil.copy(HERE / "memory.pml", tmp_path)
        (tmp_path / "cache.pml").write_text(model)
        assert run(["spin", "-a", "cache.pml"], cwd=tmp_path).stdout == ""
        run(["gcc", "-w", "-DSAFETY", "-DNOREDUCE", "pan.c", "-o", "pan"], cwd=tmp_path)
        return run([tmp_path / "pan", "-n", "-w20"], cwd=tmp_path).stdout

    return search


def test_a_hit_is_one_whole_entry_and_nobody_waits(verify):
    report = verify(MODEL)
    assert "errors: 0\n" in report
    assert not re.search("too small|not completed", report)


@pytest.mark.parametrize("access", ORDERED, ids=lambda match: "-".join(match.groups("any")))
def test_each_order_is_needed(verify, access):
    weakened = MODEL[: access.start(3)] + "relaxed" + MODEL[access.end(3) :]
    assert "assertion violated ((stamp==payload)" in verify(weakened)
