"""The pieces that every output is explained with."""

from dataclasses import dataclass, field
from operator import attrgetter

import numpy as np

from mpcn.explain.reason import Reason
from mpcn.explain.review import Review

ALMOST_EVEN = 1.5  # times uniform attention; below this no word stands out


@dataclass(frozen=True)
class Contribution:
    kind: str
    label: str
    value: float  # in its output's unit
    side: str | None = None
    parts: tuple["Contribution", ...] = ()  # where there are any, they add up to `value`
    row: int | None = None  # of the user's review that it belongs to

    stars = property(attrgetter("value"))


@dataclass(frozen=True)
class Word:
    text: str
    space: str  # what stood before it
    value: float  # what it adds to the score
    attention: float | None = None  # its share of the review's attention, in an output that has any
    times_uniform: float | None = None  # that share over what its pieces would get if attention were even

    stars = points = property(attrgetter("value"))


@dataclass(frozen=True)
class PointedReview(Review):
    position: int  # its row or column in the evidence
    words: list[Word]
    unread: str = ""  # the text past the token limit
    ending: str = ""  # what else follows the last word


@dataclass(frozen=True)
class Pointer:
    user_review: PointedReview | None  # None on an empty side
    item_review: PointedReview | None
    forced: bool
    # [user word, item word], or None where a word matches only itself
    word_affinity: np.ndarray | None = field(default=None, repr=False)

    @property
    def reviews(self) -> tuple[PointedReview | None, PointedReview | None]:
        return self.user_review, self.item_review


@dataclass(frozen=True)
class Step:
    """Of the way from reviews to a score."""

    name: str
    glance: str  # a few words for the diagram
    sentence: str
    formula: str  # LaTeX
    numbers: list[str]


@dataclass(frozen=True)
class Entry:
    """One place in a list."""

    item: str
    title: str
    score: float
    rating: float
    reason: Reason
    parts: dict[str, float] = field(default_factory=dict)  # of the score, by name, measured from the average


@dataclass(frozen=True)
class Wanted:
    """What a list may hold."""

    allowed: np.ndarray  # [item]
    top: int
    min_rating: float = -np.inf
    quotes: bool = True


def total(rows: list[Contribution], *kinds: str) -> float:
    return float(sum(row.value for row in rows if row.kind in kinds))


def noticeable(scale: tuple[float, float]) -> float:
    """The least change worth calling an effect: 0.05 on a scale of 1 to 5."""
    return (scale[1] - scale[0]) / 80
