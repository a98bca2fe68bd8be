"""The published network with our additions. With all of them switched off, it is the published one."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from mpcn.config import Config
from mpcn.guided import warm_start
from mpcn.guided.likeness import LikenessTerm
from mpcn.guided.offsets import OffsetTerm
from mpcn.guided.ranges import Widths
from mpcn.guided.surprise import SurpriseTerm
from mpcn.guided.taste import TasteTerm
from mpcn.model.network import MPCN
from mpcn.model.reviews import Reviews
from mpcn.model.steps import CoAttention, Gate
from mpcn.model.trace import Inputs, Steps

REPLACEABLE = ("gate", "affinity", "pool", "sample")


@dataclass(frozen=True, kw_only=True)
class Batch(Inputs):
    """What our terms are worked out from, before their weights."""

    offsets: np.ndarray  # [pair, side]
    taste: np.ndarray  # [pair, term]
    likeness: np.ndarray  # [pair, side, review]
    surprise: np.ndarray  # [pair, side, review]


@dataclass(frozen=True, kw_only=True)
class Sum:
    """In stars."""

    offsets: Tensor  # [pair, side]
    taste: Tensor  # [pair, term]
    carried: Tensor  # [pair, side, review] from the picked reviews' surprise
    unclipped: Tensor  # [pair] step 7, with those three
    rating: Tensor  # [pair]


@dataclass(frozen=True, kw_only=True)
class Trace(Steps, Sum):
    """Every intermediate of one forward pass."""

    @property
    def likeness(self) -> Tensor:
        """[pair, side, review]: what it adds to a logit."""
        return self.prior


class Network(MPCN):
    """To try another step, subclass this and override `gate`, `affinity`, `pool` or `sample`."""

    def forward(self, batch: Batch, embeddings: Tensor | None = None) -> Trace:
        steps = super().forward(batch, embeddings)
        carried = self.carried_stars(batch, steps, steps.picks)
        return Trace(**vars(steps), **vars(self.add_up(steps.stars, batch.offsets, batch.taste, carried)))

    def __init__(self, config: Config, vocabulary: int) -> None:
        super().__init__(config, vocabulary)
        if config.cosine and isinstance(self.gate_layer, Gate):
            warm_start.open_up(self.gate_layer)
        self.scale = nn.Buffer(torch.tensor([-torch.inf, torch.inf]))
        # Gradient descent moves none of these. finish.py fits them afterwards.
        self.offset_term = OffsetTerm()
        self.likeness_term = LikenessTerm(vocabulary)
        self.surprise_term = SurpriseTerm()
        self.taste_term = TasteTerm(config.dim)
        self.range_widths = Widths()
        # Means over training, from which contributions are measured.
        self.mean_pointed = nn.Buffer(torch.zeros(2, config.pointers, config.dim))
        self.mean_review_sum = nn.Buffer(torch.zeros(2, config.dim))

    def add_up(self, stars: Tensor, offsets: np.ndarray, taste: np.ndarray, carried: Tensor) -> Sum:
        """The rating: what the published steps give, and each of our terms."""
        by_offsets = self.offset_term(torch.from_numpy(offsets).to(stars.device))
        by_taste = self.taste_term(torch.from_numpy(taste).to(stars.device))
        unclipped = stars + by_offsets.sum(1) + by_taste.sum(1) + carried.sum((1, 2))
        rating = unclipped.clamp(*self.scale)
        return Sum(offsets=by_offsets, taste=by_taste, carried=carried, unclipped=unclipped, rating=rating)

    def carried_stars(self, batch: Batch, steps: Steps, picks: Tensor) -> Tensor:
        """[pair, side, review]. The `picks` may be other than the steps' own, and many for a single pair."""
        surprise = torch.from_numpy(batch.surprise).to(picks.device)
        if batch.uniform:
            return self.surprise_term.without_a_choice(surprise, steps.logits, steps.mask, picks.shape[2])
        places = torch.arange(surprise.shape[2], device=picks.device)
        is_picked = (picks[..., None] == places).any(2)
        return self.surprise_term(surprise, steps.logits, is_picked.to(surprise.dtype))

    def logit_prior(self, reviews: Reviews, inputs: Any) -> Tensor:
        return self.likeness_term(reviews.tensor(inputs.likeness))

    def new_review_attention(self) -> CoAttention:
        config = self.config
        if config.cosine or config.typicality:
            return warm_start.ReviewAttention(config.dim, config.cosine, config.typicality)
        return super().new_review_attention()

    def new_word_attention(self) -> CoAttention:
        return warm_start.WordAttention(self.config.dim) if self.config.warm_start else super().new_word_attention()

    def encode_reviews(self, reviews: Reviews) -> Tensor:
        """For a cosine, a long review must not saturate the gate."""
        return reviews.sums * reviews.lengths.rsqrt() if self.config.cosine else reviews.sums

    def review_shares(self, mask: Tensor) -> Tensor:
        """Likewise, many reviews must not outweigh few."""
        return mask / mask.sum(2, keepdim=True).clamp(min=1) if self.config.cosine else mask.float()

    @property
    def replaced(self) -> list[str]:
        """The steps that a subclass has its own way of doing."""
        return [step for step in REPLACEABLE if getattr(type(self), step) is not getattr(Network, step)]
