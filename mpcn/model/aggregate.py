"""Step 6: many pointers become one vector a side."""

import torch
from torch import Tensor, nn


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
