"""Exact contributions: with attention and pointers held fixed, they are the parts' Shapley values.

For f(z) = w0 + w.z + z^T Q z, a part c of z - m is worth c . (w + Q (z + m)). The parts add up to f(z) - f(m).
"""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from mpcn.model.network import Network
from mpcn.model.trace import Batch, Trace


@dataclass(frozen=True)
class TextStars:
    """For the first pair of a trace."""

    start: float  # f(m): the rating of an average pair
    tokens: np.ndarray  # [side, pointer, token]
    reviews: np.ndarray  # [side, review] through the sum of all reviews; 0 without that option
    empty: np.ndarray  # [side] what having no evidence at all is worth


def _centres(network: Network) -> tuple[Tensor, Tensor | None]:
    pointed = network.mean_pointed
    if network.config.aggregation == "sum":  # pointers are interchangeable, so they share one mean
        pointed = pointed.mean(1, keepdim=True).expand_as(pointed)
    return pointed, network.mean_review_sum if network.config.review_sum else None


@torch.no_grad()
def start_rating(network: Network) -> float:
    return network.stars(network.join(*_centres(network))).item()


def _through_aggregate(network: Network, slope: Tensor, pointed: Tensor, centre: Tensor) -> Tensor:
    """From [side, width] back to [side, pointer, dim]."""
    kind = network.config.aggregation
    if kind == "sum":
        return slope[:, None].expand_as(pointed)
    if kind == "neural":
        # Each ReLU passes on its own ratio of output change to input change.
        now, before = (network.aggregate.layer(x.flatten(1)) for x in (pointed, centre))
        ratio = torch.where(now == before, (now > 0).float(), (now.relu() - before.relu()) / (now - before))
        slope = (slope * ratio) @ network.aggregate.layer.weight
    return slope.reshape(pointed.shape)


@torch.no_grad()
def text_stars(network: Network, batch: Batch, trace: Trace) -> TextStars:
    centre, sum_centre = _centres(network)
    machine = network.machine
    slope = network.spread * (machine.linear + machine.quadratic() @ (trace.z[0] + network.join(centre, sum_centre)))
    slopes = network.layout.split(slope)
    by_pointer = _through_aggregate(network, slopes.pointed, trace.pointed[0], centre)

    ids = torch.zeros(trace.word_mask.shape[1:], dtype=torch.int64)
    ids[trace.word_mask[0]] = torch.from_numpy(trace.words.values[: int(trace.word_mask[0].sum())].astype(np.int64))
    tokens = trace.attention[0] * ((network.embeddings[ids] - centre[:, :, None]) * by_pointer[:, :, None]).sum(3)
    mask = trace.mask[0]
    empty = -(centre * by_pointer).sum((1, 2))
    reviews = torch.zeros(mask.shape)
    if sum_centre is not None and trace.review_shares is not None:
        summed = trace.review_shares[0][..., None] * trace.encoded[torch.from_numpy(batch.slots[0])]
        each_centre = sum_centre / mask.sum(1, keepdim=True).clamp(min=1)
        reviews = ((summed - each_centre[:, None]) * slopes.review_sum[:, None]).sum(2) * mask
        empty = empty - (sum_centre * slopes.review_sum).sum(1)
    arrays = (part.double().numpy() for part in (tokens, reviews, empty * ~mask.any(1)))
    return TextStars(start_rating(network), *arrays)
