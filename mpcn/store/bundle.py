"""Everything that a model folder holds."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any
from uuid import uuid4

import numpy as np

from mpcn.data.changes import Changes, Update
from mpcn.data.corpus import Planted
from mpcn.data.removed import Removed
from mpcn.data.summary import DataReport
from mpcn.errors import MPCNError
from mpcn.explain.lists import RatingExplainer
from mpcn.explain.output import Explainer
from mpcn.guided.engine import Engine
from mpcn.interest.lists import InterestExplainer, MixedLists, PersonalExplainer
from mpcn.interest.ranker import Ranker
from mpcn.interest.report import ListReport
from mpcn.report.learning import Clips
from mpcn.report.records import Epoch, Frame, Report, Results
from mpcn.wording import listed


@dataclass(frozen=True)
class Bundle:
    engine: Engine
    data: DataReport
    history: list[Epoch]
    report: Report
    results: Results
    planted: Planted | None = None
    learning: list[Frame] = field(default_factory=list)  # empty in an older model
    clips: Clips | None = None
    ranker: Ranker | None = None  # the interest output
    list_report: ListReport | None = None
    changes: Changes = field(default_factory=Changes)
    removed: Removed = field(default_factory=Removed)
    unchosen: tuple[str, ...] = ()  # for the migrations: settings that are newer than this model
    retired: dict[str, Any] = field(default_factory=dict)  # for the migrations: figures that reports no longer have
    mode: int = 0o777  # of a new folder for it, so that a copy of a private model is private too

    @cached_property
    def identity(self) -> str:
        """Of this very object, by which another process knows it again."""
        return uuid4().hex

    @cached_property
    def explainers(self) -> dict[str, Explainer]:
        """By name. A new output is one more entry here."""
        found: list[Explainer] = [RatingExplainer(self.engine)]
        if self.ranker:
            found += InterestExplainer(self.engine, self.ranker), PersonalExplainer(self.engine, self.ranker)
        return {one.about.name: one for one in found}

    @cached_property
    def orders(self) -> dict[str, Explainer]:
        """Those that a list can have, with the default first."""
        mixed: dict[str, Explainer] = {"mixed": MixedLists(self.engine, self.ranker)} if self.ranker else {}
        return mixed | dict(reversed(self.explainers.items()))

    def explainer(self, name: str | None) -> Explainer:
        return self._one_of(self.explainers, name or "rating", "--output")

    def order(self, name: str | None) -> Explainer:
        default = "mixed" if self.ranker else "rating"
        return self._one_of(self.orders, name or default, "--by")

    def _one_of(self, offered: dict[str, Explainer], name: str, option: str) -> Explainer:
        """`option` is named in the message."""
        if name in list(offered):
            return offered[name]
        if not self.ranker and name in ("mixed", "interest", "personal"):
            raise MPCNError("This model has no interest output. Use the rating, or train again with --interest.")
        raise MPCNError(f"{option} must be {listed(sorted(offered), 'or')}, not {name!r}.")

    def after(self, done: Update) -> "Bundle":
        """With this update in its history, unless it did nothing."""
        if not done.summary:
            return self
        return replace(self, changes=Changes(self.changes.final, (*self.changes.updates, done)))

    @property
    def kind(self) -> str:
        if self.engine.corpus.holds_out:
            return "This model is an experiment: it never uses its held-out reviews."
        return "This model uses every review. Its report was made before it took in the held-out ones."

    @property
    def truth(self) -> np.ndarray:
        """The ratings that `results` were judged against."""
        results = self.results
        return self.engine.corpus.rating[results.review] if results.rating is None else results.rating
