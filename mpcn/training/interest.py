"""Fit interest and judge it. None of this needs the network."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from msgspec.structs import replace as changed

from mpcn.config import Config
from mpcn.data.corpus import Corpus
from mpcn.interest.fitting import fit_ranker
from mpcn.interest.ranker import Ranker
from mpcn.interest.words import Reader, Words
from mpcn.report.forecast import forecast
from mpcn.report.ranking import ranking
from mpcn.report.ranking_verdict import interest_verdict
from mpcn.store.bundle import Bundle


@dataclass(frozen=True)
class Fitted:
    """Without the corpus, so that it travels lightly between processes."""

    parts: tuple[Any, ...]  # of the ranker, after its index
    report: dict[str, Any]
    place: np.ndarray  # of each judged review's item

    def joined_to(self, trained: Bundle) -> Bundle:
        report, results = changed(trained.report, **self.report), replace(trained.results, place=self.place)
        return replace(trained, ranker=Ranker(trained.engine.index, *self.parts), report=report, results=results)


def fit_interest(corpus: Corpus, config: Config, final: bool) -> Fitted | None:
    """With `final`, the ranker that is kept is fitted again on every review."""
    if not config.interest:
        return None
    reader = Reader()
    ahead = forecast(corpus, config, reader)
    ranker = fit_ranker(corpus, config, reader)
    ranked, place = ranking(ranker, corpus.judged)
    if final:
        del ranker
        ranker = fit_ranker(corpus.all_in_training(), config, reader)
    parts = Words(ranker.words.names, ranker.words.weights), ranker.item_text, ranker.scorer
    return Fitted(
        parts, {"ranking": ranked, "forecast": ahead, "interest_verdict": interest_verdict(ranked, ahead)}, place
    )
