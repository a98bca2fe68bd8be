"""The parts of an explanation that several pages show."""

from typing import Any

import streamlit as st
from markupsafe import Markup

from mpcn.api import Explanation, Output, Review
from mpcn.charts import review_map, waterfall, word_map
from mpcn.charts.style import short
from mpcn.data.sides import ITEM, SIDES, USER
from mpcn.ui import address, figures, show
from mpcn.ui.selection import Selection, kept
from mpcn.wording import signed


def heading(chosen: Selection, output: Output, template: str) -> None:
    """`template` has a place for the user's name and one for the item's."""
    names, about = (show.name(side, output.name(side)) for side in (USER, ITEM)), chosen.model.about

    def write(name: str) -> None:
        address.update(output=None if name == chosen.model.outputs[0] else name, force=None)

    with st.container(horizontal=True, vertical_alignment="center", key="heading"):
        show.title(show.html(template, *names), generated=chosen.model.planted is not None)
        if len(chosen.model.outputs) > 1:
            st.segmented_control(
                "Output to explain",
                chosen.model.outputs,
                format_func=lambda name: about[name].switch,
                required=True,
                label_visibility="collapsed",
                **address.bound("output", chosen.output, write),
            )


def numbers(output: Output, before: Output | None = None) -> dict[str, str]:
    written = output.about.written
    found = {output.about.headline: written(output.score)}
    if before:
        found |= {"Original": written(before.score), "Change": signed(round(output.score, 2) - round(before.score, 2))}
    return found | output.figures(before is not None)


def answer(output: Output, before: Output | None = None, *asides: str) -> None:
    show.answer(numbers(output, before), output.reason, *output.notes, *asides)


def unforced(chosen: Selection) -> None:
    """For a page that lets the pointers choose, whatever the link forces."""
    if chosen.force:
        show.notice("The pointers that are forced on Explain are free on this page, so its numbers differ from those.")


def review_card(side: int, review: Review | None, detail: str = "") -> Markup:
    if review is None:
        return show.card(f"No {SIDES[side]} reviews", "", side)
    return show.card(short(review.heading(side), 80), review.text, side, f"{review.rating:g}★ {detail}")


def pointer_picker(chosen: Selection) -> int:
    numbers = range(1, chosen.model.config.pointers + 1)
    bound = address.bound("pointer", chosen.pointer + 1)
    st.segmented_control(
        "Pointer", numbers, format_func="Pointer {}".format, required=True, label_visibility="collapsed", **bound
    )
    return chosen.pointer


def review_heatmap(chosen: Selection, output: Output, effect: bool = False) -> None:
    """A click forces the chosen pointer to that cell."""
    clicks = st.session_state.get("clicks", 0)

    def force(cell: dict[str, Any]) -> None:
        st.session_state.clicks = clicks + 1
        chosen.force_to(int(cell["row"]), int(cell["column"]))

    if figure := (review_map.effect_map if effect else review_map.affinity_map)(output, chosen.pointer, clicks):
        figures.chart(figure, on_click=force)


def planted_truth(chosen: Selection, output: Output, pointer: int) -> None:
    """It is the truth about the rating alone."""
    if not (planted := chosen.model.planted) or not isinstance(output, Explanation):
        return
    deciding = planted.aspects(chosen.user, chosen.item)
    reasons = " and ".join(f"{aspect} ({signed(planted.qualities[chosen.item][aspect])} stars)" for aspect in deciding)
    found = []
    for side, review in enumerate(output.pointers[pointer].reviews):
        if review:
            (aspect,) = planted.aspects(str(review.user), str(review.item))
            found.append(f"the {SIDES[side]}'s review is about {aspect} {'✓' if aspect in deciding else '✗'}")
    truth = f"this rating depends on {reasons}" if deciding else "the item is average in all that this user cares about"
    show.text(f"The demo's hidden answer (planted truth): {truth}. Here {' and '.join(found)}.", quiet=True)


def contributions(output: Output) -> None:
    whole, detail = st.columns(2, gap="medium")
    with whole:
        if output.summary:
            show.text(output.summary, quiet=True)
        figures.chart(waterfall.waterfall(output))
    with detail:
        rows = {f"{number}. {short(row.label, 70)}": row for number, row in enumerate(output.moves, 1) if row.parts}
        hint, key = "Choose a step to see its reviews or words", f"opened_{output.about.name}"
        if label := st.selectbox(
            "Break a step down", list(rows), None, placeholder=hint, key=key, persist_state="session"
        ):
            figures.chart(waterfall.opened(output, rows[label].parts))
        terms = show.joined(show.html("<div><b>{}</b> {}</div>", *entry) for entry in output.glossary.items())
        show.put(show.html('<div class="mpcn-quiet mpcn-terms">{}</div>', terms))
        chance = kept("at_random", output, None, output.at_random)
        mean, low, high = map(output.about.written, (chance.mean(), chance.min(), chance.max()))
        st.markdown(
            f"With **random pointers** this pair gets {mean} on average, from {low} to {high} over {len(chance)} draws."
        )
        if written := getattr(output, "written", None):
            show.put(show.card("What the user really wrote", written, detail="(hidden from the model for this pair)"))


def word_heatmap(output: Output, pointer: int) -> None:
    figure = word_map.word_map(output, pointer)
    st.caption(figure.key if figure else "There are no words to match: a side is empty, or none is shared.")
    if figure:
        figures.chart(figure)


def evidence(chosen: Selection, output: Output) -> None:
    """What the heatmap shows on hover, and what its click does, for keyboard and touch."""
    output = output.at(chosen.pointer)
    if output.affinity.size:
        with st.form("force", border=False), st.container(horizontal=True, vertical_alignment="bottom"):
            for name, size in zip(("Row", "Column"), output.affinity.shape, strict=True):
                st.selectbox(name, range(size), format_func=lambda slot: str(slot + 1), key=f"force_{name}", width=110)
            st.form_submit_button(
                f"Force pointer {chosen.pointer + 1} there",
                on_click=lambda: chosen.force_to(st.session_state.force_Row, st.session_state.force_Column),
            )
    for side, (place, other) in enumerate((("Row", "Item"), ("Column", "Author"))):
        rows = [
            {place: slot + 1, other: short(review.label, 40), "Stars": f"{review.rating:g}", "Date": review.date or "–"}
            | {name: f"{values[slot]:z.2f}" for name, values in output.review_numbers(side).items()}
            | {"Text": short(review.text, 600)}
            for slot, review in enumerate(output.evidence(side))
        ]
        st.markdown(f"**The {SIDES[side]}'s reviews ({output.shown(side)})**")
        show.table(rows, f"The {SIDES[side]}'s evidence")
    cells = [
        {"Row": row + 1, **{str(column + 1): f"{value:z.2f}" for column, value in enumerate(values)}}
        for row, values in enumerate(output.affinity)
    ]
    st.markdown("**Affinity**")
    show.table(cells, "Affinity of each row to each column")


def downloads(explanation: Explanation) -> None:
    forms = (
        ("HTML page", explanation.to_html, "html", "text/html"),
        ("JSON", explanation.to_json, "json", "application/json"),
        ("CSV", explanation.to_csv, "csv", "text/csv"),
    )
    with st.container(horizontal=True):
        for label, write, suffix, mime in forms:
            st.download_button(
                label, write, f"explanation.{suffix}", mime, icon=":material/download:", on_click="ignore"
            )
