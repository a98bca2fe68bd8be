"""Every part of a score as a waterfall, for the view and for figure files."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from mpcn.explain.output import Output
from mpcn.explain.parts import widened
from mpcn.guided.contribution import Contribution
from mpcn.wording import counted, short, signed

MOST_PARTS = 22
Steps = dict[str, Any]
_PLAIN = {"side": "ink", "parts": None}


def steps(
    rows: Sequence[Contribution],
    first: tuple[str, float] | None,
    last: str,
    scale: tuple[float, float],
    unit: str = "Stars",
) -> Steps:
    """A waterfall, for both the view and a figure file. Colours are given by their names."""

    def step(label: str, start: float, end: float, value: str, paint: str) -> dict[str, Any]:
        return {"label": short(label, 300), "start": start, "end": end, "value": value, "paint": paint} | _PLAIN

    level = first[1] if first else 0.0
    written = signed if scale[0] < 0 < scale[1] or not first else "{:.2f}".format
    found = [step(first[0], level, level, written(level), "ink")] if first else []
    for row in rows:
        paint = "neutral" if abs(row.value) < 0.005 else "up" if row.value > 0 else "down"
        found.append(
            step(row.label, level, level + row.value, signed(row.value), paint)
            | {"side": row.side or "ink"}
            | {"parts": opened(row.parts, scale, unit) if row.parts else None}
        )
        level += row.value
    found.append(step(last, level, level, written(level), "ink"))
    levels = [one[end] for one in found for end in ("start", "end")]
    low, high = widened(levels, scale)
    return {"steps": found, "low": low, "high": high, "unit": unit}


def legible(parts: Iterable[Contribution]) -> list[Contribution]:
    """Largest first, with a word's uses as one, and with the many that would be written as zero as one too."""
    merged: dict[object, Contribution] = {}
    for place, part in enumerate(parts):
        key = part.label.lower() if part.kind == "word" else place
        same = merged.get(key)
        merged[key] = replace(same, value=same.value + part.value) if same else part
    ranked = sorted(merged.values(), key=lambda part: -abs(part.value))
    kept = [part for part in ranked[:MOST_PARTS] if round(part.value, 2)]
    rest = ranked[len(kept) :]
    if not rest:
        return kept
    return [*kept, Contribution("rest", counted(len(rest), "smaller part"), sum(part.value for part in rest))]


def opened(parts: Iterable[Contribution], scale: tuple[float, float], unit: str) -> Steps:
    return steps(legible(parts), None, "Together", scale, unit=unit)


def steps_of(output: Output) -> Steps:
    """From the average to the score."""
    starts = [(row.label, row.value) for row in output.contributions if row.kind == "average"]
    moves = output.contributions[len(starts) :]
    first = starts[0] if starts else ("An average item", 0.0)
    return steps(moves, first, output.about.title, output.scale, output.about.unit.title())


def gap(upper: Output, lower: Output, names: Sequence[str]) -> Steps:
    """From one score to another."""
    return steps(upper.minus(lower), (names[1], lower.score), names[0], upper.scale, unit=upper.about.unit.title())
