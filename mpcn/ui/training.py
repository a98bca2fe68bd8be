"""Training and updating on the page: starting a job, following it, and the models that jobs made."""

from concurrent.futures import ThreadPoolExecutor
from typing import Any

import streamlit as st

from mpcn import api
from mpcn.config import Config
from mpcn.records import plain
from mpcn.store import library
from mpcn.training import jobs
from mpcn.ui import address, pickers, selection, show, view
from mpcn.ui.upload import Source, worded

RECIPES = {
    "guided": "Recommended. Pointers are taught what to look for.",
    "paper": "As published in 2018. Its pointers are often no better than chance.",
    "authors": "As in the authors' released code, which differs from their paper.",
}
# The page has no control for the learning rate, which is the command line's remedy.
_DIVERGED = " Discard this run and try another recipe or tau, or run `mpcn train` with a lower --learning-rate."
_UPDATER = ThreadPoolExecutor(1)


def start_form(source: Source, options: dict[str, Any]) -> None:
    recipe = st.radio("Recipe", list(RECIPES), captions=list(RECIPES.values()), horizontal=True)
    defaults = Config.of(recipe=recipe)
    about = "Otherwise it is an experiment, and never uses its held-out reviews: usually each user's latest two."
    final = st.checkbox("Use every review once the report is made", recipe == "guided", help=about)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.text_input("Model name", source.name[:60], 60, width=280).strip() or "My model"
        # Empty until something is typed, so that a change of recipe overwrites nothing. `Config.of` checks the values.
        epochs = st.number_input(
            "Most epochs", value=None, step=1, key="epochs", placeholder=f"{defaults.epochs}", width=150
        )
        tau = st.number_input("Training tau", value=None, step=0.1, key="tau", placeholder=f"{defaults.tau}", width=150)
        typed = {"recipe": recipe, "epochs": epochs, "tau": tau}
        settings = {name: value for name, value in typed.items() if value is not None}
        settings |= {} if final else {"split": defaults.split}
        Config.of(**settings)
        wanted = st.button("Train", type="primary", icon=":material/play_arrow:")
    if others := jobs.jobs():
        other = others[0].read(jobs.Request).name
        show.notice(f"Another tab started training {other}. One model trains at a time: finish or discard it there.")
        st.button("Leave this form and show that run", on_click=st.session_state.pop, args=("drafting", None))
    elif wanted:
        with source.on_disk() as paths:
            jobs.start(name, paths.pop("reviews"), options | paths, settings, final)
        st.session_state.drafting = False
        st.rerun()


def afresh() -> None:
    """The model that is chosen at the top, trained again as a new one."""
    entry = library.models().get(selection.model_key())
    if not entry:
        return
    st.subheader("Or train a model afresh", anchor=False)
    show.text(
        f"This makes a new model from the reviews, catalogue and settings that “{entry.label}” holds now. It learns "
        "from what updates have added, and nothing from removed users. Choose another model at the top."
    )
    if st.button("Train afresh", icon=":material/refresh:") and not jobs.jobs():
        jobs.start(f"{entry.label}, afresh", entry.folder, {}, {})
        st.rerun()


def _time_left(seconds: float) -> str:
    return f"{seconds:.0f} s" if seconds < 120 else f"{seconds / 60:.0f} min"


@st.fragment(run_every=1)
def _running(job: jobs.Job) -> None:
    status = job.status()
    if status.state != "running":
        st.rerun()
    left = f": about {_time_left(status.seconds_left)} left, less if it stops early" if status.seconds_left else ""
    show.text(status.stage + left)
    st.progress(float(bool(status.history)) if status.share is None else status.share)
    if st.button("Cancel", icon=":material/close:", key=f"cancel_{job.key}"):
        job.stop()
        st.rerun()
    if status.learning:
        errors = [epoch.valid_mse for epoch in status.history]
        view.curves(job.read(jobs.Request).name, plain(status.learning), errors)


def _choices(job: jobs.Job) -> str:
    if job.lacks_its_model():
        return "The model that this run was training afresh has been moved or deleted, so the run cannot go on."
    if not job.can_resume():
        return "This run would fail in the same way again. Discard removes it and its copy of your file."
    if job.read(jobs.Request).model:
        return "Resume goes on from the last finished epoch, or starts again if the model's reviews have changed since."
    return "Resume goes on from the last finished epoch. Discard removes this run and its copy of your file."


