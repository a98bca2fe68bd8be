"""Change the reviews and run the model again."""

import streamlit as st

from mpcn.errors import MPCNError
from mpcn.explain.scene import numbers
from mpcn.ui import address, panels, selection, show, view, what_if

chosen = selection.current()
heading = st.container()
new_user = chosen.is_new_user
show.switch("Mode", {False: "Edit this pair", True: "Be a new user"}, what_if.bound_to_new_user(chosen, "mode"))
draft = what_if.Draft(chosen, new_user)
try:
    after = draft.explanation
except MPCNError as error:  # the model has been updated since
    if not draft.edits:
        raise
    show.notice(f"{error.with_flags} Undo that change to go on.", "error")
    what_if.changes(draft)
    st.stop()
output = chosen.shown(after)
before = after.originals.get(chosen.output)

with heading:
    view.heading(chosen, "What if {user} or {item} had other reviews?", new_user, of_output=True)
    show.answer(numbers(output, before), output.reason, *output.notes)
    lead = "Change a review below, and the model predicts again. Only you see your changes."
    show.help_text(lead, "How stars and words reach the prediction", output.about.routes)
    panels.unforced(chosen)
what_if.changes(draft)
if st.session_state.pop("just_changed", False):  # on a phone the answer above is off the screen
    st.toast(f"{output.about.title} is now **{output.about.written(output.score)}**")

if new_user:
    st.caption("Write two or three reviews of things that you own. Nothing is retrained, and only you see them.")
    what_if.write_review(draft)
    if draft.edits:
        st.page_link(show.page_file("recommend"), label="See your recommendations", icon=":material/arrow_forward:")
else:
    tabs = {"Edit a review": what_if.edit_review, "Write one": what_if.write_review}
    address.draw_tabs(tabs | {"Which matter?": what_if.influence, "Move the rating": what_if.move_rating}, draft)

if draft.edits:
    versions = {output.about.title: after} if new_user else {"Before": chosen.explain(), "After": after}
    titled = [(f"{name}: {output.about.written(chosen.shown(one).score)}", one) for name, one in versions.items()]
    view.side_by_side(titled, chosen.output, panels.pointer_picker(chosen))
    panels.downloads(chosen, after)
