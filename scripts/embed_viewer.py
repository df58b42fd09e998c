"""Joins viewer/ into one page, and writes it as C. usage: embed_viewer.py VIEWER OUTPUT

The modules become one script, so their top-level names must all differ."""

import base64
import hashlib
import re
import sys
from graphlib import TopologicalSorter
from pathlib import Path

IMPORT = re.compile(r'^import \{[^}]*\} from "\./(\w+\.js)";\n', re.MULTILINE)


def joined_modules(viewer: Path) -> str:
    sources = {path.name: path.read_text("utf-8") for path in sorted(viewer.glob("*.js"))}
    order = TopologicalSorter({name: IMPORT.findall(text) for name, text in sources.items()})
    return "".join(IMPORT.sub("", sources[name]) for name in order.static_order())


def policy_source(text: str) -> str:
    """What lets this text, and no other, run under a content security policy."""
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"


def page(viewer: Path) -> str:
    script, style = joined_modules(viewer), (viewer / "style.css").read_text("utf-8")
    parts = {
        "SCRIPT_HASH": policy_source(script),
        "STYLE_HASH": policy_source(style),
        '<script type="module" src="main.js"></script>': f'<script type="module">{script}</script>',
        '<link rel="stylesheet" href="style.css">': f"<style>{style}</style>",
    }
    template = (viewer / "page.html").read_text("utf-8")
    return re.sub("|".join(map(re.escape, parts)), lambda match: parts[match[0]], template)


def c_string(name: str, text: str) -> str:
    lines = ("".join(f"\\{byte:o}" for byte in line) for line in text.encode().splitlines(True))
    return f"const char {name}[] =\n" + "\n".join(f'"{line}"' for line in lines) + ";\n"


def main() -> None:
    viewer, output = map(Path, sys.argv[1:])
    before, after = page(viewer).split("<!-- data -->\n")
    output.write_text(c_string("viewer_before_data", before) + c_string("viewer_after_data", after))


if __name__ == "__main__":
    main()
