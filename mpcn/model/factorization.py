"""Step 7: the factorization machine."""

import torch
from torch import Tensor, nn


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

    def quadratic(self) -> Tensor:
        """Q in f(z) = w0 + w.z + z^T Q z."""
        return (self.factors @ self.factors.T).fill_diagonal_(0) / 2
