"""A trained model around other reviews. Adding reviews and taking them out both end in `rebuild`."""

import copy
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import torch

from mpcn.data.corpus import Corpus, IdIndex
from mpcn.data.split import ADDED, TRAIN
from mpcn.guided.engine import Engine
from mpcn.guided.offsets import Offsets
from mpcn.interest.ranker import Ranker
from mpcn.reading.scales import widened
from mpcn.report.learning import Clips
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


def _rows_now(reviews: np.ndarray, old: Corpus, new: Corpus) -> np.ndarray:
    """The old corpus's reviews as rows of the new one, or -1."""
    return new.find(_renumbered(old.pairs[reviews], old, new.id_indexes))


def _results(trained: Bundle, corpus: Corpus) -> Results:
    rows = _rows_now(trained.results.review, trained.engine.corpus, corpus)
    results = vars(replace(trained.results, review=rows, rating=trained.truth))
    return Results(**{name: column[rows >= 0] for name, column in results.items() if column is not None})


def _clips(trained: Bundle, corpus: Corpus) -> Clips | None:
    """A clip goes whole if any of its reviews is removed or replaced, since each shapes the other side's bars."""
    clips = trained.clips
    if clips is None:
        return None
    before = np.column_stack([clips.review, *clips.evidence.swapaxes(0, 1)])
    now = _rows_now(before.ravel(), trained.engine.corpus, corpus).reshape(before.shape)
    unchanged = (now >= 0) & (corpus.tested_parts[now] != ADDED)
    is_padding = before < 0
    now[is_padding] = -1
    moved = replace(clips, review=now[:, 0], evidence=now[:, 1:].reshape(clips.evidence.shape))
    return moved.only((unchanged | is_padding).all(1))


def rebuild(trained: Bundle, corpus: Corpus, split: np.ndarray) -> Bundle:
    """The scale, offsets, evidence, taste, co-reviews, item text and today all follow the new corpus."""
    old = trained.engine
    network = copy.deepcopy(trained.engine.network)
    users, items = corpus.id_indexes
    scale = widened(old.corpus.scale, corpus.rating[corpus.part == TRAIN], trained.data.reading.get("top"))
    network.scale.copy_(torch.tensor(scale))
    corpus = replace(corpus, id_indexes=(users.without_addresses(), items), fixed_scale=scale, split=split)
    bias = Offsets.fit(corpus, tuple(old.bias.shrinkage))
    if old.config.offsets:  # they are measured from the mean, so the two move together
        network.mean.fill_(bias.mean)
    engine = Engine.of(old.tokenizer, bias, network)
    ranker = Ranker.of(engine.index, trained.ranker.words, trained.ranker.formula) if trained.ranker else None
    return replace(
        trained, engine=engine, ranker=ranker, results=_results(trained, corpus), clips=_clips(trained, corpus)
    )
