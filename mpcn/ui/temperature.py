"""The Temperature page's tabs: the sampling temperature T, and tau, which only the rating's pointers have."""

import math
from functools import partial

import streamlit as st

from mpcn.explain.temperature import DRAWS, STOPS
from mpcn.ui import address, comparison, figures, panels, pickers, selection, show, view
from mpcn.ui.selection import Selection, kept
from mpcn.view import temperature as charts

OFFERED = (0.0, 0.1, 0.2, 0.5, 1.0, 2.0, 5.0, 20.0, 100.0)
DEFAULT = [0.0, 1.0, 5.0]
MOST = 6
TAUS = (0.1, 0.5, 2.0)


def _parse(text: str) -> list[float]:
    values = sorted({float(value) for value in text.split("_")})
    if len(values) > MOST or not all(math.isfinite(value) and (value == 0 or 1e-3 <= value <= 1e4) for value in values):
        raise ValueError
    return values


def _controls() -> tuple[list[float], int]:
    """The temperatures to compare, and the draw of the noise."""
    temperatures = address.read("temperatures", _parse, DEFAULT)

    def write(values: list[float]) -> None:
        if len(values) > MOST:
            st.toast(f"There is room for {MOST} temperatures. Switch one off first.")
        else:
            address.update(temperatures="_".join(f"{value:g}" for value in sorted(values)) or None)

    offered, bound = sorted({*OFFERED, *temperatures}), address.bound("temperatures", temperatures, write)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        label = "Temperatures T to compare"
        st.pills(label, offered, selection_mode="multi", format_func="{:g}".format, wrap=True, **bound)
        return temperatures, noise_draw()


def noise_draw() -> int:
    draw = address.read("draw", int, 0)
    st.button("Redraw the noise", icon=":material/casino:", on_click=lambda: address.update(draw=draw + 1))
    if draw:
        st.button(f"Back from draw {draw} to the first", on_click=lambda: address.update(draw=None))
    return draw


def picks(chosen: Selection) -> None:
    temperatures, draw = _controls()
    explain = partial(chosen.model.explain, chosen.user, chosen.item, draw=draw, output=chosen.output)
    explanation = kept("drawn", chosen.model, (chosen.user, chosen.item, chosen.output, draw), explain)
    output = chosen.shown(explanation)
    view.temperatures(chosen, explanation, temperatures)
    show.help_text(
        kept("swept", output, None, lambda: output.sweep(STOPS, draw, 0).summary),
        "How to read this",
        "A pointer adds noise times T to each review's logit, and takes the highest. So T = 0 takes the best match, "
        "and a large T picks almost at random. The maps share one draw of the noise, so only T differs between them.",
        f"The model predicts at T = {output.temperature:g}, on the first draw.",
    )
    show.text(" ".join([*output.notes, chosen.model.headline(chosen.output)]), quiet=True)


def all_pairs(chosen: Selection) -> None:
    models, labels = {chosen.key: chosen.model}, pickers.model_labels()
    if (other := comparison.picker(chosen, optional=True)) and chosen.output in selection.open_model(other).outputs:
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


def chances(chosen: Selection) -> None:
    output, (temperatures, draw) = chosen.shown(chosen.explain()), _controls()
    swept = output.sweep(temperatures, draw, DRAWS)
    if not output.gumbel:
        st.markdown("This network samples in its own way, so the softmax does not give a review's chance.")
        return figures.plot(charts.spread(output.scale, swept), chosen.explain().caption)
    st.markdown(f"The first pointer's chance of taking each review. Lines are exact, and marks count {DRAWS} draws.")
    sides = [side for side, logits in enumerate(swept.logits) if logits.size]
    if not sides:
        st.caption("The pointers have no reviews to pick from.")
        return
    plots = [charts.probability(swept, side, [one.short_name(side) for one in output.evidence(side)]) for side in sides]
    figures.grid(
        [*plots, charts.uncertainty(swept, sides), charts.spread(output.scale, swept)], chosen.explain().caption
    )
    st.caption(
        f"Entropy is 0 for a sure pick, and each bit doubles the likely reviews. The boxes are the {output.about.noun}."
    )


def _rating_only(chosen: Selection) -> None:
    if (about := chosen.model.explainers[chosen.output].about).name != "rating":
        show.notice(f"This tab is about the rating, not {about.name}. The {about.noun} is trained without a tau.")


def soft_weights(chosen: Selection) -> None:
    _rating_only(chosen)
    st.markdown(
        "**Tau never changes which review a rating pointer picks.** A hard pick has no gradient, so training learns "
        "through soft weights over all the reviews, and tau sets how sharp those are. This model was trained at tau "
        f"{chosen.model.config.tau:g}."
    )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        pointer, draw = panels.pointer_picker(chosen), noise_draw()
    explanation, taus, plots = chosen.explain(), sorted({*TAUS, chosen.model.config.tau}), []
    weights, picked = explanation.relaxation(taus, draw)
    for side, own in enumerate(explanation.scenario.sides):
        if names := [review.short_name(side) for review in own.evidence]:
            soft = weights[:, side, pointer, : len(names)]
            plots.append(charts.soft_weights(side, taus, soft, picked[0, side, pointer], names))
    figures.grid(plots, explanation.caption)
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
    titled = []
    for model in (chosen.model, selection.open_model(other)):
        explanation, config = model.explain(chosen.user, chosen.item), model.config
        error = f"{model.report.mse['model']:.3f}"
        title = f"Trained at tau {config.tau:g} ({config.recipe}) predicts {explanation.rating:.2f}."
        titled.append((f"{title} Its {model.report.part} MSE is {error}.", explanation))
    view.side_by_side(titled, "rating", panels.pointer_picker(chosen))
