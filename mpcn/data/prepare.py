"""From clean rows to a split, tokenized corpus."""

from dataclasses import dataclass

import msgspec
import numpy as np
import pandas as pd
import pyarrow as pa

from mpcn.config import Config
from mpcn.data.corpus import Corpus, IdIndex
from mpcn.data.hashing import mix
from mpcn.data.records import DataReport
from mpcn.data.sides import SIDES
from mpcn.data.split import PART_NAMES, TRAIN, Split, given_split, random_split, time_split
from mpcn.data.tokenizer import Tokenizer
from mpcn.errors import MPCNError
from mpcn.reading import Reviews

TOKENIZER_REVIEWS = 20_000


@dataclass(frozen=True)
class Prepared:
    corpus: Corpus
    tokenizer: Tokenizer
    report: DataReport


def sample(rows: np.ndarray, keys: np.ndarray, most: int) -> np.ndarray:
    """At most `most` of the rows, the same ones every time."""
    return rows if len(rows) <= most else np.sort(rows[np.argsort(mix(2, keys[rows]))[:most]])


def _split(table: pd.DataFrame, order: np.ndarray, users: np.ndarray, keys: np.ndarray, config: Config) -> Split:
    if "split" in table:
        return given_split(table["split"].to_numpy()[order], keys, config.split_seed)
    if config.split == "time":
        return time_split(users, table["time"].to_numpy()[order], keys, config.split_seed)
    return random_split(keys, config.split_seed)


def prepare(reviews: Reviews, config: Config) -> Prepared:
    table = reviews.table
    (users, user_ids), (items, item_ids) = (pd.factorize(table[side], sort=True) for side in SIDES)
    id_indexes = IdIndex.of(user_ids.tolist(), reviews.user_names), IdIndex.of(item_ids.tolist(), reviews.item_titles)
    # A fixed order, so that the order of the file's rows changes nothing.
    order = np.lexsort((items, users))
    pairs = np.stack([users, items], 1)[order].astype(np.int64)
    keys = mix(id_indexes[0].keys[pairs[:, 0]], id_indexes[1].keys[pairs[:, 1]])
    split = _split(table, order, pairs[:, 0], keys, config)

    rating = table["rating"].to_numpy(np.float64)[order]
    if np.ptp(rating[split.parts == TRAIN]) == 0:
        raise MPCNError("Every training review has the same rating, so there is nothing to learn. Give more reviews.")
    text = pa.chunked_array([pa.array(table["text"], pa.large_string()).take(order)])
    texts = pd.Series(text, dtype="str")
    written = np.flatnonzero((split.parts == TRAIN) & texts.str.contains(r"[\pL\pN\pS\pP]").to_numpy())
    if not len(written):
        raise MPCNError("No training review has any text. Check --text-col, or give reviews with text.")
    tokenizer = Tokenizer.train(texts.iloc[sample(written, keys, TOKENIZER_REVIEWS)].tolist(), config.vocabulary)
    tokens, lengths = tokenizer.encode(texts.array, config.max_tokens)

    dropped = np.stack(
        [id_index.rows(reviews.dropped[side]) for id_index, side in zip(id_indexes, SIDES, strict=True)], 1
    )
    dropped = np.unique(dropped[(dropped >= 0).all(1)], axis=0)
    time = table["time"].to_numpy(np.float64)[order]
    corpus = Corpus(id_indexes, pairs, rating, time, split.parts, text, tokens, dropped)
    report = reviews.report | {
        "split": {
            "kind": split.kind,
            "notes": list(split.notes),
            "fingerprint": corpus.fingerprint(),
            "sizes": {name: len(corpus.rows(part)) for part, name in enumerate(PART_NAMES)},
        },
        "token_limit": {
            "max_tokens": config.max_tokens,
            "median_tokens": float(np.median(lengths)),
            "reviews_cut": float(np.mean(lengths > config.max_tokens)),
            "tokens_cut": float(1 - len(tokens.values) / lengths.sum()),
        },
    }
    return Prepared(corpus, tokenizer, msgspec.convert(report, DataReport))
