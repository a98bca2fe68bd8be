"""Step 3: review co-attention."""

import math

import torch
from torch import Tensor, nn

from mpcn.model.trace import MASKED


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
        return affinity * (mask[:, 0, :, None] & mask[:, 1, None, :])


def pool(affinity: Tensor, mask: Tensor) -> Tensor:
    """A review's logit is the maximum of its row or column; with no one opposite, 0."""
    real = affinity.masked_fill(~(mask[:, 0, :, None] & mask[:, 1, None, :]), MASKED)
    logits = torch.stack([real.max(2).values, real.max(1).values], 1)
    return (logits * mask.any(2, keepdim=True).flip(1)).masked_fill(~mask, MASKED)
