"""A scenario's edits, taken into the sums behind the taste terms."""

from typing import TYPE_CHECKING

import numpy as np

from mpcn.data.ragged import Ragged
from mpcn.model.taste import Taste

if TYPE_CHECKING:
    from mpcn.explain.scenario import Side


def evidence_shares(taste: Taste, side: int, reviews: "Side") -> np.ndarray:
    partners = np.array(reviews.partners, np.int64)
    return taste.shares(side, Ragged.of(reviews.tokens), partners, np.array(reviews.residuals))


def other_shares(taste: Taste, side: int, reviews: "Side", places: np.ndarray) -> np.ndarray:
    """Of some of the reviews that the network does not read, as edited."""
    corpus, rows = taste.bias.corpus, reviews.others[places]
    tokens = Ragged.of([reviews.retyped.get(row, corpus.tokens[row]) for row in rows.tolist()])
    return taste.shares(side, tokens, corpus.pairs[rows, 1 - side], reviews.other_residuals[places])


def edited_sums(taste: Taste, pair: np.ndarray, sides: list["Side"]) -> np.ndarray:
    """[side, 3, dim]. Only what may have changed is summed again, so a much reviewed item costs no more."""
    sums = taste.sums(pair[None])[0].astype(np.float64)
    for side, reviews in enumerate(sides):
        edited = np.flatnonzero(np.isin(reviews.others, reviews.touched))
        sums[side] += evidence_shares(taste, side, reviews).sum(0) + other_shares(taste, side, reviews, edited).sum(0)
        sums[side] -= taste.stored_shares(side, reviews.touched).sum(0)
    return sums
