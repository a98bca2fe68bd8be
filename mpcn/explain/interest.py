"""Why one item stands where it does in one user's list, all from the single pass that scored it."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from mpcn.data.sides import ITEM, USER
from mpcn.explain.interest_reason import interest_reason
from mpcn.explain.matches import MatchedReview, matched_review
from mpcn.explain.outlook import Outlook, Subject
from mpcn.explain.reason import Reason
from mpcn.explain.review import Review
from mpcn.explain.scenario import Scenario
from mpcn.explain.topics import topic
from mpcn.interest.ranker import FEW_REVIEWS, Ranker
from mpcn.interest.scorer import TEXT, Pass
from mpcn.model.pointer import RANDOM_TEMPERATURE
from mpcn.wording import counted

EXACT_RANKS = 100  # below this, a rank may rest on guesses of other items' ratings
# A logit's terms, in the order of `Pass.parts`.
TERMS = {"text_match": "Text match", "coreview": "Co-reviews", "timing": "Timing", "recency": "Recency"}
GLOSSARY = {
    "Points": "are measured from an average item. One more point makes an item about 2.7 times as likely to come next.",
    "Text match": "counts the distinctive words that a review shares with the item's reviews. It finds a shared topic, "
    "not praise.",
    "Co-reviews": "count the people who reviewed both items within a short stretch of their history. They use no text.",
    "Timing": "is the share of the item's reviews from around that review's date, or soon after. It uses no text.",
    "Recency": "favours a pointer that takes a recent review over one that takes an old one.",
}


@dataclass(frozen=True)
class Part:
    kind: str
    label: str
    value: float
    row: int | None = None  # of the pointed review that it belongs to
    parts: tuple["Part", ...] = ()  # where there are any, they add up to `value`


@dataclass(frozen=True)
class Match:
    """A pointer's review, beside the item's review that gave most of its text match."""

    user_review: MatchedReview | None
    item_review: MatchedReview | None
    forced: bool

    @property
    def reviews(self) -> tuple[MatchedReview | None, MatchedReview | None]:
        return self.user_review, self.item_review


@dataclass(frozen=True, repr=False)
class Interest:
    """The score is in points above an average item; one point makes an item e times as likely to come next."""

    outlook: Outlook
    subject: Subject
    rating: float
    force: dict[int, tuple[int, int]] = field(default_factory=dict)
    temperature: float = 0.0
    draw: int = 0

    @classmethod
    def of(cls, ranker: Ranker, scenario: Scenario, rating: float, *choice: Any) -> "Interest":
        item = scenario.sides[ITEM]
        subject = Subject.of(ranker, scenario.pair[ITEM], item.evidence, item.count)
        return cls(Outlook(ranker, scenario), subject, rating, *choice)

    def __repr__(self) -> str:
        return f"<Interest: {self.score:+.2f} points>"

    def evidence(self, side: int) -> list[Review]:
        return (self.outlook.evidence, self.subject.evidence)[side]

    def shown(self, side: int) -> str:
        """Such as "20 of 143"."""
        return f"{len(self.evidence(side))} of {(self.outlook.scenario.sides[USER].count, self.subject.count)[side]:,}"

    def topics(self, side: int) -> list[str]:
        ranker = self.outlook.ranker
        return [topic(ranker.engine, review.text, ranker.words) for review in self.evidence(side)]

    @cached_property
    def _likeness(self) -> np.ndarray:
        """[row, column]: each of the item's reviews' share of the row's text signal."""
        cosines = self.outlook.history.vectors @ self.subject.vectors.T
        return cosines.toarray().astype(float) / (len(self.subject.evidence) + FEW_REVIEWS)

    def gumbel(self, draws: np.ndarray) -> np.ndarray:
        """[draw, pointer, row]: the same noise that the rating's pointers meet on the user's side."""
        scenario = self.outlook.scenario
        keys = scenario.engine.corpus.pair_keys(np.array([[scenario.pair[USER], self.subject.row]]))
        return scenario.engine.noise(keys, scenario.keys[None], draws)[:, USER, :, : len(self.outlook.ages)]

    def run(self, noise: np.ndarray) -> Pass:
        """This pair's pass, forcing included, under other noise: T * g, [..., pointer, row]."""
        outlook, scorer = self.outlook, self.outlook.ranker.scorer
        signals = outlook.signals[:, :, self.subject.row].astype(float)
        signals[TEXT] = self._likeness.sum(1)  # from the reviews as they are shown, edits included
        forced = np.array([self.force.get(pointer, (-1,))[USER] for pointer in range(scorer.pointers)])
        return scorer.run(signals, outlook.ages, noise, forced)

    @cached_property
    def noise(self) -> np.ndarray:
        """[pointer, row], in the logits' units."""
        if not self.temperature:
            return np.zeros((self.outlook.ranker.scorer.pointers, len(self.outlook.ages)))
        return self.temperature * self.gumbel(np.array([self.draw]))[0]

    @cached_property
    def trace(self) -> Pass:
        return self.run(self.noise)

    def scores(self, trace: Pass) -> np.ndarray:
        """The whole score, for each noise draw of a pass."""
        return trace.pointed - self.outlook.average[0].sum(0) @ trace.shares + self._popularity + self._liking

    @property
    def _popularity(self) -> float:
        return float(self.outlook.ranker.popularity(self.subject.count) - self.outlook.average[1])

    @property
    def _liking(self) -> float:
        return float(self.outlook.ranker.scorer.rating * (self.rating - self.outlook.usual_rating))

    @cached_property
    def score(self) -> float:
        return float(self.scores(self.trace))

    @cached_property
    def rank(self) -> int:
        """From 1, among this item and those that the user has not reviewed."""
        before, search, item = self.outlook.before_rating(), self.outlook.search(), self.subject.row
        before[0, item] = self.trace.pointed + self.outlook.ranker.popularity(self.subject.count)
        search.ratings[0, item], search.known[0, item] = self.rating, True
        return int(search.places(before, np.array([item]), EXACT_RANKS)[0])

    @property
    def affinity(self) -> np.ndarray:
        """[row, column] in points. A row adds up to the text term of its logit."""
        return self.trace.gain[TEXT, :, None] * self._likeness

    def review_numbers(self, side: int) -> dict[str, np.ndarray]:
        if side == USER:
            return {"Logit": self.trace.logits} | dict(zip(TERMS.values(), self.trace.parts, strict=True))
        return {"Points": np.array([self.share(row) for row in range(len(self.trace.logits))]) @ self.affinity}

    def share(self, row: int) -> float:
        """A review's weight in the score: that of all the pointers that took it."""
        return float(self.trace.shares @ (self.trace.picks == row))

    def word_points(self, row: int) -> np.ndarray:
        """[word]: what a word of this row adds to the score, for each unit of it in one of the item's reviews."""
        worth = self.share(row) * self.trace.gain[TEXT, row] / (len(self.subject.evidence) + FEW_REVIEWS)
        return worth * self.outlook.ranker.words.dense(self.outlook.history.vectors, row)

    def _match(self, pointer: int, row: int) -> Match:
        if row < 0:
            return Match(None, None, False)
        words, points, columns = self.outlook.ranker.words, self.word_points(row), self.subject.vectors
        ours = matched_review(self.evidence(USER)[row], row, words, points * columns.sum(0))
        if not self.subject.evidence:
            return Match(ours, None, pointer in self.force)
        column = self.force[pointer][ITEM] if pointer in self.force else int(self._likeness[row].argmax())
        theirs = matched_review(self.evidence(ITEM)[column], column, words, points * words.dense(columns, column))
        return Match(ours, theirs, pointer in self.force)

    @cached_property
    def pointers(self) -> list[Match]:
        return [self._match(pointer, row) for pointer, row in enumerate(self.trace.picks.tolist())]

    @cached_property
    def contributions(self) -> list[Part]:
        """They add up to the score. Each is measured from what an average item gets."""
        trace, found = self.trace, []
        for row in dict.fromkeys(trace.picks[trace.picks >= 0].tolist()):
            share, usual = self.share(row), self.outlook.average[0] @ (trace.shares * (trace.picks == row))
            split = [
                Part("review", f"Item's review by {review.label}", value)
                for review, value in zip(self.evidence(ITEM), (share * self.affinity[row]).tolist(), strict=True)
            ]
            split.append(Part("average", "Minus an average item's match", -float(usual[TEXT])))
            for term, (kind, name) in enumerate(TERMS.items()):
                value, label = float(share * trace.parts[term, row] - usual[term]), self.evidence(USER)[row].label
                if value or term == TEXT:  # without dates, say, there is no timing to show
                    found.append(Part(kind, f"{name}: {label}", value, row, tuple(split) * (term == TEXT)))
        return [
            *found,
            Part("popularity", f"Popularity: {counted(self.subject.count, 'review')}", self._popularity),
            Part("rating", f"Predicted rating: {self.rating:.2f}", self._liking),
        ]

    def at_random(self, draws: int = 50) -> np.ndarray:
        """The scores when every pointer picks at random."""
        free = replace(self, force={})
        return free.scores(free.run(RANDOM_TEMPERATURE * self.gumbel(np.arange(1, draws + 1))))

    def total(self, kind: str) -> float:
        return sum(part.value for part in self.contributions if part.kind == kind)

    def coreviewers(self, row: int) -> int:
        """How many people's reviews link this row's item to the scored one."""
        ranker = self.outlook.ranker
        reviews = ranker.habits.links(self.outlook.history.items[[row]], self.outlook.without)[1]
        return int(np.sum(ranker.engine.corpus.pairs[reviews, ITEM] == self.subject.row))

    @property
    def notes(self) -> list[str]:
        empty = {
            USER: "This user has no other review with text, so only popularity and the predicted rating count.",
            ITEM: "This item has no other review with text, so no words can match.",
        }
        forced = [f"Pointer {index + 1} is forced: it is not the model's own choice." for index in sorted(self.force)]
        return [note for side, note in empty.items() if not self.evidence(side)] + forced

    @cached_property
    def reasoning(self) -> Reason:
        return interest_reason(self, self.rank)

    @property
    def reason(self) -> str:
        return self.reasoning.text
