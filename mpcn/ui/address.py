"""The view, kept in the URL.

Widget binding would put a picker's label in the URL, and would swap an unknown id for someone else's. So widgets
are fed from the URL and write back to it.
"""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import streamlit as st

from mpcn.ui.link import BROWSING, KEYS, Link

T = TypeVar("T")
_OF_A_RUN = ("force", "pointer", "t")
# What stops making sense when something else changes.
_DEPENDS = {
    "model": (*_OF_A_RUN, "against", "where", "min_rating", "new", *BROWSING),
    "group_by": ("group",),
    "user": (*_OF_A_RUN, "new"),
    "item": _OF_A_RUN,
    "output": (*_OF_A_RUN, "shade"),
}


def arrive() -> None:
    """Changing page empties the URL, so the last view is remembered."""
    given = {key: value for key, value in st.query_params.to_dict().items() if key in KEYS}
    if "where" in given:  # it may be repeated, and the view holds one text for each key
        given["where"] = "\n".join(filter(None, st.query_params.get_all("where")))
    st.session_state.view = given or st.session_state.get("view", {})
    st.session_state.arrivals = st.session_state.get("arrivals", 0) + ("item" not in given)


def pass_over(key: str) -> None:
    """Say once that the link's value is not used, if it has one."""
    said = st.session_state.setdefault("passed_over", set())
    if key in current() and (key, current()[key]) not in said:
        said.add((key, current()[key]))
        st.toast(f"The link's `{key}` does not apply here, so it is left out.")


def settle(link: Link) -> None:
    """Take this for the view. A script writes it to the URL, since Streamlit would add a history entry."""
    for key in current().keys() - link.keys():
        pass_over(key)
    st.session_state.view = link


def _store(view: dict[str, str]) -> None:
    st.session_state.view = view = {key: view[key] for key in KEYS if key in view}
    if view != st.query_params.to_dict():
        st.query_params.from_dict(view)


def current() -> dict[str, str]:
    return dict(st.session_state.view)


def update(**changes: Any) -> None:
    """A value of None removes its key from the link."""
    view = current()
    for key, value in changes.items():
        if key in view and view[key] != str(value):
            changes = dict.fromkeys(_DEPENDS.get(key, ())) | changes
    _store({key: str(value) for key, value in (view | changes).items() if value is not None})


def reset(keep_model: bool) -> None:
    _store({key: value for key, value in current().items() if key == "model" and keep_model})


def read(key: str, parse: Callable[[str], T], default: T) -> T:
    """`parse` raises ValueError to refuse a value, and the page then opens without it."""
    if key not in current():
        return default
    try:
        return parse(current()[key])
    except ValueError:
        pass_over(key)
        return default


def one_of(key: str, choices: Sequence[str]) -> str:
    """The first is the default."""
    return read(key, lambda text: choices[choices.index(text)], choices[0])


def bound(key: str, value: Any, write: Callable[[Any], None] | None = None, stays: bool = False) -> dict[str, Any]:
    """Arguments for a widget that shows `value` and writes a change to the URL.

    Setting a value makes the browser rebuild the widget, so one that `stays`, being right already, is not set.
    """
    widget = f"pick_{key}"
    if not stays:
        st.session_state[widget] = value

    def changed() -> None:
        chosen = st.session_state[widget]
        return write(chosen) if write else update(**{key: chosen})

    return {"key": widget, "on_change": changed}


def tabs(*labels: str) -> Sequence[Any]:
    """Only the open tab needs drawing. The URL names any but the first, by its first word."""
    slugs = {label: label.split()[0].lower() for label in labels[1:]}
    shown = next((label for label, slug in slugs.items() if slug == current().get("tab")), labels[0])
    return st.tabs(labels, **bound(f"tab_{labels[0]}", shown, lambda label: update(tab=slugs.get(label))))


def draw_tabs(drawers: dict[str, Callable[..., None]], *arguments: Any) -> None:
    """Call the open tab's function, inside that tab."""
    for tab, draw in zip(tabs(*drawers), drawers.values(), strict=True):
        if tab.open:
            with tab:
                draw(*arguments)
