"""Numbers in, pictures out. The picture in scripts/ is drawn by the browser: in the app, notebooks and files."""

import re
from graphlib import TopologicalSorter
from pathlib import Path
from typing import Any

import msgspec

from mpcn.view.style import COLOURS

SCRIPTS = Path(__file__).with_name("scripts")
_LINKING = re.compile(r"^import [^;]+;\n|^export (?=async|function|const)|^export \{\};", re.MULTILINE)
_NEIGHBOUR = re.compile(r'^import [^;]+ from "\./(\w+\.js)";', re.MULTILINE)


def unlinked(source: str) -> str:
    return _LINKING.sub("", source)


def _script() -> str:
    """Every module in one, since neither a component nor an offline file can import a neighbour."""
    sources = {path.name: path.read_text("utf-8") for path in sorted(SCRIPTS.glob("*.js"))}
    order = TopologicalSorter({name: _NEIGHBOUR.findall(source) for name, source in sources.items()}).static_order()
    return "\n".join(unlinked(sources[name]) for name in order)


SCRIPT = _script()
STYLE = (SCRIPTS / "view.css").read_text("utf-8")


def encoded(content: dict[str, Any]) -> str:
    """As the script reads it. A scene holds only numbers, so the colours join it here."""
    return msgspec.json.encode(content | {"colours": COLOURS}, enc_hook=lambda array: array.tolist()).decode()
