"""Choosing items by a column of the catalogue, as `where=city=Seattle` or `where=price<=25` in the link."""

import streamlit as st

from mpcn.api import Model
from mpcn.data.filters import parse
from mpcn.reading.columns import find
from mpcn.ui import address
from mpcn.ui.selection import kept
from mpcn.wording import short

MOST_VALUES = 1000  # values, the commonest
SIGNS = {"=": "Equal to", "!=": "Not equal to", "<": "Below", "<=": "At most", ">": "Above", ">=": "At least"}


def where(model: Model) -> list[str]:
    """Draws nothing for a model without a catalogue. What is wrong with a link is left for the model to refuse."""
    link, columns = address.current().get("where", ""), model.catalogue.columns
    column, sign, value = parse(link, columns)
    known, sign = find(column, columns), sign or "="

    def write(sign: str, value: str | None) -> None:
        gap = " " * (value or "").startswith(tuple("=<>!~"))  # or it would be read as more of the sign
        address.update(where=f"{known}{sign}{gap}{value or ''}")

    if columns:
        bound = address.bound("where_column", known, lambda name: address.update(where=name))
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
    return [link] if value or (link and not known) else []
