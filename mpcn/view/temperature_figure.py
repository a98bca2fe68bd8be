"""The temperature picture as a figure. Every review has a full row, and every pointer a dash of its own."""

from itertools import cycle, pairwise
from typing import Any

import altair as alt
import numpy as np

from mpcn.data import SIDES
from mpcn.view.figure import Figure, Rows, layer
from mpcn.view.style import ACCENT, INK, SIDE_COLOURS
from mpcn.wording import short

WIDTH = 560
SCORE_HEIGHT = 110
ROW_HEIGHT = 13
DASHES: tuple[list[float], ...] = ([1, 0], [6, 2], [1.5, 1.5], [6, 2, 1.5, 2])
KEY = (
    "{sentence} Lines are this draw: the {noun}, and each pointer's pick. Dots are the {noun} in {draws} draws, larger "
    "where more of them land. A review's shade is the share of those draws in which some pointer picks it."
)


def _across(scene: dict[str, Any], labelled: bool) -> alt.X:
    """The axis that the panels share. Only the lowest one has labels."""
    places = {run["temperature"]: float(place) for run, place in zip(scene["runs"], scene["places"], strict=True)}
    ticks = sorted({*scene["ticks"], *scene["marked"]})
    cases = "".join(f"abs(datum.value - ({places[tick]})) < 1e-6 ? '{tick:g}' : " for tick in ticks)
    axis = alt.Axis(
        values=[places[tick] for tick in ticks],
        labelExpr=f"{cases}''",
        labels=labelled,
        labelOverlap=False,
        grid=False,
        title="Sampling temperature T (log scale)" if labelled else None,
    )
    return alt.X("x:Q", axis=axis, scale=alt.Scale(domain=scene["edges"][[0, -1]].tolist(), nice=False))


def _steps(scene: dict[str, Any], values: np.ndarray, **more: Any) -> Rows:
    """A value holds across its temperature's column, since nothing was run in between."""
    held = zip(scene["edges"].tolist(), [*values.tolist(), values[-1].item()], strict=True)
    return [{"x": x, "y": y} | more for x, y in held]


def _marks(x: alt.X) -> Any:
    return layer("marked").mark_rule(color=ACCENT, strokeDash=[3, 3]).encode(x=x)


def _scores(scene: dict[str, Any], data: dict[str, Rows], lowest: bool) -> Any:
    data["dots"] = [{"x": scene["places"][int(stop)], "y": y, "share": share} for stop, y, share in scene["dots"]]
    data["scores"] = _steps(scene, scene["scores"])
    x = _across(scene, lowest)
    y = alt.Y("y:Q", title=scene["about"]["title"], scale=alt.Scale(domain=scene["axis"], nice=True)).axis(tickCount=4)
    size = alt.Size("share:Q", legend=None, scale=alt.Scale(domain=[0, 1], range=[2, 110]))
    return alt.layer(
        layer("dots").mark_circle(color=ACCENT, opacity=0.6, aria=False).encode(x=x, y=y, size=size),
        layer("scores").mark_line(color=INK, interpolate="step-after", strokeWidth=1.6).encode(x=x, y=y),
        _marks(x),
    ).properties(width=WIDTH, height=SCORE_HEIGHT)


def _side(scene: dict[str, Any], data: dict[str, Rows], side: int, lowest: bool) -> Any:
    order = scene["orders"][side]
    name = SIDES[side]
    data[f"{name}_cells"] = [
        {"x": x, "x2": x2, "y": row + 0.04, "y2": row + 0.96, "chance": chance}
        for row, review in enumerate(order)
        for (x, x2), chance in zip(
            pairwise(scene["edges"].tolist()), scene["chances"][side][review].tolist(), strict=True
        )
    ]
    reviews = [scene["reviews"][side][review] for review in order]
    data[f"{name}_names"] = [
        {"y": row + 0.5, "name": short(review["name"], 40), "stars": f"{review['stars']}★"}
        for row, review in enumerate(reviews)
    ]
    rows = np.argsort(order)[np.array([run["picks"][side] for run in scene["runs"]])]  # [temperature, pointer]
    pointers = [f"{pointer}{' (forced)' if held else ''}" for pointer, held in enumerate(scene["forced"], 1)]
    data[f"{name}_picks"] = [
        point
        for lane, pointer in enumerate(pointers)
        for point in _steps(scene, rows[:, lane] + 0.2 + 0.6 * (lane + 0.5) / len(pointers), pointer=pointer)
    ]

    x = _across(scene, lowest)
    y = alt.Y("y:Q", axis=None, scale=alt.Scale(domain=[len(order), 0], nice=False))
    shades = alt.Scale(domain=[0, 1], range=["#fafafa", SIDE_COLOURS[side] + "bb"], interpolate="rgb")
    legend = alt.Legend(title="Chance", format=".0%", gradientLength=56, gradientThickness=9, values=[0, 0.5, 1])
    dashes = alt.Scale(domain=pointers, range=[dash for dash, _ in zip(cycle(DASHES), pointers)])
    dash_legend = alt.Legend(title="Pointer", symbolStrokeColor=INK, symbolSize=500) if lowest else None
    dash = alt.StrokeDash("pointer:N", scale=dashes, legend=dash_legend)
    cells = layer(f"{name}_cells").mark_rect(aria=False)
    lines = layer(f"{name}_picks").mark_line(color=INK, interpolate="step-after", strokeWidth=1.1)
    title = alt.Title(f"The {name}'s reviews", anchor="start", frame="group", fontSize=12, color=SIDE_COLOURS[side])
    return alt.layer(
        cells.encode(x=x, x2="x2:Q", y=y, y2="y2:Q", fill=alt.Fill("chance:Q", scale=shades, legend=legend)),
        layer(f"{name}_names").mark_text(align="right", x=-32, fontSize=10).encode(y=y, text="name:N"),
        layer(f"{name}_names").mark_text(align="right", x=-4, fontSize=9).encode(y=y, text="stars:N"),
        lines.encode(x=x, y=y, strokeDash=dash),
        _marks(x),
    ).properties(width=WIDTH, height=max(ROW_HEIGHT * len(order), 30), title=title)


def temperature_figure(scene: dict[str, Any]) -> Figure:
    places = zip(scene["runs"], scene["places"].tolist(), strict=True)
    data = {"marked": [{"x": place} for run, place in places if run["temperature"] in scene["marked"]]}
    sides = [side for side in range(len(scene["orders"])) if (scene["runs"][0]["picks"][side] >= 0).all()]
    panels = [_side(scene, data, side, side == sides[-1]) for side in sides]
    chart = alt.vconcat(_scores(scene, data, not sides), *panels, spacing=10).resolve_scale(
        fill="independent", strokeDash="independent"
    )
    key = KEY.format(sentence=scene["sentence"], noun=scene["about"]["noun"], draws=scene["draws"])
    return Figure(chart, data, key, columns=145)
