"""Do the runs that a study's folder does not hold yet."""

import json
import os
import sys
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import BrokenExecutor
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import Any

import msgspec
import pandas as pd
from joblib import Parallel, delayed
from tqdm import tqdm

from mpcn.errors import MPCNError
from mpcn.export.table import to_csv
from mpcn.records import plain
from mpcn.store.files import output_file
from mpcn.store.manifest import MANIFEST
from mpcn.streams import Outlet
from mpcn.studies.figures import Figures
from mpcn.studies.table import latex, markdown, summarise
from mpcn.training.aside import end_with


@dataclass(frozen=True)
class Run:
    variant: str
    about: dict[str, Any]  # all that decides its figures
    measure: Callable[[], Figures]

    def file(self, folder: Path) -> Path:
        return folder / "runs" / f"{sha256(json.dumps(self.about, sort_keys=True).encode()).hexdigest()[:16]}.json"


def _write(path: Path, text: str) -> None:
    with output_file(path) as partial:
        partial.write_bytes(text.encode())


def _do(run: Run, path: Path) -> None:
    try:
        _write(path, json.dumps({"about": run.about, "figures": plain(run.measure())}))
    except MPCNError as error:
        raise MPCNError(f"A run of {run.variant} failed. {error.with_flags} Finished runs are kept.") from error


def _read(path: Path) -> Figures:
    try:
        return msgspec.convert(json.loads(path.read_bytes())["figures"], Figures)
    except (ValueError, KeyError, TypeError) as error:
        raise MPCNError(f"{path} is damaged. Delete it, and that run is done again.") from error


def complete(studies: dict[Path, list[Run]], jobs: int, progress: bool) -> None:
    if not isinstance(jobs, int) or jobs < 1:
        raise MPCNError(f"--jobs must be a whole number of at least 1, not {jobs!r}.")
    for folder in studies:
        if folder.is_file() or (folder / MANIFEST).exists():
            raise MPCNError(f"{folder} is a file or a model, so it is left alone. Give --out a folder for the study.")
        (folder / "runs").mkdir(parents=True, exist_ok=True)
    runs = {run.file(folder): run for folder, own in studies.items() for run in own}
    waiting = [delayed(_do)(run, path) for path, run in runs.items() if not path.exists()]
    shown: dict[str, Any] = {"unit": "run", "disable": not progress, "file": Outlet(sys.stderr)}
    with tqdm(desc="Study", total=len(runs), initial=len(runs) - len(waiting), **shown) as bar:
        try:
            workers: dict[str, Any] = {"initializer": end_with, "initargs": (os.getpid(),), "max_nbytes": None}
            for _ in Parallel(jobs, batch_size=1, return_as="generator_unordered", **workers)(waiting):
                bar.update()
        except BrokenExecutor as error:
            raise MPCNError(
                "A run was killed, perhaps for want of memory. Run the study again with fewer --jobs: the runs that "
                "finished are kept."
            ) from error


def conduct(runs: list[Run], folder: Path, jobs: int = 1, progress: bool = True) -> pd.DataFrame:
    complete({folder: runs}, jobs, progress)
    found = defaultdict(list)
    for run in runs:
        found[run.variant].append(_read(run.file(folder)))
    table = summarise(found)
    for suffix, text in {"csv": to_csv(table), "md": markdown(table), "tex": latex(table)}.items():
        _write(folder / f"study.{suffix}", text)
    return table
