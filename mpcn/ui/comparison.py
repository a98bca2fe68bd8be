"""Two models of one split, side by side, and a model beside another tool's file."""

from typing import Any

import streamlit as st

from mpcn import intervals
from mpcn.data import ITEM, USER
from mpcn.errors import MPCNError
from mpcn.report import tables
from mpcn.report.records import Versus
from mpcn.store import library
from mpcn.ui import address, pickers, selection, show, view
from mpcn.ui.selection import Selection
from mpcn.ui.upload import Source


def comparable(chosen: Selection, other_tau: bool = False) -> list[str]:
    """Models of the same split, judged from their manifests. With `other_tau`, those of the same recipe come first."""
    config, ranks = chosen.model.config, {}
    for key, entry in library.models().items():
        tau, recipe, fingerprint = entry.glance()
        same_split = key != chosen.key and fingerprint == chosen.model.data.split.fingerprint
        if same_split and not (other_tau and tau == config.tau):
            ranks[key] = other_tau and recipe != config.recipe
    return sorted(ranks, key=ranks.__getitem__)


def picker(chosen: Selection, other_tau: bool = False, optional: bool = False, write: Any = None) -> str | None:
    keys, given = comparable(chosen, other_tau), address.current().get("against")
    if given and given not in keys and given != chosen.key:
        chosen.model.comparisons({given: selection.open_model(given)})  # raises, and says why they differ
    if not keys:
        if not optional:
            st.info(
                f"No other model has this data and split{' and another tau' * other_tau}. Train the same file again "
                "with another recipe or tau on *Your data*, or open both folders with `mpcn app A B`."
            )
        return None
    labels = pickers.model_labels()
    bound = address.bound("against", given if given in keys else None if optional else keys[0], write)
    index = None if optional else 0
    return st.selectbox(
        "Compare with", keys, index, labels.__getitem__, placeholder="No other model", width=230, **bound
    )


def _draw(found: list[Versus], about: str) -> None:
    show.table(tables.comparisons(found), about)
    for problem in tables.problems(found):
        show.notice(problem, "warning")


def _outside(chosen: Selection) -> None:
    with st.expander("Compare with another tool's predictions or lists", bool(st.session_state.get("outside"))):
        st.markdown(
            "Train the other tool on the file from `mpcn split MODEL --out split.csv`. Then give its ratings as "
            "`user,item,prediction`, or its lists as `user,rank,item`."
        )
        # The uploader forgets its files when its tab closes, so they are kept here until they are dismissed.
        files, turn = st.session_state.setdefault("outside", {}), st.session_state.get("outside_turn", 0)

        def forget() -> None:
            """Drop what the uploader held before this change. The next run adds back what it still holds."""
            for upload in uploads:
                files.pop(upload.name, None)

        label = "Predictions or ranked lists"
        uploads = st.file_uploader(label, accept_multiple_files=True, key=f"outside_{turn}", on_change=forget)
        files |= {upload.name: upload for upload in uploads}
        if files:
            st.button(
                "Remove these files", on_click=st.session_state.update, kwargs={"outside": {}, "outside_turn": turn + 1}
            )
        for upload in files.values():
            try:
                with Source(upload.name, {"theirs": upload}).on_disk() as paths:
                    _draw(chosen.model.comparisons({upload.name: paths["theirs"]}), "This model beside the file")
            except MPCNError as error:
                show.notice(error.with_flags, "error")


def compare(chosen: Selection) -> None:
    st.caption("Both sides are judged on the same held-out reviews. Intervals are paired bootstraps.")
    if not library.read_only():
        _outside(chosen)
    if (other := picker(chosen)) is None:
        return
    models, labels = {key: selection.open_model(key) for key in (chosen.key, other)}, pickers.model_labels()
    show.text(" ".join([f"{labels[other]}:", models[other].kind, *models[other].changes.notes[:1]]), quiet=True)
    _draw(chosen.model.comparisons({labels[other]: models[other]}), "The two models on the same held-out reviews")
    rows = [
        {"": answers[0].question} | {labels[key]: answer.text for key, answer in zip(models, answers, strict=True)}
        for answers in zip(
            *(intervals.answers(model.report.verdict).values() for model in models.values()), strict=True
        )
    ]
    show.table(rows, "The two models' verdicts")
    view.heading(chosen, "On {user} and {item}")
    if not all(models[other].catalogue.knows(*one) for one in ((USER, chosen.user), (ITEM, chosen.item))):
        st.info("One of the models has been updated, and the other does not know this pair. Choose another.")
        return
    pair = {labels[key]: model.explain(chosen.user, chosen.item) for key, model in models.items()}
    show.text(chosen.model.examples.truth(chosen.user, chosen.item), quiet=True)
    view.side_by_side([(f"{name} predicts {one.rating:.2f}", one) for name, one in pair.items()], "rating", 0)
