"""A trained model around other reviews. Adding reviews and taking them out both end in `rebuild`."""

import copy
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import torch

from mpcn.data.corpus import Corpus, IdIndex
from mpcn.data.offsets import Offsets
from mpcn.data.split import TRAIN
from mpcn.interest.ranker import Ranker
from mpcn.model.engine import Engine
from mpcn.reading.scales import widened
from mpcn.report.records import Results
from mpcn.store.bundle import Bundle


def _renumbered(pairs: np.ndarray, old: Corpus, new: tuple[IdIndex, IdIndex]) -> np.ndarray:
    """The old corpus's pairs in the rows of the new ids, with -1 for an id that is gone in that very spelling."""
    moves = (pd.Index(now.ids).get_indexer(was.ids) for was, now in zip(old.id_indexes, new, strict=True))
    return np.stack([moved[rows] for moved, rows in zip(moves, pairs.T, strict=True)], 1).astype(np.int64)


def with_ids(old: Corpus, id_indexes: tuple[IdIndex, IdIndex]) -> Corpus:
    pairs, dropped = (_renumbered(each, old, id_indexes) for each in (old.pairs, old.dropped))
    return replace(old, id_indexes=id_indexes, pairs=pairs, dropped=dropped[(dropped >= 0).all(1)])


def only(corpus: Corpus, rows: np.ndarray) -> Corpus:
    columns = {name: getattr(corpus, name)[rows] for name in ("pairs", "rating", "time", "part")}
    text = pa.chunked_array([corpus.text.take(rows).combine_chunks()])
    return replace(corpus, text=text, tokens=corpus.tokens.take(rows), **columns)


def _results(trained: Bundle, corpus: Corpus) -> Results:
    old = trained.engine.corpus
    rows = corpus.find(_renumbered(old.pairs[trained.results.review], old, corpus.id_indexes))
    results = vars(replace(trained.results, review=rows, rating=trained.truth))
    return Results(**{name: column[rows >= 0] for name, column in results.items() if column is not None})


def rebuild(trained: Bundle, corpus: Corpus, split: np.ndarray) -> Bundle:
    """The scale, offsets, evidence, taste, co-reviews, item text and today all follow the new corpus."""
    old, network = trained.engine, copy.deepcopy(trained.engine.network)
    users, items = corpus.id_indexes
    scale = widened(old.corpus.scale, corpus.rating[corpus.part == TRAIN], trained.data.reading.get("top"))
    network.scale.copy_(torch.tensor(scale))
    corpus = replace(corpus, id_indexes=(users.without_addresses(), items), fixed_scale=scale, split=split)
    bias = Offsets.fit(corpus, tuple(old.bias.shrinkage))
    if old.config.offsets:  # they are measured from the mean, so the two move together
        network.mean.fill_(bias.mean)
    engine = Engine.of(old.tokenizer, bias, network)
    ranker = Ranker.of(engine.index, trained.ranker.words, trained.ranker.formula) if trained.ranker else None
    return replace(trained, engine=engine, ranker=ranker, results=_results(trained, corpus))
