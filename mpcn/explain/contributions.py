"""Where every star of a rating came from. With attention and pointers fixed, these are exact Shapley values."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor

from mpcn.data import SIDES
from mpcn.explain.parts import Contribution, PointedReview, noticeable, total
from mpcn.explain.scenario import Scenario, Side
from mpcn.model.engine import Engine
from mpcn.model.network import Network
from mpcn.model.taste import TERM_SIDES, TERMS, Taste
from mpcn.model.trace import Trace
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
    machine, mask = network.machine, trace.mask
    slope = network.spread * (machine.linear + machine.times_quadratic(trace.z + network.join(centre, sum_centre)))
    slopes = network.split(slope)
    by_pointer = _through_aggregate(network, slopes.pointed, trace.pointed, centre)
    pointers, reviews = ((trace.pointed - centre) * by_pointer).sum(3), torch.zeros(mask.shape)
    empty = pointers.sum(2)
    if sum_centre is not None and trace.review_shares is not None:
        usual = (sum_centre * slopes.review_sum).sum(2)
        own = trace.review_shares * (trace.encoded[trace.slots] @ slopes.review_sum[..., None])[..., 0]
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


TEXT_KINDS = ("pointed_review", "other_reviews", "empty_side")
# Made of star ratings. In the first two, text decides only which items or users are alike.
TASTE_LABELS = {
    "user_taste": "User's taste for items like this",
    "item_appeal": "Item's appeal to users like this",
    "offset_slope": "User's weight on the item's offset",
}
_GROUPS = "User's pointed reviews", "Item's pointed reviews"


def _at(side: int, position: int) -> dict[str, Any]:
    return {("row", "column")[side]: position}


def _whole(kind: str, label: str, side: int | None, parts: list[Contribution], **place: Any) -> Contribution:
    stars = float(sum(part.stars for part in parts))
    return Contribution(kind, label, stars, None if side is None else SIDES[side], tuple(parts), **place)


def _by_review(reviews: Side, stars: list[float], rest: float) -> list[Contribution]:
    parts = [
        Contribution("review", f"{review.label} ({review.rating:g}★)", value, **_at(reviews.index, place))
        for place, (review, value) in enumerate(zip(reviews.evidence, stars, strict=True))
    ]
    if len(reviews.others):
        parts.append(Contribution("beyond_evidence", f"{len(reviews.others):,} older or without text", rest))
    return parts


def _offset(scenario: Scenario, side: int) -> Contribution:
    engine, reviews = scenario.engine, scenario.sides[side]
    weight = engine.network.offset_weight[side].item() / (reviews.count + float(engine.bias.shrinkage[side]))
    stars = [one.residual * weight for one in reviews.read]
    parts = _by_review(reviews, stars, float(reviews.other_residuals.sum()) * weight)
    return _whole(f"{SIDES[side]}_offset", f"{SIDES[side].title()}'s offset", side, parts)


def _taste(scenario: Scenario, taste: Taste, trace: Trace, term: int) -> Contribution:
    side = TERM_SIDES[term]
    reviews, weight = scenario.sides[side], scenario.engine.network.taste_weight[term].item()
    shares = np.zeros((len(reviews.evidence), *scenario.taste_sums.shape))
    shares[:, side] = reviews.shares(taste, reviews.read)
    stars = (weight * taste.terms(scenario.taste_sums, scenario.totals, scenario.counts, shares)[:, term]).tolist()
    parts = _by_review(reviews, stars, trace.taste[0, term].item() - sum(stars))
    return _whole(TERMS[term], TASTE_LABELS[TERMS[term]], side, parts)


def _pointed(scenario: Scenario, trace: Trace, text: TextStars, side: int, picks: list[PointedReview]) -> Contribution:
    """One row for a review, however many pointers chose it."""
    review, stars = picks[0], np.sum([[word.value for word in pick.words] for pick in picks], 0).tolist()
    parts = [Contribution("word", word.text, value) for word, value in zip(review.words, stars, strict=True)]
    if through_sum := float(text.reviews[0, side, review.position]):
        parts.append(Contribution("review_sum", "Its share of the sum of all reviews", through_sum))
    if carried := trace.carried[0, side, review.position].item():
        label = f"Its {review.rating:g}★, {signed(scenario.surprise[side, review.position], 1)} from what was expected"
        parts.append(Contribution("surprise", label, carried))
    place = _at(side, review.position)
    return _whole("pointed_review", review.heading(side), side, parts, group=_GROUPS[side], **place)


def by_stars(*rows: Contribution) -> float:
    """What pointed reviews add by their own stars."""
    return sum(total(row.parts, "surprise") for row in rows)


def by_words(rows: list[Contribution]) -> float:
    return total(rows, *TEXT_KINDS) - by_stars(*rows)


def waterfall(
    scenario: Scenario, trace: Trace, text: TextStars, picks: list[list[PointedReview]]
) -> list[Contribution]:
    """`picks` holds, for each side, what each pointer chose."""
    config = scenario.engine.config
    rows = [Contribution("average", "Average rating", text.start)]
    rows += [_offset(scenario, side) for side in range(2) if config.offsets]
    if taste := scenario.engine.taste:
        weighted = scenario.engine.network.taste_weight.nonzero().flatten().tolist()
        rows += [_taste(scenario, taste, trace, term) for term in weighted]
    others = []
    for side, chosen in enumerate(picks):
        positions = dict.fromkeys(pick.position for pick in chosen)
        for position in positions:
            rows.append(_pointed(scenario, trace, text, side, [pick for pick in chosen if pick.position == position]))
        if not chosen:
            label = f"No {SIDES[side]} reviews to read"
            rows.append(Contribution("empty_side", label, float(text.empty[0, side]), SIDES[side], group=_GROUPS[side]))
        for position, review in enumerate(scenario.sides[side].evidence):
            if config.review_sum and position not in positions:
                stars = float(text.reviews[0, side, position])
                others.append(Contribution("review", review.heading(side), stars, SIDES[side], **_at(side, position)))
    rows.append(_whole("other_reviews", "The other reviews", None, others))
    rows.append(Contribution("clipping", "Clipping to the scale", (trace.rating - trace.unclipped)[0].item()))
    return rows


def by_kind(network: Network, trace: Trace) -> dict[str, np.ndarray]:
    """The waterfall's rows, added up by kind."""
    text, picks = text_stars(network, trace), trace.picks.numpy()
    pointed = (picks[..., None] == np.arange(text.reviews.shape[2])).any(2)
    offsets = {f"{side}_offset": stars for side, stars in zip(SIDES, trace.offsets.numpy().T, strict=True)}
    return {
        "average": np.full(len(picks), text.start),
        **(offsets if network.config.offsets else {}),
        **{TERMS[term]: trace.taste[:, term].numpy() for term in network.taste_weight.nonzero().flatten().tolist()},
        "pointed_review": text.pointers.sum((1, 2)) + (text.reviews * pointed + trace.carried.numpy()).sum((1, 2)),
        "other_reviews": (text.reviews * ~pointed).sum((1, 2)),
        "empty_side": text.empty.sum(1),
        "clipping": (trace.rating - trace.unclipped).numpy(),
    }


def summaries(engine: Engine, trace: Trace) -> list[tuple[str, float]]:
    """For each pair, its waterfall in one sentence, and what the words of the reviews add."""
    parts, found = by_kind(engine.network, trace), []
    for pair, rating in enumerate(trace.rating.tolist()):
        carried = trace.carried[pair].sum().item()
        stars = {kind: float(values[pair]) for kind, values in parts.items()}
        text, taste = sum(stars[kind] for kind in TEXT_KINDS) - carried, sum(stars.get(kind, 0) for kind in TERMS)
        steps = {f"the {side}'s offset": stars[f"{side}_offset"] for side in SIDES if engine.config.offsets}
        others = {"taste shown by other ratings": taste, "the pointed reviews' stars": carried}
        steps |= {name: value for name, value in others.items() if value} | {"review text": text}
        steps |= {"clipping": stars["clipping"]} if abs(stars["clipping"]) >= 0.005 else {}
        said = ", ".join(f"{name} {signed(value)}" for name, value in steps.items())
        ending = "; the words themselves hardly mattered" * (abs(text) < noticeable(engine.corpus.scale))
        found.append((f"Predicted {rating:.2f} from an average of {stars['average']:.2f}, with {said}{ending}.", text))
    return found
