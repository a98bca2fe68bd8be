"""The best items that this user has not reviewed, with reasons."""

import streamlit as st

from mpcn.ui import address, filters, recommend, selection, show, view, what_if

chosen = selection.current()
model = chosen.model
written = what_if.Draft(chosen, new_user=True).edits
as_new_user = bool(written) and chosen.is_new_user
by = address.one_of("by", list(model.orders))
view.heading(chosen, "What should {user} try next?", as_new_user)
method = ["How this list is made", model.orders[by].order, recommend.FLOOR, *model.notes]
show.answer(asides=[model.headline(by)], more=method)
with st.container(horizontal=True, vertical_alignment="center"):
    recommend.order_picker(model, by)
    least = recommend.least_rating(model)
    filters.pickers(model)
    if written:
        st.toggle("For the new user from *What if*", **what_if.bound_to_new_user(chosen, "new_user"))
limits = {"min_rating": least, "where": filters.where(model)}
asked = recommend.Asked(model, None if as_new_user else chosen.user, written if as_new_user else [], by, limits)
if chosen.is_new_user and not written:
    show.notice(
        "This is not the new user's list, since they have no reviews here. Typed reviews stay in one browser tab, and "
        "only until it is reloaded. Write them on What if."
    )

found = asked.entries()
if found:
    address.draw_tabs({"Top items": recommend.entries, "Why A above B?": recommend.why_above}, asked, found)
else:
    st.info(
        "No item is left that this user has not reviewed and that fits the limits. Loosen them, or change the user."
    )
