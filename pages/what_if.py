"""Change the reviews, and see the picture change beside them."""

import streamlit as st

from mpcn.errors import MPCNError
from mpcn.ui import address, downloads, selection, show, view, what_if

chosen = selection.current()
new_user = chosen.is_new_user
view.heading(chosen, "What if {user} or {item} had other reviews?", new_user, of_output=True)
draft = what_if.Draft(chosen, new_user)
try:
    after = draft.explanation
except MPCNError as error:  # the model has been updated since
    if not draft.edits:
        raise
    show.notice(f"{error.with_flags} Undo that change to go on.", "error")
    what_if.changes(draft)
    st.stop()
what_if.answer(draft)

editor, picture = st.container(key="what_if").columns([35, 65], gap="medium")
with picture:
    view.change(chosen, after, draft.unedited if draft.edits else None, draft.pointer)
with editor:
    show.stage(1, "Change a review", "The model predicts again. Only you see your changes.")
    modes = {False: "Edit this pair", True: "Be a new user"}
    show.switch("Mode", modes, what_if.bound_to_new_user(chosen, "mode"))
    tools = st.container()  # filled last, so that a slow search does not hold up Undo
    if draft.edits:
        what_if.changes(draft)
        downloads.offer(chosen, after, draft.pointer)
with tools:
    if new_user:
        what_if.be_new_user(draft)
    else:
        tabs = {"Edit a review": what_if.edit_review, "Write one": what_if.write_review}
        address.draw_tabs(tabs | {"Which matter?": what_if.influence, "Move the rating": what_if.move_rating}, draft)
