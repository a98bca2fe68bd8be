"""From a review file to a trained or updated model."""

import streamlit as st

from mpcn.background import jobs
from mpcn.errors import MPCNError
from mpcn.store import library
from mpcn.ui import data_report, show, training, updating, upload

if library.read_only():
    raise MPCNError("This server is read-only. Run `mpcn app` on your own machine to train.")
# A form that has a file in it stays, even if another tab starts to train.
if (running := jobs.jobs()) and not st.session_state.get("drafting"):
    training.follow(running[0])
    training.own_models()
    st.stop()

show.title("Train on your own reviews")
st.caption(
    "Each row needs a user, an item, a rating and some text. Everything stays on the machine that runs this app."
)
adding = st.toggle("Add these reviews to a model, instead of training a new one")
target = updating.target() if adding else None
try:
    source = upload.choose_source()
    st.session_state.drafting = source is not None
    if running and not source:
        st.rerun()
    if source:
        st.subheader("Confirm the columns", anchor=False)
        options = upload.confirm_columns(source)
        if options and target:
            updating.form(target, source, options)
        elif options:
            report = upload.inspect(str(source.reviews), str(source.titles) if source.titles else None, options)
            st.subheader("What the file holds", anchor=False)
            data_report.draw(report)
            st.subheader("Train", anchor=False)
            training.start_form(source, options)
except MPCNError as error:
    upload.refuse(error)

training.own_models()
