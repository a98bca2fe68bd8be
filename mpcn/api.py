"""The Python interface."""

import copy
import warnings
from collections.abc import Iterable, Sequence
from contextlib import nullcontext
from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from mpcn import bundle, pipeline
from mpcn.config import Config
from mpcn.data.corpus import ITEM, SIDES, USER
from mpcn.errors import MPCNError, asked_for, flag
from mpcn.explain.edits import Edit, NewReview
from mpcn.explain.recommend import Recommendation, recommend
from mpcn.explain.scenario import Scenario
from mpcn.export.explanation import Explanation
from mpcn.reading import ReadOptions, read_pairs
from mpcn.report.compare import compare
from mpcn.training.parallel import is_leader
from mpcn.training.progress import progress_bar, silent
from mpcn.wording import counted

__all__ = ["Edit", "Explanation", "Model", "NewReview", "load", "train"]


def _id(value: Any) -> str | None:
    return None if value is None else str(value)


class Model:
    """A trained model with its reviews. Get one from `train` or `load`."""

    def __init__(self, trained: bundle.Bundle) -> None:
        self._bundle = trained
        self._engine = trained.engine

    def __repr__(self) -> str:
        mse = self._bundle.report["mse"]
        return (
            f"<Model: {self._engine.config.recipe}, {len(self._engine.corpus):,} reviews, "
            f"{self._bundle.report['part']} "
            f"MSE {mse['model']:.3f} (bias baseline {mse['bias']:.3f}, mean {mse['mean']:.3f})>"
        )

    @property
    def users(self) -> list[str]:
        return list(self._engine.corpus.rosters[USER].ids)

    @property
    def items(self) -> list[str]:
        return list(self._engine.corpus.rosters[ITEM].ids)

    def predict(self, user: Any, item: Any = None) -> Any:
        """A float for two ids; an array for lists of ids, or for a DataFrame or file of pairs.

        An unknown id is predicted as someone or something with no reviews, with a warning.
        """
        if item is None:
            user, item = (column for _, column in read_pairs(user)[list(SIDES)].items())
        given = [[ids] if np.isscalar(ids) or not isinstance(ids, Iterable) else list(ids) for ids in (user, item)]
        rows = [roster.rows(map(str, ids)) for roster, ids in zip(self._engine.corpus.rosters, given, strict=True)]
        try:
            pairs = np.stack(np.broadcast_arrays(*rows), 1)
        except ValueError:
            sizes = " and ".join(counted(len(rows[side]), SIDES[side]) for side in (USER, ITEM))
            raise MPCNError(f"Got {sizes}. Give as many of each.") from None
        for side, ids in enumerate(given):
            if len(unknown := np.flatnonzero(rows[side] < 0)):
                warnings.warn(
                    f"{len(unknown):,} of {len(ids):,} {SIDES[side]} ids, such as {str(ids[unknown[0]])!r}, are not in "
                    "this model. They are predicted as having no reviews.",
                    stacklevel=2,
                )
        ratings = self._engine.predict(pairs)
        return float(ratings[0]) if np.isscalar(user) and np.isscalar(item) else ratings

    def explain(
        self,
        user: Any,
        item: Any,
        *,
        edits: Sequence[Edit | NewReview] = (),
        force: dict[int, tuple[int, int]] | None = None,
        temperature: float | None = None,
        draw: int = 0,
    ) -> Explanation:
        """Explain one prediction. `user` None is a new user; `force` is {pointer: (row, column)}, counted from 0."""
        scenario = Scenario(self._engine, _id(user), str(item), edits)
        return Explanation.from_model(self._bundle, scenario, force, temperature, draw)

    def recommend(self, user: Any, top: int = 10, *, reviews: Sequence[NewReview] = ()) -> list[Recommendation]:
        """The best items that this user has not reviewed. `user` None is a new user, known by `reviews` alone."""
        return recommend(self._engine, _id(user), top, reviews)

    def evaluate(self, against: "Model | None" = None) -> dict[str, Any]:
        """The report made when training ended; with `against`, also a paired comparison on the same split."""
        trained = self._bundle
        report = trained.report | {"split": trained.data["split"], "history": trained.history}
        return copy.deepcopy(report | ({"against": compare(trained, against._bundle)} if against else {}))

    def save(self, folder: str | Path) -> None:
        bundle.save(self._bundle, Path(folder).expanduser())


def load(folder: str | Path) -> Model:
    return Model(bundle.load(Path(folder).expanduser()))


def train(
    reviews: str | Path | pd.DataFrame,
    *,
    out: str | Path | None = None,
    resume: bool = False,
    device: str = "auto",
    progress: bool = True,
    **options: Any,
) -> Model:
    """Train on a file or DataFrame. `options` are the flags of `mpcn train`, with underscores."""
    reading = {field.name: options.pop(field.name) for field in fields(ReadOptions) if field.name in options}
    folder = None if out is None else Path(out).expanduser()
    try:
        settings = ReadOptions(**reading), Config.of(**options)
        with progress_bar() if progress and is_leader() else nullcontext(silent) as listen:
            return Model(pipeline.train(reviews, *settings, folder, resume, device, listen))
    except MPCNError as error:
        arguments = [field.name for field in (*fields(ReadOptions), *fields(Config))]
        for name in asked_for(error, [*arguments, "out", "resume", "device"]):
            error.add_note(f"In Python, {flag(name)} is the argument {name}.")
        raise
