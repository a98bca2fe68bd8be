"""One pair's interest score as numbers: the pass that made it, and its parts."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from mpcn.explain.interest.about import TERMS
from mpcn.explain.interest.signals import ItemEvidence, UserSignals, linked_to
from mpcn.interest.item_terms import DATED, KINDS
from mpcn.interest.scorer import Pass, Scorer


@dataclass
class Scored:
    user: UserSignals
    item: ItemEvidence
    signals: np.ndarray  # [signal, row]
    rating: float
    personal: bool
    by_row: np.ndarray  # [term, row]: each part of the score, measured from an average item

    def __post_init__(self) -> None:
        scorer, above_usual = self.user.ranker.scorer, self.rating - self.user.usual_rating
        self.own = item_parts(scorer, self.item.points, above_usual, self.personal)  # those of no review by the user
        self.totals = dict(zip(TERMS, self.by_row.sum(1).tolist(), strict=True)) | self.own
        self.score: float = sum(self.totals.values())

    def needs(self, row: int) -> bool:
        """Whether the score would be lower without this review, though another then takes its pointer."""
        return self.user.pointed_without(row, self.signals) < self.user.pointed_without(None, self.signals) - 1e-3

    def coreviewers(self, row: int) -> int:
        """How many people's reviews link this row's item to the scored one."""
        source, without = int(self.user.history.items[row]), self.item.without
        linked = linked_to(self.user.ranker, source, without) if len(without) else self.user.item(source).linked
        return int(np.count_nonzero(linked == self.item.row))


def item_parts(scorer: Scorer, points: list[Any], above_usual: Any, personal: bool) -> dict[str, Any]:
    """`points` is by kind, and `above_usual` is in predicted stars: numbers, or arrays of them."""
    parts = dict(zip(KINDS[: DATED if personal or scorer.today is None else None], points, strict=False))
    return parts | {"rating": parts["rating"] + scorer.rating * above_usual}


def run(user: UserSignals, signals: np.ndarray, noise: np.ndarray, forced: np.ndarray) -> Pass:
    return user.ranker.scorer.run(signals, user.history.ages, ~user.history.supporting, noise, forced)


def taken(trace: Pass) -> np.ndarray:
    """[..., pointer, row]: a pointer's weight in the score, at the review that it took."""
    return trace.shares[:, None] * (trace.picks[..., None] == np.arange(trace.logits.shape[-1]))


def by_row(user: UserSignals, trace: Pass) -> np.ndarray:
    """[..., term, row]."""
    shares = taken(trace)
    return trace.parts * shares.sum(-2, keepdims=True) - user.average @ shares
