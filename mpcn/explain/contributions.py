"""Where every star of a rating came from. With attention and pointers fixed, these are exact Shapley values."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from mpcn.data import ITEM, SIDES, USER
from mpcn.explain.parts import PointedReview, noticeable
from mpcn.explain.scenario import Scenario
from mpcn.guided import offsets, surprise
from mpcn.guided.contribution import Contribution, made_of, on_the_map, total
from mpcn.guided.engine import Engine
from mpcn.guided.network import Batch, Network, Trace
from mpcn.guided.taste import TERMS
from mpcn.wording import signed

# For f(z) = w0 + w.z + z^T Q z, a part c of z - m is worth c . (w + Q (z + m)). The parts add up to f(z) - f(m).


@dataclass(frozen=True)
class TextStars:
    start: float  # f(m): the rating of an average pair
    pointers: np.ndarray  # [pair, side, pointer]; 0 on an empty side
    reviews: np.ndarray  # [pair, side, review] through the sum of all reviews; 0 without that option
    empty: np.ndarray  # [pair, side] what having no evidence at all is worth
    slopes: Tensor  # [pair, side, pointer, dim] what a unit of each pointer's vector is worth


def _centres(network: Network) -> tuple[Tensor, Tensor | None]:
    pointed: Tensor = network.mean_pointed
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
    machine = network.machine
    mask = trace.mask
    slope = network.spread * (machine.linear + machine.times_quadratic(trace.z + network.join(centre, sum_centre)))
    slopes = network.split(slope)

    pointer_slopes = _through_aggregate(network, slopes.pointed, trace.pointed, centre)
    by_pointer = ((trace.pointed - centre) * pointer_slopes).sum(3)
    if_empty = by_pointer.sum(2)
    by_review = torch.zeros(mask.shape)
    if sum_centre is not None:
        usual = (sum_centre * slopes.review_sum).sum(2)
        own = network.review_shares(mask) * (trace.encoded[trace.slots] @ slopes.review_sum[..., None])[..., 0]
        by_review = (own - (usual / mask.sum(2).clamp(min=1))[..., None]) * mask
        if_empty = if_empty - usual

    has_reviews = mask.any(2)
    return TextStars(
        start=start_rating(network),
        pointers=(by_pointer * has_reviews[..., None]).double().numpy(),
        reviews=by_review.double().numpy(),
        empty=(if_empty * ~has_reviews).double().numpy(),
        slopes=pointer_slopes,
    )


@torch.no_grad()
def token_stars(network: Network, trace: Trace, text: TextStars) -> np.ndarray:
    """[side, pointer, token] of the first pair. A pointer's tokens add up to its stars."""
    ids = torch.zeros(trace.word_mask.shape[1:], dtype=torch.int64)
    ids[trace.word_mask[0]] = torch.from_numpy(trace.words.values[: int(trace.word_mask[0].sum())].astype(np.int64))
    centred = network.embeddings[ids] - _centres(network)[0][:, :, None]
    return (trace.attention[0] * (centred * text.slopes[0, :, :, None]).sum(3)).double().numpy()


TEXT_KINDS = ("pointed_review", "other_reviews", "empty_side")
_GROUPS = "User's pointed reviews", "Item's pointed reviews"


def _pointed(batch: Batch, trace: Trace, text: TextStars, side: int, picks: list[PointedReview]) -> Contribution:
    """One row for a review, however many pointers chose it."""
    review = picks[0]
    at = 0, side, review.position
    by_word = np.sum([[word.value for word in pick.words] for pick in picks], 0).tolist()
    parts = [Contribution("word", word.text, value) for word, value in zip(review.words, by_word, strict=True)]
    if text.reviews[at]:
        parts.append(Contribution("review_sum", "Its share of the sum of all reviews", float(text.reviews[at])))
    if trace.carried[at]:
        parts.append(surprise.contribution(review, float(batch.surprise[at]), trace.carried[at].item()))
    place = on_the_map(side, review.position)
    return made_of("pointed_review", review.heading(side), side, parts, group=_GROUPS[side], **place)


