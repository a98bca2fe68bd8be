"""Exact contributions: with attention and pointers held fixed, they are the parts' Shapley values.

For f(z) = w0 + w.z + z^T Q z, a part c of z - m is worth c . (w + Q (z + m)). The parts add up to f(z) - f(m).
"""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from mpcn.model.network import Network
from mpcn.model.trace import Trace


@dataclass(frozen=True)
class TextStars:
    start: float  # f(m): the rating of an average pair
    pointers: np.ndarray  # [pair, side, pointer]; 0 on an empty side
    reviews: np.ndarray  # [pair, side, review] through the sum of all reviews; 0 without that option
    empty: np.ndarray  # [pair, side] what having no evidence at all is worth
    slopes: Tensor  # [pair, side, pointer, dim] what a unit of each pointer's vector is worth


def _centres(network: Network) -> tuple[Tensor, Tensor | None]:
    pointed = network.mean_pointed
    if network.config.aggregation == "sum":  # pointers are interchangeable, so they share one mean
        pointed = pointed.mean(1, keepdim=True).expand_as(pointed)
    return pointed, network.mean_review_sum if network.config.review_sum else None


@torch.no_grad()
def start_rating(network: Network) -> float:
    return network.stars(network.join(*_centres(network))).item()


def _through_aggregate(network: Network, slope: Tensor, pointed: Tensor, centre: Tensor) -> Tensor:
    """From [pair, side, width] back to [pair, side, pointer, dim]."""
    kind = network.config.aggregation
    if kind == "sum":
        return slope[:, :, None].expand_as(pointed)
    if kind == "neural":
        # Each ReLU passes on its own ratio of output change to input change.
        now, before = (network.aggregate.layer(x.flatten(-2)) for x in (pointed, centre))
        ratio = torch.where(now == before, (now > 0).float(), (now.relu() - before.relu()) / (now - before))
        slope = (slope * ratio) @ network.aggregate.layer.weight
    return slope.reshape(pointed.shape)


@torch.no_grad()
def text_stars(network: Network, trace: Trace) -> TextStars:
    centre, sum_centre = _centres(network)
    machine, mask = network.machine, trace.mask
    slope = network.spread * (machine.linear + (trace.z + network.join(centre, sum_centre)) @ machine.quadratic())
    slopes = network.layout.split(slope)
    by_pointer = _through_aggregate(network, slopes.pointed, trace.pointed, centre)
    pointers, reviews = ((trace.pointed - centre) * by_pointer).sum(3), torch.zeros(mask.shape)
    empty = pointers.sum(2)
    if sum_centre is not None and trace.review_shares is not None:
        usual = (sum_centre * slopes.review_sum).sum(2)
        own = trace.review_shares * (trace.encoded_by_slot @ slopes.review_sum[..., None])[..., 0]
        reviews, empty = (own - (usual / mask.sum(2).clamp(min=1))[..., None]) * mask, empty - usual
    parts = pointers * mask.any(2, keepdim=True), reviews, empty * ~mask.any(2)
    by_pointers, by_reviews, by_empty = (part.double().numpy() for part in parts)
    return TextStars(start_rating(network), by_pointers, by_reviews, by_empty, by_pointer)


@torch.no_grad()
def token_stars(network: Network, trace: Trace, text: TextStars) -> np.ndarray:
    """[side, pointer, token] of the first pair. A pointer's tokens add up to its stars."""
    ids = torch.zeros(trace.word_mask.shape[1:], dtype=torch.int64)
    ids[trace.word_mask[0]] = torch.from_numpy(trace.words.values[: int(trace.word_mask[0].sum())].astype(np.int64))
    centred = network.embeddings[ids] - _centres(network)[0][:, :, None]
    return (trace.attention[0] * (centred * text.slopes[0, :, :, None]).sum(3)).double().numpy()
