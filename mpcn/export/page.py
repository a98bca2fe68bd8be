"""The view, and the lesson, as one HTML file that needs no network."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import jinja2

from mpcn.charts import view
from mpcn.charts.view.scene import encoded, scene
from mpcn.explain.output import Output

_TEMPLATE = jinja2.Template(
    Path(__file__).with_suffix(".html").read_text("utf-8"), autoescape=True, undefined=jinja2.StrictUndefined
)


def _views(output: Output, drawn: dict[str, Any], lesson: bool) -> list[dict[str, Any]]:
    state = {"pointer": min(output.force, default=output.quoted_pointer)}
    contents: dict[str, Any] = {"explorer": {"scene": drawn}}
    if lesson:
        contents["lesson"] = {"scene": drawn, "steps": list(map(asdict, output.steps(state["pointer"])))}
    return [{"kind": kind, "content": encoded(content), "state": state} for kind, content in contents.items()]


def render(
    outputs: Sequence[Output], originals: dict[str, Output], caption: str, caveats: Sequence[str], lesson: bool
) -> str:
    """`originals` are by name, for the outputs that have been changed."""
    sections = []
    for output in outputs:
        drawn = scene(output, caption, before=originals.get(output.about.name), shadings=list(output.about.shadings))
        question = output.about.question.format(*(f"\u2068{output.name(side)}\u2069" for side in (0, 1)))
        sections.append({"about": output.about, "question": question, "views": _views(output, drawn, lesson)})
    return _TEMPLATE.render(sections=sections, caption=caption, caveats=caveats, script=view.SCRIPT, style=view.STYLE)
