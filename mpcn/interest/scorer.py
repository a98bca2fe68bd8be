"""From signals to a score, through hard pointers. Training, ranking and explaining all use this one pass."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from mpcn.model.trace import MASKED

TEXT, COREVIEW, TIMING = 0, 1, 2
SIGNALS = ("text", "coreview", "timing")
LATER_POINTER = 0.7  # each pointer's weight beside the one before it


@dataclass(frozen=True)
class Pass:
    """Every intermediate of the pointers' part of the score."""

    gain: Tensor  # [..., signal, row] what one unit of each signal is worth in each row
    recency: Tensor  # [..., row] what each row loses for its age
    logits: Tensor  # [..., item, row]
    picks: Tensor  # [..., item, pointer]
    pointed: Tensor  # [..., item] the weighted mean of the picked logits


class Scorer(nn.Module):
    """logit(r, i) = sum over signals of weight * (1 + age of r)^-fading * signal(r, i) - recency * log(1 + age of r)."""

    shares: Tensor
    rating: Tensor

    def __init__(self, pointers: int) -> None:
        super().__init__()
        # As logarithms: more of a match may never count against an item.
        self.log_weights = nn.Parameter(torch.tensor([15.0, 6.0, 3.0]).log())
        self.fading = nn.Parameter(torch.full((len(SIGNALS),), 0.3))
        self.recency = nn.Parameter(torch.tensor(0.2))
        self.popularity = nn.Parameter(torch.tensor(0.5))
        self.register_buffer("rating", torch.tensor(0.0))  # for each star; it is fitted afterwards, on liked items
        shares = LATER_POINTER ** torch.arange(pointers)
        self.register_buffer("shares", shares / shares.sum(), persistent=False)

    def forward(
        self,
        signals: Tensor,
        ages: Tensor,
        mask: Tensor | None = None,
        noise: Tensor | None = None,
        forced: Tensor | None = None,
    ) -> Pass:
        """`signals` is [..., signal, item, row] and `ages` is [..., row]; there must be a row.

        `noise` is T * g, [..., item, pointer, row]. `forced` is [..., item, pointer], -1 for a free pointer.
        """
        age = ages.log1p()
        gain = torch.exp(self.log_weights[:, None] - self.fading[:, None] * age[..., None, :])
        recency = -self.recency * age
        logits = (signals * gain[..., None, :]).sum(-3) + recency[..., None, :]
        whole = logits.detach() if mask is None else logits.detach().masked_fill(~mask[..., None, :], MASKED)
        free, picks = whole, []
        for pointer in range(len(self.shares)):
            pick = (free if noise is None else free + noise[..., pointer, :]).max(-1).indices
            if forced is not None:
                pick = torch.where(forced[..., pointer] >= 0, forced[..., pointer], pick)
            picks.append(pick)
            free = free.scatter(-1, pick[..., None], MASKED)
            if mask is not None or pointer + 1 >= ages.shape[-1]:  # with every review taken, start over
                free = torch.where((free > MASKED).any(-1, keepdim=True), free, whole)
        picked = torch.stack(picks, -1)
        return Pass(gain, recency, logits, picked, logits.gather(-1, picked) @ self.shares)
