"""The page sizes that distributions use on both CPUs."""

import re

import pytest

from jdks import CPU, run

each_page_size = pytest.mark.parametrize("page", [4096, 65536])


def set_page_size(monkeypatch, jdk, page):
    if (CPU, page) == ("ppc64le", 65536) and jdk.version != 17:
        pytest.skip("with such pages, qemu 7.2 cannot start the programs of Debian unstable")
    monkeypatch.setenv("QEMU_PAGESIZE", str(page))
    with monkeypatch.context() as briefly:
        briefly.setenv("QEMU_SET_ENV", "LD_SHOW_AUXV=1")
        shown = run([jdk.java, "-fullversion"]).stdout
    assert re.findall(r"AT_PAGESZ: +(\d+)", shown)[0] == str(page)
