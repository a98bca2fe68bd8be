"""An Altair chart as a file."""

import html
import json
import textwrap
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any

import altair as alt
import regex
from altair.utils.schemapi import debug_mode

from mpcn.view import renderer
from mpcn.wording import drawable

Rows = list[dict[str, Any]]
_TWO_UNITS = regex.compile(r"(?=[\U00010000-\U0010ffff])\X")  # in UTF-16, as most emoji are
_PRIVATE_USE = range(0xE000, 0xF900)


def built_once(build: Callable[..., dict[str, Any]]) -> Callable[..., dict[str, Any]]:
    """Skips Altair's schema checks, which are slow; the tests draw every chart."""
    return cache(debug_mode(False)(build))


def layer(name: str) -> alt.Chart:
    return alt.Chart(alt.NamedData(name))


def template(chart: Any, height: int) -> dict[str, Any]:
    return chart.properties(height=height).to_dict(validate=False) | {"config": {"view": {"stroke": None}}}


def _svg(spec: dict[str, Any]) -> str:
    """Vega cuts a long label between any two UTF-16 units, and half an emoji stops the renderer.

    So each emoji is laid out as one unused character, and put back afterwards.
    """
    used = set(json.dumps(spec, ensure_ascii=False))
    spare = (char for char in map(chr, _PRIVATE_USE) if char not in used)
    stand_ins: dict[str, str] = {}

    def stand_in(match: regex.Match) -> str:
        if match[0] not in stand_ins and (char := next(spare, None)):
            stand_ins[match[0]] = char
        return stand_ins.get(match[0], "\ufffd")

    def safe(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: safe(inner) for key, inner in value.items()}
        if isinstance(value, list | tuple):
            return [safe(inner) for inner in value]
        return _TWO_UNITS.sub(stand_in, drawable(value)) if isinstance(value, str) else value

    svg = renderer.to_svg(safe(spec))
    return svg.translate({ord(char): html.escape(emoji) for emoji, char in stand_ins.items()})


@dataclass(frozen=True)
class Figure:
    template: dict[str, Any]
    data: dict[str, Rows]
    key: str = ""  # how to read it
    width: int = 440  # of the plot
    caption: str = ""  # what it is of

    def _spec(self) -> dict[str, Any]:
        spec = self.template | {"datasets": self.data, "background": "white", "padding": 12, "width": self.width}
        lines = [line for text in (self.caption, self.key) for line in textwrap.wrap(text, 105)]
        title = {"text": lines, "orient": "bottom", "anchor": "start", "fontSize": 11, "fontWeight": "normal"}
        return spec | ({"title": title | {"offset": 12}} if lines else {})

    def svg(self) -> str:
        return _svg(self._spec())

    def png(self, scale: float = 3) -> bytes:
        return renderer.to_png(self.svg(), scale)

    def pdf(self) -> bytes:
        return renderer.to_pdf(self.svg())
