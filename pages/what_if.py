"""Change the reviews and run the model again."""

import streamlit as st

from mpcn.errors import MPCNError
from mpcn.explain.scene import numbers
from mpcn.ui import address, panels, selection, show, what_if

chosen = selection.current()
heading = st.container()
new_user = st.session_state.get("new_user", False)
st.segmented_control(
    "Mode",
    (False, True),
    format_func=("Edit this pair", "Be a new user").__getitem__,
    required=True,
    label_visibility="collapsed",
    **address.bound("mode", new_user, lambda on: st.session_state.update(new_user=on)),
)
draft = what_if.Draft(chosen, new_user)
try:
    after = draft.explain()
except MPCNError as error:  # the model has been updated since
    if not draft.edits:
        raise
    show.notice(f"{error.with_flags} Undo that change to go on.", "error")
    what_if.changes(draft)
    st.stop()
output = chosen.shown(after)
before = after.originals.get(chosen.output)

with heading:
    panels.heading(chosen, output, "What if {} or {} had other reviews?")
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
    edit, write, rank, move = address.tabs("Edit a review", "Write one", "Which matter?", "Move the rating")
    if edit.open:
        with edit:
            what_if.edit_review(draft)
    if write.open:
        with write:
            what_if.write_review(draft)
    if rank.open:
        with rank:
            what_if.influence(output)
    if move.open:
        with move:
            what_if.move_rating(draft, after)

if draft.edits:
    what_if.before_and_after(
        chosen, {"Before": chosen.explain(), "After": after} if not new_user else {output.about.title: after}
    )
    panels.downloads(chosen, after)
