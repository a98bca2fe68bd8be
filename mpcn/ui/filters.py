"""Choosing items by a column of the catalogue, as `where=city=Seattle` in the link."""

import streamlit as st

from mpcn.api import Model
from mpcn.ui import address
from mpcn.ui.selection import kept
from mpcn.wording import short

MOST_VALUES = 1000  # values, the commonest


def where(model: Model) -> dict[str, str]:
    """Draws nothing for a model without a catalogue. An unknown column or value is left for the model to refuse."""
    column, _, value = address.current().get("where", "").partition("=")
    if columns := model.catalogue.columns:
        known = column if column in columns else None
        bound = address.bound("where_column", known, lambda name: address.update(where=name))
        st.selectbox("Only items with", columns, None, placeholder="Any", width=170, **bound)
        if known:
            values = kept("where_values", model, known, lambda: model.catalogue.values(known)[:MOST_VALUES])
            bound = address.bound(
                "where_value", value or None, lambda one: address.update(where=f"{known}={one or ''}")
            )
            offered = list(dict.fromkeys([*values, *filter(None, [value])]))
            st.selectbox("Equal to", offered, None, lambda one: short(one, 60), placeholder="Any", width=200, **bound)
    return {column: value} if value else {}
