"""What temperature does to the pointers, and what it does not."""

import streamlit as st

from mpcn.explain.temperature import DRAWS, sweep
from mpcn.ui import address, panels, selection, temperature

chosen = selection.current()
explanation = chosen.explain()
panels.title(chosen, explanation, "Temperature: {} and {}")
panels.unforced(chosen)
st.markdown(
    "**Sampling temperature T** changes *which* reviews are picked: 0 takes the best match, 1 is what training "
    "sampled, and a large T picks at random.  \n"
    "**Relaxation tau** changes only how sharp the soft weights behind a pick are. It never moves the pick."
)
temperatures, draw = temperature.controls()

picks, chances, relaxation, training = address.tabs(
    "Picks at each T", "Chances and spread", "Relaxation tau", "Training tau"
)
if picks.open:
    with picks:
        temperature.picks(chosen, explanation, sweep(explanation, temperatures, draw, 0), draw)
if chances.open:
    with chances:
        temperature.chances(explanation, sweep(explanation, temperatures, draw, DRAWS))
if relaxation.open:
    with relaxation:
        temperature.soft_weights(chosen, explanation, draw)
if training.open:
    with training:
        temperature.trained_at(chosen)
