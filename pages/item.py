"""What an item is praised and criticised for."""

import streamlit as st

from mpcn.ui import selection, show, themes, view

chosen = selection.current()
model = chosen.model
view.heading(chosen, "What do reviewers say about {item}?")
with st.spinner("Reading the reviews"):
    found = model.themes(item=chosen.item)
themes.themes(found, model.scale)
description = model.catalogue.description(chosen.item)
if description:
    show.put(show.card("From the catalogue", description))
