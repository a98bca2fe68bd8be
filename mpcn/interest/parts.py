"""One pair's interest score as numbers: what it reads of the user and the item, its parts, and their words."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import compress
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from mpcn.data import ITEM, USER
from mpcn.data.evidence import own_reviews
from mpcn.data.review import Edit, Review, stored_review
from mpcn.explain.output import Places
from mpcn.explain.parts import About, Addend, WordModel, cut_up
from mpcn.explain.scenario import Scenario
from mpcn.guided.contribution import Contribution
from mpcn.interest.counts import DATED, KINDS, NOBODY, Tally, points
from mpcn.interest.formula import TEXT, Pass
from mpcn.interest.ranker import DESCRIPTION, FEW_READ, History, Ranker
from mpcn.interest.usage import Authors
from mpcn.wording import counted

REMEMBERED_ITEMS = 1600


def _rows(ranker: Ranker, reviews: Sequence[Review | Edit]) -> np.ndarray:
    """[review, side], with -1 for a party that the model does not know."""
    indexes = ranker.index.corpus.id_indexes
    rows = [
        [-1 if id_ is None else ids.row(id_) for ids, id_ in zip(indexes, (one.user, one.item), strict=True)]
        for one in reviews
    ]
    return np.array(rows, np.int64).reshape(-1, 2)


def linked_to(ranker: Ranker, item: int, without: np.ndarray = NOBODY) -> np.ndarray:
    """The item of each review that a co-review links to this one."""
    return ranker.index.corpus.pairs[ranker.coreviews.links(np.array([item]), without)[1], ITEM]


@dataclass
class ItemEvidence:
    ranker: Ranker
    row: int
    evidence: list[Review]
    tally: Tally  # of this item alone
    without: np.ndarray  # its stored reviews that must not count: the pair's own, and those removed or rated down

    def __post_init__(self) -> None:
        ranker = self.ranker
        items = self.ranker.index.corpus.id_indexes[ITEM]
        self.title = items.name(self.row)
        self.description = items.descriptions(np.array([self.row]))[0]
        self.features = ranker.features(self.tally)
        self.supporting = list(compress(self.evidence, ranker.formula.supports([one.rating for one in self.evidence])))
        self.terms_shared_with: dict[int, tuple[Any, ...]] = {}  # by another item's row, what reasons found in both

    @classmethod
    def stored(cls, ranker: Ranker, row: int) -> "ItemEvidence":
        """It is remembered, since many lists hold the same items."""
        if found := ranker.remembered.get(row):
            return found
        if len(ranker.remembered) >= REMEMBERED_ITEMS:
            ranker.remembered.clear()
        (reviews,) = ranker.index.of_side(ITEM, np.array([row]))
        evidence = [stored_review(ranker.index.corpus, review, ITEM) for review in reviews[reviews >= 0]]
        tally = Tally(*(column[..., [row]] for column in ranker.tally))
        return ranker.remembered.setdefault(row, cls(ranker, row, evidence, tally, NOBODY))

    @classmethod
    def of(cls, ranker: Ranker, scenario: Scenario) -> "ItemEvidence":
        corpus = ranker.index.corpus
        side = scenario.sides[ITEM]
        row = int(scenario.pair[ITEM])
        stored = ranker.index.eligible(np.array([-1, row]), ITEM)
        ratings = corpus.rating[stored]
        kept = stored != own_reviews(corpus, scenario.pair[None])[0]
        edits = [edit for edit in scenario.edits if isinstance(edit, Edit)]
        for edit, review in zip(edits, corpus.find(_rows(ranker, edits)), strict=True):
            kept[stored == review] &= not edit.remove
            if edit.rating is not None:
                ratings[stored == review] = edit.rating
        new = [review.rating for review in side.evidence[: side.new]]
        times = np.append(corpus.time[stored[kept]], [ranker.formula.today or np.nan] * len(new))
        tally = Tally.of(ranker.formula, np.zeros(len(times), int), np.append(ratings[kept], new), times, 1)
        without = stored[ranker.coreviews.counted[stored] & ~(kept & ranker.formula.supports(ratings))]
        return cls(ranker, row, side.evidence, tally, without)

    @cached_property
    def linked(self) -> np.ndarray:
        return linked_to(self.ranker, self.row)

    @cached_property
    def vectors(self) -> csr_array:
        """[column, word], each at its weight in the item's text. The description follows the last review."""
        formula = self.ranker.formula
        vectors = self.ranker.words.vectors([*(review.text for review in self.evidence), self.description])
        weights = np.append(formula.supports([review.rating for review in self.evidence]), DESCRIPTION)
        vectors.data *= np.repeat(weights / (len(self.evidence) + FEW_READ), np.diff(vectors.indptr))
        return vectors

    @cached_property
    def text(self) -> csr_array:
        """[1, word]."""
        words, places = np.unique(self.vectors.indices, return_inverse=True)
        sums = np.bincount(places, self.vectors.data).astype(np.float32)
        return csr_array((sums, words, [0, len(words)]), (1, self.vectors.shape[1]))

    @cached_property
    def authors(self) -> Authors:
        return Authors([review.text for review in self.supporting], self.description, self.ranker.words)


