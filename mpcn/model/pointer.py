"""Step 4: Gumbel pointers."""

import torch
from torch import Tensor

from mpcn.model.trace import MASKED

RANDOM_TEMPERATURE = 1e12  # so hot that only the noise counts


def perturb(logits: Tensor, noise: Tensor, temperature: Tensor) -> Tensor:
    """[pair, side, pointer, review] from logits by head: logit / T + g. At T = 0 it is the logit alone."""
    temperature = temperature[:, None, None, None]
    noisy = temperature > 0
    return logits / torch.where(noisy, temperature, 1.0) + noise * noisy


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
