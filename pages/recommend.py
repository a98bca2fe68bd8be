"""The best items that this user has not reviewed, with reasons."""

import streamlit as st

from mpcn.data.sides import USER
from mpcn.ui import address, recommend, selection, show, what_if

chosen = selection.current()
heading = st.container()
with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
    by = recommend.order_picker(chosen)
    written = what_if.Draft(chosen, new_user=True).edits
    as_new_user = bool(written) and st.toggle(
        "For the new user from *What if*", st.session_state.get("mode") == "Be a new user"
    )
user, reviews = (None, written) if as_new_user else (chosen.user, [])
with heading:
    name = show.name(USER, "New user" if user is None else chosen.model.catalogue.name(USER, user))
    show.title(show.html("What should {} try next?", name), generated=chosen.model.planted is not None)
show.text(f"{chosen.model.about[by].order} {chosen.model.report.headline(by)}", quiet=True)

found = chosen.recommend(user, reviews, by)
if not found:
    st.info("This user has reviewed every item. Choose another user.")
    st.stop()

listed, why = address.tabs("Top items", "Why A above B?")
if listed.open:
    with listed:
        recommend.entries(chosen, found, by, user, reviews)
if why.open:
    with why:
        recommend.why_above(chosen, found, by, user, reviews)
