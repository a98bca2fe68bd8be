"""Two models of one split, side by side, and a model beside another tool's file."""

from collections.abc import Callable

import streamlit as st

from mpcn import intervals
from mpcn.api.duel import Duel
from mpcn.errors import MPCNError
from mpcn.report import tables
from mpcn.report.records import Versus
from mpcn.store import library
from mpcn.training import jobs
from mpcn.ui import address, pickers, selection, show
from mpcn.ui.selection import Selection
from mpcn.ui.upload import Source

NO_OTHER = "A comparison needs two models of the same reviews and split, and there is only this one."


def comparable(chosen: Selection) -> list[str]:
    """The other models of the same reviews and split, judged from their manifests."""
    fingerprint = chosen.model.data.split.fingerprint
    return [key for key, entry in library.models().items() if key != chosen.key and entry.fingerprint == fingerprint]


def _named_in_link(chosen: Selection) -> str | None:
    given = chosen.link.get("against")
    if not given or given == chosen.key:
        return None
    if given not in comparable(chosen):
        chosen.model.comparisons({given: selection.open_model(given)})  # raises, and says why they differ
    return given


def duel(chosen: Selection) -> Duel:
    """With the model that the link names, or else with the first that can be compared."""
    other = _named_in_link(chosen) or next(iter(comparable(chosen)), None)
    if other is None:
        raise MPCNError(NO_OTHER)
    labels = pickers.model_labels()
    return Duel([chosen.model, selection.open_model(other)], [labels[chosen.key], labels[other]])


def picker(
    chosen: Selection, optional: bool = False, write: Callable[[str | None], None] | None = None, width: int = 230
) -> str | None:
    """None where there is no model to compare with."""
    given = _named_in_link(chosen)
    keys = comparable(chosen)
    if not keys:
        return None
    labels = pickers.model_labels()
    bound = address.bound("against", given or (None if optional else keys[0]), write)
    index = None if optional else 0
    return st.selectbox(
        "Compare with", keys, index, labels.__getitem__, placeholder="No other model", width=width, **bound
    )


def offer_a_second_model(chosen: Selection) -> None:
    """Training on a model's stored reviews keeps its split, unless an update has changed them."""
    if library.read_only():
        show.answer(asides=[NO_OTHER])
        return
    if chosen.model.changes.has_other_reviews:
        show.answer(asides=[NO_OTHER, "Updates have changed its reviews, so first train it afresh on Your data."])
        return
    recipe = "paper" if chosen.model.config.recipe == "guided" else "guided"
    commands = [f"mpcn train MODEL --recipe {recipe} --out OTHER", "mpcn app MODEL OTHER"]
    show.answer(asides=[NO_OTHER], more=["To train another on the command line", *commands])
    if st.button(f"Train the {recipe} recipe on the same reviews", type="primary"):
        entry = library.models()[chosen.key]
        if not jobs.jobs():
            jobs.start(f"{entry.label}, {recipe}", entry.folder, {}, {"recipe": recipe})
        st.switch_page(show.page_file("your_data"), query_params=address.current())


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
        files = st.session_state.setdefault("outside", {})
        turn = st.session_state.get("outside_turn", 0)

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


def tables_of(chosen: Selection) -> None:
    st.caption("Both sides are judged on the same held-out reviews. Intervals are paired bootstraps.")
    if not library.read_only():
        _outside(chosen)
    other = picker(chosen)
    if other is None:
        offer_a_second_model(chosen)
        return
    models = {key: selection.open_model(key) for key in (chosen.key, other)}
    labels = pickers.model_labels()
    show.text(" ".join([f"{labels[other]}:", models[other].kind, *models[other].changes.notes[:1]]), quiet=True)
    _draw(chosen.model.comparisons({labels[other]: models[other]}), "The two models on the same held-out reviews")
    rows = [
        {"": answers[0].question} | {labels[key]: answer.text for key, answer in zip(models, answers, strict=True)}
        for answers in zip(
            *(intervals.answers(model.report.verdict).values() for model in models.values()), strict=True
        )
    ]
    show.table(rows, "The two models' verdicts")
    st.page_link(show.page_file("compare"), label="See the two on one pair", icon=":material/arrow_forward:")
