"""Contributions as a waterfall."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import accumulate
from typing import Any

from mpcn.charts.style import DOWN, INK, NEUTRAL, SIDE_COLOURS, UP, short
from mpcn.data.sides import SIDES
from mpcn.explain.output import Output
from mpcn.explain.parts import Contribution
from mpcn.wording import signed

MOST_PARTS = 22
Steps = dict[str, Any]
_PLAIN = {"side": INK, "cell": [-1, -1], "parts": None}


def steps(
    rows: Sequence[Contribution],
    first: tuple[str, float] | None,
    last: str,
    scale: tuple[float, float],
    also: Sequence[float] = (),
    unit: str = "Stars",
) -> Steps:
    """What both the view and a figure draw."""

    def step(label: str, start: float, end: float, value: str, paint: str) -> dict[str, Any]:
        return {"label": short(label, 300), "start": start, "end": end, "value": value, "paint": paint} | _PLAIN

    level, written = first[1] if first else 0.0, signed if scale[0] < 0 < scale[1] or not first else "{:.2f}".format
    found = [step(first[0], level, level, written(level), INK)] if first else []
    for row in rows:
        paint = NEUTRAL if abs(row.value) < 0.005 else UP if row.value > 0 else DOWN
        found.append(
            step(row.label, level, level + row.value, signed(row.value), paint)
            | {"side": SIDE_COLOURS[SIDES.index(row.side)] if row.side else INK}
            | {"cell": [-1 if place is None else place for place in (row.row, row.column)]}
            | {"parts": opened(row.parts, scale, unit) if row.parts else None}
        )
        level += row.value
    found.append(step(last, level, level, written(level), INK))
    levels = [one[end] for one in found for end in ("start", "end")] + list(also)
    # The axis spans at least a quarter of the scale, so that a trifle looks like one.
    spare = max(0.0, (scale[1] - scale[0]) / 4 - (max(levels) - min(levels))) / 2
    return {"steps": found, "low": min(levels) - spare, "high": max(levels) + spare, "unit": unit}


def opened(parts: Iterable[Contribution], scale: tuple[float, float], unit: str) -> Steps:
    """Largest first, and with a word's uses as one."""
    merged: dict[object, Contribution] = {}
    for place, part in enumerate(parts):
        same = merged.get(key := part.label.lower() if part.kind == "word" else place)
        merged[key] = replace(same, value=same.value + part.value) if same else part
    parts = sorted(merged.values(), key=lambda part: -abs(part.value))
    if len(rest := parts[MOST_PARTS:]) > 1:
        parts[MOST_PARTS:] = [Contribution("rest", f"{len(rest)} smaller parts", sum(part.value for part in rest))]
    return steps(parts, None, "Together", scale, unit=unit)


def steps_of(output: Output, beside: Iterable[Output] = ()) -> Steps:
    """From the average to the score, on the same axis as the waterfalls `beside` it."""
    about, first = output.about, (output.start.label, output.start.value)
    levels = [level for other in beside for level in accumulate(row.value for row in other.contributions)]
    return steps(output.moves, first, about.title, output.scale, levels, about.axis)


def gap(upper: Output, lower: Output, names: Sequence[str]) -> Steps:
    """From one score to another."""
    return steps(upper.minus(lower), (names[1], lower.score), names[0], upper.scale, unit=upper.about.axis)