@dataclass(frozen=True)
class UserSignals:
    """One user's reviews held against every item: what all of their interest scores are made from."""

    ranker: Ranker
    evidence: list[Review]
    history: History
    _without: dict[int | None, tuple[np.ndarray, np.ndarray, np.ndarray]] = field(default_factory=dict, init=False)

    @classmethod
    def of(cls, ranker: Ranker, scenario: Scenario, without: np.ndarray = NOBODY) -> "UserSignals":
        corpus = ranker.index.corpus
        side = scenario.sides[USER]
        pairs = _rows(ranker, side.evidence)
        ratings = np.array([review.rating for review in side.evidence])
        times = np.where(np.arange(len(pairs)) < side.new, np.inf, corpus.time[corpus.find(pairs)])
        vectors = ranker.words.vectors([review.text for review in side.evidence])
        return cls(ranker, side.evidence, ranker.history(vectors, pairs[:, ITEM], times, ratings, without))

    @cached_property
    def average(self) -> np.ndarray:
        return self.history.average(self.ranker.formula)

    def run(self, signals: np.ndarray, noise: np.ndarray, forced: np.ndarray) -> Pass:
        return self.ranker.formula.run(signals, self.history.ages, ~self.history.supporting, noise, forced)

    def by_row(self, trace: Pass) -> np.ndarray:
        """[..., term, row]: each part of the score, measured from an average item."""
        return trace.parts * trace.taken.sum(-2, keepdims=True) - self.average @ trace.taken

    def pointed_without(self, row: int | None, signals: np.ndarray) -> float:
        """The pointers' part for one item's [signal, row], if that review had never been written."""
        if row not in self._without:
            formula = self.ranker.formula
            rows = self.history.supporting & (np.arange(len(self.evidence)) != row)
            ages = formula.ages(self.history.times, rows)
            logits = formula.logits(self.history.signals[:, :, self.history.averaged], ages)[rows]
            shares = np.bincount(np.arange(formula.pointers) % max(rows.sum(), 1), formula.shares)[: rows.sum()]
            self._without[row] = formula.gain(ages), np.where(rows, formula.at_best(logits).mean(), np.inf), shares
        gain, offset, shares = self._without[row]
        return -float(np.sort(offset - (gain * signals).sum(0))[: len(shares)] @ shares)


# A logit's terms, in the order of `Pass.parts`.
TERMS = {
    "text_match": "Text match",
    "coreview": "Co-reviews",
    "timing": "Timing",
    "similar": "Similar item",
}
SIGNALS = {"text_match": "words", "coreview": "shared reviewers", "timing": "timing", "similar": "similar reviews"}
SCALE = (-2.0, 2.0)  # of points, that a chart is judged against
GROUPS = TERMS | {"popularity": "Popularity", "rating": "Rating", "novelty": "Newness", "trend": "Trend"}
ABOUT = About(
    name="interest",
    title="Interest score",
    unit="points",
    cell="Shared words",
    question="Will {user} review {item} next?",
    introduction="This score orders lists, and is not part of the published MPCN. Each pointer picks one review that "
    "the user liked, and the score grows with how strongly that review leads to this item.",
    routes="A review's words act through the text match. One by the user gives no support unless they liked the item, "
    "and the stars of the item's reviews also set its rating part.",
    map_key="An interest pointer picks one of the user's reviews (a row), and all the item's count. A cell is what the "
    "column's words add to the row's logit, by being in the user's review (text match) or in other reviews of its "
    "item (similar item). A dot marks the column that is shown. A part of the score is a term of the logit, times the "
    "pointer's weight, less what an average item gets.",
    picked_kinds=tuple(TERMS),
    shadings={"match": "Shared words"},
    glossary={
        "Points": "are measured from an average item. One more makes an item about 2.7 times as likely to come next.",
        "Text match": "counts the distinctive words that a review shares with the item's reviews: a topic, not praise.",
        "Co-reviews": "count the people who reviewed both items within a short stretch of their history.",
        "Timing": "is the share of the item's reviews from around that review's date, or soon after.",
        "Similar item": "is how alike the two items' reviews read, whoever wrote them.",
        "Trend": "counts the item's recent reviews. Like newness, popularity and rating, it is the same for everyone.",
    },
)


