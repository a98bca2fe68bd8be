"""Choosing the model, and what a search for a user or an item offers."""

from collections.abc import Iterable
from itertools import islice
from typing import Any

import streamlit as st

from mpcn.api.catalogue import Catalogue
from mpcn.data import SIDES
from mpcn.errors import MPCNError
from mpcn.store import library
from mpcn.ui import address, selection, show

OFFERED = 8


def _labels(catalogue: Catalogue, side: int, ids: Iterable[str], user: str) -> list[tuple[str, str]]:
    notes = catalogue.reviewed(user) if user else {}
    return [(id_, catalogue.label(side, id_) + (f" ({notes.get(id_)})" if id_ in notes else "")) for id_ in ids]


def offered(model: str, side: int, query: str, user: str) -> dict[str, Any]:
    """Ids and labels for a search box. The items of `user` are marked, and come first until something is typed."""
    catalogue = selection.open_model(model).catalogue
    first = islice(catalogue.reviewed(user) if user and not query else (), OFFERED)
    found = list(dict.fromkeys([*first, *catalogue.search(side, query, OFFERED + 1)]))
    return {"found": _labels(catalogue, side, found[:OFFERED], user), "more": bool(query and found[OFFERED:])}


def model_picker() -> None:
    offered = model_labels()
    value = selection.model_key()
    known = value if value in offered else None
    stays = st.session_state.get("offered_models") == offered and st.session_state.get("pick_model", ...) == known
    st.session_state.offered_models = offered
    # A value is sent to the browser only when it is set. A picker that loads after that run falls back on its default
    # and reports it as a choice, so the default must be the value too.
    index = None if known is None else list(offered).index(known) if stays else 0
    bound = address.bound("model", known, _switch_model, stays)
    st.selectbox("Model", list(offered), index, offered.__getitem__, **show.UNLABELLED, **bound)


def _switch_model(key: str) -> None:
    """Keep the pair if the other model knows it."""
    view = address.current()
    kept: dict[str, str | None] = {"output": None, "by": None}
    try:
        model = selection.open_model(key)
        kept = {name: view.get(name) if view.get(name) in model.explainers else None for name in kept}
        known = all(model.catalogue.knows(side, view.get(name, "")) for side, name in enumerate(SIDES))
    except MPCNError:
        known = False  # the page itself will say why it does not open
    address.update(model=key, **kept, **({} if known else {"user": None, "item": None}))


def model_labels() -> dict[str, str]:
    """Two models may share a name, but a picker's labels must differ."""
    names = {key: entry.label for key, entry in library.models().items()}
    return {key: f"{name} · {key}" if list(names.values()).count(name) > 1 else name for key, name in names.items()}
