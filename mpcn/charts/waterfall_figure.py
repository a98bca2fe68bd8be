"""A waterfall as a file."""

from typing import Any

import altair as alt

from mpcn.charts.figure import Figure, built_once, layer, template
from mpcn.charts.style import INK, NEUTRAL, short
from mpcn.charts.waterfall import Steps

ROW_HEIGHT = 33


@built_once
def _template(rows: int, unit: str) -> dict[str, Any]:
    x = alt.X("start:Q", title=unit, scale=alt.Scale(zero=False), axis=alt.Axis(tickCount=5, grid=False, domain=True))
    y = alt.Y("top:Q", axis=None, scale=alt.Scale(reverse=True, nice=False))
    paint = alt.Color("paint:N", scale=None)
    steps = layer("steps")
    text = steps.transform_calculate(top="datum.row + 0.26").encode(y=y)
    bars = steps.transform_calculate(top="datum.row + 0.52", bottom="datum.row + 0.92").encode(
        y=y, y2=alt.Y2("bottom:Q")
    )
    chart = alt.layer(
        layer("frame").mark_point(opacity=0, aria=False).encode(x=x, y=y),
        steps.transform_filter("datum.row % 2 == 0")
        .transform_calculate(top="datum.row", bottom="datum.row + 1")
        .mark_rect(color=NEUTRAL, opacity=0.09, aria=False)
        .encode(y=y, y2=alt.Y2("bottom:Q")),
        bars.mark_rect(aria=False).encode(x=x, x2=alt.X2("end:Q"), color=paint),
        bars.mark_rule(strokeWidth=2, color=INK, aria=False).encode(x=alt.X("end:Q")),
        text.mark_text(align="right", fontWeight="bold", fontSize=12).encode(
            x=alt.XValue(42), text=alt.Text("value:N"), color=paint
        ),
        text.mark_text(align="left", fontSize=12, limit=alt.ExprRef("width - 54")).encode(
            x=alt.XValue(50), text=alt.Text("label:N"), color=alt.Color("side:N", scale=None)
        ),
    )
    return template(chart, rows * ROW_HEIGHT)


def figure(found: Steps, key: str = "") -> Figure:
    rows = [
        one | {"row": row, "parts": None, "label": short(one["label"], 80)} for row, one in enumerate(found["steps"])
    ]
    frame = [{"start": found["low"], "top": 0}, {"start": found["high"], "top": len(rows)}]
    return Figure(_template(len(rows), found["unit"]), {"steps": rows, "frame": frame}, key, width=480)
