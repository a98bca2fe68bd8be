"""Several seeds and settings in one folder: which runs a study is made of, and doing those that are missing."""

import json
import os
from collections.abc import Callable, Mapping, Sequence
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

from mpcn.config import VERSION, Config, check_count
from mpcn.errors import MPCNError, flag
from mpcn.guided import custom
from mpcn.guided.network import Network
from mpcn.reading.reviews import Reviews
from mpcn.records import plain
from mpcn.research.study_table import Figures, figures, latex, markdown, summarise
from mpcn.store.bundle import Bundle
from mpcn.store.files import check_results_folder, write_file
from mpcn.store.table import to_csv
from mpcn.streams import bar
from mpcn.training import pipeline
from mpcn.training.processes import choose_device
from mpcn.training.second_process import end_with

Measure = Callable[[Bundle], Figures]


@dataclass(frozen=True)
class Run:
    variant: str
    about: dict[str, Any]  # all that decides its figures
    measure: Callable[[], Figures]

    def file(self, folder: Path) -> Path:
        return folder / "runs" / f"{sha256(json.dumps(self.about, sort_keys=True).encode()).hexdigest()[:16]}.json"


def _do(run: Run, path: Path) -> None:
    try:
        write_file(path, json.dumps({"about": run.about, "figures": plain(run.measure())}))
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
    runs = {run.file(folder): run for folder, own in studies.items() for run in own}
    waiting = [delayed(_do)(run, path) for path, run in runs.items() if not path.exists()]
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
    complete({folder: runs}, jobs, progress)
    variants = dict.fromkeys(run.variant for run in runs)
    table = summarise({name: [_read(run.file(folder)) for run in runs if run.variant == name] for name in variants})
    for suffix, text in {"csv": to_csv(table), "md": markdown(table), "tex": latex(table)}.items():
        write_file(folder / f"study.{suffix}", text)
    return table


def digest(reviews: Reviews) -> str:
    """Of all that training reads, so that a run on other data is never taken for a finished one."""
    hashes = (pd.util.hash_pandas_object(table, index=False) for table in (reviews.table, reviews.dropped))
    described = b"" if reviews.catalogue is None else reviews.catalogue.to_csv().encode()
    return sha256(b"".join(one.to_numpy().tobytes() for one in hashes) + described).hexdigest()


def _train(reviews: Reviews, options: dict[str, Any], device: str, measure: Measure) -> Figures:
    return measure(pipeline.train(reviews, options, device=device))


def training_runs(
    reviews: Reviews, variants: Mapping[str, Any], seeds: int, device: str = "auto", measure: Measure = figures
) -> list[Run]:
    """`variants` hold settings. It goes seed by seed, so that a study that is cut short has something of every one."""
    made = {"data": digest(reviews), "version": VERSION, "device": choose_device(device).type}
    runs = []
    for step, (variant, settings) in product(range(seeds), variants.items()):
        config, network = _checked(settings)
        options = asdict(config) | {"seed": (config.seed + step) % 2**32}
        # With its code, so that a run of an earlier form of the class is not taken for a finished one.
        own = {"network": [custom.name_of(network), "".join(custom.code_of(network, {}, {}))]}
        measured = partial(_train, reviews, options | {"network": network}, device, measure)
        runs.append(Run(variant, made | options | own, measured))
    return runs


def _checked(settings: dict[str, Any]) -> tuple[Config, type[Network]]:
    network = (custom.classes(settings.get("network")) or [Network])[-1]
    return Config.of(**{name: value for name, value in settings.items() if name != "network"}), network


def plan(
    read: Callable[[], Reviews], settings: dict[str, Any], vary: Mapping[str, Sequence[Any]], seeds: int, device: str
) -> list[Run]:
    """Every combination is checked before the file is read."""
    check_count(seeds, "--seeds", 1)
    for name, values in vary.items():
        if name == "seed":
            raise MPCNError("Give the number of seeds with --seeds, and the first one with --seed.")
        if name in settings:
            raise MPCNError(f"{flag(name)} is both fixed and varied. Give it only once.")
        if isinstance(values, str) or not hasattr(values, "__len__") or not len(values):
            raise MPCNError(f"--vary needs a list of values for {name}, not {values!r}.")
    variants = {}
    kinds = dict[str, type]()
    for values in product(*vary.values()):
        chosen = settings | dict(zip(vary, values, strict=True))
        config, network = _checked(chosen)
        if kinds.setdefault(network.__name__, network) is not network:
            raise MPCNError(f"Two networks are called {network.__name__}. Give each class a name of its own.")
        named = asdict(config) | {"network": network.__name__}
        variants[", ".join(f"{name}={named[name]}" for name in vary) or config.recipe] = chosen
    return training_runs(read(), variants, seeds, device)
