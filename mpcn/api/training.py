"""From a review file to a `Model`, or to a report of what the file holds."""

from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import pandas as pd

from mpcn.api.model import Model
from mpcn.config import Config
from mpcn.data.prepare import prepare
from mpcn.data.records import DataReport
from mpcn.reading import read_reviews
from mpcn.store.files import spare
from mpcn.studies.plan import plan
from mpcn.studies.runs import conduct
from mpcn.training import pipeline
from mpcn.training.parallel import is_leader
from mpcn.training.progress import progress_bar, silent


def inspect(reviews: str | Path | pd.DataFrame, **options: Any) -> DataReport:
    """What training with these options would read, drop, split and cut."""
    reading, settings = pipeline.settings_of(options)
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
    with progress_bar() if progress and is_leader() else nullcontext(silent) as listen:
        trained = pipeline.train(source, options, folder, resume, device, listen, final)
    return Model(trained, folder.name if folder else None)


def study(
    reviews: str | Path | pd.DataFrame,
    *,
    out: str | Path,
    seeds: int = 3,
    vary: Mapping[str, Sequence[Any]] | None = None,
    jobs: int = 1,
    device: str = "auto",
    progress: bool = True,
    **options: Any,
) -> pd.DataFrame:
    """Train every combination of `vary` with several seeds, `jobs` at a time, and write one table into `out`.

    Finished runs are kept there, so the same call goes on where a stopped one ended.
    """
    reading, settings = pipeline.settings_of(options)
    spare(
        (Path(out).expanduser() / f"study.{suffix}" for suffix in ("csv", "md", "tex")),
        (reviews, reading.titles, reading.items),
    )
    runs = plan(lambda: read_reviews(reviews, reading), settings, vary or {}, seeds, device)
    return conduct(runs, Path(out).expanduser(), jobs, progress)
