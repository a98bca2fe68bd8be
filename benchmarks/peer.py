"""The Surprise library as a peer: whichever of its four best-known algorithms does best on the validation reviews."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.model_selection import ParameterGrid

from mpcn.config import Config
from mpcn.data.prepare import prepare
from mpcn.data.split import TRAIN, VALID
from mpcn.reading.reviews import Reviews
from mpcn.research.study import Run, digest
from mpcn.research.study_table import Figures

OFFSETS = list(ParameterGrid({"method": ["als"], "reg_u": [1, 3, 5, 10, 15], "reg_i": [1, 3, 5, 10, 25]}))
SIMILARITIES = list(ParameterGrid({"name": ["msd", "pearson_baseline"], "user_based": [False, True]}))
FACTORS: dict[str, list[Any]] = {"n_factors": [5, 20, 50], "reg_all": [0.02, 0.1, 0.3], "n_epochs": [20, 50]}
GRIDS: dict[str, dict[str, list[Any]]] = {
    "BaselineOnly": {"bsl_options": OFFSETS, "verbose": [False]},
    "SVD": FACTORS,
    "SVDpp": FACTORS,
    "KNNBaseline": {"sim_options": SIMILARITIES, "min_k": [1, 5, 10], "verbose": [False]},
}
SEEDED = ("SVD", "SVDpp")


def _candidates(seed: int) -> Iterator[Any]:
    import surprise

    for name, grid in GRIDS.items():
        for settings in ParameterGrid(grid):
            seeding = {"random_state": seed} if name in SEEDED else {}
            yield getattr(surprise, name)(**settings, **seeding)


def _tuned(reviews: Reviews, split: str, seed: int) -> Figures:
    """Like our model, it is fitted on the training reviews alone. Only the winner sees the test reviews."""
    import surprise

    prepared = prepare(reviews, Config(split=split))
    corpus = prepared.corpus
    train = corpus.rows(TRAIN)
    frame = pd.DataFrame(corpus.pairs[train]).assign(rating=corpus.rating[train])
    ratings = surprise.Dataset.load_from_df(frame, surprise.Reader(rating_scale=corpus.scale)).build_full_trainset()

    def squared_errors(model: Any, rows: np.ndarray) -> np.ndarray:
        predicted = np.array([model.predict(user, item).est for user, item in corpus.pairs[rows]])
        return (predicted - corpus.rating[rows]) ** 2

    fitted = (model.fit(ratings) for model in _candidates(seed))
    best = min(fitted, key=lambda model: squared_errors(model, corpus.rows(VALID)).mean())
    errors = squared_errors(best, corpus.judged)
    values: dict[str, Any] = {"MSE": float(errors.mean())}
    values |= {f"Validation chose {name}": float(type(best).__name__ == name) for name in GRIDS}
    return Figures(values, prepared.report.split.fingerprint, {"MSE": errors.tolist()})


def peer_runs(reviews: Reviews, split: str, seeds: int) -> list[Run]:
    about = {"data": digest(reviews), "split": split, "grids": GRIDS}
    return [Run("Surprise", about | {"seed": seed}, partial(_tuned, reviews, split, seed)) for seed in range(seeds)]
