"""The panels of the Item page."""

import json

import streamlit as st
from markupsafe import Markup

from mpcn.data import ITEM, SIDES
from mpcn.data.review import Review
from mpcn.explain.parts import noticeable
from mpcn.records import plain
from mpcn.store.table import to_csv
from mpcn.themes import records
from mpcn.themes.finder import CANDIDATE_USERS
from mpcn.themes.mentions import PARTNERS
from mpcn.themes.records import Theme, Themes
from mpcn.ui import address, filters, show, view
from mpcn.ui.selection import Selection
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
    side = SIDES.index(found.side)
    show.put(show.html('<b class="mpcn-themes-summary">{}</b>', found.summary))
    if found.topics:
        show.text(f"Most written about, by number of reviews: {records.topics(found.topics)}.", quiet=True)
    if not found.praised and not found.criticised:
        show.put(show.grid(show.card("", source.text, side, _byline(source)) for source in found.unsorted))
        return
    show.help_text(
        "Themes come from counting words, not from the network, and can be wrong. Click a quote to open its review.",
        "What the figures mean",
        records.COUNTS,
        "A bar spans all the reviews read: blue for praise, red for criticism, and grey for a mere mention.",
        records.GAP,
        f"{records.MODEL} The figures are the mean, lowest and highest over up to {PARTNERS} {SIDES[1 - side]}s. It is "
        f"shown only from {least:.2f} stars; the downloads always have it.",
    )
    nothing = show.html('<div class="mpcn-quiet">Nothing that enough reviews say clearly.</div>')
    columns = []
    for title, listed in records.lists(found).items():
        cards = show.joined(_card(theme, found, listed is found.praised, least) for theme in listed)
        columns.append(show.html("<section><h2>{}</h2>{}</section>", title, cards or nothing))
    show.put(show.html('<div class="mpcn-grid mpcn-themes" style="--least: 340px">{}</div>', show.joined(columns)))
    stem = f"{found.side}-themes"
    with st.container(horizontal=True):
        show.download("CSV", lambda: to_csv(records.frame(found)), f"{stem}.csv")
        show.download("JSON", lambda: json.dumps(plain(found), indent=1, ensure_ascii=False), f"{stem}.json")
    st.caption("These files hold the quotes and their authors' ids. The JSON also holds their names and whole reviews.")


def rivals(chosen: Selection, found: Themes) -> None:
    with st.container(horizontal=True):
        where = filters.where(chosen.model)
    near = chosen.model.rivals(found.id, where)
    if len(near) < 2:
        show.notice("No other item that fits the limits shares a distinctive word with this one.")
        return
    show.text(
        "The rivals are the items whose reviews share most distinctive words with this one's. "
        "The lower rows count the reviews that praise (▲) and criticise (▼) each of this item's themes.",
        quiet=True,
    )
    show.table(records.rivals(near), "This item and its rivals")
    with st.container(horizontal=True):
        for place, rival in enumerate(near[1:], 1):
            st.button(f"Open rival {place}", on_click=address.update, kwargs={"item": rival.item, "tab": None})


def suited(chosen: Selection, found: Themes) -> None:
    users = chosen.model.suited(found.id)
    show.text(
        f"Of up to {CANDIDATE_USERS} users who have not reviewed this item, these have the predictions farthest above "
        "a baseline that reads no text, and write more about its praised themes than its criticised ones. "
        "What they write about is a count of their reviews, and need not be the model's reason.",
        quiet=True,
    )
    if not users:
        show.notice("No such user was found." if found.praised else "No praised theme was found to match users on.")
        return
    low, high = chosen.model.scale
    if users[0].rating - users[0].baseline < 0.05 * (high - low):
        show.notice("These gains are small: the model sees little difference between users for this item.", "warning")
    show.table(records.suited(users), "Users that it suits")
    with st.container(horizontal=True):
        for place, one in enumerate(users, 1):
            if st.button(f"Explain user {place}"):
                address.update(user=one.user, tab=None)
                st.switch_page(show.page_file("explain"), query_params=address.current())


def title(chosen: Selection, side: int) -> None:
    view.heading(chosen, "What do reviewers say about {item}?" if side == ITEM else "What pleases and annoys {user}?")
    if side == ITEM and (description := chosen.model.catalogue.description(chosen.item)):
        show.put(show.card("From the catalogue", description))
