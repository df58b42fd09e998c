"""The page sizes that distributions use on both CPUs."""

import re

import pytest

from jdks import run

each_page_size = pytest.mark.parametrize("page", [4096, 65536])


def set_page_size(monkeypatch, jdk, page):
    monkeypatch.setenv("QEMU_PAGESIZE", str(page))
    with monkeypatch.context() as briefly:
        briefly.setenv("QEMU_SET_ENV", "LD_SHOW_AUXV=1")
        shown = run([jdk.java, "-fullversion"]).stdout
    assert re.findall(r"AT_PAGESZ: +(\d+)", shown)[0] == str(page)
