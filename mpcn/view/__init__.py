"""Numbers in, pictures out. The linked view in scripts/ is drawn by the browser: in the app, notebooks and files."""

import re
from pathlib import Path
from typing import Any

import jinja2
import msgspec

from mpcn.view.style import COLOURS

_HERE = Path(__file__).with_name("scripts")
# Each needs only those before it.
_MODULES = "dom grid matching cards word_map reading map waterfall explorer temperatures lesson main"
_LINKING = re.compile(r"^import [^;]+;\n|^export (?=function|const)", re.MULTILINE)

STYLE = (_HERE / "view.css").read_text("utf-8")
# One script, since neither a component nor an offline file can import a neighbour. It defines `show`.
SCRIPT = "\n".join(_LINKING.sub("", (_HERE / f"{name}.js").read_text("utf-8")) for name in _MODULES.split())


def encoded(content: dict[str, Any]) -> str:
    """As the script reads it. A scene holds only numbers, so the colours join it here."""
    return msgspec.json.encode(content | {"colours": COLOURS}, enc_hook=lambda array: array.tolist()).decode()


def offline_page(**values: Any) -> str:
    template = jinja2.Template(
        (_HERE / "page.html").read_text("utf-8"), autoescape=True, undefined=jinja2.StrictUndefined
    )
    return template.render(script=SCRIPT, style=STYLE, **values)
