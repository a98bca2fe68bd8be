"""Tokens packed end to end, and the three products that the network takes over them.

Each product's gradient is made of the other two, so no [token, dim] tensor is ever built.
"""

import warnings
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import embedding_bag

from mpcn.ragged import Ragged

warnings.filterwarnings("ignore", "Sparse (CSR tensor support is in beta|invariant checks)", module=__name__)


@dataclass(frozen=True)
class Packed:
    """Rows of token ids. The index work stays in NumPy, whatever the device."""

    rows: Ragged
    vocabulary: int
    device: torch.device

    def compact(self) -> tuple[Tensor, "Packed"]:
        """The distinct tokens, and these rows as places among them. Token 0 is always there, so it is never empty."""
        present = np.zeros(self.vocabulary, bool)
        present[0] = True
        present[self.rows.values] = True
        places = (present.cumsum(dtype=np.int32) - 1).take(self.rows.values)
        used = self.tensor(np.flatnonzero(present))
        return used, Packed(Ragged(places, self.rows.starts), len(used), self.device)

    def tensor(self, array: np.ndarray) -> Tensor:
        return torch.from_numpy(array).to(self.device)

    @cached_property
    def _by_row(self) -> tuple[Tensor, Tensor]:
        return self.tensor(self.rows.values.astype(np.int32)), self.tensor(self.rows.starts.astype(np.int32))

    @cached_property
    def _by_token(self) -> tuple[Tensor, Tensor, Tensor]:
        """For each use of a token its row, where each token's uses start, and each use's place among all."""
        uses = self.rows.by_value
        starts = np.pad(uses.indptr, (0, self.vocabulary - uses.shape[1]), "edge")
        return self.tensor(uses.indices), self.tensor(starts), self.tensor(uses.data)

    @cached_property
    def lengths(self) -> Tensor:
        return self.tensor(self.rows.lengths)

    def sum(self, table: Tensor, weights: Tensor | None = None) -> Tensor:
        """[row, dim]: the weighted sum of each row's embeddings."""
        return _Product.apply(self, True, table, weights)

    def dot(self, table: Tensor, queries: Tensor) -> Tensor:
        """[token]: each token's embedding times its own row's query."""
        return _Product.apply(self, False, table, queries)

    def _sum(self, table: Tensor, weights: Tensor | None) -> Tensor:
        return bag(table, *self._by_row, weights)

    def _spread(self, rows: Tensor, weights: Tensor | None) -> Tensor:
        """[vocabulary, dim]: for each token, the weighted sum of the rows that use it."""
        owners, starts, places = self._by_token
        return bag(rows, owners, starts, None if weights is None else weights.index_select(0, places))

    def _dot(self, table: Tensor, queries: Tensor) -> Tensor:
        tokens, starts = self._by_row
        # The kernel below also needs no more entries than the matrix has cells.
        if self.device.type != "cpu" or not 0 < len(tokens) <= len(self.rows) * self.vocabulary:
            own = queries.repeat_interleave(self.lengths, 0, output_size=len(tokens))
            return (table.index_select(0, tokens) * own).sum(1)
        # A row may repeat a token, which torch's checks of a CSR matrix forbid but its CPU kernel does not mind.
        shape = len(self.rows), self.vocabulary
        pattern = torch.sparse_csr_tensor(starts, tokens, table.new_zeros(len(tokens)), shape, check_invariants=False)
        return torch.sparse.sampled_addmm(pattern, queries.detach(), table.detach().T, beta=0).values()


def bag(table: Tensor, members: Tensor, starts: Tensor, weights: Tensor | None) -> Tensor:
    """A sparse matrix, given by rows, times a dense one."""
    # Detached, so that torch takes its forward-only kernel.
    weights = None if weights is None else weights.detach().contiguous()
    table = table.detach().contiguous()
    return embedding_bag(members, table, starts, mode="sum", per_sample_weights=weights, include_last_offset=True)


class _Product(torch.autograd.Function):
    """The table times the tokens' weights if `summing`, and otherwise times the rows' queries."""

    @staticmethod
    def forward(ctx: Any, packed: Packed, summing: bool, table: Tensor, other: Tensor) -> Tensor:
        ctx.packed = packed
        ctx.summing = summing
        ctx.save_for_backward(table, other)
        return packed._sum(table, other) if summing else packed._dot(table, other)

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        packed = ctx.packed
        table, other = ctx.saved_tensors
        if ctx.summing:
            of_table = packed._spread(grad, other)
            of_other = packed._dot(table, grad) if ctx.needs_input_grad[3] else None
        else:
            of_table = packed._spread(other, grad)
            of_other = packed._sum(table, grad)
        return None, None, of_table, of_other
