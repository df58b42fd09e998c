"""Code that was compiled before the attach: who gets the blame, and --recompile."""

import pytest

from attaching import running, surefoot, until
from profiles import report
from test_coarse_code import FLAGS

COARSE = r"Misleading\.outer;\[inlined callees unknown\]"


@pytest.mark.long(but_on=[11, 25])
def test_compiled_method_is_blamed_until_it_is_compiled_again(jdk, classes, tmp_path):
    path = tmp_path / "out.jfr"
    with running([jdk.java, *FLAGS, "-cp", classes, "Misleading"]) as jvm:
        summary = surefoot("record", "-i", "1ms", "-d", "500ms", "-o", path, jvm).stderr
        profile = report(path)
        assert profile.matching(COARSE) > profile.matching("Misleading") / 2
        assert profile.matching(r"Misleading\.(cheap$|heavy)") == 0
        assert "Misleading.outer [inlined callees unknown]" in summary
        assert "--recompile" in summary

        path.unlink()
        surefoot("start", "-i", "1ms", "--recompile", "-o", path, jvm)
        until(lambda: jvm.samples > 300 and report(path).matching(r"\.heavy") > 300)
        surefoot("stop", jvm)
        surefoot("record", "-i", "1ms", "-d", "300ms", "-o", path, jvm)
        profile = report(path)
        assert profile.matching(r"Misleading\.outer;Misleading\.heavy") > 0
        assert profile.matching(COARSE) == 0
        assert "surefoot: " not in jvm.end()
