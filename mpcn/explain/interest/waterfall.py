"""Every point of an interest score, as rows that open up."""

import numpy as np

from mpcn.explain.interest.about import TERMS
from mpcn.explain.interest.passes import Scored, taken
from mpcn.explain.parts import Contribution
from mpcn.interest.scorer import TEXT, Pass
from mpcn.wording import counted


def _labels(scored: Scored) -> dict[str, str]:
    tally = scored.item.tally
    reviews, low, days = int(tally.reviews[0]), int(tally.reviews[0] - tally.supporting[0]), tally.days[0]
    rating = f"Mean rating: {tally.stars[0] / reviews:.1f}★" if reviews else "Mean rating: none yet"
    month, year = int(tally.this_month[0]), int(tally.this_year[0])
    return {
        "popularity": f"Popularity: {counted(reviews, 'review')}" + f", less {low:,} rated low" * bool(low),
        "rating": f"Predicted rating: {scored.rating:.2f}" if scored.user.ranker.scorer.rating else rating,
        "novelty": "Newness: "
        + ("no dated review" if np.isnan(days) else f"first reviewed {counted(int(days), 'day')} ago"),
        "trend": f"Trend: {counted(month, 'review')} in the past month, {year:,} in the year",
    }


def waterfall(scored: Scored, trace: Pass, matches: np.ndarray) -> list[Contribution]:
    """`matches` is [row, column], with the description last. Each part is measured from what an average item gets."""
    picks, shares, rows = trace.picks, taken(trace), []
    for row in dict.fromkeys(picks[picks >= 0].tolist()):
        *by_review, described = (shares[:, row].sum() * matches[row]).tolist()
        split = [
            Contribution("review", f"Item's review by {review.label}", value, row=row, column=column)
            for column, (review, value) in enumerate(zip(scored.item.evidence, by_review, strict=True))
        ]
        split += [Contribution("description", "Item's description", described)] * bool(scored.item.description)
        split.append(
            Contribution("average", "Minus an average item's match", -float(scored.user.average[TEXT] @ shares[:, row]))
        )
        for term, (kind, name) in enumerate(TERMS.items()):
            if (value := float(scored.by_row[term, row])) or term == TEXT:  # without dates, say, there is no timing
                label = f"{name}: {scored.user.evidence[row].label}"
                rows.append(Contribution(kind, label, value, "user", tuple(split) * (term == TEXT), row))
    labels = _labels(scored)
    return rows + [Contribution(kind, labels[kind], value) for kind, value in scored.own.items()]
