"""Every test pair at once, to find the one that is worth explaining."""

import streamlit as st

from mpcn.ui import browse, selection, show

chosen = selection.current()
model = chosen.model
show.title("Which pair is worth a look?", generated=model.planted is not None)
found = browse.first_run(chosen)
shown = len(found.table)
part = model.report.part
sampled = f", sampled from {model.overview.available:,}" if shown < model.overview.available else ""
removed = model.report.pairs - model.overview.available
gone = f" (updates have removed {removed:,} of the report's {model.report.pairs:,})" if removed else ""
sentence = f"Each dot is one of {shown:,} {part} pairs{sampled}{gone}."
method = [
    "What the axes mean",
    "A figure “in the test” is the report's, from when the review was still held out, and so is the gap to another "
    "model. The rest is the model as it is now, which is what Explain shows.",
    "What reviews add is the sum of their parts of the waterfall, in stars. The move by random picks is how far "
    "the rating goes, on average, when every pointer picks at random.",
    "Entropy is the first pointer's uncertainty, in bits. Its lead is the gap in logit to the runner-up, on the closer "
    "side: the smaller it is, the lower the temperature at which the pick flips.",
]
show.answer(sentence, ["Click one, or drag a box with a mouse. The orange one is the chosen pair."], method)
browse.controls(chosen, found)
many, one = st.columns(2, gap="medium")
with many:
    chart = browse.dots(chosen, found)
    browse.summary(found)
    if shown:
        browse.errors(found)
with one:
    browse.chosen_pair(found, chart)
