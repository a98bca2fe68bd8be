"""Two models of the same reviews, side by side on one pair."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from mpcn.api.catalogue import Pair
from mpcn.api.model import Model
from mpcn.data import ITEM, SIDES, USER
from mpcn.errors import MPCNError
from mpcn.explain.comparison import comparison
from mpcn.report.verdict import probed
from mpcn.wording import short

SEARCHED_PAIRS = 2500
DISAGREEMENTS = 6


class Disagreement(NamedTuple):
    pair: Pair
    ratings: list[float]


class Duel(NamedTuple):
    models: Sequence[Model]
    names: Sequence[str]

    def knows(self, user: str, item: str) -> bool:
        return all(model.catalogue.knows(USER, user) and model.catalogue.knows(ITEM, item) for model in self.models)

    def disagreements(self) -> list[Disagreement]:
        """The test pairs whose ratings lie furthest apart, as the two models predict them today."""
        trained = self.models[0]._bundle
        corpus = trained.engine.corpus
        tested = (Pair(*corpus.ids(review)) for review in probed(corpus, trained.results.review, SEARCHED_PAIRS))
        pairs = [pair for pair in tested if self.knows(*pair)]
        users = [pair.user for pair in pairs]
        items = [pair.item for pair in pairs]
        ratings = np.stack([model.predict(users, items) for model in self.models], 1)
        furthest = np.argsort(-np.ptp(ratings, axis=1), kind="stable")[:DISAGREEMENTS]
        return [Disagreement(pairs[place], ratings[place].tolist()) for place in furthest]

    def _check(self, user: str, item: str) -> None:
        for model, name in zip(self.models, self.names, strict=True):
            for side, id_ in enumerate((user, item)):
                if not model.catalogue.knows(side, id_):
                    raise MPCNError(f"One model was updated, and {name} lacks this {SIDES[side]}. Choose another.")

    def scene(self, user: str, item: str) -> dict[str, Any]:
        self._check(user, item)
        explanations = [model.explain(user, item) for model in self.models]
        drawn = comparison([one.chosen for one in explanations], self.names, [one.scene() for one in explanations])
        return drawn | {"descriptions": list(map(_description, self.models))}

    def figure(self, user: str, item: str, suffix: str, pointers: Sequence[int]) -> bytes:
        """`pointers` has the one to show for each model."""
        from mpcn.view.comparison_figure import comparison_figure

        drawn = self.scene(user, item)
        outputs = [model.explain(user, item).chosen for model in self.models]
        caption = " and ".join(short(name, 60) for name in drawn["scenes"][0]["names"])
        return replace(comparison_figure(drawn, outputs, pointers), caption=caption).file(suffix)


def _description(model: Model) -> str:
    config = model.config
    report = model.report
    return f"{config.recipe} recipe, training tau {config.tau:g}, {report.part} MSE {report.mse['model']:.3f}"
