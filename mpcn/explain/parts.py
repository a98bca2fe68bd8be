"""The pieces that every output is explained with."""

from dataclasses import dataclass, field
from itertools import pairwise
from operator import attrgetter
from typing import Any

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
    column: int | None = None  # and of the item's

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
    sentence: str
    formula: str
    picture: str  # vectors, bars, map, draws, tau, words or sum
    rows: list[tuple[str, Any]] = field(default_factory=list)  # the picture's labelled numbers


@dataclass(frozen=True)
class WordModel:
    """What the words of any cell's two reviews can be matched from, without another pass."""

    texts: list[list[dict[str, Any]]]  # [side][review], from `cut_up`
    kind: str = "shared"  # a word matches itself, by its two weights; or "attention", by `keys`
    keys: list[list[np.ndarray]] = field(default_factory=list)  # [head][side], each [token, dim]
    whole: dict[int, float] = field(default_factory=dict)  # the weights of all the item's text together


def cut_up(text: str, words: list[tuple[int, int, list[int]]], read: bool = True) -> dict[str, Any]:
    """`words` are (start, end, tokens). Unless all of it is `read`, what follows the last one is set apart."""
    edges = [0, *(edge for start, end, _ in words for edge in (start, end))]
    pieces, rest = [text[start:end] for start, end in pairwise(edges)], text[edges[-1] :]
    unread = "" if read or not rest.strip() else rest
    return {"pieces": [*pieces, "" if unread else rest], "unread": unread, "tokens": [word[2] for word in words]}


@dataclass(frozen=True)
class Probed:
    """Some pairs at one temperature and draw."""

    places: np.ndarray  # [pair] among those that were asked about
    temperature: float
    draw: int
    scores: np.ndarray  # [pair]
    picks: np.ndarray  # [pair, side, pointer] a place in the evidence, or -1
    logits: np.ndarray  # [pair, side, review] the first pointer's, and -inf where it may not pick
    parts: dict[str, np.ndarray]  # by kind, each [pair]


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
