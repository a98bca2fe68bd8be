"""The sidebar: model, user and item, and shortcuts to interesting pairs."""

from collections.abc import Callable, Iterable
from itertools import islice
from typing import Any

import streamlit as st

from mpcn.api.catalogue import Catalogue
from mpcn.charts.style import short
from mpcn.data.sides import ITEM, SIDES, USER
from mpcn.errors import MPCNError
from mpcn.report.records import Example
from mpcn.store import library
from mpcn.ui import address, selection, show
from mpcn.ui.selection import Selection

LISTED = 2000  # typing in a longer list lags, so past this the server searches
MATCHES = 200
SHORTLIST = 15


def labels(names: dict[str, str]) -> dict[str, str]:
    """Id to label. The id is part of each label, so it can be searched for, and no two labels are alike."""
    return {id_: id_ if name == id_ else f"{name[:60]} · {id_}" for id_, name in names.items()}


def choices(catalogue: Catalogue, side: int, key: str, first: Iterable[str] = ()) -> dict[str, str]:
    """What a picker offers: everyone, or for a long list the matches of a search box that this draws."""
    size, query = catalogue.size(side), ""
    if size > LISTED:
        query = st.text_input(f"Search {size:,} {SIDES[side]}s", key=key, type="search", placeholder="Name or id")
    found = catalogue.search(side, query.strip(), size if size <= LISTED else MATCHES)
    if not query.strip():
        return labels(catalogue.names(side, first) | found)
    st.caption(f"{len(found)}{'+' * (len(found) >= MATCHES)} found; choose below.")
    return labels(found)


def _picker(
    title: str, offered: dict[Any, str], value: Any, write: Callable[[Any], None] | None, hint: str | None = None
) -> None:
    key = title.lower()
    stays = st.session_state.get(f"offered_{key}") == offered
    st.session_state[f"offered_{key}"] = offered
    value = value if value in offered else None
    kept = stays and st.session_state.get(f"pick_{key}", ...) == value
    bound = address.bound(key, value, write, kept)
    # A value is sent to the browser only when it is set. A picker that loads after that run falls back on its default
    # and reports it as a choice, so the default must be the value too.
    index = None if value is None else list(offered).index(value) if kept else 0
    st.selectbox(title, list(offered), index, format_func=offered.__getitem__, placeholder=hint, **bound)


def _switch_model(key: str) -> None:
    """Keep the pair if the other model knows it."""
    view = address.current()
    kept: dict[str, str | None] = {"output": None, "by": None}
    try:
        model = selection.open_model(key)
        kept = {name: view.get(name) if view.get(name) in model.about else None for name in kept}
        known = all(model.catalogue.knows(side, view.get(name, "")) for side, name in enumerate(SIDES))
    except MPCNError:
        known = False  # the page itself will say why it does not open
    address.update(model=key, **kept, **({} if known else {"user": None, "item": None}))


def _pair(chosen: Selection) -> None:
    catalogue = chosen.model.catalogue
    own = dict(islice(catalogue.reviewed(chosen.user).items(), MATCHES))

    def change_user(user: str) -> None:
        address.update(user=user, item=catalogue.first_item(user))

    for side, id_ in ((USER, chosen.user), (ITEM, chosen.item)):
        offered = choices(catalogue, side, f"search_{SIDES[side]}", own if side == ITEM else ())
        if id_ not in offered:
            offered = labels(catalogue.names(side, [id_])) | offered
        for item in own.keys() & offered.keys() if side == ITEM else ():
            offered[item] += f" ({own[item]})"
        _picker(SIDES[side].title(), offered, id_, change_user if side == USER else None)


def _shortcuts(chosen: Selection) -> None:
    catalogue = chosen.model.catalogue

    def go(example: Example) -> None:
        address.update(user=example.user, item=example.item)

    lists = {"Largest error": catalogue.largest_errors, "Text mattered most": catalogue.text_mattered}
    # A changed model no longer predicts what its report recorded.
    label = (
        "{} {} (held-out run): {one.rating:g}★"
        if chosen.model.changes.notes
        else "{} {}: {one.prediction:.1f} for {one.rating:g}★"
    )

    def listed() -> dict[tuple[str, Example], str]:
        return {
            (title, one): f"{label.format(title, rank, one=one)}, {short(one.names[ITEM], 30)}"
            for title, examples in lists.items()
            for rank, one in enumerate(examples(SHORTLIST), 1)
        }

    offered = selection.kept("shortcuts", chosen.model, None, listed)
    _picker("Jump to", offered, None, lambda found: go(found[1]) if found else None, "An interesting pair")
    st.button(
        f"Random {chosen.model.report.part if catalogue.holds_out else 'reviewed'} pair",
        icon=":material/shuffle:",
        width="stretch",
        on_click=lambda: go(*catalogue.sample(1)),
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
