"""The rating's report, computed once when training ends."""

import numpy as np
from msgspec.structs import asdict

from mpcn.data.hashing import mix
from mpcn.data.planted import Planted
from mpcn.data.split import PART_NAMES
from mpcn.model.engine import Engine
from mpcn.report import behaviour, faithfulness
from mpcn.report.accuracy import accuracy, judge
from mpcn.report.records import Faithfulness, Measures, PlantedScore, Report, Results
from mpcn.report.verdict import verdict

PROBED_PAIRS = 2000  # errors use every held-out pair; the slower tests use this many


def probed(engine: Engine, judged: np.ndarray | None = None, most: int = PROBED_PAIRS) -> np.ndarray:
    """Shuffled, so that any first part is a fair sample too."""
    judged = engine.corpus.judged if judged is None else judged
    return judged[np.argsort(mix(3, engine.corpus.keys[judged]))[:most]]


def build_report(engine: Engine) -> tuple[Report, Results]:
    corpus, results, sample = engine.corpus, judge(engine), probed(engine)
    picks = behaviour.Picks(engine, sample)
    measures = Measures(
        **asdict(accuracy(engine, results)),
        part=PART_NAMES[corpus.part[sample[0]]],
        probed_pairs=len(sample),
        faithfulness=Faithfulness(
            faithfulness.replaced_pointers(engine, sample),
            faithfulness.erased_reviews(engine, sample),
            faithfulness.erased_words(picks),
        ),
        relevance=behaviour.relevance(picks),
        habits=behaviour.habits(picks),
    )
    return Report(**asdict(measures), verdict=verdict(measures, corpus.scale)), results


def score_planted(engine: Engine, planted: Planted) -> dict[str, PlantedScore]:
    return behaviour.planted_scores(behaviour.Picks(engine, probed(engine)), planted)
