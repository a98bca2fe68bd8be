"""Add reviews to a saved model, or take users out of it."""

from collections.abc import Iterable
from contextlib import nullcontext
from dataclasses import fields, replace
from datetime import date
from pathlib import Path
from typing import Any

import msgspec
import pandas as pd

from mpcn.data.changes import STILL_LEARNED, Outcome, Update
from mpcn.errors import MPCNError, memory_guard
from mpcn.reading import ReadOptions, read_reviews
from mpcn.store import folder as store
from mpcn.store import library
from mpcn.store.files import sole_writer
from mpcn.store.manifest import read_manifest
from mpcn.training.progress import Progress, progress_bar, silent
from mpcn.updating.adding import add
from mpcn.updating.removing import remove


def update(
    model: str | Path,
    reviews: str | Path | pd.DataFrame | None = None,
    *,
    remove_users: Any = (),
    out: str | Path | None = None,
    progress: bool = True,
    **options: Any,
) -> Outcome:
    """Change the model folder in place, or write the result to `out`. `options` are the reading options of `train`.

    Reviews are added first and users removed after that. Through any failure, the folder stays as it was.
    """
    several = isinstance(remove_users, Iterable) and not isinstance(remove_users, str)
    users = list(remove_users) if several else [remove_users]
    if reviews is None and not users:
        raise MPCNError("There is nothing to do. Give a file of new reviews, or --remove-user.")
    if not isinstance(model, str | Path):
        raise MPCNError("Give the folder of a saved model, such as one written by `model.save(folder)`.")
    if unknown := options.keys() - ({field.name for field in fields(ReadOptions)} - {"split_col", "min_reviews"}):
        raise MPCNError(f"An update has no option called {min(unknown)!r}. It takes only options for reading a file.")
    source, target = library.folder_of(model), Path(out or model).expanduser()
    if not out and source != target:
        raise MPCNError("The demo itself stays as it is. Give --out a folder for the updated copy.")
    read_manifest(source)
    store.check_destination(target)
    counts: dict[str, int] = {}
    notes: list[str] = []
    watcher = progress_bar() if progress else nullcontext(silent)
    with sole_writer(target, store.SECONDS_TO_WAIT), memory_guard(), watcher as listen:
        before = trained = store.load(source)
        if reviews is not None:
            listen(Progress("Reading the reviews"))
            found = read_reviews(reviews, ReadOptions(**options), to_train=False)
            listen(Progress("Adding those that are new"))
            trained, counts, notes = add(trained, found)
        if users:
            listen(Progress("Removing users"))
            trained, removed = remove(trained, users)
            counts, notes = counts | removed, [*notes, STILL_LEARNED]
            notes += [f"The original folder, {source}, still holds their reviews."] * (
                source.resolve() != target.resolve()
            )
        done = Update(date.today().isoformat(), **counts)
        if trained is not before:
            changes = msgspec.structs.replace(trained.changes, updates=(*trained.changes.updates, done))
            trained = replace(trained, changes=changes)
        if trained is not before or source.resolve() != target.resolve():
            store.save(trained, target)
    return Outcome(**msgspec.structs.asdict(done), notes=tuple(notes))
