"""The parts of an explanation that several pages show."""

from functools import partial

import streamlit as st

from mpcn.api import Explanation
from mpcn.data import ITEM, SIDES, USER
from mpcn.errors import MPCNError
from mpcn.explain.output import Output
from mpcn.explain.scene import shown
from mpcn.ui import address, show
from mpcn.ui.selection import Selection, kept
from mpcn.view.files import FIGURES, FORMS
from mpcn.wording import number, short, signed


def heading(chosen: Selection, output: Output, template: str) -> None:
    """`template` has a place for the user's name and one for the item's."""
    names = (show.name(side, output.scenario.name(side)) for side in (USER, ITEM))

    def write(name: str) -> None:
        address.update(output=None if name == chosen.model.outputs[0] else name, force=None)

    with st.container(horizontal=True, vertical_alignment="center", key="heading"):
        show.title(show.html(template, *names), generated=chosen.model.planted is not None)
        if len(chosen.model.outputs) > 1:
            labels = {name: one.about.switch for name, one in chosen.model.explainers.items()}
            show.switch("Output to explain", labels, address.bound("output", chosen.output, write))


def unforced(chosen: Selection) -> None:
    """For a page that lets the pointers choose, whatever the link forces."""
    if chosen.force:
        show.notice("The pointers that are forced on Explain are free on this page, so its numbers differ from those.")


def pointer_picker(chosen: Selection) -> int:
    labels = {number: f"Pointer {number}" for number in range(1, chosen.model.config.pointers + 1)}
    show.switch("Pointer", labels, address.bound("pointer", chosen.pointer + 1))
    return chosen.pointer


def planted_truth(chosen: Selection, output: Output) -> str:
    """It is the truth about the rating alone."""
    if not (planted := chosen.model.planted) or output.about.name != "rating":
        return ""
    if not (deciding := planted.aspects(chosen.user, chosen.item)):
        return "Planted truth: the item is average in all that this user cares about."
    aspects = (f"{aspect} ({signed(planted.qualities[chosen.item][aspect])} stars)" for aspect in deciding)
    return f"Planted truth: this rating depends on {' and '.join(aspects)}."


def origin(chosen: Selection, output: Output) -> str:
    """The planted truth of a generated pair; or of a real one, that it was chosen to open on."""
    example = chosen.model.catalogue.opening
    if chosen.model.planted or (example.user, example.item) != (chosen.user, chosen.item):
        return planted_truth(chosen, output)
    return "This is a chosen example: its picked reviews add more than most. Try a random pair too."


def evidence(chosen: Selection, output: Output) -> None:
    """The map's numbers, for a screen reader or a closer look."""
    output = output.at(chosen.pointer)
    if written := getattr(output, "own_text", None):
        show.put(show.card("What the user really wrote", written, detail="(hidden from the model for this pair)"))
    for side, (place, other) in enumerate((("Row", "Item"), ("Column", "Author"))):
        columns = {"Logit": output.logits(side)} | output.logit_terms(side) if side < len(output.picks) else {}
        rows = [
            {place: slot + 1, other: short(review.label, 40), "Stars": f"{review.rating:g}", "Date": review.date or "–"}
            | {name: number(values[slot], "z.2f") for name, values in columns.items()}
            | {"Text": short(review.text, 600)}
            for slot, review in enumerate(output.evidence(side))
        ]
        st.markdown(f"**The {SIDES[side]}'s reviews ({shown(output, side)})**")
        show.table(rows, f"The {SIDES[side]}'s evidence")
    cells = [
        {"Row": row + 1, **{str(column + 1): number(value, "z.2f") for column, value in enumerate(values)}}
        for row, values in enumerate(output.affinity)
    ]
    st.markdown(f"**{output.about.cell}**")
    show.table(cells, "Each row against each column")


def _figure(chosen: Selection, explanation: Explanation) -> None:
    """Made before it is offered, so that a failure shows here and not only in the server's log."""
    names = [chosen.shown(explanation).about.prefix + name for name in FIGURES]
    name = st.selectbox("Figure", names, None, placeholder="Choose a figure", width=200, label_visibility="collapsed")
    if not name:
        return
    named = f"-pointer-{chosen.pointer + 1}" * (not name.endswith("waterfall"))
    for suffix in FORMS:
        try:
            draw = partial(explanation.figure, name, suffix, chosen.pointer)
            drawn = kept(f"figure{suffix}", explanation, (name, chosen.pointer), draw)
        except MPCNError as error:
            show.notice(error.with_flags, "error")
            return
        show.download(suffix[1:].upper(), drawn, f"{name}{named}{suffix}")


def downloads(chosen: Selection, explanation: Explanation) -> None:
    if not (box := st.expander("Download", key="downloads_open", on_change="rerun")).open:
        return
    with box, st.container(horizontal=True):
        show.download("HTML page", partial(explanation.to_html, pointer=chosen.pointer), "explanation.html")
        show.download("JSON", explanation.to_json, "explanation.json")
        show.download("CSV", explanation.to_csv, "explanation.csv")
        _figure(chosen, explanation)
    box.caption(f"These files hold {explanation.holds}. The JSON and the CSV also hold user ids.")
