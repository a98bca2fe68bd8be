"""From clean rows to a split, tokenized corpus."""

from dataclasses import dataclass, replace

import msgspec
import numpy as np
import pandas as pd
import pyarrow as pa

from mpcn.config import Config
from mpcn.data import SIDES, USER
from mpcn.data.corpus import Corpus, IdIndex
from mpcn.data.hashing import mix
from mpcn.data.split import ADDED, PART_NAMES, TRAIN, Split, given_split, random_split, time_split
from mpcn.data.summary import DataReport
from mpcn.data.tokenizer import Tokenizer
from mpcn.errors import MPCNError
from mpcn.ragged import Ragged, starts_of
from mpcn.reading.reviews import Reviews
from mpcn.reading.variants import described

TOKENIZER_REVIEWS = 20_000  # enough for a vocabulary; more only take longer
VISIBLE = r"[\pL\pN\pS\pP]"  # a letter, a digit, a symbol or punctuation


@dataclass(frozen=True)
class Prepared:
    corpus: Corpus
    tokenizer: Tokenizer
    report: DataReport


def sample(rows: np.ndarray, keys: np.ndarray, most: int) -> np.ndarray:
    """At most `most` of the rows, the same ones every time."""
    if len(rows) <= most:
        return rows
    shuffled = rows[np.argsort(mix(2, keys[rows]))]
    return np.sort(shuffled[:most])


def _split(table: pd.DataFrame, corpus: Corpus, config: Config) -> Split:
    if "split" in table:
        return given_split(table["split"].to_numpy(), corpus.keys, config.split_seed)
    if config.split == "time":
        return time_split(corpus.pairs[:, USER], corpus.time, corpus.keys, config.split_seed)
    return random_split(corpus.keys, config.split_seed)


def assemble(reviews: Reviews) -> tuple[Corpus, np.ndarray]:
    """All in training, and with one blank token for each text. Also each review's row in the table."""
    table = reviews.table
    users = sorted(table["user"].unique())
    items = sorted({*table["item"].unique(), *described(reviews.catalogue)})
    id_indexes = (
        IdIndex.of_users(users, reviews.user_names, reviews.shared_ids),
        IdIndex.of(items, reviews.item_titles, reviews.catalogue),
    )

    def rows(of: pd.DataFrame) -> np.ndarray:
        found = [pd.Index(ids.ids).get_indexer(of[side]) for ids, side in zip(id_indexes, SIDES, strict=True)]
        return np.stack(found, 1)

    pairs = rows(table).astype(np.int64)
    dropped = rows(reviews.dropped).astype(np.int64)
    order = np.lexsort(pairs.T[::-1])  # a fixed order, so that the order of the file's rows changes nothing
    text = pa.chunked_array([pa.array(table["text"], pa.large_string()).take(order)])
    starts = starts_of(table["text"].ne("").to_numpy()[order])
    rating = table["rating"].to_numpy(np.float64)[order]
    time = table["time"].to_numpy(np.float64)[order]
    tokens = Ragged(np.zeros(starts[-1], np.uint16), starts)
    dropped = np.unique(dropped[(dropped >= 0).all(1)], axis=0)
    part = np.full(len(order), TRAIN, np.int8)
    return Corpus(id_indexes, pairs[order], rating, time, part, text, tokens, dropped), order


def prepare(reviews: Reviews, config: Config) -> Prepared:
    corpus, order = assemble(reviews)
    split = _split(reviews.table.filter(["split"]).iloc[order], corpus, config)
    if np.ptp(corpus.rating[split.parts == TRAIN]) == 0:
        raise MPCNError("Every training review has the same rating, so there is nothing to learn. Give more reviews.")
    texts = pd.Series(corpus.text, dtype="str")
    has_text = texts.str.contains(VISIBLE).to_numpy()
    written = np.flatnonzero(has_text & (split.parts == TRAIN))
    if not len(written):
        raise MPCNError("No training review has any text. Check --text-col, or give reviews with text.")
    sampled = sample(written, corpus.keys, TOKENIZER_REVIEWS)
    tokenizer = Tokenizer.train(texts.iloc[sampled].tolist(), corpus.authors[sampled], config.vocabulary)
    tokens, lengths = tokenizer.encode(texts.array, config.max_tokens)
    corpus = replace(corpus, part=split.parts, tokens=tokens)
    report = reviews.report | {
        "split": {
            "kind": split.kind,
            "notes": list(split.notes),
            "fingerprint": corpus.fingerprint(),
            "sizes": {name: len(corpus.rows(part)) for part, name in enumerate(PART_NAMES[:ADDED])},
        },
        "token_limit": {
            "max_tokens": config.max_tokens,
            "median_tokens": float(np.median(lengths)),
            "reviews_cut": float(np.mean(lengths > config.max_tokens)),
            "tokens_cut": float(1 - len(tokens.values) / lengths.sum()),
        },
    }
    return Prepared(corpus, tokenizer, msgspec.convert(report, DataReport))
