"""The calls that write a model folder: train, study, update and remove."""

import gc
from collections.abc import Iterable
from dataclasses import fields
from itertools import compress
from pathlib import Path
from typing import Any

import msgspec
import pandas as pd

from mpcn.api.catalogue import Catalogue
from mpcn.api.model import Model
from mpcn.config import Config, check_count
from mpcn.data import USER
from mpcn.data.changes import STILL_LEARNED, Outcome, Update
from mpcn.data.corpus import IdIndex
from mpcn.data.prepare import prepare
from mpcn.data.removed import Removed
from mpcn.data.summary import DataReport
from mpcn.errors import MPCNError, memory_guard
from mpcn.guided.custom import Given
from mpcn.reading.options import ReadOptions
from mpcn.reading.people import caseless
from mpcn.reading.reviews import no_reviews, read_reviews
from mpcn.reading.texts import clean_id_list, other_spelling
from mpcn.research.study import FORMS, conduct, training_runs, write_headlines
from mpcn.research.study_plan import Changes, plan
from mpcn.store import folder as store
from mpcn.store import library, opening
from mpcn.store.bundle import Bundle
from mpcn.store.files import read_manifest, sole_writer, spare
from mpcn.store.removing import without_users
from mpcn.training import pipeline
from mpcn.training.plan import settings_of
from mpcn.training.processes import is_leader
from mpcn.training.progress import Listener, Progress, progress_bar
from mpcn.training.updating import add
from mpcn.wording import counted, listed


def inspect(reviews: str | Path | pd.DataFrame, **options: Any) -> DataReport:
    """What training with these options would read, drop, split and cut."""
    reading, settings = settings_of(options)
    config = Config.of(**settings)
    return prepare(read_reviews(reviews, reading), config).report


def train(
    reviews: str | Path | pd.DataFrame | Model,
    *,
    out: str | Path | None = None,
    resume: bool = False,
    final: bool = False,
    device: str = "auto",
    progress: bool = True,
    **options: Any,
) -> Model:
    """Train on a file or DataFrame, or afresh on a model's own reviews and settings.

    `options` are the flags of `mpcn train`, with underscores.
    """
    folder = None if out is None else Path(out).expanduser()
    source = reviews._bundle if isinstance(reviews, Model) else reviews
    with progress_bar(progress and is_leader()) as listen:
        trained = pipeline.train(source, options, folder, resume, device, listen, final)
    return Model(trained, folder.name if folder else None)


def study(
    reviews: str | Path | pd.DataFrame,
    *,
    out: str | Path,
    seeds: int = 3,
    vary: Changes | None = None,
    each: Changes | None = None,
    jobs: int = 1,
    device: str = "auto",
    progress: bool = True,
    **options: Any,
) -> pd.DataFrame:
    """Train every combination of `vary`, or a base and `each` change alone, with several seeds and `jobs` at a time.

    It returns a row for each variant, whose `model` names the folder of its first seed's model. Finished runs are
    kept in `out`, so the same call goes on where a stopped one ended.
    """
    folder = Path(out).expanduser()
    reading, settings = settings_of(options)
    check_count(seeds, "--seeds", 1)
    variants = plan(settings, vary or {}, each or {})
    files = (folder / f"{name}.{form}" for name in ("study", "figures") for form in FORMS)
    spare(files, (reviews, reading.titles, reading.items))
    given = {name: variant.settings for name, variant in variants.items()}
    runs = training_runs(read_reviews(reviews, reading), given, seeds, device)
    return write_headlines(conduct(runs, folder, jobs, progress), variants, folder)


def _ids(given: Any) -> list[str]:
    return clean_id_list(given if isinstance(given, Iterable) and not isinstance(given, str) else [given])


