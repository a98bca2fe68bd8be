"""The Temperature page's tabs about tau, which only the rating's pointers have."""

import streamlit as st

from mpcn.api import Explanation
from mpcn.charts import temperature as charts
from mpcn.ui import comparison, figures, panels, selection, show
from mpcn.ui.selection import Selection
from mpcn.ui.temperature import noise_draw, picked_reviews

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
                figures.plot(charts.soft_weights(side, taus, soft, picked[0, side, pointer], topics))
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
    other = comparison.picker(chosen, other_tau=True)
    if other is None:
        return
    models = (chosen.model, selection.open_model(other))
    explanations = [model.explain(chosen.user, chosen.item) for model in models]
    pointer = min(panels.pointer_picker(chosen), *(len(explanation.pointers) - 1 for explanation in explanations))
    cells = [explanation.picks[:, pointer].tolist() for explanation in explanations]
    columns = (
        picked_reviews(
            f"Trained at tau {model.config.tau:g} ({model.config.recipe})",
            f"Predicted rating {explanation.rating:.2f}; {model.report.part} MSE {model.report.mse['model']:.3f}"
            + " in the held-out run" * bool(model.changes.notes),
            explanation,
            cell,
            cells[0],
            "· not the first model's pick",
        )
        for model, explanation, cell in zip(models, explanations, cells, strict=True)
    )
    show.put(show.grid(columns))