def follow(job: jobs.Job) -> None:
    status = job.status()
    if status.state == "done":
        job.discard()
        address.update(model=job.key, user=None, item=None, output=None, by=None)
        st.switch_page(show.page_file("explain"), query_params=address.current())
    show.title(f"Training {job.read(jobs.Request).name}")
    if status.state == "running":
        st.caption("It runs in its own process: you can refresh, or leave and come back.")
        _running(job)
        return
    ended = {"stopped": "Training was stopped.", "interrupted": "Training was interrupted."}.get(status.state, "")
    remedy = _DIVERGED if "--learning-rate" in (status.error or "") else ""
    show.notice(worded(status.error or ended) + remedy, "info" if status.state == "stopped" else "error")
    show.text(_choices(job))
    # No callbacks: a click in a stale tab must do nothing if the run has been resumed or replaced since.
    with st.container(horizontal=True):
        if job.can_resume() and st.button("Resume", type="primary", key=f"resume_{job.key}"):
            job.launch()
            st.rerun()
        if st.button("Discard", key=f"discard_{job.key}"):
            job.discard()
            st.rerun()


def _delete(key: str) -> None:
    library.delete(key)
    if address.current().get("model") == key:
        address.update(model=None, user=None, item=None)


def own_models() -> None:
    for folder in library.finish_deleting():
        show.notice(f"A deleted model's files are still in use in {folder}. They go once the app is restarted.")
    own = {key: entry for key, entry in library.models().items() if entry.own}
    if own:
        st.subheader("Your models", anchor=False)
    for key, entry in own.items():
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            show.put(show.html('<b><bdi>{}</bdi></b><div class="mpcn-quiet">{}</div>', entry.label, entry.folder))
            with st.popover("Delete", icon=":material/delete:", key=f"ask_{key}"):
                st.button("Delete it for good", key=f"delete_{key}", on_click=_delete, args=(key,))


def target() -> str:
    key = selection.model_key()
    selection.open_model(key)  # says so if it is gone or broken
    show.text(f"They will be added to “{pickers.model_labels()[key]}”. Choose another model at the top.")
    return key


def _update(entry: library.Entry, copy: str, source: Source, options: dict[str, Any]) -> tuple[str, list[str]]:
    """The result's key, and what was done. A folder that the app did not make is never changed from a page."""
    out = entry.folder if entry.own else library.private("models") / copy
    with source.on_disk() as paths:
        reviews = paths.pop("reviews", None)
        network = library.networks()
        done = api.update(entry.folder, reviews, out=out, network=network, progress=False, **options | paths)
    if not entry.own:
        (out / library.NAME_FILE).write_text(f"{entry.label}, updated", "utf-8")
    return out.name, done.lines


def form(key: str, source: Source, options: dict[str, Any]) -> None:
    entry = library.models()[key]
    pending = st.session_state.setdefault("updating", {})
    st.caption(
        "New reviews become evidence at once, and so do any that were held out. Nothing is trained. "
        + ("The model is changed in place." if entry.own else "The result is a copy, under *Your models*.")
    )
    # Any click ends this run of the page. So the work has its own thread, and the next run waits for the same work.
    asked = repr((key, source.keys, options))
    if st.button("Update" if entry.own else "Update a copy", type="primary", icon=":material/add:"):
        copy = st.session_state.setdefault(f"copy_{asked}", library.new_key())  # also for a click after it has ended
        pending[asked] = pending.get(asked) or _UPDATER.submit(_update, entry, copy, source, options)
    if work := pending.get(asked):
        with st.spinner("Updating", show_time=True):
            failed = work.exception()
        if not failed:
            made, lines = work.result()
            st.session_state.updated = (source.keys, made), lines
            address.update(model=made, user=None, item=None)
        pending.pop(asked, None)
        if failed:
            raise failed
        st.rerun()
    done_to, lines = st.session_state.get("updated", (None, []))
    if done_to == (source.keys, key):
        show.notice(worded(" ".join(lines), options))
