"""Everything that a model folder holds."""

from dataclasses import dataclass

from mpcn.data.planted import Planted
from mpcn.data.records import DataReport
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
