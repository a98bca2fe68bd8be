"""The parts of an explanation that several pages show."""

from collections.abc import Callable
from typing import Any

import streamlit as st
from markupsafe import Markup

from mpcn.charts import review_map, waterfall, word_map
from mpcn.charts.interest import match_map
from mpcn.charts.style import short
from mpcn.data.sides import ITEM, SIDES, USER
from mpcn.explain.explanation import Explanation
from mpcn.explain.interest import EXACT_RANKS, Interest
from mpcn.explain.review import Review
from mpcn.explain.waterfall import HELD_FIXED, TASTE_LABELS, TASTE_NOTE, review_label, signed
from mpcn.explain.what_if import effect_map, random_ratings
from mpcn.ui import address, figures, show
from mpcn.ui.selection import Selection, kept


def heading(chosen: Selection, explanation: Explanation, template: str) -> Interest | None:
    """`template` has a place for the user's name and one for the item's. Gives the interest score, if it is chosen."""
    names = (show.name(side, explanation.name(side)) for side in (USER, ITEM))
    with st.container(horizontal=True, vertical_alignment="center", key="heading"):
        show.title(show.html(template, *names), generated=chosen.model.planted is not None)
        _output_picker(chosen)
    return explanation.interest if chosen.output == "interest" else None


def _output_picker(chosen: Selection) -> None:
    if len(chosen.model.outputs) > 1:

        def write(output: str) -> None:
            address.update(output=None if output == "rating" else output, force=None)

        st.segmented_control(
            "Output to explain",
            chosen.model.outputs,
            format_func={
                "rating": "Rating: will they like it?",
                "interest": "Interest: is it next?",
            }.__getitem__,
            required=True,
            label_visibility="collapsed",
            **address.bound("output", chosen.output, write),
        )


def _changed(name: str, now: float, before: float, written: Callable[[float], str] = "{:.2f}".format) -> dict[str, str]:
    return {name: written(now), "Original": written(before), "Change": signed(round(now, 2) - round(before, 2))}


def ratings(explanation: Explanation, before: Explanation | None = None) -> dict[str, str]:
    if before:
        return _changed("Predicted", explanation.rating, before.rating)
    truth = {f"True ({explanation.part})": f"{explanation.true_rating:g}"} if explanation.part else {"True": "–"}
    likely = {"80% range": "{:.1f}–{:.1f}".format(*explanation.range)}
    return (
        {"Predicted": f"{explanation.rating:.2f}"}
        | likely
        | truth
        | {"Baseline (no text)": f"{explanation.baseline:.2f}"}
    )


def answer(chosen: Selection, explanation: Explanation, before: Explanation | None = None, *asides: str) -> None:
    """The chosen output's numbers and its reason."""
    if chosen.output == "rating" or not (interest := explanation.interest):
        show.answer(
            ratings(explanation, before),
            show.reason(explanation.reasoning),
            *explanation.notes,
            *asides,
        )
        return
    numbers = {"Interest (points)": signed(interest.score)}
    if before and before.interest:
        numbers = _changed("Interest (points)", interest.score, before.interest.score, signed)
    rank = "about " * (interest.rank > EXACT_RANKS) + f"{interest.rank:,}"
    show.answer(numbers | {"Rank": rank}, show.reason(interest.reasoning), *interest.notes, *asides)


def trust(chosen: Selection, output: str | None = None) -> str:
    verdict = chosen.model.report.verdict_on(output or chosen.output)
    return ("" if verdict.meaningful else "⚠ ") + verdict.headline


def unforced(chosen: Selection) -> None:
    """For a page that lets the pointers choose, whatever the link forces."""
    if chosen.force:
        show.notice("The pointers that are forced on Explain are free on this page, so its numbers differ from those.")


def review_card(side: int, review: Review | None, detail: str = "") -> Markup:
    if review is None:
        return show.card(f"No {SIDES[side]} reviews", "", side)
    return show.card(short(review_label(side, review), 80), review.text, side, f"{review.rating:g}★ {detail}")


def pointer_picker(chosen: Selection) -> int:
    numbers = range(1, chosen.model.config.pointers + 1)
    bound = address.bound("pointer", chosen.pointer + 1)
    st.segmented_control(
        "Pointer", numbers, format_func="Pointer {}".format, required=True, label_visibility="collapsed", **bound
    )
    return chosen.pointer


