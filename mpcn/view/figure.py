"""An Altair chart as a file."""

import textwrap
from dataclasses import dataclass
from typing import Any

import altair as alt

from mpcn.view import renderer
from mpcn.wording import drawable

Rows = list[dict[str, Any]]


def layer(name: str) -> alt.Chart:
    return alt.Chart(alt.NamedData(name))


@dataclass(frozen=True)
class Figure:
    """Shorten labels with `wording.short`. Vega's own `limit` can cut an emoji in half, which stops the renderer."""

    chart: Any
    data: dict[str, Rows]  # by layer
    key: str  # how to read it
    width: float
    height: float
    caption: str = ""  # what it is of

    def file(self, suffix: str) -> bytes:
        lines = [line for text in (self.caption, self.key) for line in textwrap.wrap(drawable(text), 105)]
        title = alt.Title(lines or "", orient="bottom", anchor="start", fontSize=11, fontWeight="normal", offset=12)
        chart = self.chart.properties(width=self.width, height=self.height, title=title, padding=12)
        svg = renderer.to_svg(chart.configure_view(stroke=None).to_dict(validate=False) | {"datasets": self.data})
        if suffix == ".svg":
            return svg.encode()
        import vl_convert  # large, and few calls need it

        return vl_convert.svg_to_png(svg, scale=3) if suffix == ".png" else vl_convert.svg_to_pdf(svg)
