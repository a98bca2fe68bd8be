"""The same weights on other reviews."""

import copy
from dataclasses import replace

import numpy as np
import torch

from mpcn.data.corpus import Corpus
from mpcn.data.offsets import Offsets
from mpcn.interest.ranker import Ranker
from mpcn.model.engine import Engine
from mpcn.report.records import Results
from mpcn.store.bundle import Bundle


def renumbered(pairs: np.ndarray, old: Corpus, new: Corpus) -> np.ndarray:
    """The old corpus's pairs in the rows of the new one, with -1 for an id that is gone."""
    return np.stack([new.id_indexes[side].rows(old.id_indexes[side].ids)[rows] for side, rows in enumerate(pairs.T)], 1)


def still_dropped(old: Corpus, new: Corpus) -> np.ndarray:
    dropped = renumbered(old.dropped, old, new)
    return dropped[(dropped >= 0).all(1)]


def _results(trained: Bundle, corpus: Corpus) -> Results:
    old = trained.engine.corpus
    rows = corpus.find(renumbered(old.pairs[trained.results.review], old, corpus))
    results = vars(replace(trained.results, review=rows, rating=trained.truth))
    return Results(**{name: column[rows >= 0] for name, column in results.items() if column is not None})


def rebuild(trained: Bundle, corpus: Corpus, split: np.ndarray) -> Bundle:
    """Offsets, evidence, taste, co-reviews, item text and today all follow the new corpus."""
    old, network = trained.engine, copy.deepcopy(trained.engine.network)
    users, items = corpus.id_indexes
    corpus = replace(corpus, id_indexes=(users.without_addresses(), items), fixed_scale=old.corpus.scale)
    bias = Offsets.fit(corpus, tuple(old.bias.shrinkage))
    # A model from before ranges works them out from validation reviews, which may now be gone.
    network.calibration.copy_(torch.from_numpy(old.calibration))
    if old.config.offsets:  # they are measured from the mean, so the two move together
        network.mean.fill_(bias.mean)
    engine = Engine.of(old.tokenizer, bias, network)
    ranker = Ranker.of(engine.index, trained.ranker.words, trained.ranker.scorer) if trained.ranker else None
    return replace(trained, engine=engine, ranker=ranker, results=_results(trained, corpus), split=split)
