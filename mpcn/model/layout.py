"""The blocks of z, the factorization machine's input."""

from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor


class Blocks(NamedTuple):
    pointed: Tensor  # [..., side, width] the pointers' vectors, aggregated
    review_sum: Tensor  # [..., side, dim]; of width 0 without that option


@dataclass(frozen=True)
class Layout:
    """z = [user's pointed; user's review sum; item's pointed; item's review sum]."""

    pointed: int
    review_sum: int

    @property
    def size(self) -> int:
        return 2 * (self.pointed + self.review_sum)

    def join(self, pointed: Tensor, review_sum: Tensor | None) -> Tensor:
        return (pointed if review_sum is None else torch.cat([pointed, review_sum], -1)).flatten(-2)

    def split(self, z: Tensor) -> Blocks:
        """Views into z, or into anything that has a number for each of its places."""
        sides = z.unflatten(-1, (2, -1))
        return Blocks(sides[..., : self.pointed], sides[..., self.pointed :])