def _of_picks(batch: Batch, trace: Trace, text: TextStars, side: int, picks: list[PointedReview]) -> list[Contribution]:
    if not picks:
        label = f"No {SIDES[side]} reviews to read"
        return [Contribution("empty_side", label, float(text.empty[0, side]), SIDES[side], group=_GROUPS[side])]
    by_position: dict[int, list[PointedReview]] = {}
    for pick in picks:
        by_position.setdefault(pick.position, []).append(pick)
    return [_pointed(batch, trace, text, side, same) for same in by_position.values()]


def _of_the_unpicked(scenario: Scenario, text: TextStars, picks: list[list[PointedReview]]) -> Contribution:
    """They count only through the sum of all reviews."""
    parts = []
    for side in (USER, ITEM) if scenario.engine.config.review_sum else ():
        picked = {pick.position for pick in picks[side]}
        for place, review in enumerate(scenario.sides[side].evidence):
            if place not in picked:
                stars = float(text.reviews[0, side, place])
                parts.append(
                    Contribution("review", review.heading(side), stars, SIDES[side], **on_the_map(side, place))
                )
    return made_of("other_reviews", "The other reviews", None, parts)


def waterfall(
    scenario: Scenario, batch: Batch, trace: Trace, text: TextStars, picks: list[list[PointedReview]]
) -> list[Contribution]:
    """`picks` holds, for each side, what each pointer chose."""
    engine = scenario.engine
    network = scenario.engine.network
    rows = [Contribution("average", "Average rating", text.start)]
    if engine.config.offsets:
        rows += [network.offset_term.contribution(engine.bias, scenario.sums, side) for side in scenario.sides]
    if engine.taste:
        rows += network.taste_term.contributions(engine.taste, scenario.evidence, scenario.sides, trace.taste[0])
    for side in (USER, ITEM):
        rows += _of_picks(batch, trace, text, side, picks[side])
    rows.append(_of_the_unpicked(scenario, text, picks))
    rows.append(Contribution("clipping", "Clipping to the scale", (trace.rating - trace.unclipped)[0].item()))
    return rows


def by_words(rows: list[Contribution]) -> float:
    return total(rows, *TEXT_KINDS) - surprise.by_stars(*rows)


def by_kind(network: Network, trace: Trace) -> dict[str, np.ndarray]:
    """The waterfall's rows for many pairs, added up by kind."""
    text = text_stars(network, trace)
    is_picked = trace.is_picked
    found = {"average": np.full(len(is_picked), text.start)}
    if network.config.offsets:
        found |= dict(zip(offsets.KINDS, trace.offsets.numpy().T, strict=True))
    found |= {TERMS[term]: trace.taste[:, term].numpy() for term in network.taste_term.weighted}
    return found | {
        "pointed_review": text.pointers.sum((1, 2)) + (text.reviews * is_picked + trace.carried.numpy()).sum((1, 2)),
        "other_reviews": (text.reviews * ~is_picked).sum((1, 2)),
        "empty_side": text.empty.sum(1),
        "clipping": (trace.rating - trace.unclipped).numpy(),
    }


def _summary(rating: float, stars: dict[str, float], carried: float, least: float) -> tuple[str, float]:
    """`stars` are by kind."""
    words = sum(stars[kind] for kind in TEXT_KINDS) - carried
    taste = sum(stars.get(kind, 0) for kind in TERMS)
    steps = {
        f"the {side}'s offset": stars[kind] for side, kind in zip(SIDES, offsets.KINDS, strict=True) if kind in stars
    }
    if taste:
        steps["taste shown by other ratings"] = taste
    if carried:
        steps["the pointed reviews' stars"] = carried
    steps["review text"] = words
    if abs(stars["clipping"]) >= 0.005:  # a smaller one would be written as zero
        steps["clipping"] = stars["clipping"]
    said = ", ".join(f"{name} {signed(value)}" for name, value in steps.items())
    ending = "; the words themselves hardly mattered" if abs(words) < least else ""
    return f"Predicted {rating:.2f} from an average of {stars['average']:.2f}, with {said}{ending}.", words


def summaries(engine: Engine, trace: Trace) -> list[tuple[str, float]]:
    """For each pair, its waterfall in one sentence, and what the words of the reviews add."""
    parts = by_kind(engine.network, trace)
    found = []
    for pair, rating in enumerate(trace.rating.tolist()):
        stars = {kind: float(values[pair]) for kind, values in parts.items()}
        found.append(_summary(rating, stars, trace.carried[pair].sum().item(), noticeable(engine.corpus.scale)))
    return found
