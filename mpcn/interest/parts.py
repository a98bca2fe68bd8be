"""One pair's interest score as numbers: the pass that made it, its parts, and the words behind them."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from mpcn.explain.parts import About, Contribution, WordModel, cut_up
from mpcn.interest.counts import DATED, KINDS, points
from mpcn.interest.evidence import ItemEvidence, UserSignals, linked_to
from mpcn.interest.formula import TEXT, Pass
from mpcn.wording import counted

# A logit's terms, in the order of `Pass.parts`.
TERMS = {
    "text_match": "Text match",
    "coreview": "Co-reviews",
    "timing": "Timing",
    "similar": "Similar item",
}
GROUPS = TERMS | {"popularity": "Popularity", "rating": "Rating", "novelty": "Newness", "trend": "Trend"}
ABOUT = About(
    name="interest",
    title="Interest score",
    unit="points",
    cell="Shared words",
    switch="Interest",
    question="Will {} review {} next?",
    introduction="**Interest** scores how likely a user is to review an item next. It points to a few reviews that the "
    "user wrote, and scores how well each predicts this item. It is this project's addition to the published model.",
    routes="A review's words act through the text match. One by the user gives no support unless they liked the item, "
    "and the stars of the item's reviews also set its rating part.",
    map_key="An interest pointer picks one of the user's reviews (a row), and all the item's count. A cell is what the "
    "column's words add to the row's logit, by being in the user's review (text match) or in other reviews of its "
    "item (similar item). A dot marks the column that is shown. A part of the score is a term of the logit, times the "
    "pointer's weight, less what an average item gets.",
    outline={
        "Picked reviews": tuple(TERMS),
        "Popularity and rating": KINDS[:DATED],
        "Newness and trend": KINDS[DATED:],
    },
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
        ranker, source, without = self.user.ranker, int(self.user.history.items[row]), self.item.without
        linked = linked_to(ranker, source, without) if len(without) else ItemEvidence.stored(ranker, source).linked
        return int(np.count_nonzero(linked == self.item.row))


def run(user: UserSignals, signals: np.ndarray, noise: np.ndarray, forced: np.ndarray) -> Pass:
    return user.ranker.formula.run(signals, user.history.ages, ~user.history.supporting, noise, forced)


def by_row(user: UserSignals, trace: Pass) -> np.ndarray:
    """[..., term, row]: each part of the score, measured from an average item."""
    return trace.parts * trace.taken.sum(-2, keepdims=True) - user.average @ trace.taken


def _labels(scored: PairScore) -> dict[str, str]:
    tally = scored.item.tally
    reviews, low, days = int(tally.reviews[0]), int(tally.reviews[0] - tally.supporting[0]), tally.days[0]
    rating = f"Mean rating: {tally.stars[0] / reviews:.1f}★" if reviews else "Mean rating: none yet"
    month, year = int(tally.this_month[0]), int(tally.this_year[0])
    return {
        "popularity": f"Popularity: {counted(reviews, 'review')}" + f", less {low:,} rated low" * bool(low),
        "rating": rating,
        "novelty": "Newness: "
        + ("no dated review" if np.isnan(days) else f"first reviewed {counted(int(days), 'day')} ago"),
        "trend": f"Trend: {counted(month, 'review')} in the past month, {year:,} in the year",
    }


def waterfall(scored: PairScore, trace: Pass, matches: np.ndarray) -> list[Contribution]:
    """`matches` is [row, column], with the description last. Each part is measured from what an average item gets."""
    picks, shares, rows = trace.picks, trace.taken, []
    for row in dict.fromkeys(picks[picks >= 0].tolist()):
        *by_review, described = (shares[:, row].sum() * matches[row]).tolist()
        split = [
            Contribution("review", f"Item's review by {review.label}", value, row=row, column=column)
            for column, (review, value) in enumerate(zip(scored.item.evidence, by_review, strict=True))
        ]
        split += [Contribution("description", "Item's description", described)] * bool(scored.item.description)
        split.append(
            Contribution("average", "Minus an average item's match", -float(scored.user.average[TEXT] @ shares[:, row]))
        )
        for term, (kind, name) in enumerate(TERMS.items()):
            if (value := float(scored.by_row[term, row])) or term == TEXT:  # without dates, say, there is no timing
                label = f"{name}: {scored.user.evidence[row].label}"
                rows.append(Contribution(kind, label, value, "user", tuple(split) * (term == TEXT), row, group=name))
    labels = _labels(scored)
    return rows + [Contribution(kind, labels[kind], value, group=GROUPS[kind]) for kind, value in scored.own.items()]


def shared_words(user: UserSignals, item: ItemEvidence, rows: csr_array) -> WordModel:
    """`rows` is [row, word]. A word that only one side uses can match nothing, so it is left as plain text."""
    shared, names = set(np.intersect1d(rows.indices, item.text.indices).tolist()), user.ranker.words.names

    def weights(vectors: csr_array, row: int) -> dict[int, float]:
        own = slice(*vectors.indptr[row : row + 2])
        found = zip(vectors.indices[own].tolist(), vectors.data[own].tolist(), strict=True)
        return {word: round(weight, 7) for word, weight in found if word in shared}

    def text(written: str, own: dict[int, float]) -> dict[str, Any]:
        spans = [(start, end, [word]) for start, end, word in user.ranker.words.spans(written) if word in own]
        return cut_up(written, spans) | {"weights": own}

    ours = [text(review.text, weights(rows, row)) for row, review in enumerate(user.evidence)]
    theirs = [text(review.text, weights(item.vectors, column)) for column, review in enumerate(item.evidence)]
    return WordModel([ours, theirs], whole={word: (names[word], one) for word, one in weights(item.text, 0).items()})
