"""An Altair chart as a file."""

import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import altair as alt

from mpcn.view import renderer
from mpcn.wording import drawable

Rows = list[dict[str, Any]]


def layer(name: str) -> alt.Chart:
    return alt.Chart(alt.NamedData(name))


def _printable(text: str) -> str:
    """Where a font lacks one character, a PNG sets the whole line in another."""
    return drawable(text).replace("★", " stars")


def _with_data(spec: Any, data: dict[str, Rows]) -> Any:
    """A chart's specification, in which each layer holds its rows and not their name."""
    if isinstance(spec, list):
        return [_with_data(part, data) for part in spec]
    if not isinstance(spec, dict):
        return spec
    return {
        key: {"values": data[part["name"]]} if key == "data" and "name" in part else _with_data(part, data)
        for key, part in spec.items()
    }


def joined(way: str, parts: Sequence["Figure"], **more: Any) -> "Figure":
    """`way` is "hconcat" or "vconcat". Each part keeps its own colours and legends, and loses its key."""
    apart = {"scale": dict.fromkeys(("color", "fill"), "independent")}
    return Figure({way: [part.spec() for part in parts], "resolve": apart, "spacing": 24, **more}, {}, "")


@dataclass(frozen=True)
class Figure:
    """Shorten labels with `wording.short`. Vega's own `limit` can cut an emoji in half, which stops the renderer."""

    chart: Any  # Altair's, or its specification
    data: dict[str, Rows]  # by layer
    key: str  # how to read it
    caption: str = ""  # what it is of
    columns: int = 105  # characters in a line of those two

    def spec(self) -> dict[str, Any]:
        if isinstance(self.chart, dict):
            return self.chart
        whole = self.chart.to_dict(validate=False)
        return _with_data({key: whole[key] for key in whole.keys() - {"$schema", "config"}}, self.data)

    def file(self, suffix: str) -> bytes:
        lines = [line for text in (self.caption, self.key) for line in textwrap.wrap(_printable(text), self.columns)]
        title = alt.Title(lines or "", orient="bottom", anchor="start", fontSize=11, fontWeight="normal", offset=12)
        around = {"title": title.to_dict(), "padding": 12, "config": {"view": {"stroke": None}}}
        svg = renderer.to_svg(self.spec() | around)
        if suffix == ".svg":
            return svg.encode()
        import vl_convert  # large, and few calls need it

        return vl_convert.svg_to_png(svg, scale=3) if suffix == ".png" else vl_convert.svg_to_pdf(svg)
