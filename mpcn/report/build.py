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


def probed(engine: Engine) -> np.ndarray:
    """Shuffled, so that any first part is a fair sample too."""
    judged = engine.corpus.judged
    return judged[np.argsort(mix(3, engine.corpus.keys[judged]))[:PROBED_PAIRS]]


def build_report(engine: Engine) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    """The report, and the result for each judged review."""
    corpus, results, sample = engine.corpus, judge(engine), probed(engine)
    picks = behaviour.Picks(engine, sample)
    report = {"part": PART_NAMES[corpus.part[sample[0]]], "probed_pairs": len(sample)} | accuracy(engine, results)
    report["faithfulness"] = {
        "pointers": faithfulness.replaced_pointers(engine, sample),
        "reviews": faithfulness.erased_reviews(engine, sample),
        "words": faithfulness.erased_words(engine, sample),
    }
    report["relevance"] = behaviour.relevance(picks)
    report["habits"] = behaviour.habits(picks)
    return {"verdict": verdict(report, corpus.scale)} | report, results


def score_planted(engine: Engine, planted: Planted) -> dict[str, Any]:
    return behaviour.planted_scores(behaviour.Picks(engine, probed(engine)), planted)
