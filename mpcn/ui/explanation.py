"""The parts of an explanation that several pages show."""

from typing import Any

import streamlit as st
from markupsafe import Markup

from mpcn.charts import review_map, waterfall, word_map
from mpcn.charts.style import short
from mpcn.data.corpus import ITEM, SIDES, USER
from mpcn.explain.account import Account
from mpcn.explain.scenario import Review, Scenario
from mpcn.explain.waterfall import HELD_FIXED, review_label, signed
from mpcn.explain.what_if import effect_map, random_ratings
from mpcn.export.explanation import Explanation
from mpcn.ui import address, figures, show
from mpcn.ui.selection import Selection


def title(chosen: Selection, scenario: Scenario, template: str) -> None:
    """`template` has a place for the user's name and one for the item's."""
    names = (show.name(side, scenario.name(side)) for side in (USER, ITEM))
    show.title(show.html(template, *names), generated=chosen.model.planted is not None)


def ratings(account: Account, before: Account | None = None) -> dict[str, str]:
    numbers = {"Predicted": f"{account.rating:.2f}"}
    if before:
        return numbers | {
            "Original": f"{before.rating:.2f}",
            "Change": signed(round(account.rating, 2) - round(before.rating, 2)),
        }
    truth = {f"True ({account.part})": f"{account.true_rating:g}"} if account.part else {"True": "–"}
    return numbers | truth | {"Baseline (no text)": f"{account.baseline:.2f}"}


def trust(chosen: Selection) -> str:
    verdict = chosen.model.report["verdict"]
    return ("" if verdict["meaningful"] else "⚠ ") + verdict["headline"]


def review_card(side: int, review: Review | None, detail: str = "") -> Markup:
    if review is None:
        return show.card(f"No {SIDES[side]} reviews", "", side)
    return show.card(short(review_label(side, review), 80), review.text, side, f"{review.rating:g}★ {detail}")


def pointer_picker(chosen: Selection) -> int:
    numbers = range(1, chosen.engine.config.pointers + 1)
    bound = address.bound("pointer", chosen.pointer + 1)
    st.segmented_control(
        "Pointer", numbers, format_func="Pointer {}".format, required=True, label_visibility="collapsed", **bound
    )
    return chosen.pointer


def review_heatmap(chosen: Selection, account: Account, effect: bool = False) -> None:
    """A click forces the chosen pointer to that cell."""
    clicks = st.session_state.get("clicks", 0)

    def force(cell: dict[str, Any]) -> None:
        st.session_state.clicks = clicks + 1
        chosen.force_to(int(cell["row"]), int(cell["column"]))

    if effect:
        figure = review_map.effect_figure(account, chosen.pointer, effect_map(account, chosen.pointer), clicks)
    else:
        figure = review_map.affinity_map(account, chosen.pointer, clicks)
    figures.chart(figure, on_click=force)


def planted_truth(chosen: Selection, account: Account, pointer: int) -> None:
    if not (planted := chosen.model.planted):
        return
    deciding = planted.aspects(chosen.user, chosen.item)
    reasons = " and ".join(f"{aspect} ({signed(planted.qualities[chosen.item][aspect])} stars)" for aspect in deciding)
    found = []
    for side, review in enumerate(account.pointers[pointer].reviews):
        if review:
            (aspect,) = planted.aspects(str(review.user), str(review.item))
            found.append(f"the {SIDES[side]}'s review is about {aspect} {'✓' if aspect in deciding else '✗'}")
    truth = (
        f"this rating turns on {reasons}" if deciding else "this item stands out in nothing that this user cares about"
    )
    show.text(f"Planted truth, unseen by the model: {truth}. Here {' and '.join(found)}.", quiet=True)


def contributions(account: Account) -> None:
    whole, detail = st.columns(2, gap="medium")
    with whole:
        figures.chart(waterfall.waterfall(account))
    with detail:
        rows = {
            f"{number}. {short(row.label, 70)}": row for number, row in enumerate(account.contributions) if row.parts
        }
        label = st.selectbox(
            "Open up a row", list(rows), index=None, placeholder="An offset's reviews, a review's words", key="opened"
        )
        if label:
            figures.chart(waterfall.opened(rows[label], account.scale))
        st.caption(
            "An **offset** is how far this user's, or this item's, other ratings lie from the average, shrunk when "
            f"they are few. The **baseline** is a separate model made of offsets alone. {HELD_FIXED} *What "
            "if* does that."
        )
        chance = random_ratings(account.scenario)
        st.markdown(
            f"With **random pointers** this pair gets {chance.mean():.2f} on average, from {chance.min():.2f} "
            f"to {chance.max():.2f} over {len(chance)} draws."
        )
        corpus = account.scenario.engine.corpus
        if account.part and (written := corpus.texts(corpus.find(account.scenario.pair[None]))[0]):
            show.put(show.card("What the user really wrote", written, detail="never part of this pair's evidence"))


def word_heatmap(account: Account, pointer: int) -> None:
    if figure := word_map.word_map(account.pointers[pointer]):
        st.caption(word_map.KEY)
        figures.chart(figure)
    else:
        st.caption("One side is empty, so there are no words to match.")


def evidence(chosen: Selection, account: Account) -> None:
    """What the heatmap shows on hover, and what its click does, for keyboard and touch."""
    if account.affinity.size:
        with st.form("force", border=False), st.container(horizontal=True, vertical_alignment="bottom"):
            for name, size in zip(("Row", "Column"), account.affinity.shape, strict=True):
                st.selectbox(name, range(size), format_func=lambda slot: str(slot + 1), key=f"force_{name}", width=110)
            st.form_submit_button(
                f"Force pointer {chosen.pointer + 1} there",
                on_click=lambda: chosen.force_to(st.session_state.force_Row, st.session_state.force_Column),
            )
    for side, (place, other) in enumerate((("Row", "Item"), ("Column", "Author"))):
        rows = [
            {place: slot + 1, other: short(review.label, 40), "Stars": f"{review.rating:g}", "Date": review.date or "–"}
            | {"Logit": f"{account.logits(side)[slot]:.2f}", "Text": short(review.text, 600)}
            for slot, review in enumerate(account.evidence(side))
        ]
        st.markdown(f"**The {SIDES[side]}'s reviews ({account.shown(side)})**")
        show.table(rows, f"The {SIDES[side]}'s evidence")
    cells = [
        {"Row": row + 1, **{str(column + 1): f"{value:.1f}" for column, value in enumerate(values)}}
        for row, values in enumerate(account.affinity)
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
