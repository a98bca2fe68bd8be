"""What goes into the network and what comes out."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import torch
from torch import Tensor

from mpcn.ragged import Ragged

# Finite, so that an empty side gives an even softmax and not NaN; low enough that exp() is exactly 0.
MASKED = -1e30


@dataclass(frozen=True, kw_only=True)
class Inputs:
    """Pairs with their reviews. An intervention is just another set of inputs."""

    tokens: Ragged  # each distinct review once; row 0 is empty and stands for padding
    slots: np.ndarray  # [pair, side, review] rows of `tokens`
    noise: np.ndarray  # [pair, side, pointer, review] standard Gumbel
    temperature: np.ndarray  # [pair] sampling temperature; 0 ignores the noise
    forced: np.ndarray | None = None  # [pair, side, pointer] a slot, or -1 to leave the pointer free
    uniform: bool = False  # no choice at all: every review, and every word in it, counts alike

    def repeated(self, times: int) -> Self:
        """With each pair this many times, in arrays of its own."""
        arrays = {name: values for name, values in vars(self).items() if isinstance(values, np.ndarray)}
        return replace(self, **{name: np.repeat(values, times, 0) for name, values in arrays.items()})  # type: ignore[arg-type]


@dataclass(frozen=True, kw_only=True)
class Pointers:
    """Step 4."""

    match: Tensor  # [pair, side, head, review] the pooled affinity
    prior: Tensor  # [pair, side, review] what is added to that; 0 in the paper
    head_logits: Tensor  # [pair, side, head, review] the sum of those two
    scores: Tensor  # [pair, side, pointer, review] logit / T + noise
    soft: Tensor  # [pair, side, pointer, review] the relaxed pointer, which the gradient sees
    picks: Tensor  # [pair, side, pointer] a slot, or -1 on an empty side

    @property
    def logits(self) -> Tensor:
        """[pair, side, review] as the first pointer sees them."""
        return self.head_logits[:, :, 0]

    @property
    def is_picked(self) -> np.ndarray:
        """[pair, side, review] by any pointer."""
        return (self.picks.numpy()[..., None] == np.arange(self.prior.shape[2])).any(2)


@dataclass(frozen=True, kw_only=True)
class Reading:
    """Step 5."""

    words: Ragged  # the picked reviews' tokens, a row for each (pair, side, pointer)
    word_mask: Tensor  # [pair, side, pointer, token]
    word_logits: Tensor  # [pair, side, pointer, token]
    attention: Tensor  # [pair, side, pointer, token]
    used: Tensor  # [distinct token] of the picked reviews, in rising order
    word_keys: Tensor  # [head, distinct token, dim] the word-level F
    word_matrices: Tensor  # [head, dim, dim] Mw
    pointed: Tensor  # [pair, side, pointer, dim]

    def head(self, pointer: int) -> int:
        return pointer % len(self.word_matrices)

    def pointed_tokens(self, pair: int, side: int, pointer: int) -> np.ndarray:
        return self.words[(pair * 2 + side) * self.pointed.shape[2] + pointer].astype(np.int64)

    def word_affinity(self, pair: int, pointer: int) -> Tensor:
        """[user token, item token]. The pass needs only its row and column means, so it is built on request."""
        keys = self.word_keys[self.head(pointer)]
        tokens = (torch.from_numpy(self.pointed_tokens(pair, side, pointer)) for side in (0, 1))
        user, item = (keys[torch.searchsorted(self.used, own)] for own in tokens)
        return user @ self.word_matrices[self.head(pointer)] @ item.T


@dataclass(frozen=True, kw_only=True)
class Steps(Pointers, Reading):
    """What each of the seven steps gave."""

    slots: Tensor  # [pair, side, review] rows of `encoded` and `gated`
    mask: Tensor  # [pair, side, review]
    encoded: Tensor  # [distinct review, dim] step 1
    gated: Tensor  # [distinct review, dim] step 2
    affinities: Tensor  # [pair, head, user review, item review] step 3
    z: Tensor  # [pair, feature] step 6
    stars: Tensor  # [pair] step 7
