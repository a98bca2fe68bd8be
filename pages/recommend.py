"""The best items that this user has not reviewed, with reasons."""

import streamlit as st

from mpcn.ui import address, recommend, selection, show, view, what_if

chosen = selection.current()
model = chosen.model
heading = st.container()
with st.container(horizontal=True, vertical_alignment="bottom"):
    by = recommend.order_picker(model)
    limits = recommend.limits(model)
    written = what_if.Draft(chosen, new_user=True).edits
    as_new_user = bool(written) and what_if.new_user_toggle()
asked = recommend.Asked(model, None if as_new_user else chosen.user, written if as_new_user else [], by, limits)
with heading:
    view.heading(chosen, "What should {user} try next?", as_new_user)
show.help_text(model.headline(by), "How this list is made", model.orders[by].order, recommend.FLOOR, *model.notes)

if found := asked.entries():
    address.draw_tabs({"Top items": recommend.entries, "Why A above B?": recommend.why_above}, asked, found)
else:
    st.info(
        "No item is left that this user has not reviewed and that fits the limits. Loosen them, or change the user."
    )
