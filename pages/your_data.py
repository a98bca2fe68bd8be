"""From a review file to a trained or updated model."""

import streamlit as st

from mpcn.errors import MPCNError
from mpcn.store import library
from mpcn.training import jobs
from mpcn.ui import selection, show, training, upload

if library.read_only():
    raise MPCNError("This server is read-only. Run `mpcn app` on your own machine to train.")
running = jobs.jobs()
heading = st.container()
adding = st.toggle("Add reviews to a model, or update its catalogue, instead of training a new one", key="adding")
# A form that has a file in it stays, even if another tab starts to train.
if running and not adding and not st.session_state.get("drafting"):
    with heading:
        training.follow(running[0])
    training.own_models()
    st.stop()

with heading:
    show.title("Train on your own reviews")
    needed = "Each row needs a user, an item, a rating and some text."
    show.answer(needed, ["It all stays on the machine that runs this app."])
target = training.target() if adding else None
try:
    source = upload.choose_source()
    st.session_state.drafting = source is not None and not adding
    if running and not source and not adding:
        st.rerun()
    if source:
        st.subheader("Confirm the columns", anchor=False)
        model = selection.open_model(target) if target else None
        if options := upload.confirm_columns(source, model):
            upload.inspect(source, options, model)
            if target:
                training.form(target, source, options)
            else:
                st.subheader("Train", anchor=False)
                training.start_form(source, options)
    if refused := st.session_state.pop("refused", None):
        raise refused
except MPCNError as error:
    st.session_state.pop("refused", None)
    upload.refuse(error)

if not running and not adding and not st.session_state.get("drafting"):
    training.afresh()
training.own_models()
