"""The Temperature page's tabs: the sampling temperature T, and tau, which only the rating's pointers have."""

import math

import streamlit as st

from mpcn.api import Explanation
from mpcn.explain.output import Output
from mpcn.explain.temperature import DRAWS, STOPS
from mpcn.ui import address, comparison, figures, panels, pickers, selection, show, view
from mpcn.ui.selection import Selection, kept
from mpcn.view import temperature as charts
from mpcn.view.plots import Plot

OFFERED = (0.0, 0.1, 0.2, 0.5, 1.0, 2.0, 5.0, 20.0, 100.0)
DEFAULT = [0.0, 1.0, 5.0]
MOST = 6


def _parse(text: str) -> list[float]:
    values = sorted({float(value) for value in text.split("_")})
    if len(values) > MOST or not all(math.isfinite(value) and (value == 0 or 1e-3 <= value <= 1e4) for value in values):
        raise ValueError
    return values


def _temperatures() -> list[float]:
    wanted = f"up to {MOST} numbers, each 0 or from 0.001 to 10000, joined by _"
    temperatures = address.read("temperatures", _parse, DEFAULT, wanted)

    def write(values: list[float]) -> None:
        address.update(temperatures="_".join(f"{value:g}" for value in sorted(values)) or None)

    bound = address.bound("temperatures", temperatures, lambda values: write(values[-MOST:]))
    offered = sorted({*OFFERED, *temperatures})
    st.pills(
        "Temperatures T to compare", offered, selection_mode="multi", format_func="{:g}".format, wrap=True, **bound
    )
    return temperatures


def noise_draw() -> int:
    draw = address.whole_number("draw", 0, 10**9)
    st.button("Redraw the noise", icon=":material/casino:", on_click=lambda: address.update(draw=draw + 1))
    if draw:
        st.button(f"Back from draw {draw} to the first", on_click=lambda: address.update(draw=None))
    return draw


def picks(chosen: Selection) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        temperatures, draw = _temperatures(), noise_draw()
    asked = chosen.user, chosen.item, chosen.output, draw

    def explain() -> Explanation:
        return chosen.model.explain(chosen.user, chosen.item, draw=draw, output=chosen.output)

    explanation = kept("drawn", chosen.model, asked, explain)
    output = chosen.shown(explanation)
    view.temperatures(chosen, explanation, temperatures)
    summary = kept("swept", output, None, lambda: output.sweep(STOPS, draw, 0).summary)
    show.help_text(
        summary,
        "How to read this",
        "A pointer adds noise times T to each review's logit, and takes the highest. So T = 0 takes the best "
        "match, and "
        "a large T picks almost at random. All the maps share one draw of the noise, so only T differs between them.",
        f"The model predicts at T = {output.temperature:g}, on the first draw.",
    )
    show.text(" ".join([*output.notes, chosen.model.headline(chosen.output)]), quiet=True)


def _grid(plots: list[Plot], caption: str) -> None:
    for first in range(0, len(plots), 2):
        for column, plot in zip(st.columns(2, gap="medium"), plots[first : first + 2], strict=False):
            with column:
                figures.plot(plot, caption)


def all_pairs(chosen: Selection) -> None:
    models, labels = {chosen.key: chosen.model}, pickers.model_labels()
    if (other := comparison.picker(chosen, optional=True)) and chosen.output in selection.open_model(other).outputs:
        models[other] = selection.open_model(other)
    elif other:
        st.caption(f"That model has no {chosen.output} output.")
    with st.spinner("Running every pair at every temperature"):
        sweeps = {labels[key]: model.overview.sweep(chosen.output) for key, model in models.items()}
    first = sweeps[labels[chosen.key]]
    own = chosen.model.probe(
        [(chosen.user, chosen.item)], first["temperature"].unique(), 20, chosen.output, progress=False
    )
    seen = (
        ""
        if chosen.model.catalogue.holds_out
        else " This model has since been given their reviews, so errors are too low."
    )
    st.caption(
        f"Means over {first['pairs'].max():,} of the report's pairs, with 95% intervals. Measures of one pick are the "
        f"first pointer's. Diamonds are the chosen pair.{seen}"
    )
    _grid(charts.over_pairs(sweeps, own.assign(squared_error=own["error"] ** 2)), "")


def chances(output: Output, caption: str) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        temperatures, draw = _temperatures(), noise_draw()
    swept = output.sweep(temperatures, draw, DRAWS)
    st.markdown(f"The first pointer's chance of taking each review. Lines are exact, and marks count {DRAWS} draws.")
    sides = [side for side, logits in enumerate(swept.logits) if logits.size]
    if not sides:
        st.caption("The pointers have no reviews to pick from.")
        return
    plots = [charts.probability(swept, side, [one.short_name(side) for one in output.evidence(side)]) for side in sides]
    plots += [charts.uncertainty(swept), charts.spread(output.scale, swept)]
    _grid(plots, caption)
    st.caption(
        f"Entropy is 0 for a sure pick, and each bit doubles the likely reviews. The boxes are the {output.about.noun}."
    )


TAUS = (0.1, 0.5, 2.0)


def _rating_only(chosen: Selection) -> None:
    if (about := chosen.model.explainers[chosen.output].about).name != "rating":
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
        if names := [review.short_name(side) for review in explanation.scenario.sides[side].evidence]:
            soft = weights[:, side, pointer, : len(names)]
            with column:
                figures.plot(
                    charts.soft_weights(side, taus, soft, picked[0, side, pointer], names), explanation.caption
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
            view.part("reviews", explanation, explanation.outputs["rating"], pointer, f"_{number}")
