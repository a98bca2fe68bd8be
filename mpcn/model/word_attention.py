"""Step 5: word co-attention between the two pointed reviews."""

import torch
from torch import Tensor, nn

from mpcn.model.packed import Packed
from mpcn.model.trace import MASKED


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
        """F, applied once to the whole vocabulary."""
        hidden = torch.relu(self.layer(embeddings))
        return embeddings + hidden if self.transparent else hidden

    def forward(self, keys: Tensor, words: Packed, mask: Tensor) -> Tensor:
        """[pair, side, pointer, token] logits. The mean moves inside the product, so w is never built."""
        means = words.sum(keys) / words.lengths.clamp(min=1)[:, None]
        user, item = means.view(*mask.shape[:3], -1).unbind(1)
        queries = torch.stack([item @ self.matrix.T, user @ self.matrix], 1)
        logits = words.dot(keys, queries.flatten(0, 2))
        return logits.new_full(mask.shape, MASKED).masked_scatter(mask, logits)
