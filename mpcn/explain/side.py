"""One side of a pair, as edited: the reviews that the network reads, and the rest behind its offset and taste."""

from dataclasses import dataclass

import numpy as np

from mpcn.explain.review import Review
from mpcn.model.taste import Taste
from mpcn.ragged import Ragged


@dataclass(frozen=True)
class Side:
    index: int  # USER or ITEM
    evidence: list[Review]
    tokens: list[np.ndarray]  # these four run parallel to `evidence`
    keys: list[int]
    residuals: list[float]
    partners: list[int]  # the other party's row, or -1
    new: int  # how many, at the front of the evidence, are new reviews
    others: np.ndarray  # the reviews that reach only the offset and taste: older ones, and those without text
    other_residuals: np.ndarray
    touched: np.ndarray  # the stored reviews that are evidence or are edited
    retyped: dict[int, np.ndarray]  # the tokens of those with new text

    @property
    def count(self) -> int:
        return len(self.evidence) + len(self.others)

    @property
    def total(self) -> float:
        return sum(self.residuals) + float(self.other_residuals.sum())

    @property
    def squares(self) -> float:
        return float(np.square(self.residuals).sum() + np.square(self.other_residuals).sum())

    def evidence_shares(self, taste: Taste) -> np.ndarray:
        """[review, 3, dim]: what each adds to the sums behind the taste terms."""
        partners = np.array(self.partners, np.int64)
        return taste.shares(self.index, Ragged.of(self.tokens), partners, np.array(self.residuals))

    def other_shares(self, taste: Taste, places: np.ndarray) -> np.ndarray:
        corpus, rows = taste.bias.corpus, self.others[places]
        tokens = Ragged.of([self.retyped.get(row, corpus.tokens[row]) for row in rows.tolist()])
        return taste.shares(self.index, tokens, corpus.pairs[rows, 1 - self.index], self.other_residuals[places])

    def taste_change(self, taste: Taste) -> np.ndarray:
        """[3, dim]. Only what may have changed is summed again, so a much reviewed item costs no more."""
        edited = np.flatnonzero(np.isin(self.others, self.touched))
        now = self.evidence_shares(taste).sum(0) + self.other_shares(taste, edited).sum(0)
        return now - taste.stored_shares(self.index, self.touched).sum(0)
