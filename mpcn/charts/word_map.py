"""Word by word: the affinity between a pointer's two reviews."""

from typing import Any

import altair as alt
import numpy as np

from mpcn.charts.figure import Figure, Rows, built_once, layer, template
from mpcn.charts.style import SEQUENTIAL, SIDE_COLOURS, short
from mpcn.charts.waterfall import opened
from mpcn.charts.waterfall_figure import figure
from mpcn.explain.output import Output
from mpcn.explain.parts import Contribution, PointedReview

MOST_WORDS = 100  # a side; more cannot be read
KEY = (
    "A word's attention is the softmax of its row's or column's mean, so stripes matter more than single cells. "
    f"Of a review with over {MOST_WORDS} words, the most attended are shown."
)
SHARED_KEY = "The words of the pointed review that the item's reviews use too, and what each adds to the score."


@built_once
def _template(rows: int) -> dict[str, Any]:
    # A word may repeat, so each is keyed by its place, and the label drops the key.
    def axis(title: str, colour: str, **more: Any) -> alt.Axis:
        return alt.Axis(
            title=title,
            titleColor=colour,
            labelExpr="slice(datum.value, 5)",
            labelFontSize=10,
            labelLimit=70,
            labelPadding=3,
            ticks=False,
            **more,
        )

    chart = (
        layer("cells")
        .mark_rect(aria=False)
        .encode(
            x=alt.X(
                "item:O", axis=axis("Item's review", SIDE_COLOURS[1], orient="top", labelAngle=-90, labelOverlap=True)
            ),
            y=alt.Y("user:O", axis=axis("User's review", SIDE_COLOURS[0], labelOverlap=False)),
            color=alt.Color(
                "value:Q",
                scale=alt.Scale(range=SEQUENTIAL, interpolate="rgb"),
                legend=alt.Legend(title="Word affinity", orient="bottom", gradientLength=140, gradientThickness=9),
            ),
        )
    )
    return template(chart, 12 * rows)


def _shared_words(output: Output, review: PointedReview) -> Figure:
    """They add up to that review's part in the waterfall."""
    words = [Contribution("word", word.text.lower(), word.value) for word in review.words if word.value]
    whole = next(row for row in output.contributions if row.row == review.position and row.parts)
    average = [part for part in whole.parts if part.kind == "average"]
    return figure(opened([*words, *average], output.scale, output.about.axis), SHARED_KEY)


def word_map(output: Output, index: int) -> Figure | None:
    """None where a side is empty."""
    pointer = output.pointers[index]
    if pointer.user_review and pointer.word_affinity is None:
        return _shared_words(output, pointer.user_review)
    if not (pointer.user_review and pointer.item_review) or (values := pointer.word_affinity) is None:
        return None
    user, item = (
        [
            (index, f"{index:05}{short(review.words[index].text, 30)}")
            for index in np.sort(
                np.argsort([-(word.attention or 0) for word in review.words], kind="stable")[:MOST_WORDS]
            )
        ]
        for review in (pointer.user_review, pointer.item_review)
    )
    cells: Rows = [
        {"user": down, "item": across, "value": float(values[i, j])} for i, down in user for j, across in item
    ]
    return Figure(_template(len(user)), {"cells": cells}, KEY, width=max(200, 12 * len(item)))
