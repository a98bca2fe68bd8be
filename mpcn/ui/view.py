"""The linked view on a page, in each of its forms. What the reader chooses in it goes into the link."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import streamlit as st

from mpcn.api import Explanation
from mpcn.explain.output import Output
from mpcn.explain.scene import Steps, scene, steps_of
from mpcn.explain.temperature import STOPS
from mpcn.ui import address, show
from mpcn.ui.selection import Selection, kept
from mpcn.view import encoded


def _mount(kind: str, content: str, state: dict[str, Any], chosen: Selection | None = None, key: str = "") -> None:
    def sent() -> None:
        if not (chosen and (message := st.session_state[key].get("sent"))):
            return
        name, value = message["name"], message["value"]
        if name == "force" and value:
            chosen.force_to(*map(int, value))
        elif name in ("force", "pointer", "effect", "shade"):
            address.update(**{name: value or None})

    key = f"view_{kind}{key}"
    show.mount("view", key, {"kind": kind, "content": content, "state": state}, sent=sent)


def _shade(output: Output) -> list[str]:
    names = list(output.about.shadings)

    def parse(text: str) -> list[str]:
        return [names[names.index(name)] for name in text.split("-")[:2]]

    return address.read("shade", parse, names[:1], f"one or two of {', '.join(names)}, joined by -")


def explorer(chosen: Selection, explanation: Explanation, notes: Sequence[str]) -> None:
    output = chosen.shown(explanation)
    before, shade = explanation.originals.get(output.about.name), _shade(output)
    verdict = chosen.model.headline(output.about.name)

    def content() -> str:
        drawn = scene(output, explanation.caption, before=before, notes=notes, verdict=verdict, shadings=shade)
        return encoded({"scene": drawn})

    effect = address.current().get("effect", "0") not in ("0", "false")
    state = {"pointer": chosen.pointer, "effect": effect, "shade": shade}
    _mount("explorer", kept("explorer", output, shade, content), state, chosen)


def temperatures(chosen: Selection, explanation: Explanation, beside: Sequence[float]) -> None:
    output, heat = chosen.shown(explanation), sorted({*STOPS, *beside})

    def content() -> str:
        drawn = scene(output, explanation.caption, temperatures=heat, effects=False)
        stops = [stop["temperature"] for stop in drawn["stops"]]
        return encoded({"scene": drawn, "beside": [stops.index(one) for one in beside]})

    _mount("temperatures", kept("temperatures", output, beside, content), {"pointer": chosen.pointer}, chosen)


def part(kind: str, explanation: Explanation, output: Output, pointer: int, key: str = "") -> None:
    """The `map`, the `reviews` or the `lesson` alone."""

    def content() -> str:
        steps = list(map(asdict, output.steps(pointer))) if kind == "lesson" else []
        drawn = scene(output, explanation.caption, temperatures=(), effects=False, texts=kind != "map")
        return encoded({"scene": drawn, "steps": steps})

    _mount(kind, kept(f"{kind}{key}", output, pointer, content), {"pointer": pointer}, key=key)


def waterfall(steps: Steps, key: str = "") -> None:
    _mount("waterfall", encoded({"waterfall": steps}), {}, key=key)


def side_by_side(titled: Sequence[tuple[str, Explanation]], output: str, pointer: int) -> None:
    """A column for each explanation: its title, one pointer's reviews, and a waterfall on the scale of them all."""
    outputs = [explanation.outputs[output] for _, explanation in titled]
    for place, column in enumerate(st.columns(len(titled), gap="medium")):
        title, explanation = titled[place]
        with column:
            show.put(show.html("<b>{}</b>", title))
            part("reviews", explanation, outputs[place], min(pointer, outputs[place].config.pointers - 1), f"_{place}")
            waterfall(steps_of(outputs[place], outputs), f"_{place}")
