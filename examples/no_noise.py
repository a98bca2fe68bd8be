"""A pointer without Gumbel noise: it takes its best match in training too, and at every temperature.

mpcn train reviews.csv --network examples.no_noise:NoNoise --out model
"""

from torch import Tensor

import mpcn


class NoNoise(mpcn.Network):
    def sample(self, logits: Tensor, noise: Tensor, temperature: Tensor) -> Tensor:
        return super().sample(logits, 0 * noise, temperature)
