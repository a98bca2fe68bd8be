"""The parts of the Recommend page."""

from collections.abc import Sequence
from urllib.parse import quote, unquote

import pandas as pd
import streamlit as st

from mpcn.api import Entry, NewReview
from mpcn.charts.style import short
from mpcn.charts.waterfall import gap
from mpcn.export.table import to_csv
from mpcn.ui import address, figures, show
from mpcn.ui.selection import Selection
from mpcn.wording import signed

_ENTRY = (
    '<div class="mpcn-listed"><div><b>{0}. <bdi>{1}</bdi></b> <span class="mpcn-quiet">{2}</span></div>'
    '<button value="{3}" aria-label="Explain {1}">Explain →</button><div class="mpcn-entry">{4}</div></div>'
)


def order_picker(chosen: Selection) -> str:
    orders = chosen.model.outputs[::-1]
    by = address.one_of("by", orders)
    if len(orders) == 1:
        st.caption("This model has no interest output. Train it again to recommend by interest.")
    else:
        labels = {name: f"By {about.title.lower()}" for name, about in chosen.model.about.items()}
        bound = address.bound("by", by, lambda order: address.update(by=None if order == orders[0] else order))
        st.segmented_control(
            "Order", orders, format_func=labels.__getitem__, required=True, label_visibility="collapsed", **bound
        )
    return by


def entries(chosen: Selection, found: list[Entry], by: str, user: str | None, reviews: Sequence[NewReview]) -> None:
    if (about := chosen.model.about[by]).unit == "stars" and sum(
        one.score > chosen.model.scale[1] for one in found
    ) > 1:
        st.caption("Items at the top of the scale are ordered by their rating before clipping.")
    rows = []
    for rank, one in enumerate(found, 1):
        numbers = about.listed(one.score, one.rating)
        rows.append(show.html(_ENTRY, rank, short(one.title, 90), numbers, quote(one.item), show.reason(one.reason)))
    if item := show.choice("recommended", show.joined(rows)):
        address.update(item=unquote(item), output=None if by == chosen.model.outputs[0] else by)
        st.session_state.mode = "Be a new user" if user is None else "Edit this pair"
        st.switch_page(show.page_file("what_if" if user is None else "explain"), query_params=address.current())

    def table() -> str:
        return to_csv(pd.DataFrame(chosen.model.recommend(user, len(found), reviews=reviews, by=by)))

    st.download_button("CSV", table, "recommendations.csv", "text/csv", icon=":material/download:", on_click="ignore")


def why_above(chosen: Selection, found: list[Entry], by: str, user: str | None, reviews: Sequence[NewReview]) -> None:
    titles = {one.item: f"{rank}. {short(one.title, 60)}" for rank, one in enumerate(found, 1)}
    kept = hash(tuple(titles))  # a new list starts again from its first and last
    items = [
        column.selectbox(
            letter, list(titles), index, titles.__getitem__, f"why_{letter}_{kept}", persist_state="session"
        )
        for column, letter, index in zip(st.columns(2), "AB", (0, len(found) - 1), strict=True)
    ]
    first, second = (chosen.model.explain(user, item, edits=reviews).outputs[by] for item in items)
    scores, rows = (first.score, second.score), first.minus(second)
    largest = max(rows, key=lambda row: abs(row.value))
    show.answer(
        {
            f"A's lead in {by}": signed(round(scores[0], 2) - round(scores[1], 2)),
            "A": f"{scores[0]:z.2f}",
            "B": f"{scores[1]:z.2f}",
        },
        f"The largest difference between them is “{largest.label}”, at {signed(largest.value)}. Each row below is what "
        "A gets from that part, minus what B gets.",
    )
    figures.chart(gap(first, second, [f"{letter}: {titles[item]}" for letter, item in zip("AB", items, strict=True)]))
