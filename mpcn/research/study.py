"""Several seeds and settings in one folder: doing the runs that are missing, and writing their tables."""

import json
import os
from collections.abc import Callable, Mapping
from concurrent.futures import BrokenExecutor
from dataclasses import asdict, dataclass
from functools import partial
from hashlib import sha256
from itertools import product
from pathlib import Path
from typing import Any

import msgspec
import pandas as pd
from joblib import Parallel, delayed

from mpcn.config import VERSION, check_count
from mpcn.errors import MPCNError
from mpcn.guided import custom
from mpcn.reading.reviews import Reviews
from mpcn.records import plain
from mpcn.research.study_plan import Variant, checked
from mpcn.research.study_table import (
    Figures,
    Grid,
    by_figure,
    by_variant,
    figures,
    headlines,
    latex,
    markdown,
    summarise,
)
from mpcn.store.bundle import Bundle
from mpcn.store.files import check_results_folder, write_file
from mpcn.store.table import to_csv
from mpcn.streams import bar
from mpcn.training import pipeline
from mpcn.training.processes import choose_device
from mpcn.training.second_process import end_with

Measure = Callable[[Bundle], Figures]
FORMS = ("csv", "md", "tex")
STAMP = "run.txt"  # in a kept model's folder: the key of the run that trained it


@dataclass(frozen=True)
class Run:
    variant: str
    about: dict[str, Any]  # all that decides its figures
    measure: Callable[..., Figures]  # a run that keeps its model passes the folder for it
    keeps_model: bool = False

    @property
    def key(self) -> str:
        return sha256(json.dumps(self.about, sort_keys=True).encode()).hexdigest()[:16]

    def file(self, folder: Path) -> Path:
        return folder / "runs" / f"{self.key}.json"

    def is_done(self, folder: Path) -> bool:
        """A model of the same name may be that of an earlier study in this folder."""
        if not self.file(folder).exists():
            return False
        if not self.keeps_model:
            return True
        stamp = model_folder(folder, self.variant) / STAMP
        return stamp.exists() and stamp.read_text("utf-8") == self.key


def model_folder(study: Path, variant: str) -> Path:
    return study / "models" / variant.replace(", ", ",")


def models_of(folder: Path) -> list[Path]:
    """Those of the study in this folder, in the order of its table. Any other folder stands for itself."""
    table = folder / "study.csv"
    if not (table.is_file() and (folder / "models").is_dir()):
        return [folder]
    try:
        return [model_folder(folder, str(variant)) for variant in pd.read_csv(table)["variant"]]
    except (ValueError, KeyError) as error:
        raise MPCNError(f"{table} has been changed. Repeat the study, which writes it again at once.") from error


def _measured(run: Run, folder: Path) -> Figures:
    if not run.keeps_model:
        return run.measure()
    model = model_folder(folder, run.variant)
    (model / STAMP).unlink(missing_ok=True)
    found = run.measure(model)
    write_file(model / STAMP, run.key)
    return found


def _do(run: Run, folder: Path) -> None:
    try:
        write_file(run.file(folder), json.dumps({"about": run.about, "figures": plain(_measured(run, folder))}))
    except MPCNError as error:
        raise MPCNError(f"A run of {run.variant} failed. {error.with_flags} Finished runs are kept.") from error


def _read(path: Path) -> Figures:
    try:
        return msgspec.convert(json.loads(path.read_bytes())["figures"], Figures)
    except (ValueError, KeyError, TypeError) as error:
        raise MPCNError(f"{path} is damaged. Delete it, and that run is done again.") from error


def complete(studies: dict[Path, list[Run]], jobs: int, progress: bool) -> None:
    check_count(jobs, "--jobs", 1)
    for folder in studies:
        check_results_folder(folder, "study")
        (folder / "runs").mkdir(parents=True, exist_ok=True)
    runs = {run.file(folder): (run, folder) for folder, own in studies.items() for run in own}
    waiting = [delayed(_do)(run, folder) for run, folder in runs.values() if not run.is_done(folder)]
    with bar("Study", len(runs), "run", progress, initial=len(runs) - len(waiting)) as shown:
        try:
            workers: dict[str, Any] = {"initializer": end_with, "initargs": (os.getpid(),), "max_nbytes": None}
            for _ in Parallel(jobs, batch_size=1, return_as="generator_unordered", **workers)(waiting):
                shown.update()
        except BrokenExecutor as error:
            raise MPCNError(
                "A run was killed, perhaps for want of memory. Run the study again with fewer --jobs: the runs that "
                "finished are kept."
            ) from error


def conduct(runs: list[Run], folder: Path, jobs: int = 1, progress: bool = True) -> pd.DataFrame:
    """A row for each variant and figure."""
    complete({folder: runs}, jobs, progress)
    variants = dict.fromkeys(run.variant for run in runs)
    table = summarise({name: [_read(run.file(folder)) for run in runs if run.variant == name] for name in variants})
    kept = {run.variant: str(model_folder(folder, run.variant).resolve()) for run in runs if run.keeps_model}
    table["model"] = table["variant"].map(kept)
    _write(folder / "figures", table, by_figure(table))
    return table


def _write(path: Path, table: pd.DataFrame, grid: Grid) -> None:
    for form, text in zip(FORMS, (to_csv(table), markdown(grid), latex(grid)), strict=True):
        write_file(path.with_suffix(f".{form}"), text)


def write_headlines(every_figure: pd.DataFrame, variants: Mapping[str, Variant], folder: Path) -> pd.DataFrame:
    """A row for each variant, as a paper would print them, and a chart for each number that is varied."""
    from mpcn.research.study_chart import charts  # Altair is slow to import

    table = headlines(every_figure)
    _write(folder / "study", table, by_variant(table))
    for earlier in folder.glob("mse-by-*.svg"):
        earlier.unlink()
    for setting, figure in charts(table, variants):
        write_file(folder / f"mse-by-{setting}.svg", figure.file(".svg"))
    return table


def digest(reviews: Reviews) -> str:
    """Of all that training reads, so that a run on other data is never taken for a finished one."""
    hashes = (pd.util.hash_pandas_object(table, index=False) for table in (reviews.table, reviews.dropped))
    described = b"" if reviews.catalogue is None else reviews.catalogue.to_csv().encode()
    return sha256(b"".join(one.to_numpy().tobytes() for one in hashes) + described).hexdigest()


def _train(
    reviews: Reviews, options: dict[str, Any], device: str, measure: Measure, out: Path | None = None
) -> Figures:
    return measure(pipeline.train(reviews, options, out, device=device))


def training_runs(
    reviews: Reviews, variants: Mapping[str, Any], seeds: int, device: str = "auto", measure: Measure = figures
) -> list[Run]:
    """`variants` hold settings. It goes seed by seed, so that a study that is cut short has something of every one.

    Each variant's first seed keeps its model.
    """
    made = {"data": digest(reviews), "version": VERSION, "device": choose_device(device).type}
    runs = []
    for step, (variant, settings) in product(range(seeds), variants.items()):
        config, network = checked(settings)
        options = asdict(config) | {"seed": (config.seed + step) % 2**32}
        # With its code, so that a run of an earlier form of the class is not taken for a finished one.
        own = {"network": [custom.name_of(network), "".join(custom.code_of(network, {}, {}))]}
        measured = partial(_train, reviews, options | {"network": network}, device, measure)
        runs.append(Run(variant, made | options | own, measured, keeps_model=step == 0))
    return runs