@dataclass
class PairScore:
    user: UserSignals
    item: ItemEvidence
    signals: np.ndarray  # [signal, row]
    by_row: np.ndarray  # [term, row]: each part of the score, measured from an average item

    def __post_init__(self) -> None:
        formula = self.user.ranker.formula
        kinds = KINDS[:DATED] if formula.today is None else KINDS
        # These are the same for every user.
        self.own = dict(zip(kinds, points(formula, self.item.features)[:, 0].tolist(), strict=False))
        self.totals = dict(zip(TERMS, self.by_row.sum(1).tolist(), strict=True)) | self.own
        self.score: float = sum(self.totals.values())

    def needs(self, row: int) -> bool:
        """Whether the score would be lower without this review, though another then takes its pointer."""
        return self.user.pointed_without(row, self.signals) < self.user.pointed_without(None, self.signals) - 1e-3

    def coreviewers(self, row: int) -> int:
        """How many people's reviews link this row's item to the scored one."""
        ranker = self.user.ranker
        source = int(self.user.history.items[row])
        without = self.item.without
        linked = linked_to(ranker, source, without) if len(without) else ItemEvidence.stored(ranker, source).linked
        return int(np.count_nonzero(linked == self.item.row))


def _labels(scored: PairScore) -> dict[str, str]:
    tally = scored.item.tally
    reviews = int(tally.reviews[0])
    low = int(tally.reviews[0] - tally.supporting[0])
    days = tally.days[0]
    rating = f"Mean rating: {tally.stars[0] / reviews:.1f}★" if reviews else "Mean rating: none yet"
    month = int(tally.this_month[0])
    year = int(tally.this_year[0])
    return {
        "popularity": f"Popularity: {counted(reviews, 'review')}" + (f", less {low:,} rated low" if low else ""),
        "rating": rating,
        "novelty": "Newness: "
        + ("no dated review" if np.isnan(days) else f"first reviewed {counted(int(days), 'day')} ago"),
        "trend": f"Trend: {counted(month, 'review')} in the past month, {year:,} in the year",
    }


def waterfall(scored: PairScore, trace: Pass, matches: np.ndarray) -> list[Contribution]:
    """`matches` is [row, column], with the description last. Each part is measured from what an average item gets."""
    picks = trace.picks
    shares = trace.taken
    rows = []
    for row in dict.fromkeys(picks[picks >= 0].tolist()):
        *by_review, described = (shares[:, row].sum() * matches[row]).tolist()
        split = [
            Contribution("review", f"Item's review by {review.label}", value, row=row, column=column)
            for column, (review, value) in enumerate(zip(scored.item.evidence, by_review, strict=True))
        ]
        split += [Contribution("description", "Item's description", described)] if scored.item.description else []
        split.append(
            Contribution("average", "Minus an average item's match", -float(scored.user.average[TEXT] @ shares[:, row]))
        )
        for term, (kind, name) in enumerate(TERMS.items()):
            value = float(scored.by_row[term, row])
            if value or term == TEXT:  # without dates, say, there is no timing
                label = f"{name}: {scored.user.evidence[row].label}"
                rows.append(Contribution(kind, label, value, "user", tuple(split) * (term == TEXT), row, group=name))
    labels = _labels(scored)
    return rows + [Contribution(kind, labels[kind], value, group=GROUPS[kind]) for kind, value in scored.own.items()]


_PLAIN_NAMES = {
    "text_match": "Words shared with the picks",
    "coreview": "Reviewers shared with the picks",
    "timing": "Timing of the picks",
    "similar": "Reviews similar to the picks'",
}


def addends(rows: list[Contribution]) -> list[Addend]:
    """Each pick has four parts, too many to name, so the picks share one row for each signal."""
    found = []
    for row in rows:
        if row.row is None:
            found.append(Addend(row.label, row.value, "It is the same for every user."))
        else:
            term = TERMS[row.kind]
            meaning = f"{term} {ABOUT.glossary[term]} It is measured from what an average item gets."
            found.append(Addend("", row.value, meaning, USER, row.row, SIGNALS[row.kind], _PLAIN_NAMES[row.kind]))
    return found


def shared_words(user: UserSignals, item: ItemEvidence, rows: csr_array, places: Places) -> WordModel:
    """`rows` is [row, word]. A word that only one side uses can match nothing, so it is left as plain text."""
    shared = set(np.intersect1d(rows.indices, item.text.indices).tolist())
    names = user.ranker.words.names

    def weights(vectors: csr_array, row: int) -> dict[int, float]:
        own = slice(*vectors.indptr[row : row + 2])
        found = zip(vectors.indices[own].tolist(), vectors.data[own].tolist(), strict=True)
        return {word: round(weight, 7) for word, weight in found if word in shared}

    def text(written: str, own: dict[int, float]) -> dict[str, Any]:
        spans = [(start, end, [word]) for start, end, word in user.ranker.words.spans(written) if word in own]
        return cut_up(written, spans) | {"weights": own}

    ours = {row: text(user.evidence[row].text, weights(rows, row)) for row in places[USER]}
    theirs = {column: text(item.evidence[column].text, weights(item.vectors, column)) for column in places[ITEM]}
    return WordModel([ours, theirs], whole={word: (names[word], one) for word, one in weights(item.text, 0).items()})