def update(
    model: str | Path,
    reviews: str | Path | pd.DataFrame | None = None,
    *,
    remove_users: Any = (),
    restore_users: Any = (),
    out: str | Path | None = None,
    network: Given = None,
    progress: bool = True,
    **options: Any,
) -> Outcome:
    """Change the model folder in place, or write the result to `out`. `options` are the reading options of `train`.

    Users are restored first, then reviews are added, and then users are removed. Through any failure, the folder stays
    as it was.
    """
    users = _ids(remove_users)
    restored = _ids(restore_users)
    if "" in users:
        raise MPCNError("--remove-user was given an empty id. Nothing was changed. Give the user's id.")
    listing = any(options.get(name) is not None for name in ("titles", "items"))
    if reviews is None and not (users or restored or listing):
        raise MPCNError("There is nothing to do. Give a file of new reviews, --titles, --items or --remove-user.")
    if reviews is None and options.get("encoding") and not listing:
        raise MPCNError("--encoding is that of a review file, and none is given. Leave it out.")
    if not isinstance(model, str | Path):
        raise MPCNError("Give the folder of a saved model, such as one written by `model.save(folder)`.")
    if unknown := options.keys() - ({field.name for field in fields(ReadOptions)} - {"split_col", "min_reviews"}):
        raise MPCNError(f"An update has no option called {min(unknown)!r}. It takes only options for reading a file.")
    source = library.folder_of(model)
    target = Path(out or model).expanduser()
    if not out and source != target:
        raise MPCNError("The demo itself stays as it is. Give --out a folder for the updated copy.")
    read_manifest(source)
    store.check_destination(target)
    with sole_writer(target, store.SECONDS_TO_WAIT), memory_guard(), progress_bar(progress) as listen:
        left_over = store.left_over(target) if users else []
        elsewhere = source.resolve() != target.resolve()
        before = opening.load(source, network)
        # The save would enforce the target's removals anyway. Known now, they are counted, and can be lifted.
        removed = before.removed.joined(store.removed_from(target)) if elsewhere else before.removed
        trained, done, notes = _updated(before, removed, reviews, ReadOptions(**options), restored, users, listen)
        if elsewhere and done.removed_users:
            notes.append(f"The original folder, {source}, still holds their reviews.")
        if left_over:
            notes.append(f"Deleted {counted(len(left_over), 'file')} that an earlier update had left behind.")
        if trained is not before or elsewhere or store.is_outdated(target):
            store.save(trained, target, restored)
        if users:
            del before, trained
            gc.collect()  # the old model's files are mapped, and Windows deletes none that is
            store.finish_deleting(target)
    return Outcome(**msgspec.structs.asdict(done), notes=tuple(notes))


def _updated(
    trained: Bundle,
    removed: Removed,
    reviews: Any,
    reading: ReadOptions,
    restored: list[str],
    users: list[str],
    listen: Listener,
) -> tuple[Bundle, Update, list[str]]:
    """With nothing to change, the model is the same object."""
    counts: dict[str, int] = {}
    notes: list[str] = []
    if restored:
        removed = _restored(removed, restored)
        notes.append(f"Reviews by {counted(len(set(restored)), 'restored user')} are accepted again.")
    if any(given is not None for given in (reviews, reading.titles, reading.items)):
        listen(Progress("Reading the reviews"))
        target = Catalogue(trained).update_target
        if reviews is None:
            found = no_reviews(reading, target)
        else:
            found = read_reviews(reviews, reading, target, skip_users=removed.holds)
        listen(Progress("Adding those that are new"))
        trained, counts, about_rows = add(trained, found, reading.catalogue_is)
        notes += about_rows
    if users:
        listen(Progress("Removing users"))
        notes += _about_absent(trained.engine.corpus.id_indexes[USER], removed, users)
        removed = removed.plus(users)
    left, taken_out = without_users(trained, removed)
    if taken_out or removed != trained.removed:
        trained = left
    if taken_out:
        notes.append(STILL_LEARNED)
    done = Update.of_today(counts | taken_out)
    return trained.after(done), done, notes


def _restored(removed: Removed, users: list[str]) -> Removed:
    """Their reviews are gone for good, but new files may bring them again."""
    known = removed.holds(users)
    if not known.all():
        raise MPCNError(f"No user with the id {users[known.argmin()]!r} was removed from this model. Check the id.")
    return removed.minus(users)


def _about_absent(index: IdIndex, removed: Removed, users: list[str]) -> list[str]:
    """Notes on those of the users to remove who have no review in the model."""
    shared = {caseless(id_) for cell in index.shared_ids.values() for id_ in cell.split("\n")}
    absent = [user for user, row in zip(users, index.rows(users), strict=True) if row < 0]
    absent = [user for user in dict.fromkeys(absent) if shared.isdisjoint({caseless(user), other_spelling(user)})]
    unknown = list(compress(absent, ~removed.holds(absent)))
    notes = []
    if len(unknown) < len(absent):
        notes.append(f"Already removed: {counted(len(absent) - len(unknown), 'user')}.")
    if unknown:
        notes.append(
            f"This model has no user with the id {listed(list(map(repr, unknown)), 'or')}, so check the spelling. "
            "Such an id is blocked all the same: its reviews are left out of later files."
        )
    return notes
