"""A part of a score. The parts of a rating add up to it exactly."""

from collections.abc import Iterable
from dataclasses import dataclass
from operator import attrgetter
from typing import Any

from mpcn.data import ITEM, SIDES, USER
from mpcn.data.pair import Side


@dataclass(frozen=True)
class Contribution:
    kind: str
    label: str
    value: float  # in its output's unit
    side: str | None = None
    parts: tuple["Contribution", ...] = ()  # where there are any, they add up to `value`
    row: int | None = None  # of the user's review that it belongs to
    column: int | None = None  # and of the item's
    group: str | None = None  # what the same part is called in any other pair, if not by its label

    stars = property(attrgetter("value"))

    def place_on(self, side: int) -> int | None:
        """The place in that side's evidence of the review that it belongs to."""
        return self.row if side == USER else self.column

    def review_at(self) -> tuple[int, int]:
        """The side and the place of its review. It must belong to one."""
        if self.row is not None:
            return USER, self.row
        assert self.column is not None
        return ITEM, self.column


def total(rows: Iterable[Contribution], *kinds: str) -> float:
    return float(sum(row.value for row in rows if row.kind in kinds))


def on_the_map(side: int, place: int) -> dict[str, Any]:
    """The field of a contribution that names this review."""
    return {("row", "column")[side]: place}


def made_of(kind: str, label: str, side: int | None, parts: list[Contribution], **more: Any) -> Contribution:
    value = float(sum(part.value for part in parts))
    return Contribution(kind, label, value, None if side is None else SIDES[side], tuple(parts), **more)


def by_review(kind: str, label: str, side: Side, whole: float, of_evidence: list[float]) -> Contribution:
    """A term that all of a side's reviews make. Those that the network reads get a part each, and the others one."""
    parts = [
        Contribution("review", f"{review.label} ({review.rating:g}★)", value, **on_the_map(side.index, place))
        for place, (review, value) in enumerate(zip(side.evidence, of_evidence, strict=True))
    ]
    if len(side.others):
        rest = whole - sum(of_evidence)
        parts.append(Contribution("beyond_evidence", f"{len(side.others):,} older or without text", rest))
    return made_of(kind, label, side.index, parts)
