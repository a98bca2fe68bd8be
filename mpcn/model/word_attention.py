"""Step 5: word co-attention between the two pointed reviews."""

import numpy as np
import torch
from torch import Tensor, nn

from mpcn.model.packed import Packed
from mpcn.model.trace import MASKED
from mpcn.ragged import Ragged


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
