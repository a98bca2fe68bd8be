"""Choosing items by a column of the catalogue, as `where=city=Seattle` or `where=price<=25` in the link."""

import streamlit as st

from mpcn.api import Model
from mpcn.data.filters import parse
from mpcn.reading.columns import find
from mpcn.ui import address, show
from mpcn.ui.selection import kept
from mpcn.wording import listed, short

MOST_VALUES = 1000  # values, the commonest
SIGNS = {"=": "Equal to", "!=": "Not equal to", "<": "Below", "<=": "At most", ">": "Above", ">=": "At least"}


def where(model: Model) -> list[str]:
    """The pickers, if there is a catalogue, hold the link's last condition. A bad one is for the model to refuse."""
    (*earlier, link), columns = address.current().get("where", "").split("\n"), model.catalogue.columns
    column, sign, value = parse(link, columns)
    known, sign = find(column, columns), sign or "="

    def replace_last(condition: str | None) -> None:
        address.update(where="\n".join(filter(None, [*earlier, condition])) or None)

    def write(sign: str, value: str | None) -> None:
        gap = " " * (value or "").startswith(tuple("=<>!~"))  # or it would be read as more of the sign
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
    return earlier + [link] * bool(value or (link and not known))
