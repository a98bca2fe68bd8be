"""The linked view, which the browser draws: in the app, in a notebook and in offline files."""

import re
from pathlib import Path

_HERE = Path(__file__).parent
# Each needs only those before it.
_MODULES = "dom grid matching cards word_map reading map waterfall explorer temperatures lesson main"
_LINKING = re.compile(r"^import [^;]+;\n|^export (?=function|const)", re.MULTILINE)

STYLE = (_HERE / "view.css").read_text("utf-8")
# One script, since neither a component nor an offline file can import a neighbour. It defines `show`.
SCRIPT = "\n".join(_LINKING.sub("", (_HERE / f"{name}.js").read_text("utf-8")) for name in _MODULES.split())
