"""What an item is praised and criticised for, its rivals, whom it suits, and what pleases this user."""

import streamlit as st

from mpcn.data import ITEM, USER
from mpcn.ui import address, selection, themes

chosen = selection.current()
heading = st.container()
own, rivals, suits, user = address.tabs("Themes", "Rivals", "Suits whom?", "User themes")
with heading:
    themes.title(chosen, USER if user.open else ITEM)

with next(tab for tab in (own, rivals, suits, user) if tab.open):
    with st.spinner("Reading the reviews"):
        found = chosen.model.themes(user=chosen.user) if user.open else chosen.model.themes(item=chosen.item)
    if rivals.open:
        themes.rivals(chosen, found)
    elif suits.open:
        themes.suited(chosen, found)
    else:
        themes.themes(found, chosen.model.scale)
