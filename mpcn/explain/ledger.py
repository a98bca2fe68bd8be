"""The sum in the picture: a score's many parts as a few rows with plain names, which add up as they are written."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from mpcn.explain.output import Output
from mpcn.explain.parts import Addend, noticeable, widened
from mpcn.guided.contribution import total
from mpcn.wording import signed, written_gap

MOST_ROWS = 7  # beside the start, the rest and the score
ENOUGH_ROWS = 5  # past these, only a noticeable one is added
NAMED_SHARE = 0.3  # of the largest part of any picked review, for another to have a row of its own
REST = "Everything else"
REST_MEANING = "The smallest parts, and rounding."


@dataclass(eq=False)
class Row:
    name: str
    meaning: str
    addends: list[Addend] = field(default_factory=list)

    @property
    def value(self) -> float:
        return sum(one.value for one in self.addends)

    @property
    def weight(self) -> float:
        """Large parts that cancel out must not sink into the rest."""
        return max(abs(self.value), *(abs(one.value) for one in self.addends))


def _apart_if_cancelled(row: Row, least: float) -> list[Row]:
    """No row is written as zero, so noticeable parts that cancel exactly get a row for each direction."""
    if round(row.value, 2) or row.weight < least:
        return [row]
    raising = Row(f"{row.name} that raise it", row.meaning, [one for one in row.addends if one.value > 0])
    lowering = Row(f"{row.name} that lower it", row.meaning, [one for one in row.addends if one.value <= 0])
    return [raising, lowering]


def _grouped(addends: list[Addend], named: list[Addend], least: float) -> list[Row]:
    """A picked review's part joins those of its kind, unless it is one of the `named`."""
    rows: dict[object, Row] = {}
    for place, one in enumerate(addends):
        if one in named or not one.group:
            rows[place] = Row(one.name, one.meaning, [one])
        else:
            beside_named = any(other.group == one.group for other in named)
            name = one.group.format("other " if beside_named else "")
            rows.setdefault(one.group, Row(name, one.meaning)).addends.append(one)
    return [part for row in rows.values() for part in _apart_if_cancelled(row, least)]


def _rows(addends: list[Addend], least: float) -> list[Row]:
    """The picks' largest parts get rows of their own, as far as that crowds out nothing noticeable."""
    of_reviews = sorted((one for one in addends if one.group and one.name), key=lambda one: -abs(one.value))
    enough = max(least, NAMED_SHARE * abs(of_reviews[0].value)) if of_reviews else least
    named = [one for one in of_reviews if abs(one.value) >= enough]
    rows = _grouped(addends, named, least)
    while len(named) > 1 and sum(row.weight >= least for row in rows) > MOST_ROWS:
        named.pop()
        rows = _grouped(addends, named, least)
    return rows


def _place_in_picture(row: Row) -> tuple[int, bool]:
    """The user's review is above the item's, and stars are above words. A row of several reviews lies between."""
    sides = {one.side for one in row.addends}
    height = 1 if len(sides) > 1 else 2 * min(sides)
    return height, row.addends[0].via != "stars"


def _largest(rows: list[Row], least: float) -> list[Row]:
    """Without any that would be written as zero. What is known before any pick comes first."""
    ranked = sorted((row for row in rows if round(row.value, 2)), key=lambda row: -row.weight)
    kept = [row for place, row in enumerate(ranked[:MOST_ROWS]) if place < ENOUGH_ROWS or row.weight >= least]
    # In the order of the reviews in the picture, so that the lines into these rows seldom cross.
    of_picks = sorted((row for row in rows if row in kept and row.addends[0].group), key=_place_in_picture)
    first_pick = next((place for place, row in enumerate(rows) if row.addends[0].group), 0)
    before = [row for row in rows[:first_pick] if row in kept]
    after = [row for row in rows[first_pick:] if row in kept and row not in of_picks]
    return [*before, *of_picks, *after]


def ledger(output: Output) -> dict[str, Any]:
    """As `Ledger` in view/scripts/types.js."""
    start = total(output.contributions, "average")
    addends = output.addends
    least = noticeable(output.scale)
    rows = _largest(_rows(addends, least), least)
    values = [round(row.value, 2) for row in rows]

    rest = round(written_gap(output.score, start) - sum(values), 2)
    if rest:
        shown = [one for row in rows for one in row.addends]
        rows.append(Row(REST, REST_MEANING, [one for one in addends if one not in shown]))
        values.append(rest)

    levels = [start]
    drawn = []
    for row, value in zip(rows, values, strict=True):
        levels.append(levels[-1] + value)
        sources = [one.source for one in row.addends]
        named = {"name": row.name, "meaning": row.meaning, "rest": row.name is REST}
        drawn.append(named | {"value": signed(value), "sources": sources})

    return {
        "start": output.about.written(start) if start else None,
        "rows": drawn,
        "levels": levels,
        "axis": widened(levels, output.scale),
        "picked": [one.source for one in addends if one.place >= 0],
    }


def on_one_axis(scenes: Sequence[dict[str, Any]], scale: tuple[float, float]) -> list[dict[str, Any]]:
    """The same scenes, with bars of equal length for equal amounts in all their sums."""
    axis = widened([level for scene in scenes for level in scene["ledger"]["levels"]], scale)
    return [scene | {"ledger": scene["ledger"] | {"axis": axis}} for scene in scenes]
