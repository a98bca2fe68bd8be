"""Choosing items by a column of the catalogue, as `where=city=Seattle` or `where=price<=25` in the link."""

import os

import streamlit as st

from mpcn.api import Model
from mpcn.data.filters import parse
from mpcn.errors import MPCNError
from mpcn.reading.columns import find, fold
from mpcn.store import library
from mpcn.ui import address, show
from mpcn.ui.selection import kept
from mpcn.wording import listed, short

MORE_FILTERS_VARIABLE = "MPCN_FILTERS"
MOST_VALUES = 1000  # values, the commonest
SIGNS = {"=": "Equal to", "!=": "Not equal to", "<": "Below", "<=": "At most", ">": "Above", ">=": "At least"}


def offered(model: Model) -> list[str]:
    """A read-only server has strangers for visitors. They get what a shop window shows, and what its owner adds."""
    catalogue = model.catalogue
    if not library.read_only():
        return catalogue.columns
    added = set(map(fold, os.environ.get(MORE_FILTERS_VARIABLE, "").split(","))) - {""}
    return [name for name in catalogue.columns if name in catalogue.window_columns or fold(name) in added]


def _check_offered(conditions: list[str], model: Model, offered: list[str]) -> None:
    """A hidden column is refused just as an unknown one is, since the model's own refusal would name them all."""
    every = model.catalogue.columns
    for condition in conditions:
        if find(parse(condition, every)[0], every) not in offered:
            choices = f"Choose by {listed(list(map(repr, offered)), 'or')}." if offered else "Take it out of the link."
            raise MPCNError(f"This server offers no filter such as {condition!r}. {choices}")


def where(model: Model) -> list[str]:
    """The pickers, if there is a catalogue, hold the link's last condition. A bad one is for the model to refuse."""
    *earlier, link = address.current().get("where", "").split("\n")
    columns = offered(model)
    column, sign, value = parse(link, columns)
    known = find(column, columns)
    sign = sign or "="

    def replace_last(condition: str | None) -> None:
        address.update(where="\n".join(filter(None, [*earlier, condition])) or None)

    def write(sign: str, value: str | None) -> None:
        gap = " " if (value or "").startswith(tuple("=<>!~")) else ""  # or it would be read as more of the sign
        replace_last(f"{known}{sign}{gap}{value or ''}")

    if columns:
        bound = address.bound("where_column", known, replace_last)
        st.selectbox("Only items with", columns, None, placeholder="Any", width=150, **bound)
    if known and sign in SIGNS:
        st.selectbox("Sign", list(SIGNS), width=80, **address.bound("where_sign", sign, lambda one: write(one, value)))
        values = kept("where_values", model, known, lambda: model.catalogue.values(known)[:MOST_VALUES])
        st.selectbox(
            SIGNS[sign],
            list(dict.fromkeys([*values, *filter(None, [value])])),
            None,
            lambda one: short(one, 60),
            placeholder="Any",
            accept_new_options=True,
            width=170,
            **address.bound("where_value", value or None, lambda one: write(sign, one)),
        )
    if earlier:
        show.text(f"The link also asks for {listed(earlier)}.", quiet=True)
    is_chosen = value or (link and not known)
    conditions = [*earlier, link] if is_chosen else earlier
    if library.read_only():
        _check_offered(conditions, model, columns)
    return conditions
