"""A batch's reviews, held so that each distinct one is worked out once however many pairs read it."""

from dataclasses import replace
from functools import cached_property

import numpy as np
from torch import Tensor

from mpcn.model.packed import Packed
from mpcn.model.trace import Inputs


class Reviews:
    def __init__(self, inputs: Inputs, embeddings: Tensor) -> None:
        self.embeddings = embeddings
        self._packed = Packed(inputs.tokens, len(embeddings), embeddings.device)
        self.slots = self.tensor(inputs.slots)  # [pair, side, review]
        self.mask = self.slots > 0

    def tensor(self, array: np.ndarray) -> Tensor:
        return self._packed.tensor(array)

    @cached_property
    def sums(self) -> Tensor:
        """[distinct review, dim]: of its tokens' embeddings."""
        return self._packed.sum(self.embeddings)

    @cached_property
    def lengths(self) -> Tensor:
        """[distinct review, 1], at least 1 so that they can divide."""
        return self._packed.lengths.clamp(min=1)[:, None]

    @property
    def has_text(self) -> Tensor:
        """[distinct review, 1]."""
        return (self._packed.lengths > 0)[:, None]

    def by_slot(self, rows: Tensor) -> Tensor:
        """From [distinct review, dim] to [pair, side, review, dim]."""
        return rows.index_select(0, self.slots.flatten()).view(*self.slots.shape, -1)

    def picked(self, picks: Tensor) -> Packed:
        """A row for each (pair, side, pointer). On an empty side every slot is empty, so the first stands in for -1."""
        rows = self.slots.gather(2, picks.clamp(min=0)).cpu().numpy().ravel()
        return replace(self._packed, rows=self._packed.rows.take(rows))
