"""The published network's steps, in order. `Network` joins them."""

import math

import numpy as np
import torch
from torch import Tensor, nn

from mpcn.model.packed import Packed
from mpcn.model.trace import MASKED
from mpcn.ragged import Ragged


class Gate(nn.Module):
    """published: sigmoid(Wg x) + bg * tanh(Wu x + bu).  usual: sigmoid(Wg x + bg) * tanh(Wu x + bu)."""

    def __init__(self, dim: int, published: bool, transparent: bool) -> None:
        super().__init__()
        self.published = published
        self.gate = nn.Linear(dim, dim, bias=False)
        self.update = nn.Linear(dim, dim)
        # In the published form bg multiplies: at zero, Wu would get no gradient.
        self.gate_bias = nn.Parameter(torch.full((dim,), float(published)))
        if transparent:  # start by passing the review through, so that a warm start is not scrambled
            nn.init.zeros_(self.gate.weight)
            nn.init.eye_(self.update.weight)
            nn.init.zeros_(self.update.bias)

    def forward(self, x: Tensor) -> Tensor:
        update = torch.tanh(self.update(x))
        if self.published:
            return torch.addcmul(torch.sigmoid(self.gate(x)), self.gate_bias, update)
        return torch.sigmoid(nn.functional.linear(x, self.gate.weight, self.gate_bias)) * update


def unit(x: Tensor) -> Tensor:
    return x * torch.rsqrt((x * x).sum(-1, keepdim=True) + 1e-12)


class ReviewAttention(nn.Module):
    """s[i,j] = F(a[i])^T M F(b[j])."""

    def __init__(self, dim: int, cosine: bool, typicality: bool) -> None:
        super().__init__()
        self.cosine = cosine
        self.layer = nn.Linear(dim, dim)
        self.matrix = nn.Parameter(torch.eye(dim) if cosine else nn.init.xavier_uniform_(torch.empty(dim, dim)))
        if cosine:
            nn.init.normal_(self.layer.weight, std=0.01)
            nn.init.zeros_(self.layer.bias)
            self.log_scale = nn.Parameter(torch.tensor(math.log(5.0)))
        self.typicality = nn.Parameter(torch.full((2,), 0.5)) if typicality else None

    def keys(self, gated: Tensor) -> Tensor:
        """F. For a cosine it is a residual layer, scaled to length 1."""
        hidden = torch.relu(self.layer(gated))
        return unit(gated + hidden) if self.cosine else hidden

    def forward(self, keys: Tensor, mask: Tensor) -> Tensor:
        """[pair, side, review, dim], zero where padded, to [pair, user review, item review]."""
        scale = self.log_scale.exp() if self.cosine else 1.0
        user, item = keys.unbind(1)
        affinity = user @ (scale * self.matrix) @ item.transpose(1, 2)
        if self.typicality is not None:
            # The mean similarity of a review to its side's evidence.
            centre = keys.sum(2, keepdim=True) / mask.sum(2).clamp(min=1)[..., None, None]
            rows, columns = ((centre @ keys.mT).squeeze(2) * (scale * self.typicality[:, None])).unbind(1)
            affinity = affinity + rows[:, :, None] + columns[:, None, :]
        return affinity


def point(scores: Tensor, mask: Tensor, tau: float, replacement: bool, forced: Tensor | None) -> tuple[Tensor, Tensor]:
    """Each pointer's hard pick (-1 on an empty side) and its soft weights, softmax(score / tau)."""
    free, picks, allowed = mask, [], []
    for pointer, score in enumerate(scores.detach().unbind(2)):
        pick = score.masked_fill(~free, MASKED).argmax(2)
        if forced is not None:
            pick = torch.where(forced[..., pointer] >= 0, forced[..., pointer], pick)
        picks.append(pick)
        allowed.append(free)
        if not replacement:
            free = free.scatter(2, pick[..., None], False)
            free = torch.where(free.any(2, keepdim=True), free, mask)  # all taken: start over
    open_to = torch.stack(allowed, 2)
    soft = torch.softmax((scores / tau).masked_fill(~open_to, MASKED), 3) * open_to
    return torch.stack(picks, 2).masked_fill(~mask.any(2, keepdim=True), -1), soft


class WordAttention(nn.Module):
    """w[k,l] = F(e[k])^T Mw F(e[l]); a word's logit is the mean of its row or column."""

    def __init__(self, dim: int, transparent: bool) -> None:
        super().__init__()
        self.transparent = transparent
        self.layer = nn.Linear(dim, dim)
        self.matrix = nn.Parameter(nn.init.xavier_uniform_(torch.empty(dim, dim)))
        if self.transparent:  # start from the embeddings' own likeness
            nn.init.eye_(self.matrix)

    def keys(self, embeddings: Tensor) -> Tensor:
        """F, applied once to each distinct token."""
        hidden = torch.relu(self.layer(embeddings))
        return embeddings + hidden if self.transparent else hidden


def score_words(keys: Tensor, matrices: Tensor, words: Packed, mask: Tensor) -> Tensor:
    """[pair, side, pointer, token] logits, from each head's keys and Mw.

    The mean moves inside the product, so w is never built.
    """
    heads, rows = len(keys), words.rows
    if heads > 1:  # the heads' tables lie end to end, and each pointer's tokens look into their own
        shifts = np.repeat(np.arange(len(rows)) % heads * words.vocabulary, rows.lengths)
        words = Packed(Ragged(rows.values + shifts, rows.starts), heads * words.vocabulary, words.device)
    keys = keys.flatten(0, 1)
    means = words.sum(keys) / words.lengths.clamp(min=1)[:, None]
    user, item = means.view(*mask.shape[:3], -1).unbind(1)
    queries = torch.einsum("bpe,pde->bpd", item, matrices), torch.einsum("bpd,pde->bpe", user, matrices)
    logits = words.dot(keys, torch.stack(queries, 1).flatten(0, 2))
    return logits.new_full(mask.shape, MASKED).masked_scatter(mask, logits)


class Aggregate(nn.Module):
    def __init__(self, kind: str, pointers: int, dim: int) -> None:
        super().__init__()
        self.kind = kind
        self.width = pointers * dim if kind == "concat" else dim
        if kind == "neural":
            self.layer = nn.Linear(pointers * dim, dim)

    def forward(self, pointed: Tensor) -> Tensor:
        """[..., pointer, dim] to [..., width]."""
        if self.kind == "sum":
            return pointed.sum(-2)
        joined = pointed.flatten(-2)
        return torch.relu(self.layer(joined)) if self.kind == "neural" else joined


class FactorizationMachine(nn.Module):
    """f(z) = w0 + w.z + sum over i<j of <v[i],v[j]> z[i] z[j]."""

    def __init__(self, features: int, factors: int) -> None:
        super().__init__()
        self.intercept = nn.Parameter(torch.zeros(()))
        self.linear = nn.Parameter(torch.randn(features) * 0.001)
        # Never zero: there the factors' gradient is zero too, and they would stay.
        self.factors = nn.Parameter(torch.randn(features, factors) * 0.01)

    def forward(self, z: Tensor) -> Tensor:
        pairs = (z @ self.factors).square().sum(-1) - z.square() @ self.factors.square().sum(1)
        return self.intercept + z @ self.linear + pairs / 2

    def times_quadratic(self, z: Tensor) -> Tensor:
        """z Q, for the symmetric Q in f(z) = w0 + w.z + z^T Q z."""
        return (z @ self.factors @ self.factors.T - z * self.factors.square().sum(1)) / 2
