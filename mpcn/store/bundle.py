"""Everything that a model folder holds."""

from dataclasses import dataclass, field

import numpy as np

from mpcn.data.changes import Changes
from mpcn.data.planted import Planted
from mpcn.data.records import DataReport
from mpcn.data.removed import Removed
from mpcn.interest.ranker import Ranker
from mpcn.model.engine import Engine
from mpcn.report.records import Epoch, Report, Results


@dataclass(frozen=True)
class Bundle:
    engine: Engine
    data: DataReport
    history: list[Epoch]
    report: Report
    results: Results
    planted: Planted | None = None
    ranker: Ranker | None = None  # the interest output
    changes: Changes = field(default_factory=Changes)
    split: np.ndarray | None = None  # each review's part when the report was made, if it may differ now
    removed: Removed = field(default_factory=Removed)
    unchosen: tuple[str, ...] = ()  # settings that are newer than this model, so that nobody chose their values
    mode: int = 0o777  # of a new folder for it, so that a copy of a private model is private too

    @property
    def tested_parts(self) -> np.ndarray:
        return self.engine.corpus.part if self.split is None else self.split

    @property
    def truth(self) -> np.ndarray:
        """The ratings that `results` were judged against."""
        results = self.results
        return self.engine.corpus.rating[results.review] if results.rating is None else results.rating
