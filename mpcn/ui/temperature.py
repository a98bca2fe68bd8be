"""The Temperature page's tabs about the sampling temperature T, for either output."""

import math
from collections.abc import Sequence

import streamlit as st
from markupsafe import Markup

from mpcn.api import DRAWS, STOPS, Output
from mpcn.charts import temperature as charts
from mpcn.charts import temperature_maps
from mpcn.charts.style import short
from mpcn.data.sides import ITEM, USER
from mpcn.ui import address, figures, panels, show
from mpcn.ui.selection import Selection, kept

OFFERED = (0.0, 0.1, 0.2, 0.5, 1.0, 2.0, 5.0, 20.0, 100.0)
DEFAULT = [0.0, 1.0, 5.0]
MOST = 6
MEANING = (
    "A pointer scores each review, adds random noise times T, and takes the highest. So T = 0 takes the best match, "
    "and a large T picks almost at random. The chance of each review is softmax(score / T)."
)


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

    st.multiselect(
        "Sampling temperatures T",
        sorted({*OFFERED, *temperatures}),
        format_func="{:g}".format,
        max_selections=MOST,
        width=340,
        help=MEANING,
        **address.bound("temperatures", temperatures, write),
    )
    return temperatures


def noise_draw() -> int:
    draw = address.whole_number("draw", 0, 10**9)
    st.button("Redraw the noise", icon=":material/casino:", on_click=lambda: address.update(draw=draw + 1))
    if draw:
        st.button(f"Back from draw {draw} to the first", on_click=lambda: address.update(draw=None))
    return draw


def picked_reviews(
    heading: str, note: str, output: Output, picks: Sequence[int], first: Sequence[int], moved: str
) -> Markup:
    """One pointer's review on each side. `moved` marks a pick that is not the `first`."""
    cards = [
        panels.review_card(side, output.evidence(side)[pick] if pick >= 0 else None, moved * (pick != first[side]))
        for side, pick in enumerate(picks)
    ]
    template = '<div><b>{}</b><div class="mpcn-quiet" style="min-height: 1.8em">{}</div>{}</div>'
    return show.html(template, heading, note, show.grid(cards, 2000))


def _named(topics: Sequence[Sequence[str]], picks: Sequence[int]) -> str:
    named = (
        f"\u2068{short(topics[side][pick], 30)}\u2069 ({pick + 1})" for side, pick in enumerate(picks) if pick >= 0
    )
    return " + ".join(named) or "–"


def picks(chosen: Selection, output: Output) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        temperatures, pointer, draw = _temperatures(), panels.pointer_picker(chosen), noise_draw()
    own = output.own_temperature
    topics = kept("topics", output, None, lambda: [output.topics(side) for side in (USER, ITEM)])
    stops = sorted({*STOPS, *temperatures, own})
    swept = kept("swept", output, (stops, draw), lambda: output.sweep(stops, draw, 0))
    show.text(f"The sampling temperature T sets how much random noise goes into each pick. {swept.summary}")
    st.components.v2.component(
        "temperature_maps", html='<div class="maps"></div>', css=temperature_maps.STYLE, js=temperature_maps.SCRIPT
    )(key="temperature_maps", data=temperature_maps.maps(output, swept, topics, pointer, temperatures))
    show.text(" ".join([*output.notes, chosen.model.report.headline(chosen.output)]), quiet=True)

    rows, columns, name = [], [], output.about.noun.capitalize()
    as_explained = not chosen.force and (own == 0 or draw == 0)
    first = swept.picks[swept.place(temperatures[0]), :, pointer].tolist()
    for temperature in temperatures:
        taken, score = swept.picks[place := swept.place(temperature)], output.about.written(swept.scores[place])
        star = " ★" * (temperature == own and as_explained)
        pointers = {f"Pointer {number}": _named(topics, cell) for number, cell in enumerate(taken.T.tolist(), 1)}
        rows.append({"T": f"{temperature:g}{star}", name: score} | pointers)
        heading, moved = f"T = {temperature:g}", f"· not the pick at T\u00a0=\u00a0{temperatures[0]:g}"
        columns.append(picked_reviews(heading, f"{name} {score}", output, taken[:, pointer].tolist(), first, moved))
    st.subheader("Every pointer's picks", anchor=False)
    show.table(rows, f"Each pointer's pick, and the {output.about.noun}, at each temperature")
    sides = "the user's review" + ", then the item's," * (len(swept.logits) > 1)
    st.caption(
        f"Each pick is {sides} by its topic and its number on *Explain*. The model predicts at "
        f"T = {own:g}{' on the first draw' * (own > 0)}"
        + (", which is the ★ row and what *Explain* shows." if as_explained and own in temperatures else ".")
    )
    st.subheader(f"The reviews that pointer {pointer + 1} takes", anchor=False)
    show.put(show.grid(columns, 210))


def chances(output: Output) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        temperatures, draw = _temperatures(), noise_draw()
    swept = output.sweep(temperatures, draw, DRAWS)
    st.markdown(
        f"How likely the first {output.about.name} pointer is to take each review, as T rises. Lines are the exact "
        f"chances, and marks are the shares seen in {DRAWS} draws of the noise."
    )
    sides = [side for side, logits in enumerate(swept.logits) if logits.size]
    if not sides:
        st.caption("The pointers have no reviews to pick from.")
        return
    plots = [charts.probability(swept, side, output.topics(side)) for side in sides]
    plots += [charts.uncertainty(swept), charts.spread(output, swept)]
    for first in range(0, len(plots), 2):
        for column, plot in zip(st.columns(2, gap="medium"), plots[first : first + 2], strict=False):
            with column:
                figures.plot(plot)
    st.caption(
        "Entropy measures how uncertain the pick is: 0 bits is a sure pick, and each bit doubles the number of likely "
        f"reviews. The boxes show the {output.about.noun} over the same {DRAWS} draws, with every pointer sampling."
    )
