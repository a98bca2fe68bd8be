"""The parts of the Temperature page."""

import math
from collections.abc import Sequence

import streamlit as st
from markupsafe import Markup

from mpcn.charts import temperature as charts
from mpcn.explain.explanation import Explanation
from mpcn.explain.temperature import DRAWS, Sweep, relaxation
from mpcn.ui import address, comparison, figures, panels, selection, show
from mpcn.ui.selection import Selection

OFFERED = (0.0, 0.1, 0.2, 0.5, 1.0, 2.0, 5.0, 20.0, 100.0)
DEFAULT = [0.0, 1.0, 5.0]
MOST = 6
TAUS = (0.1, 0.5, 2.0)


def _parse(text: str) -> list[float]:
    values = sorted({float(value) for value in text.split("_")})
    if len(values) > MOST or not all(math.isfinite(value) and (value == 0 or 1e-3 <= value <= 1e4) for value in values):
        raise ValueError
    return values


def controls() -> tuple[list[float], int]:
    wanted = f"up to {MOST} numbers, each 0 or from 0.001 to 10000, joined by _"
    temperatures, draw = address.read("temperatures", _parse, DEFAULT, wanted), address.whole_number("draw", 0, 10**9)

    def write(values: list[float]) -> None:
        address.update(temperatures="_".join(f"{value:g}" for value in sorted(values)) or None)

    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.multiselect(
            "Sampling temperatures T",
            sorted({*OFFERED, *temperatures}),
            format_func="{:g}".format,
            max_selections=MOST,
            width=440,
            **address.bound("temperatures", temperatures, write),
        )
        st.button("Redraw the noise", icon=":material/casino:", on_click=lambda: address.update(draw=draw + 1))
        if draw:
            st.button(f"Back from draw {draw} to the first", on_click=lambda: address.update(draw=None))
    return temperatures, draw


def _column(heading: str, note: str, explanation: Explanation, picks: Sequence[int], first: Sequence[int]) -> Markup:
    cards = [
        panels.review_card(
            side,
            explanation.evidence(side)[pick] if pick >= 0 else None,
            f"· {('row', 'column')[side]} {pick + 1}{' · differs from the first' * (pick != first[side])}",
        )
        for side, pick in enumerate(picks)
    ]
    template = '<div><b>{}</b><div class="mpcn-quiet" style="min-height: 1.8em">{}</div>{}</div>'
    return show.html(template, heading, note, show.grid(cards, 2000))


def picks(chosen: Selection, explanation: Explanation, sweep: Sweep, draw: int) -> None:
    explained = chosen.model.config.temperature
    notes = [
        "★ Explain's rating" * (one == explained and not chosen.force and (one == 0 or draw == 0))
        for one in sweep.temperatures.tolist()
    ]
    rows = [
        {"T": f"{temperature:g}", "Rating": f"{sweep.rating[index]:.2f}"}
        | {
            f"Pointer {pointer + 1} (row, column)": ", ".join(str(pick + 1) if pick >= 0 else "–" for pick in cell)
            for pointer, cell in enumerate(sweep.picks[index].T)
        }
        | {"": notes[index]}
        for index, temperature in enumerate(sweep.temperatures)
    ]
    show.table(rows, "Each pointer's pick at each temperature")
    if not any(notes):
        st.caption(f"*Explain* uses T = {explained:g}{' and draw 0' * (explained > 0)}.")
    chosen_picks = sweep.picks[:, :, panels.pointer_picker(chosen)].tolist()
    columns = (
        _column(f"T = {temperature:g}", f"Rating {rating:.2f} {note}", explanation, cell, chosen_picks[0])
        for temperature, rating, note, cell in zip(sweep.temperatures, sweep.rating, notes, chosen_picks, strict=True)
    )
    show.put(show.grid(columns, 210))


def chances(explanation: Explanation, sweep: Sweep) -> None:
    config, explained = explanation.config, explanation.config.temperature
    later = "Every pointer has these chances." if config.replacement else "Later pointers choose among what is left."
    st.caption(f"The first pointer. Lines are the theory, softmax(logit / T); marks are {DRAWS} sampled draws. {later}")
    for side, column in enumerate(st.columns(2, gap="medium")):
        if explanation.evidence(side):
            with column:
                figures.plot(charts.probability(sweep, side, explanation.topics(side), explained))
    left, right = st.columns(2, gap="medium")
    with left:
        figures.plot(charts.uncertainty(sweep, explained))
    with right:
        figures.plot(charts.spread(sweep, explanation.scale))


def soft_weights(chosen: Selection, explanation: Explanation, draw: int) -> None:
    taus = sorted({*TAUS, chosen.model.config.tau})
    weights, picked = relaxation(explanation, taus, draw)
    pointer = panels.pointer_picker(chosen)
    st.caption(
        "One noise draw at T = 1, as in training, so the pick may not be *Explain*'s; bars run from the "
        "lowest tau to the highest. Dividing every score by tau cannot change which is largest, so the pick stays; "
        f"only the weights that the gradient sees flatten. This model was trained at tau {chosen.model.config.tau:g}."
    )
    for side, column in enumerate(st.columns(2, gap="medium")):
        if count := len(explanation.evidence(side)):
            with column:
                figures.plot(
                    charts.soft_weights(side, taus, weights[:, side, pointer, :count], picked[0, side, pointer])
                )


def trained_at(chosen: Selection) -> None:
    st.caption(
        "Tau changes what the pointers learn, so each value needs a model of its own. Both predict as in *Explain*."
    )
    other = comparison.picker(chosen, other_tau=True)
    if other is None:
        return
    models = (chosen.model, selection.open_model(other))
    explanations = [model.explain(chosen.user, chosen.item) for model in models]
    pointer = min(panels.pointer_picker(chosen), *(len(explanation.pointers) - 1 for explanation in explanations))
    cells = [explanation.picks[:, pointer].tolist() for explanation in explanations]
    columns = (
        _column(
            f"Trained at tau {model.config.tau:g} ({model.config.recipe})",
            f"Rating {explanation.rating:.2f}; {model.report.part} MSE {model.report.mse['model']:.3f}",
            explanation,
            cell,
            cells[0],
        )
        for model, explanation, cell in zip(models, explanations, cells, strict=True)
    )
    show.put(show.grid(columns))
