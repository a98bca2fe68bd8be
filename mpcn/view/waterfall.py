"""A waterfall as a figure."""

from functools import partial
from typing import Any

import altair as alt

from mpcn.view.figure import Figure, layer
from mpcn.view.style import COLOURS, INK, NEUTRAL
from mpcn.wording import short

ROW_HEIGHT = 33


def waterfall(found: dict[str, Any], note: str = "") -> Figure:
    """Each step is a row: its value and its label, and under them its bar."""
    rows = [
        {"start": one["start"], "end": one["end"], "value": one["value"], "label": short(one["label"], 72)}
        | {"paint": COLOURS[one["paint"]], "side": COLOURS[one["side"]]}
        | {"row": row, "next": row + 1, "words": row + 0.26, "top": row + 0.52, "bottom": row + 0.92}
        for row, one in enumerate(found["steps"])
    ]
    across = alt.Scale(domain=[found["low"], found["high"]], nice=True)
    y = partial(alt.Y, axis=None, scale=alt.Scale(domain=[len(rows), 0], nice=False))
    x = alt.X("start:Q", title=found["unit"], scale=across).axis(tickCount=5, grid=False)
    paint = alt.Color("paint:N", scale=None)
    ink = alt.Color("side:N", scale=None)
    bars = layer("steps").encode(y=y("top:Q"), y2="bottom:Q")
    words = layer("steps").encode(y=y("words:Q"))
    stripes = layer("steps").transform_filter("datum.row % 2 == 0").encode(y=y("row:Q"), y2="next:Q")
    chart = alt.layer(
        stripes.mark_rect(color=NEUTRAL, opacity=0.09, aria=False),
        bars.mark_rect(aria=False).encode(x=x, x2="end:Q", color=paint),
        bars.mark_rule(strokeWidth=2, color=INK, aria=False).encode(x="end:Q"),
        words.mark_text(align="right", fontWeight="bold", fontSize=12, x=42).encode(text="value:N", color=paint),
        words.mark_text(align="left", fontSize=12, x=50).encode(text="label:N", color=ink),
    )
    return Figure(chart.properties(width=480, height=len(rows) * ROW_HEIGHT), {"steps": rows}, note)
