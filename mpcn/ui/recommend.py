"""The parts of the Recommend page."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any
from urllib.parse import quote, unquote

import pandas as pd
import streamlit as st
from markupsafe import Markup

from mpcn.api import Model, NewReview
from mpcn.explain.parts import Entry, Reason
from mpcn.explain.waterfall import gap
from mpcn.store.table import to_csv
from mpcn.ui import address, filters, show, view
from mpcn.ui.selection import kept
from mpcn.view.style import SIDE_COLOURS, bars
from mpcn.wording import number, short, signed, written_gap

LISTED = 10
LEAST_POINTS = 1.0  # of interest, that the bars span
FLOOR = (
    "Unless you set a least rating, an item is passed over if it is predicted below both the middle of the scale and "
    "this user's usual rating. In the mixed list, an item that is no personal match must also have a predicted rating "
    "that is at least average. An item that resembles something that the user disliked is passed over too."
)
_QUOTE = '<blockquote style="border-color: {}" dir="auto">{} <span class="mpcn-quiet">({}, {:g}★)</span></blockquote>'
_ENTRY = (
    '<div class="mpcn-listed"><div><b>{0}. <bdi>{1}</bdi></b> <span class="mpcn-quiet">predicted {2:.1f}★{7}</span>'
    '<div>{3}</div>{4}</div>{5}<button value="{6}" aria-label="Explain {1}">Explain →</button></div>'
)


@dataclass(frozen=True)
class Asked:
    model: Model
    user: str | None
    reviews: Sequence[NewReview]
    by: str
    limits: dict[str, Any]

    def entries(self) -> list[Entry]:
        rank = partial(self.model.shortlist, self.user, LISTED, self.reviews, self.by, **self.limits)
        return kept("ranked", self.model, self, rank)


def order_picker(model: Model, by: str) -> None:
    orders = list(model.orders)
    if len(orders) == 1:
        st.caption("This model has no interest output. Train it again to recommend by interest.")
    else:
        bound = address.bound("by", by, lambda order: address.update(by=None if order == orders[0] else order))
        show.switch("Order", {order: order.capitalize() for order in orders}, bound)


def least_rating(model: Model) -> float | None:
    low, high = model.scale

    def parse(text: str) -> float:
        if not low <= float(text) <= high:
            raise ValueError
        return float(text)

    least = address.read("min_rating", parse, None)
    stride = math.ceil((high - low) / 10)
    steps = {*range(math.ceil(low), math.floor(high), stride), *filter(None, [least])}
    bound = address.bound("min_rating", least)
    named = "Predicted at least {:g}★".format
    label = "Predicted at least"
    st.selectbox(label, sorted(steps), None, named, placeholder=f"{label}…", width=210, **show.UNLABELLED, **bound)
    return least


def _quotes(reason: Reason) -> Markup:
    quoted = show.joined(
        show.html(_QUOTE, colour, one.text, author, one.review.rating)
        for colour, author, one in zip(SIDE_COLOURS, ("You", "A reviewer"), reason.quotes, strict=True)
        if one
    )
    return show.html('<details><summary class="mpcn-quiet">Quotes</summary>{}</details>', quoted) if quoted else quoted


def entries(asked: Asked, found: list[Entry]) -> None:
    model = asked.model
    order = asked.model.orders[asked.by]
    about = order.about
    low, high = model.scale
    least_span = (high - low) / 4 if about.unit == "stars" else LEAST_POINTS
    drawn, key = bars([one.parts for one in found], order.parts, least_span)
    rows = [show.html('<div class="mpcn-key">{} <span>(left of the line lowers the {})</span></div>', key, about.noun)]
    for rank, (one, bar) in enumerate(zip(found, drawn, strict=True), 1):
        said = (one.reason.text, _quotes(one.reason))
        facts = [f"by {one.by}"] if one.by != asked.by else []
        facts += filters.values_of(model, one.item, asked.limits["where"])
        beside = "".join(f" · {fact}" for fact in facts)
        rows.append(show.html(_ENTRY, rank, short(one.title, 90), one.rating, *said, bar, quote(one.item), beside))
    if item := show.choice("recommended", show.joined(rows)):
        output = next((one.by for one in found if one.item == unquote(item)), model.outputs[0])
        address.update(item=unquote(item), output=None if output == model.outputs[0] else output)
        st.switch_page(show.page_file("what_if" if asked.user is None else "explain"), query_params=address.current())
    if about.unit == "stars" and sum(one.score > high for one in found) > 1:
        st.caption("Items at the top of the scale are ordered by their rating before clipping.")

    def table() -> str:
        listed = model.recommend(asked.user, LISTED, reviews=asked.reviews, by=asked.by, **asked.limits)
        return to_csv(pd.DataFrame(listed).assign(terms=["; ".join(one.terms) for one in listed]))

    show.download("CSV", table, "recommendations.csv")


def why_above(asked: Asked, found: list[Entry]) -> None:
    titles = {one.item: f"{rank}. {short(one.title, 60)}" for rank, one in enumerate(found, 1)}
    same = hash(tuple(titles))  # a new list starts again from its first and last
    items = [
        column.selectbox(
            letter, list(titles), index, titles.__getitem__, f"why_{letter}_{same}", persist_state="session"
        )
        for column, letter, index in zip(st.columns(2), "AB", (0, len(found) - 1), strict=True)
    ]
    by, other = (next(one.by for one in found if one.item == item) for item in items)
    first, second = (
        asked.model.explain(asked.user, item, edits=asked.reviews, output=by).outputs[by] for item in items
    )
    largest = max(first.minus(second), key=lambda row: row.value)
    lead = signed(written_gap(first.score, second.score))
    scores = f"A's lead by {by} is {lead}: {number(first.score, 'z.2f')} against {number(second.score, 'z.2f')}."
    most = f"What favours A most is “{largest.label}”, at {signed(largest.value)}."
    asides = ["Each row below is what A gets from that part, minus what B gets."]
    if by != other:
        asides.append(f"The list takes turns, so B was placed by {other}, and both are scored here by {by}.")
    show.answer(f"{scores} {most if largest.value > 0 else 'Nothing favours A.'}", asides)
    view.waterfall(gap(first, second, [f"{letter}: {titles[item]}" for letter, item in zip("AB", items, strict=True)]))
