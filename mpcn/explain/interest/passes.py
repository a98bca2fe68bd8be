"""One pair's interest score as numbers: the pass that made it, and its parts."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mpcn.data.sides import ITEM
from mpcn.explain.interest.about import TERMS
from mpcn.explain.interest.signals import ItemEvidence, UserSignals
from mpcn.explain.parts import Contribution
from mpcn.interest.scorer import TEXT, Pass
from mpcn.wording import counted

EXACT_RANKS = 100  # below this, a rank may rest on guesses of other items' ratings


@dataclass(frozen=True)
class Scored:
    """`noise` is T * g, [..., pointer, row], and `forced` is [..., pointer]. With more axes, only `score` holds."""

    user: UserSignals
    item: ItemEvidence
    rating: float
    noise: np.ndarray
    forced: np.ndarray

    @property
    def _read(self) -> float:
        return len(self.item.evidence) + self.user.ranker.scorer.constants.few_read

    @cached_property
    def likeness(self) -> np.ndarray:
        """[row, column]: each of the item's reviews' share of the row's text signal."""
        return (self.user.history.vectors @ self.item.vectors.T).toarray().astype(float) / self._read

    @cached_property
    def trace(self) -> Pass:
        signals = self.user.signals[:, :, self.item.row].astype(float)
        signals[TEXT] = self.likeness.sum(1)  # from the reviews as they are shown, edits included
        return self.user.ranker.scorer.run(signals, self.user.ages, self.noise, self.forced)

    @property
    def _popularity(self) -> float:
        return float(self.user.ranker.popularity(self.item.count) - self.user.average[1])

    @property
    def _rating_part(self) -> float:
        return float(self.user.ranker.scorer.rating * (self.rating - self.user.usual_rating))

    @cached_property
    def score(self) -> np.ndarray:
        usual = self.user.average[0].sum(0) @ self.trace.shares
        return self.trace.pointed - usual + self._popularity + self._rating_part

    @cached_property
    def rank(self) -> int:
        """From 1, among this item and those that the user has not reviewed."""
        before, search, item = self.user.before_rating(), self.user.search(), self.item.row
        before[0, item] = self.trace.pointed + self.user.ranker.popularity(self.item.count)
        search.ratings[0, item], search.known[0, item] = self.rating, True
        return int(search.places(before, np.array([item]), EXACT_RANKS)[0])

    @property
    def affinity(self) -> np.ndarray:
        """[row, column] in points. A row adds up to the text term of its logit."""
        return self.trace.gain[TEXT, :, None] * self.likeness

    def share(self, row: int) -> float:
        """A review's weight in the score: that of all the pointers that took it."""
        return float(self.trace.shares @ (self.trace.picks == row))

    def word_points(self, row: int) -> np.ndarray:
        """[word]: what a word of this row adds to the score, for each unit of it in one of the item's reviews."""
        worth = self.share(row) * self.trace.gain[TEXT, row] / self._read
        return worth * self.user.ranker.words.dense(self.user.history.vectors, row)

    @cached_property
    def contributions(self) -> list[Contribution]:
        """Each is measured from what an average item gets."""
        trace, found = self.trace, []
        for row in dict.fromkeys(trace.picks[trace.picks >= 0].tolist()):
            share, usual = self.share(row), self.user.average[0] @ (trace.shares * (trace.picks == row))
            split = [
                Contribution("review", f"Item's review by {review.label}", value)
                for review, value in zip(self.item.evidence, (share * self.affinity[row]).tolist(), strict=True)
            ]
            split.append(Contribution("average", "Minus an average item's match", -float(usual[TEXT])))
            for term, (kind, name) in enumerate(TERMS.items()):
                value, label = float(share * trace.parts[term, row] - usual[term]), self.user.evidence[row].label
                if value or term == TEXT:  # without dates, say, there is no timing to show
                    found.append(
                        Contribution(kind, f"{name}: {label}", value, "user", tuple(split) * (term == TEXT), row)
                    )
        return [
            *found,
            Contribution("popularity", f"Popularity: {counted(self.item.count, 'review')}", self._popularity),
            Contribution("rating", f"Predicted rating: {self.rating:.2f}", self._rating_part),
        ]

    def coreviewers(self, row: int) -> int:
        """How many people's reviews link this row's item to the scored one."""
        ranker = self.user.ranker
        reviews = ranker.coreviews.links(self.user.history.items[[row]], self.user.without)[1]
        return int(np.sum(ranker.engine.corpus.pairs[reviews, ITEM] == self.item.row))
