"""The whole report, computed once when training ends."""

from typing import Any

import numpy as np

from mpcn.data.hashing import mix
from mpcn.data.planted import Planted
from mpcn.data.split import PART_NAMES
from mpcn.engine import Engine
from mpcn.report import behaviour, faithfulness
from mpcn.report.accuracy import accuracy, judge
from mpcn.report.verdict import verdict

PROBED_PAIRS = 2000  # errors use every held-out pair; the slower tests use this many


def _probed(engine: Engine) -> np.ndarray:
    """Shuffled, so that any first part is a fair sample too."""
    judged = engine.corpus.judged
    return judged[np.argsort(mix(3, engine.corpus.keys[judged]))[:PROBED_PAIRS]]


def build_report(engine: Engine) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    """The report, and the result for each judged review."""
    corpus, results, probed = engine.corpus, judge(engine), _probed(engine)
    picks = behaviour.Picks(engine, probed)
    report = {"part": PART_NAMES[corpus.part[probed[0]]], "probed_pairs": len(probed)} | accuracy(engine, results)
    report["faithfulness"] = {
        "pointers": faithfulness.replaced_pointers(engine, probed),
        "reviews": faithfulness.erased_reviews(engine, probed),
        "words": faithfulness.erased_words(engine, probed),
    }
    report["relevance"] = behaviour.relevance(picks)
    report["habits"] = behaviour.habits(picks)
    return {"verdict": verdict(report, corpus.scale)} | report, results


def score_planted(engine: Engine, planted: Planted) -> dict[str, Any]:
    return behaviour.planted_scores(behaviour.Picks(engine, _probed(engine)), planted)
