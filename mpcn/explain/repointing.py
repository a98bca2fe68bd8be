"""One pair's rating under thousands of other picks, without a pass for each.

What a pointer reads depends only on its own cell of the map. So one more pass reads every cell once, and any set of
picks is then put together from those readings.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from mpcn.data import ITEM, USER
from mpcn.data.hashing import mix
from mpcn.explain.scenario import Scenario
from mpcn.guided.network import Batch, Trace
from mpcn.model.steps import hard_picks
from mpcn.ragged import chunks


@dataclass(frozen=True)
class Repointer:
    scenario: Scenario
    batch: Batch
    trace: Trace  # of that batch

    def _read(self, cells: np.ndarray) -> Tensor:
        """From [copy, pointer, side], where each pointer is forced, to what it reads: [copy, pointer, side, dim]."""
        read = []
        for chunk in chunks(len(cells)):
            forced = cells[chunk].swapaxes(1, 2)
            copies = replace(self.batch.repeated(len(forced)), forced=forced)
            read.append(self.scenario.engine.run(copies).pointed.transpose(1, 2))
        return torch.cat(read)

    @cached_property
    def _by_cell(self) -> Tensor:
        """[head, row, column, side, dim]."""
        config = self.scenario.engine.config
        shape = [max(1, len(side.evidence)) for side in self.scenario.sides]
        cells = np.array(list(np.ndindex(*shape)))  # [cell, side]
        if config.shared_attention:
            # All pointers read alike, so each takes another cell. The last copy is filled up with repeats.
            copies = math.ceil(len(cells) / config.pointers)
            dealt = np.resize(cells, (copies, config.pointers, 2))
            by_head = self._read(dealt).flatten(0, 1)[None, : len(cells)]
        else:
            all_at_one_cell = np.repeat(cells[:, None], config.pointers, 1)
            by_head = self._read(all_at_one_cell).transpose(0, 1)
        return by_head.unflatten(1, shape)

    @torch.no_grad()
    def picks(self, temperatures: np.ndarray, draws: np.ndarray, forced: np.ndarray) -> np.ndarray:
        """[case, side, pointer]. Each argument has an entry for every case, or one for all."""
        network = self.scenario.engine.network
        noise = torch.from_numpy(self.scenario.gumbel(draws))
        scores = network.noisy_scores(self.trace.head_logits, noise, torch.from_numpy(temperatures).float())
        cases = max(len(scores), len(forced))
        scores = scores.expand(cases, -1, -1, -1)
        picks, _ = hard_picks(scores, self.trace.mask, network.config.replacement, torch.from_numpy(forced))
        return picks.numpy()

    @torch.no_grad()
    def _ratings(self, picks: Tensor) -> Tensor:
        network = self.scenario.engine.network
        heads = torch.arange(picks.shape[2]) % len(self._by_cell)
        pointed = self._by_cell[heads, picks[:, USER], picks[:, ITEM]].transpose(1, 2)
        review_sum = network.split(self.trace.z).review_sum.expand(len(picks), -1, -1)
        stars = network.stars(network.join(pointed, review_sum))
        carried = network.carried_stars(self.batch, self.trace, picks)
        return network.add_up(stars, self.batch.offsets, self.batch.taste, carried).rating

    def ratings(self, picks: np.ndarray) -> np.ndarray:
        """[case]. At low temperatures most cases have the same picks, and those are worked out once."""
        same_as, distinct = pd.factorize(mix(*(picks + 1).reshape(len(picks), -1).T))
        examples = np.zeros(len(distinct), int)
        examples[same_as] = np.arange(len(picks))
        return self._ratings(torch.from_numpy(picks[examples])).double().numpy()[same_as]
