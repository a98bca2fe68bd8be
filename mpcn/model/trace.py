"""What goes into the network and what comes out."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from mpcn.ragged import Ragged

# Finite, so that an empty side gives an even softmax and not NaN; low enough that exp() is exactly 0.
MASKED = -1e30


@dataclass(frozen=True)
class Batch:
    """Pairs with their evidence. An intervention is just another batch."""

    tokens: Ragged  # each distinct review once; row 0 is empty and stands for padding
    slots: np.ndarray  # [pair, side, review] rows of `tokens`
    offsets: np.ndarray  # [pair, side] stars
    taste: np.ndarray  # [pair, term] before their weights
    likeness: np.ndarray  # [pair, side, review] of its item to this one, or of its author to this user
    surprise: np.ndarray  # [pair, side, review] its stars, less what the offsets expected
    noise: np.ndarray  # [pair, side, pointer, review] standard Gumbel
    temperature: np.ndarray  # [pair] sampling temperature; 0 ignores the noise
    forced: np.ndarray | None = None  # [pair, side, pointer] a slot, or -1 to leave the pointer free
    uniform: bool = False  # no choice at all: every review, and every word in it, counts alike


@dataclass(frozen=True)
class Trace:
    """Every intermediate of one forward pass."""

    slots: Tensor  # [pair, side, review] rows of `encoded` and `gated`
    mask: Tensor  # [pair, side, review]
    encoded: Tensor  # [distinct review, dim] step 1
    gated: Tensor  # [distinct review, dim] step 2
    affinities: Tensor  # [pair, head, user review, item review] step 3
    match: Tensor  # [pair, side, head, review] step 4: the pooled affinity
    likeness: Tensor  # [pair, side, review] what it adds to a logit
    head_logits: Tensor  # [pair, side, head, review] the sum of those two
    scores: Tensor  # [pair, side, pointer, review] logit / T + noise
    soft: Tensor  # [pair, side, pointer, review] the relaxed pointer, which the gradient sees
    picks: Tensor  # [pair, side, pointer] a slot, or -1 on an empty side
    words: Ragged  # the picked reviews' tokens, a row for each (pair, side, pointer)
    word_mask: Tensor  # [pair, side, pointer, token]
    word_logits: Tensor  # [pair, side, pointer, token] step 5
    attention: Tensor  # [pair, side, pointer, token]
    used: Tensor  # [distinct token] of the picked reviews, in rising order
    word_keys: Tensor  # [head, distinct token, dim] the word-level F
    word_matrices: Tensor  # [head, dim, dim] Mw
    pointed: Tensor  # [pair, side, pointer, dim]
    review_shares: Tensor | None  # [pair, side, review] each review's weight in the sum of all reviews
    z: Tensor  # [pair, feature] step 6
    offsets: Tensor  # [pair, side] stars
    taste: Tensor  # [pair, term] stars
    carried: Tensor  # [pair, side, review] stars, from the picked reviews' surprise
    unclipped: Tensor  # [pair] step 7, with those three
    rating: Tensor  # [pair]

    def head(self, pointer: int) -> int:
        return pointer % len(self.word_matrices)

    @property
    def logits(self) -> Tensor:
        """[pair, side, review] as the first pointer sees them."""
        return self.head_logits[:, :, 0]

    def pointed_tokens(self, pair: int, side: int, pointer: int) -> np.ndarray:
        return self.words[(pair * 2 + side) * self.picks.shape[2] + pointer].astype(np.int64)

    def word_affinity(self, pair: int, pointer: int) -> Tensor:
        """[user token, item token]. The pass needs only its row and column means, so it is built on request."""
        keys = self.word_keys[self.head(pointer)]
        tokens = (torch.from_numpy(self.pointed_tokens(pair, side, pointer)) for side in (0, 1))
        user, item = (keys[torch.searchsorted(self.used, own)] for own in tokens)
        return user @ self.word_matrices[self.head(pointer)] @ item.T
