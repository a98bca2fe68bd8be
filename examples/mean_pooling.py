"""A review's logit is the mean of its affinities, and not their maximum.

mpcn train reviews.csv --network examples.mean_pooling:MeanPooling --out model
"""

import torch
from torch import Tensor

import mpcn


class MeanPooling(mpcn.Network):
    def pool(self, affinity: Tensor, mask: Tensor) -> Tensor:
        opposite = mask.sum(2, keepdim=True).flip(1).clamp(min=1)  # how many reviews the other side has
        return torch.stack([affinity.sum(2), affinity.sum(1)], 1) / opposite
