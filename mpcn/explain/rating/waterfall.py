"""Every star of a rating, as rows that open up."""

from typing import Any

import numpy as np

from mpcn.data.sides import SIDES
from mpcn.explain.parts import Contribution, PointedReview, noticeable, total
from mpcn.explain.rating.contributions import TextStars
from mpcn.explain.scenario import Scenario
from mpcn.explain.side import Side
from mpcn.model.taste import SLOPE, TERM_SIDES, TERMS, Taste
from mpcn.model.trace import Trace
from mpcn.wording import signed

TEXT_KINDS = ("pointed_review", "other_reviews", "empty_side")
# Made of star ratings. In the first two, text decides only which items or users are alike.
TASTE_LABELS = dict(
    zip(
        TERMS,
        ("User's taste for items like this", "Item's appeal to users like this", "User's weight on the item's offset"),
        strict=True,
    )
)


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
    reviews = scenario.sides[side]
    engine = scenario.engine
    weight = engine.network.offset_weight[side].item() / (reviews.count + float(engine.bias.shrinkage[side]))
    stars = [residual * weight for residual in reviews.residuals]
    parts = _by_review(reviews, stars, float(reviews.other_residuals.sum()) * weight)
    return _whole(f"{SIDES[side]}_offset", f"{SIDES[side].title()}'s offset", side, parts)


def _taste(scenario: Scenario, taste: Taste, trace: Trace, term: int) -> Contribution:
    side = TERM_SIDES[term]
    reviews, weight = scenario.sides[side], scenario.engine.network.taste_weight[term].item()
    shares = np.zeros((len(reviews.evidence), *scenario.taste_sums.shape))
    shares[:, side] = reviews.evidence_shares(taste)
    stars = (weight * taste.terms(scenario.taste_sums, scenario.totals, scenario.counts, shares)[:, term]).tolist()
    parts = _by_review(reviews, stars, trace.taste[0, term].item() - sum(stars))
    return _whole(TERMS[term], TASTE_LABELS[TERMS[term]], side, parts)


def _pointed(side: int, picks: list[PointedReview], through_sum: float) -> Contribution:
    """One row for a review, however many pointers chose it."""
    stars = np.sum([[word.stars for word in pick.words] for pick in picks], 0).tolist()
    parts = [Contribution("word", word.text, value) for word, value in zip(picks[0].words, stars, strict=True)]
    if through_sum:
        parts.append(Contribution("review_sum", "Its share of the sum of all reviews", through_sum))
    return _whole("pointed_review", picks[0].heading(side), side, parts, **_at(side, picks[0].position))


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
            same = [pick for pick in chosen if pick.position == position]
            rows.append(_pointed(side, same, float(text.reviews[0, side, position])))
        if not chosen:
            label = f"No {SIDES[side]} reviews to read"
            rows.append(Contribution("empty_side", label, float(text.empty[0, side]), SIDES[side]))
        others += [
            Contribution(
                "review",
                review.heading(side),
                float(text.reviews[0, side, position]),
                SIDES[side],
                **_at(side, position),
            )
            for position, review in enumerate(scenario.sides[side].evidence)
            if config.review_sum and position not in positions
        ]
    rows.append(_whole("other_reviews", "The other reviews", None, others))
    rows.append(Contribution("clipping", "Clipping to the scale", (trace.rating - trace.unclipped)[0].item()))
    return rows


def summarise(rows: list[Contribution], rating: float, scale: tuple[float, float]) -> str:
    """One sentence, made of nothing but the waterfall's numbers."""
    steps = [f"the {row.label.lower()} {signed(row.stars)}" for row in rows if row.kind.endswith("_offset")]
    if any(row.kind in TERMS for row in rows):
        steps.append(f"taste shown by other ratings {signed(total(rows, *TERMS))}")
    text_rows = [row for row in rows if row.kind in TEXT_KINDS]
    text, largest = total(rows, *TEXT_KINDS), max(text_rows, key=lambda row: abs(row.stars))
    steps.append(f"review text {signed(text)}")
    if abs(clipping := total(rows, "clipping")) >= 0.005:
        steps.append(f"clipping {signed(clipping)}")
    if abs(text) >= noticeable(scale):
        largest = max(text_rows, key=lambda row: row.stars * text)
        name = "the " + largest.label[0].lower() + largest.label[1:]
        name = {"other_reviews": "the reviews not pointed to", "empty_side": "a side having no reviews"}.get(
            largest.kind, name
        )
        ending = f"in the text, the strongest pull {'up' if text > 0 else 'down'} is {name}"
    elif abs(largest.stars) >= noticeable(scale):
        ending = "the reviews pull both ways, so text hardly mattered overall"
    else:
        ending = "text hardly mattered"
    if abs(text) < noticeable(scale) <= abs(total(rows, *TERMS[:SLOPE])):
        ending += ", except in finding which items and users are alike"
    return f"Predicted {rating:.2f} from an average of {rows[0].stars:.2f}, with {', '.join(steps)}; {ending}."