def review_heatmap(chosen: Selection, explanation: Explanation | Interest, effect: bool = False) -> None:
    """A click forces the chosen pointer to that cell."""
    clicks = st.session_state.get("clicks", 0)

    def force(cell: dict[str, Any]) -> None:
        st.session_state.clicks = clicks + 1
        chosen.force_to(int(cell["row"]), int(cell["column"]))

    if isinstance(explanation, Interest):
        figure = match_map(explanation, chosen.pointer, clicks)
    elif effect:
        figure = review_map.effect_figure(explanation, chosen.pointer, effect_map(explanation, chosen.pointer), clicks)
    else:
        figure = review_map.affinity_map(explanation, chosen.pointer, clicks)
    figures.chart(figure, on_click=force)


def planted_truth(chosen: Selection, explanation: Explanation, pointer: int) -> None:
    if not (planted := chosen.model.planted):
        return
    deciding = planted.aspects(chosen.user, chosen.item)
    reasons = " and ".join(f"{aspect} ({signed(planted.qualities[chosen.item][aspect])} stars)" for aspect in deciding)
    found = []
    for side, review in enumerate(explanation.pointers[pointer].reviews):
        if review:
            (aspect,) = planted.aspects(str(review.user), str(review.item))
            found.append(f"the {SIDES[side]}'s review is about {aspect} {'✓' if aspect in deciding else '✗'}")
    truth = f"this rating depends on {reasons}" if deciding else "the item is average in all that this user cares about"
    show.text(f"The demo's hidden answer (planted truth): {truth}. Here {' and '.join(found)}.", quiet=True)


def contributions(explanation: Explanation) -> None:
    whole, detail = st.columns(2, gap="medium")
    with whole:
        show.text(explanation.summary, quiet=True)
        figures.chart(waterfall.waterfall(explanation))
    with detail:
        rows = {
            f"{number}. {short(row.label, 70)}": row
            for number, row in enumerate(explanation.contributions)
            if row.parts
        }
        label = st.selectbox(
            "Break a step down",
            list(rows),
            index=None,
            placeholder="Choose a step to see its reviews or words",
            key="opened",
            persist_state="session",
        )
        if label:
            figures.chart(waterfall.opened(rows[label], explanation.scale))
        st.caption(
            "An **offset** is how far this user's, or this item's, other ratings lie from the average, shrunk when "
            f"they are few. The **baseline** is a separate model made of offsets alone. {HELD_FIXED} To try that, use "
            "the *What if* page."
        )
        if any(row.kind in TASTE_LABELS for row in explanation.contributions):
            st.caption(TASTE_NOTE)
        chance = kept("at_random", explanation, None, lambda: random_ratings(explanation))
        st.markdown(
            f"With **random pointers** this pair gets {chance.mean():.2f} on average, from {chance.min():.2f} "
            f"to {chance.max():.2f} over {len(chance)} draws."
        )
        if written := explanation.written:
            show.put(show.card("What the user really wrote", written, detail="(hidden from the model for this pair)"))


def word_heatmap(explanation: Explanation, pointer: int) -> None:
    if figure := word_map.word_map(explanation.pointers[pointer]):
        st.caption(word_map.KEY)
        figures.chart(figure)
    else:
        st.caption("One side is empty, so there are no words to match.")


def evidence(chosen: Selection, explanation: Explanation | Interest) -> None:
    """What the heatmap shows on hover, and what its click does, for keyboard and touch."""
    if isinstance(explanation, Explanation):
        explanation = explanation.at(chosen.pointer)
    if explanation.affinity.size:
        with st.form("force", border=False), st.container(horizontal=True, vertical_alignment="bottom"):
            for name, size in zip(("Row", "Column"), explanation.affinity.shape, strict=True):
                st.selectbox(name, range(size), format_func=lambda slot: str(slot + 1), key=f"force_{name}", width=110)
            st.form_submit_button(
                f"Force pointer {chosen.pointer + 1} there",
                on_click=lambda: chosen.force_to(st.session_state.force_Row, st.session_state.force_Column),
            )
    for side, (place, other) in enumerate((("Row", "Item"), ("Column", "Author"))):
        rows = [
            {place: slot + 1, other: short(review.label, 40), "Stars": f"{review.rating:g}", "Date": review.date or "–"}
            | {name: f"{values[slot]:z.2f}" for name, values in explanation.review_numbers(side).items()}
            | {"Text": short(review.text, 600)}
            for slot, review in enumerate(explanation.evidence(side))
        ]
        st.markdown(f"**The {SIDES[side]}'s reviews ({explanation.shown(side)})**")
        show.table(rows, f"The {SIDES[side]}'s evidence")
    cells = [
        {"Row": row + 1, **{str(column + 1): f"{value:z.2f}" for column, value in enumerate(values)}}
        for row, values in enumerate(explanation.affinity)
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
