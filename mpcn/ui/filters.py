"""Choosing items by the columns of the catalogue, as `where=city=Seattle` or `where=price<=25` in the link."""

import os
from urllib.parse import quote, unquote

import streamlit as st

from mpcn.api import Model
from mpcn.data.filters import parse
from mpcn.errors import MPCNError
from mpcn.reading.columns import find, fold
from mpcn.store import library
from mpcn.ui import address, show
from mpcn.ui.selection import kept
from mpcn.ui.show import UNLABELLED
from mpcn.wording import listed, short

MORE_FILTERS_VARIABLE = "MPCN_FILTERS"
MOST_VALUES = 1000  # values, the commonest
SIGNS = {"=": "Equal to", "!=": "Not equal to", "<": "Below", "<=": "At most", ">": "Above", ">=": "At least"}
_CHIP = '<button value="{}" aria-label="Remove {}"><bdi>{}</bdi> ×</button>'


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


def _conditions() -> list[str]:
    return [line for line in address.current().get("where", "").split("\n") if line]


def _store(conditions: list[str]) -> None:
    address.update(where="\n".join(dict.fromkeys(conditions)) or None)


def pickers(model: Model) -> None:
    """If there is a catalogue. Choosing a value adds a condition to the link, and empties its box for the next."""
    columns = offered(model)
    if not columns:
        return
    label = "Only items with"
    column = st.selectbox(label, columns, None, placeholder=f"{label}…", width=170, key="where_column", **UNLABELLED)
    if column is None:
        return
    sign = st.selectbox("Sign", list(SIGNS), width=80, key="where_sign", **UNLABELLED)

    def add(value: str | None) -> None:
        if value and value.strip():
            gap = " " if value.startswith(tuple("=<>!~")) else ""  # or it would be read as more of the sign
            _store([*_conditions(), f"{column}{sign}{gap}{' '.join(value.split())}"])

    st.selectbox(
        SIGNS[sign],
        kept("where_values", model, column, lambda: model.catalogue.values(column)[:MOST_VALUES]),
        None,
        lambda value: short(value, 60),
        placeholder="Choose or type",
        accept_new_options=True,
        width=170,
        **UNLABELLED,
        **address.bound("where_value", None, add),
    )


def where(model: Model) -> list[str]:
    """The link's conditions, each drawn with a button that removes it. A bad one is for the model to refuse."""
    conditions = _conditions()
    if conditions:
        chips = show.joined(show.html(_CHIP, quote(one), one, short(one, 60)) for one in conditions)

        def remove(pressed: str) -> None:
            _store([one for one in _conditions() if one != unquote(pressed)])

        show.choice("conditions", show.html('<div class="mpcn-chips">{}</div>', chips), remove)
    if library.read_only():
        _check_offered(conditions, model, offered(model))
    return conditions


def values_of(model: Model, item: str, conditions: list[str]) -> list[str]:
    """The item's values in the columns that the conditions name. They must be valid."""
    every = model.catalogue.columns
    columns = dict.fromkeys(filter(None, (find(parse(one, every)[0], every) for one in conditions)))
    return [f"{column}: {short(', '.join(model.catalogue.cell(item, column)), 60) or 'none'}" for column in columns]
