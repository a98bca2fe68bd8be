"""Contributions as a waterfall."""

from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import Any

import altair as alt

from mpcn.charts.figure import Figure, built_once, layer, template
from mpcn.charts.style import DOWN, INK, NEUTRAL, SIDE_COLOURS, UP, short
from mpcn.data.sides import SIDES
from mpcn.explain.output import Output
from mpcn.explain.parts import Contribution
from mpcn.wording import signed

ROW_HEIGHT = 33
MOST_PARTS = 22


@built_once
def _template(room: int, unit: str) -> dict[str, Any]:
    """The steps, however few, fill the height of `room` rows."""
    x = alt.X("start:Q", title=unit, scale=alt.Scale(zero=False), axis=alt.Axis(tickCount=5, grid=False, domain=True))
    y = alt.Y("top:Q", axis=None, scale=alt.Scale(reverse=True, nice=False))
    tooltip = [alt.Tooltip("full:N", title="Part"), alt.Tooltip("amount:Q", title=unit, format=".4f")]
    paint = alt.Color("paint:N", scale=None)
    steps = layer("steps")
    text = steps.transform_calculate(top="datum.row + 0.26").encode(y=y, tooltip=tooltip)
    bars = steps.transform_calculate(top="datum.row + 0.52", bottom="datum.row + 0.92").encode(
        y=y, y2=alt.Y2("bottom:Q")
    )
    chart = alt.layer(
        layer("frame").mark_point(opacity=0, aria=False).encode(x=x, y=y),
        steps.transform_filter("datum.row % 2 == 0")
        .transform_calculate(top="datum.row", bottom="datum.row + 1")
        .mark_rect(color=NEUTRAL, opacity=0.09, aria=False)
        .encode(y=y, y2=alt.Y2("bottom:Q")),
        bars.mark_rect(aria=False).encode(x=x, x2=alt.X2("end:Q"), color=paint, tooltip=tooltip),
        bars.mark_rule(strokeWidth=2, color=INK, aria=False).encode(x=alt.X("end:Q")),
        text.mark_text(align="right", fontWeight="bold", fontSize=12).encode(
            x=alt.XValue(42), text=alt.Text("value:N"), color=paint
        ),
        text.mark_text(align="left", fontSize=12, limit=alt.ExprRef("width - 54")).encode(
            x=alt.XValue(50), text=alt.Text("label:N"), color=alt.Color("side:N", scale=None)
        ),
    )
    return template(chart, room * ROW_HEIGHT + 60, left=10, right=14, top=4, bottom=56)


def steps_figure(
    name: str,
    rows: Sequence[Contribution],
    first: tuple[str, float] | None,
    last: str,
    scale: tuple[float, float],
    also: Sequence[float] = (),
    room: int = 0,
    unit: str = "Stars",
) -> Figure:
    def step(label: str, start: float, end: float, value: str, paint: str, side: str | None = None) -> dict[str, Any]:
        ink = SIDE_COLOURS[SIDES.index(side)] if side else INK
        numbers = {"start": start, "end": end, "amount": end if paint == INK else end - start}
        return numbers | {
            "label": short(label, 80),
            "full": short(label, 300),
            "value": value,
            "paint": paint,
            "side": ink,
        }

    level = first[1] if first else 0.0
    steps = [step(first[0], level, level, f"{level:.2f}", INK)] if first else []
    for row in rows:
        paint = NEUTRAL if abs(row.value) < 0.005 else UP if row.value > 0 else DOWN
        steps.append(step(row.label, level, level + row.value, signed(row.value), paint, row.side))
        level += row.value
    steps.append(step(last, level, level, f"{level:.2f}" if first else signed(level), INK))
    levels = [one[end] for one in steps for end in ("start", "end")] + list(also)
    # The axis spans at least a quarter of the scale, so that a trifle looks like one.
    spare = max(0.0, (scale[1] - scale[0]) / 4 - (max(levels) - min(levels))) / 2
    data = {
        "steps": [one | {"row": row} for row, one in enumerate(steps)],
        "frame": [{"start": min(levels) - spare, "top": 0}, {"start": max(levels) + spare, "top": len(steps)}],
    }
    text = "; ".join(f"{one['label']} {one['value']}" for one in steps)
    return Figure(name, text, _template(max(room, len(steps)), unit), data, width=480)


def waterfall(output: Output, beside: Iterable[Output] = ()) -> Figure:
    """From the average to the score, on the same axis as the waterfalls `beside` it."""
    about, first = output.about, (output.start.label, output.start.value)
    levels = [level for other in beside for level in accumulate(row.value for row in other.contributions)]
    # Room for every pointer to differ: a chart that changed height from pair to pair would be rebuilt, slowly.
    room = output.most_contributions + 2
    return steps_figure(
        about.prefix + "waterfall", output.moves, first, about.title, output.scale, levels, room, about.axis
    )


def opened(output: Output, parts: Iterable[Contribution], name: str = "parts") -> Figure:
    """Largest first."""
    parts = sorted(parts, key=lambda part: -abs(part.value))
    if len(rest := parts[MOST_PARTS:]) > 1:
        parts[MOST_PARTS:] = [Contribution("rest", f"{len(rest)} smaller parts", sum(part.value for part in rest))]
    return steps_figure(name, parts, None, "Together", output.scale, unit=output.about.axis)


def gap(upper: Output, lower: Output, names: Sequence[str]) -> Figure:
    """From one score to another."""
    return steps_figure(
        "difference", upper.minus(lower), (names[1], lower.score), names[0], upper.scale, unit=upper.about.axis
    )
