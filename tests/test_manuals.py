"""The installed man page, and each shell's completion, as keys typed at a terminal."""

import os
import pty
import re
import select

import pytest

from attaching import resident, running, started
from embedding import unpack_tarball
from jdks import run

# Each defines `surefoot` to show its arguments, except for the completion's own call of `list`.
SHOW = '[ "$1" = list ] && command surefoot list || echo "<$*>"'
SHELLS = {
    "bash": (
        ["bash", "--norc"],
        f"source $SHARE/bash-completion/completions/surefoot.bash; surefoot() {{ {SHOW}; }}",
    ),
    "zsh": (
        ["zsh", "--no-rcs"],
        "fpath+=$SHARE/zsh/site-functions; autoload compinit; compinit -uD; "
        f"surefoot() {{ {SHOW}; }}",
    ),
    "fish": (
        ["fish", "--no-config"],
        "source $SHARE/fish/vendor_completions.d/surefoot.fish; function surefoot; "
        + SHOW.replace("$1", "$argv[1]").replace("$*", "$argv")
        + "; end",
    ),
}
COMPLETIONS = {
    "rec\t": "record",
    "record --jst\t": "record --jstackdepth",
    "diff --fa\t": "diff --fail-above",
    "record --fa\t": "record --fa",
    "record -e al\t": "record -e alloc",
    "record --event=wa\t": "record --event=wall",
    "record -e cpu,wa\t": "record -e cpu,wall",
    "record -o ap\t": "record -o app.jfr",
    "record -i ap\t": "record -i ap",
    "record -- cat ap\t": "record -- cat app.jfr",
    "report ap\t": "report app.jfr",
    "stacks ap\t": "stacks ap",
}


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    return unpack_tarball(tmp_path_factory.mktemp("manuals") / "surefoot")


def test_man_page_has_every_word_of_the_help(prefix):
    page = run(
        ["man", "--warnings", "--manpath", prefix / "share" / "man", "surefoot"],
        env={"LC_ALL": "C", "MANWIDTH": "200"},
    )
    assert page.stderr == ""
    words = iter(page.stdout.split())
    help_text = run([prefix / "bin" / "surefoot", "--help"]).stdout
    for word in re.sub(r"Usage:|Examples:|:$", "", help_text, flags=re.M).split():
        assert word in words  # and so in the same order


def type_line(terminal, keys):
    """Returns the arguments that `surefoot` got."""
    os.write(terminal, f"surefoot {keys}\r".encode())
    output = ""
    while not (shown := re.search(r"<([^$<>]*)>\r", output)):
        assert select.select([terminal], [], [], 30)[0], output
        output += os.read(terminal, 4096).decode(errors="replace")
    return shown[1]


@pytest.mark.parametrize("shell", SHELLS)
def test_shell_completes(shell, prefix, classes, tmp_path):
    command, setup = SHELLS[shell]
    (tmp_path / "app.jfr").touch()
    path = f"{prefix}/bin:{os.environ['PATH']}"
    env = {"PATH": path, "SHARE": f"{prefix}/share", "HOME": str(tmp_path), "TERM": "vt100"}
    terminal, other_end = pty.openpty()
    ends = dict.fromkeys(("stdin", "stdout", "stderr"), other_end)
    with (
        running(resident(classes)) as jvm,
        started(
            ["sh", "-c", 'exec "$@" <>"$(tty)"', "sh", *command], env=env, cwd=tmp_path, **ends
        ),
    ):
        os.write(terminal, f"{setup}\r".encode())
        assert type_line(terminal, "ready") == "ready"
        for keys, expected in COMPLETIONS.items():
            assert type_line(terminal, keys).rstrip("=") == expected
        # Other tests have JVMs too, so type the whole PID. Only one that is known gets a space.
        assert type_line(terminal, f"stacks {jvm}\tx") == f"stacks {jvm} x"
    os.close(terminal)
    os.close(other_end)
