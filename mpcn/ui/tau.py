"""The Temperature page's tabs about tau, which only the rating's pointers have."""

import streamlit as st

from mpcn.api import Explanation
from mpcn.charts import temperature as charts
from mpcn.ui import comparison, figures, panels, selection, show, view
from mpcn.ui.selection import Selection
from mpcn.ui.temperature import noise_draw

TAUS = (0.1, 0.5, 2.0)


def _rating_only(chosen: Selection) -> None:
    if not (about := chosen.model.about[chosen.output]).relaxed:
        show.notice(f"This tab is about the rating, not {about.name}. The {about.noun} is trained without a tau.")


def soft_weights(chosen: Selection, explanation: Explanation) -> None:
    _rating_only(chosen)
    st.markdown(
        "**Tau never changes which review a rating pointer picks.** A hard pick has no gradient, so training learns "
        "through soft weights over all the reviews, and tau sets how sharp those are. This model was trained at tau "
        f"{chosen.model.config.tau:g}."
    )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        pointer, draw = panels.pointer_picker(chosen), noise_draw()
    taus = sorted({*TAUS, chosen.model.config.tau})
    weights, picked = explanation.relaxation(taus, draw)
    for side, column in enumerate(st.columns(2, gap="medium")):
        if topics := explanation.topics(side):
            soft = weights[:, side, pointer, : len(topics)]
            with column:
                figures.plot(
                    charts.soft_weights(side, taus, soft, picked[0, side, pointer], topics), explanation.caption
                )
    st.caption(
        "The weights are softmax((score + noise) / tau) on one draw of the noise at T = 1, as in training, so the pick "
        "may not be the one on *Explain*."
    )


def trained_at(chosen: Selection) -> None:
    _rating_only(chosen)
    st.markdown(
        "Tau, the softmax temperature in training, changes what the rating's pointers learn, so each value needs a "
        "model of its own. This tab compares the picks of two such models on this pair."
    )
    if (other := comparison.picker(chosen, other_tau=True)) is None:
        return
    models = (chosen.model, selection.open_model(other))
    pointer = min(panels.pointer_picker(chosen), models[1].config.pointers - 1)
    for number, (column, model) in enumerate(zip(st.columns(2, gap="medium"), models, strict=True)):
        explanation = model.explain(chosen.user, chosen.item)
        with column:
            st.markdown(
                f"**Trained at tau {model.config.tau:g} ({model.config.recipe})** predicts {explanation.rating:.2f}. "
                f"Its {model.report.part} MSE is "
                f"{model.report.mse['model']:.3f}{' in the held-out run' * bool(model.changes.notes)}."
            )
            view.part("reviews", explanation, explanation, pointer, f"_{number}")
