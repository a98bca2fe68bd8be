"""An Altair chart kept apart from its data.

Building an Altair chart takes longer than a whole prediction, so each is built once. A browser that gets the same
specification with new data also redraws much sooner.
"""

import base64
import textwrap
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any

import altair as alt
from altair.utils.schemapi import debug_mode

Rows = list[dict[str, Any]]


def built_once(build: Callable[..., dict[str, Any]]) -> Callable[..., dict[str, Any]]:
    """Skips Altair's schema checks, which are slow; the tests draw every chart."""
    return cache(debug_mode(False)(build))


def layer(name: str) -> alt.Chart:
    return alt.Chart(alt.NamedData(name))


def template(chart: Any, height: int, **padding: int) -> dict[str, Any]:
    """The specification, with fixed margins so that new labels never move the plot."""
    sized = chart.properties(
        height=height,
        autosize={"type": "none", "contains": "padding"},
        padding={"left": 0, "right": 0, "top": 0, "bottom": 0} | padding,
    )
    return sized.to_dict(validate=False) | {"config": {"view": {"stroke": None}}}


@dataclass(frozen=True)
class Figure:
    name: str
    alt: str  # what it shows, for someone who cannot see it, with its numbers
    template: dict[str, Any]
    data: dict[str, Rows]
    key: str = ""  # how to read it; a file carries this under the chart
    width: int = 440  # of the plot in a file; the app uses the space that it has

    def _spec(self) -> dict[str, Any]:
        margins = self.template["padding"]
        spec = self.template | {"datasets": self.data, "background": "white", "autosize": "pad", "padding": 12}
        spec |= {"width": self.width, "height": self.template["height"] - margins["top"] - margins["bottom"]}
        key = {"text": textwrap.wrap(self.key, 105), "orient": "bottom", "anchor": "start", "fontSize": 11}
        return spec | ({"title": key | {"fontWeight": "normal", "offset": 12}} if self.key else {})

    def svg(self) -> str:
        import vl_convert

        return vl_convert.vegalite_to_svg(self._spec(), allowed_base_urls=[])

    def png(self, scale: float = 3) -> bytes:
        import vl_convert

        return vl_convert.svg_to_png(self.svg(), scale=scale)

    def png_address(self) -> str:
        return "data:image/png;base64," + base64.b64encode(self.png(1.5)).decode()
