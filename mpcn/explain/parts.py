"""The pieces that every output is explained with: reviews, edits, reasons, pointers and contributions."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from operator import attrgetter
from typing import Any

import numpy as np

from mpcn.data.review import Review
from mpcn.wording import signed


@dataclass(frozen=True, kw_only=True)
class About:
    """How pages, charts and exports speak of an output."""

    name: str  # in links, arguments and exports
    title: str  # of its score
    unit: str  # a score in any unit but stars is measured from 0, and is written with its sign
    cell: str  # what a cell of its map holds
    question: str  # with {user} and {item} for their names
    introduction: str  # what this is, in a line
    routes: str  # how a review's stars and its words reach the score
    map_key: str
    picked_kinds: tuple[str, ...]  # of the contributions that come from its picks
    shadings: dict[str, str]  # what its words can be shaded by, with labels; the first is known for every cell
    glossary: dict[str, str]  # a term, and the rest of its sentence

    @property
    def noun(self) -> str:
        return self.title.lower()

    @property
    def prefix(self) -> str:
        """Of the names of its figures and tables."""
        return "" if self.name == "rating" else f"{self.name}-"

    def written(self, score: float) -> str:
        return f"{score:.2f}" if self.unit == "stars" else signed(score)


LONGEST = 160  # characters, not counting titles


@dataclass(frozen=True)
class Quote:
    """A whole sentence or clause, verbatim."""

    review: Review
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.review.text[self.start : self.end]


@dataclass(frozen=True)
class Reason:
    text: str
    because: str | None = None  # the kind of the cause that it names first
    review: Review | None = None  # the user's review that it names
    terms: tuple[str, ...] = ()  # the words that it names
    user_quote: Quote | None = None
    item_quote: Quote | None = None

    @property
    def quotes(self) -> tuple[Quote | None, Quote | None]:
        return self.user_quote, self.item_quote

    def cell(self, *evidence: list[Review]) -> list[int]:
        """The row and the column of the reviews that it quotes or names, each -1 if there is none."""
        named = self.user_quote.review if self.user_quote else self.review, self.item_quote and self.item_quote.review
        key = attrgetter("user", "item", "text")
        sides = zip(named, evidence, strict=True)
        return [list(map(key, side)).index(key(review)) if review else -1 for review, side in sides]

    @property
    def details(self) -> dict[str, Any]:
        """The cause as columns, for another wording or language."""
        quote = self.item_quote
        return {
            "because": self.because,
            "because_item": self.review.item if self.review else None,
            "terms": list(self.terms),
            "quote": quote.text if quote else None,
            "quote_rating": quote.review.rating if quote else None,
        }


ALMOST_EVEN = 1.5  # times uniform attention; below this no word stands out


@dataclass(frozen=True)
class Addend:
    """A part of a score that has one cause. A contribution may have two: a review's stars, and its words."""

    name: str  # empty if it is always shown with its group
    value: float
    meaning: str = ""  # how it is worked out, in the field's terms
    side: int = -1  # whose reviews it comes from
    place: int = -1  # in the evidence, if it comes from one picked review
    via: str = ""  # what of those reviews: "stars", "words", or another signal
    group: str = ""  # the name that it shares when it is small, with a place for "other "

    @property
    def source(self) -> dict[str, Any]:
        return {"side": self.side, "place": self.place, "via": self.via, "value": self.value}


@dataclass(frozen=True)
class Word:
    text: str
    space: str  # what stood before it
    value: float  # what it adds to the score
    attention: float | None = None  # its share of the review's attention, in an output that has any
    times_uniform: float | None = None  # that share over what its pieces would get if attention were even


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
    sides: list[Any] = field(default_factory=list)  # for vectors: what each side's picked review has become


@dataclass(frozen=True)
class WordModel:
    """What the words of any cell's two reviews can be matched from, without another pass."""

    texts: list[dict[int, dict[str, Any]]]  # by side and place in the evidence, from `cut_up`
    kind: str = "shared"  # a word matches itself, by its two weights; or "attention", by `keys`
    keys: list[list[np.ndarray]] = field(default_factory=list)  # [head][side], each [token, dim]
    whole: dict[int, tuple[str, float]] = field(default_factory=dict)  # each word, and its weight in the item's text


def cut_up(text: str, words: list[tuple[int, int, list[int]]], read: bool = True) -> dict[str, Any]:
    """`words` are (start, end, tokens). Unless all of it is `read`, what follows the last one is set apart."""
    edges = [0, *(edge for start, end, _ in words for edge in (start, end))]
    pieces = [text[start:end] for start, end in pairwise(edges)]
    rest = text[edges[-1] :]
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
    by: str  # the output whose score and reason it has
    score: float
    rating: float
    reason: Reason
    parts: dict[str, float] = field(default_factory=dict)  # of the score, by name, measured from the average


@dataclass(frozen=True)
class Wanted:
    """What a list may hold."""

    allowed: np.ndarray  # [item]
    top: int
    min_rating: float | None = None  # None passes over what would disappoint, as long as other items are left
    quotes: bool = True


def noticeable(scale: tuple[float, float]) -> float:
    """The least change worth calling an effect: 0.05 on a scale of 1 to 5."""
    return (scale[1] - scale[0]) / 80


def widened(levels: Sequence[float], scale: tuple[float, float]) -> list[float]:
    """The ends of an axis for these scores. It spans at least a quarter of the scale, so a trifle looks like one."""
    low = float(min(levels))
    high = float(max(levels))
    spare = max(0.0, (scale[1] - scale[0]) / 4 - (high - low)) / 2
    return [low - spare, high + spare]
