"""Step 2: the review gate."""

import torch
from torch import Tensor, nn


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
