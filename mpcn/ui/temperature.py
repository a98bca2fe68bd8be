"""What the sampling temperature does over many pairs."""

import streamlit as st

from mpcn.ui import comparison, figures, pickers, selection, show, view
from mpcn.ui.selection import Selection
from mpcn.view import temperature as charts


def all_pairs(chosen: Selection) -> None:
    show.title("What the temperature does over all pairs", generated=chosen.model.planted is not None)
    models = {chosen.key: chosen.model}
    labels = pickers.model_labels()
    other = comparison.picker(chosen, optional=True)
    if other and chosen.output in selection.open_model(other).outputs:
        models[other] = selection.open_model(other)
    elif other:
        st.caption(f"That model has no {chosen.output} output.")
    with st.spinner("Running every pair at every temperature"):
        sweeps = {labels[key]: model.overview.sweep(chosen.output) for key, model in models.items()}
    st.caption(
        f"Means over {sweeps[labels[chosen.key]]['pairs'].max():,} of the report's pairs, with 95% intervals. Measures "
        "of one pick are the first pointer's. This is the model as it is now, with the held-out reviews left out. "
        f"A change is measured from its own T = {chosen.model.explainers[chosen.output].temperature:g}."
    )
    figures.grid(charts.over_pairs(sweeps))
    view.complete_address()
