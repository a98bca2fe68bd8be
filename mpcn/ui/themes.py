"""The panels of the Item page."""

import json

import streamlit as st
from markupsafe import Markup

from mpcn.data import ITEM
from mpcn.data.review import Review
from mpcn.explain.parts import noticeable
from mpcn.records import plain
from mpcn.store.table import to_csv
from mpcn.themes import records
from mpcn.themes.mentions import PARTNERS
from mpcn.themes.records import Theme, Themes
from mpcn.ui import show
from mpcn.view.style import DOWN, UP, bar
from mpcn.wording import short


def _byline(source: Review) -> str:
    return " · ".join(filter(None, (f"{source.rating:g}★", short(source.label, 40), source.date)))


def _quote(quote: str, source: Review) -> Markup:
    template = (
        '<details><summary>“<bdi>{}</bdi>” <span class="mpcn-quiet">{:g}★</span></summary>'
        '<bdi class="mpcn-quiet">{}</bdi><p dir="auto" tabindex="0">{}<mark>{}</mark>{}</p></details>'
    )
    return show.html(template, quote, source.rating, _byline(source), *source.text.partition(quote))


def _card(theme: Theme, found: Themes, praise: bool, least: float) -> Markup:
    sides = (theme.reviews, theme.opposed) if praise else (theme.opposed, theme.reviews)
    moves = theme.model_effect is not None and abs(theme.model_effect.value) >= least
    return show.html(
        '<div class="mpcn-card mpcn-theme" style="border-color: {}"><h3><bdi>{}</bdi></h3> {}{}'
        '<div class="mpcn-quiet">Rating gap: {}{}</div>{}</div>',
        UP if praise else DOWN,
        theme.name,
        records.tally(theme, found),
        bar(*sides, theme.mentions, found.reviews),
        records.gap(theme),
        f" · Effect on the prediction: {records.in_the_model(theme)}" if moves else "",
        show.joined(map(_quote, theme.quotes, theme.sources)),
    )


def themes(found: Themes, scale: tuple[float, float]) -> None:
    least = noticeable(scale)
    topics = [f"Most written about, by number of reviews: {records.topics(found.topics)}."] if found.topics else []
    if not found.praised and not found.criticised:
        show.answer(found.summary, topics)
        show.put(show.grid(show.card("", source.text, ITEM, _byline(source)) for source in found.unsorted))
        return
    method = [
        "What the figures mean",
        records.COUNTS,
        "A bar spans all the reviews read: blue for praise, red for criticism, and grey for a mere mention.",
        records.GAP,
        f"{records.MODEL} The figures are the mean, lowest and highest over up to {PARTNERS} users. It is "
        f"shown only from {least:.2f} stars; the downloads always have it.",
    ]
    caution = "Themes come from counting words, not from the network, and can be wrong."
    show.answer(found.summary, [*topics, caution], method)
    nothing = show.html('<div class="mpcn-quiet">Nothing that enough reviews say clearly.</div>')
    columns = []
    for title, listed in records.lists(found).items():
        cards = show.joined(_card(theme, found, listed is found.praised, least) for theme in listed)
        columns.append(show.html("<section><h2>{}</h2>{}</section>", title, cards or nothing))
    show.put(show.html('<div class="mpcn-grid mpcn-themes" style="--least: 340px">{}</div>', show.joined(columns)))
    with st.container(horizontal=True):
        show.download("CSV", lambda: to_csv(records.frame(found)), "item-themes.csv")
        show.download("JSON", lambda: json.dumps(plain(found), indent=1, ensure_ascii=False), "item-themes.json")
    st.caption("These files hold the quotes and their authors' ids. The JSON also holds their names and whole reviews.")
