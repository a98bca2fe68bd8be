"""Which runs a study is made of."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, replace
from functools import partial
from hashlib import sha256
from itertools import product
from typing import Any

import pandas as pd

from mpcn.config import VERSION, Config
from mpcn.errors import MPCNError, flag
from mpcn.reading import Reviews
from mpcn.store.bundle import Bundle
from mpcn.studies.figures import Figures, figures
from mpcn.studies.runs import Run
from mpcn.training import pipeline
from mpcn.training.parallel import choose_device

Measure = Callable[[Bundle], Figures]


def digest(reviews: Reviews) -> str:
    """Of all that training reads, so that a run on other data is never taken for a finished one."""
    hashes = (pd.util.hash_pandas_object(table, index=False) for table in (reviews.table, reviews.dropped))
    described = b"" if reviews.catalogue is None else reviews.catalogue.to_csv().encode()
    return sha256(b"".join(one.to_numpy().tobytes() for one in hashes) + described).hexdigest()


def _train(reviews: Reviews, config: Config, device: str, measure: Measure) -> Figures:
    return measure(pipeline.train(reviews, asdict(config), device=device))


def training_runs(
    reviews: Reviews, variants: Mapping[str, Config], seeds: int, device: str = "auto", measure: Measure = figures
) -> list[Run]:
    """Seed by seed, so that a study that is cut short has something of every variant."""
    made = {"data": digest(reviews), "version": VERSION, "device": choose_device(device).type}
    runs = []
    for step, (variant, first) in product(range(seeds), variants.items()):
        config = replace(first, seed=(first.seed + step) % 2**32)
        runs.append(Run(variant, made | asdict(config), partial(_train, reviews, config, device, measure)))
    return runs


def plan(
    read: Callable[[], Reviews], settings: dict[str, Any], vary: Mapping[str, Sequence[Any]], seeds: int, device: str
) -> list[Run]:
    """Every combination is checked before the file is read."""
    if not isinstance(seeds, int) or seeds < 1:
        raise MPCNError(f"--seeds must be a whole number of at least 1, not {seeds!r}.")
    for name, values in vary.items():
        if name == "seed":
            raise MPCNError("Give the number of seeds with --seeds, and the first one with --seed.")
        if name in settings:
            raise MPCNError(f"{flag(name)} is both fixed and varied. Give it only once.")
        if isinstance(values, str) or not hasattr(values, "__len__") or not len(values):
            raise MPCNError(f"--vary needs a list of values for {name}, not {values!r}.")
    variants = {}
    for values in product(*vary.values()):
        config = Config.of(**settings, **dict(zip(vary, values, strict=True)))
        variants[", ".join(f"{name}={getattr(config, name)}" for name in vary) or config.recipe] = config
    return training_runs(read(), variants, seeds, device)
