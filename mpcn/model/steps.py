"""The layers of the published steps, in order. network.py joins them."""

import numpy as np
import torch
from torch import Tensor, nn

from mpcn.model.packed import Packed
from mpcn.model.trace import MASKED
from mpcn.ragged import Ragged


class Gate(nn.Module):
    """Step 2. published: sigmoid(Wg x) + bg * tanh(Wu x + bu).  usual: sigmoid(Wg x + bg) * tanh(Wu x + bu)."""

    def __init__(self, dim: int, published: bool) -> None:
        super().__init__()
        self.published = published
        self.gate = nn.Linear(dim, dim, bias=False)  # Wg
        self.update = nn.Linear(dim, dim)  # Wu and bu
        # In the published form bg multiplies: at zero, Wu would get no gradient.
        self.gate_bias = nn.Parameter(torch.ones(dim) if published else torch.zeros(dim))

    def forward(self, x: Tensor) -> Tensor:
        update = torch.tanh(self.update(x))
        if self.published:
            return torch.sigmoid(self.gate(x)) + self.gate_bias * update
        return torch.sigmoid(nn.functional.linear(x, self.gate.weight, self.gate_bias)) * update


class CoAttention(nn.Module):
    """F(a)^T M F(b): of two reviews in step 3, and of two words in step 5."""

    def __init__(self, dim: int) -> None:
        super().__init__()
        self.layer = nn.Linear(dim, dim)
        self.matrix = nn.Parameter(self.starting_matrix(dim))  # M

    def starting_matrix(self, dim: int) -> Tensor:
        return nn.init.xavier_uniform_(torch.empty(dim, dim))

    def keys(self, x: Tensor) -> Tensor:
        """F."""
        return torch.relu(self.layer(x))

    def forward(self, keys: Tensor, mask: Tensor) -> Tensor:
        """From F(a) and F(b), [pair, side, review, dim] and zero where padded, to [pair, user review, item review]."""
        user, item = keys.unbind(1)
        return user @ self.matrix @ item.mT


def cells_of(mask: Tensor) -> Tensor:
    """From [pair, side, review] to [pair, user review, item review]: whether neither review is padding."""
    return mask[:, 0, :, None] & mask[:, 1, None, :]


def hard_picks(scores: Tensor, mask: Tensor, replacement: bool, forced: Tensor | None) -> tuple[Tensor, Tensor]:
    """Step 4. Each pointer takes the highest of the noisy `scores`, unless `forced` names a review for it.

    Returns the picks, with -1 on an empty side; and [pair, side, pointer, review], what was open to each pointer.
    """
    pointers = scores.shape[2]
    picks: list[Tensor] = []
    open_to = []
    free = mask.expand(len(scores), -1, -1)  # one pair's mask may serve many draws of its noise
    may_run_out = bool(mask.sum(2).min() < pointers)
    for pointer, score in enumerate(scores.detach().unbind(2)):
        if pointer and not replacement:
            free = free.scatter(2, picks[-1][..., None], False)
            if may_run_out:  # then the pointers start over
                free = torch.where(free.any(2, keepdim=True), free, mask)
        pick = torch.where(free, score, MASKED).max(2).indices
        if forced is not None:
            pick = torch.where(forced[..., pointer] >= 0, forced[..., pointer], pick)
        picks.append(pick)
        open_to.append(free)
    is_empty = ~mask.any(2, keepdim=True)
    return torch.stack(picks, 2).masked_fill(is_empty, -1), torch.stack(open_to, 2)


def soft_picks(scores: Tensor, open_to: Tensor, tau: float) -> Tensor:
    """Step 4, as the gradient sees it: softmax(score / tau)."""
    return torch.softmax((scores / tau).masked_fill(~open_to, MASKED), 3) * open_to


def mean_word_affinity(keys: Tensor, matrices: Tensor, words: Packed, mask: Tensor) -> Tensor:
    """Step 5: [pair, side, pointer, token], from each head's F of each distinct token, and its Mw.

    The mean over the opposite words moves inside the product, so no word-by-word matrix is built.
    """
    if len(keys) > 1:
        words = _in_their_own_head(words, len(keys))
    keys = keys.flatten(0, 1)  # the heads' tables, end to end
    means = words.sum(keys) / words.lengths.clamp(min=1)[:, None]
    user, item = means.view(*mask.shape[:3], -1).unbind(1)  # each [pair n, pointer p, dim d or e]
    against_user_words = torch.einsum("npe,pde->npd", item, matrices)
    against_item_words = torch.einsum("npd,pde->npe", user, matrices)
    logits = words.dot(keys, torch.stack([against_user_words, against_item_words], 1).flatten(0, 2))
    return logits.new_full(mask.shape, MASKED).masked_scatter(mask, logits)


def _in_their_own_head(words: Packed, heads: int) -> Packed:
    """Where each pointer has a head of its own, move its tokens to that head's part of the joined table."""
    rows = words.rows
    head_of_row = np.arange(len(rows)) % heads  # the rows run through the pointers, again and again
    start_of_head = np.repeat(head_of_row * words.vocabulary, rows.lengths)
    return Packed(Ragged(rows.values + start_of_head, rows.starts), heads * words.vocabulary, words.device)


class Aggregate(nn.Module):
    """Step 6."""

    def __init__(self, kind: str, pointers: int, dim: int) -> None:
        super().__init__()
        self.kind = kind
        self.width = pointers * dim if kind == "concat" else dim
        if kind == "neural":
            self.layer = nn.Linear(pointers * dim, dim)

    def forward(self, pointed: Tensor) -> Tensor:
        """From [..., pointer, dim] to [..., width]."""
        if self.kind == "sum":
            return pointed.sum(-2)
        joined = pointed.flatten(-2)
        return torch.relu(self.layer(joined)) if self.kind == "neural" else joined


class FactorizationMachine(nn.Module):
    """Step 7: f(z) = w0 + w.z + sum over i<j of <v[i],v[j]> z[i] z[j]."""

    def __init__(self, features: int, factors: int) -> None:
        super().__init__()
        self.intercept = nn.Parameter(torch.zeros(()))
        self.linear = nn.Parameter(torch.randn(features) * 0.001)
        # Never zero: there the factors' gradient is zero too, and they would stay.
        self.factors = nn.Parameter(torch.randn(features, factors) * 0.01)

    def forward(self, z: Tensor) -> Tensor:
        every_pair = (z @ self.factors).square().sum(-1)  # each i, j in both orders, and each i with itself
        with_itself = z.square() @ self.factors.square().sum(1)
        return self.intercept + z @ self.linear + (every_pair - with_itself) / 2

    def times_quadratic(self, z: Tensor) -> Tensor:
        """z Q, for the symmetric Q in f(z) = w0 + w.z + z^T Q z."""
        return (z @ self.factors @ self.factors.T - z * self.factors.square().sum(1)) / 2
