"""Word by word: the affinity between a pointer's two reviews."""

from dataclasses import replace
from typing import Any

import altair as alt
import numpy as np

from mpcn.charts.figure import Figure, Rows, built_once, layer, template
from mpcn.charts.style import SEQUENTIAL, SIDE_COLOURS, short
from mpcn.charts.waterfall import opened
from mpcn.explain.output import Output
from mpcn.explain.parts import Contribution, PointedReview

MOST_WORDS = 100  # a side; more cannot be read on a screen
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
        .transform_calculate(user_word="slice(datum.user, 5)", item_word="slice(datum.item, 5)")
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
            tooltip=[
                alt.Tooltip("user_word:N", title="User's word"),
                alt.Tooltip("item_word:N", title="Item's word"),
                alt.Tooltip("value:Q", title="Affinity", format=".3g"),
            ],
        )
    )
    # Thousands of cells draw much sooner on a canvas.
    canvas = {"usermeta": {"embedOptions": {"renderer": "canvas"}}}
    return template(chart, 12 * rows + 190, left=110, top=110, right=8, bottom=80) | canvas


def _shared_words(output: Output, review: PointedReview, name: str) -> Figure:
    values: dict[str, float] = {}
    for word in review.words:
        values[word.text.lower()] = values.get(word.text.lower(), 0) + word.value
    parts = [Contribution("word", text, value) for text, value in values.items() if value]
    return replace(
        opened(output, parts, name),
        key=SHARED_KEY if parts else "This review shares no distinctive word with the item's.",
    )


def word_map(output: Output, index: int) -> Figure | None:
    """None where a side is empty."""
    pointer, name = output.pointers[index], output.about.prefix + "words"
    if pointer.user_review and pointer.word_affinity is None:
        return _shared_words(output, pointer.user_review, name)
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
    top = max(cells, key=lambda cell: cell["value"])
    text = (
        f"Affinity between the two reviews' words. The highest joins {str(top['user'])[5:]} and {str(top['item'])[5:]}."
    )
    return Figure(name, text, _template(len(user)), {"cells": cells}, KEY, width=max(200, 12 * len(item)))
