"""The sidebar: model, user and item, and shortcuts to interesting pairs."""

import random
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import streamlit as st

from mpcn import library
from mpcn.charts.style import short
from mpcn.data.corpus import ITEM, SIDES, USER, Roster
from mpcn.data.split import PART_NAMES
from mpcn.errors import MPCNError
from mpcn.explain import examples
from mpcn.ui import address, selection, show
from mpcn.ui.selection import Selection

LISTED = 2000  # typing in a longer list lags, so past this the server searches
MATCHES = 200
SHORTLIST = 15


def labels(roster: Roster, rows: Iterable[int]) -> dict[str, str]:
    """Id to label. The id is part of each label, so it can be searched for, and no two labels are alike."""
    rows = list(rows)
    ids, names = (roster.table[field].take(np.array(rows, np.int64)).to_pylist() for field in ("id", "name"))
    return {id_: id_ if name == id_ else f"{name[:60]} · {id_}" for id_, name in zip(ids, names, strict=True)}


def choices(roster: Roster, noun: str, key: str, first: Iterable[int] = ()) -> dict[str, str]:
    """What a picker offers: everyone, or for a long roster the matches of a search box that this draws."""
    if len(roster) <= LISTED:
        return labels(roster, dict.fromkeys([*first, *range(len(roster))]))
    query = st.text_input(f"Search {len(roster):,} {noun}s", key=key, type="search", placeholder="Name or id").strip()
    if not query:
        return labels(roster, dict.fromkeys([*first, *range(MATCHES)]))
    found = roster.search(query, MATCHES)
    st.caption(f"{len(found)}{'+' * (len(found) >= MATCHES)} found; choose below.")
    return labels(roster, found)


def _picker(
    title: str, offered: dict[Any, str], value: Any, write: Callable[[Any], None] | None, hint: str | None = None
) -> None:
    key = title.lower()
    stays = st.session_state.get(f"offered_{key}") == offered
    st.session_state[f"offered_{key}"] = offered
    bound = address.bound(key, value if value in offered else None, write, stays)
    st.selectbox(title, list(offered), format_func=offered.__getitem__, placeholder=hint, **bound)


def _switch_model(key: str) -> None:
    """Keep the pair if the other model knows it."""
    view = address.current()
    try:
        rosters = selection.open_model(key).engine.corpus.rosters
        known = all(roster.row(view.get(side, "")) >= 0 for roster, side in zip(rosters, SIDES, strict=True))
    except MPCNError:
        known = False  # the page itself will say why it does not open
    address.update(model=key, **({} if known else {"user": None, "item": None}))


def _pair(chosen: Selection) -> None:
    corpus = chosen.engine.corpus
    own = corpus.written_by(corpus.rosters[USER].row(chosen.user))
    own = own[np.argsort(-corpus.part[own], kind="stable")][:MATCHES]
    for side, id_ in ((USER, chosen.user), (ITEM, chosen.item)):
        roster, name = corpus.rosters[side], SIDES[side]
        offered = choices(roster, name, f"search_{name}", corpus.pairs[own, ITEM].tolist() if side == ITEM else ())
        if id_ not in offered and roster.row(id_) >= 0:
            offered = labels(roster, [roster.row(id_)]) | offered
        for review in own if side == ITEM else ():
            if (item := corpus.ids(review)[ITEM]) in offered:
                offered[item] += f" ({PART_NAMES[corpus.part[review]]})"
        write = (
            (lambda user: address.update(user=user, item=examples.first_item(corpus, user))) if side == USER else None
        )
        _picker(name.title(), offered, id_, write)


def _shortcuts(chosen: Selection) -> None:
    corpus, results = chosen.engine.corpus, chosen.model.results

    def go(review: int) -> None:
        user, item = corpus.ids(review)
        address.update(user=user, item=item)

    lists = {
        "Largest error": examples.largest_errors(chosen.model, SHORTLIST),
        "Text mattered most": examples.text_mattered(chosen.model, SHORTLIST),
    }
    offered = {}
    for title, reviews in lists.items():
        for rank, review in enumerate(reviews.tolist(), 1):
            predicted = results["prediction"][np.searchsorted(results["review"], review)]
            item = short(corpus.rosters[ITEM].name(corpus.pairs[review, ITEM]), 30)
            offered[title, review] = f"{title} {rank}: {predicted:.1f} for {corpus.rating[review]:g}★, {item}"
    _picker("Jump to", offered, None, lambda found: go(found[1]) if found else None, "Largest errors, most text")
    st.button(
        f"Random {chosen.model.report['part']} pair",
        icon=":material/shuffle:",
        width="stretch",
        on_click=lambda: go(random.choice(results["review"])),
    )


def model_labels() -> dict[str, str]:
    """Two models may share a name, but a picker's labels must differ."""
    names = {key: entry.label for key, entry in library.models().items()}
    return {key: f"{name} · {key}" if list(names.values()).count(name) > 1 else name for key, name in names.items()}


def sidebar() -> None:
    _picker("Model", model_labels(), selection.model_key(), _switch_model)
    try:
        chosen = selection.current()
    except MPCNError:
        st.session_state.model_opened = False  # the page says why, where a phone can see it
        return
    st.session_state.model_opened = True
    _pair(chosen)
    _shortcuts(chosen)
    if (
        chosen.model.planted
        and not library.read_only()
        and st.button("Try real Amazon reviews", type="tertiary", icon=":material/arrow_forward:")
    ):
        st.session_state.source = "Public Amazon reviews"
        st.switch_page(show.page_file("your_data"))
