"""Ids and review texts, tidied of what scraping and saving add to them and nothing more."""

import re
import unicodedata
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from mpcn.errors import MPCNError
from mpcn.reading import limits
from mpcn.reading.markup import plain_text
from mpcn.reading.raw import BATCH_ROWS, cell_text, text_array

# What a spreadsheet would run. A signed number, such as the id -7, is no formula.
FORMULA = re.compile(r"^(?![+-]\d+(?:\.\d+)?\Z)(?=[\t\r]|'*\s*[=+\-@＝＋－＠])")
_INVISIBLE_EDGES = re.compile(r"^[\s\u200b\u200e\u200f\ufeff]+|[\s\u200b\u200e\u200f\ufeff]+$")


def clean_ids(cells: pd.Series) -> pd.Series:
    """Ids stay text, in their own case: 007 is not 7, and NA is a name."""
    codes, distinct = pd.factorize(cells)
    ids = [
        text.strip() if text.isascii() else _INVISIBLE_EDGES.sub("", unicodedata.normalize("NFC", text))
        for text in distinct.tolist()
    ]
    # Our own CSV files put an apostrophe before what a spreadsheet would run.
    ids = [text[1:] if text[:1] == "'" and FORMULA.match(text[1:]) else text for text in ids]
    return pd.Series(pd.array(ids, dtype="str").take(codes), index=cells.index)


def clean_id_list(values: Iterable[Any]) -> list[str]:
    """What the reader makes of these ids in a file or DataFrame: " ann " is "ann", 7.0 is "7", and None is ""."""
    if isinstance(values, str | bytes):
        values = [values]  # one id, not a list of its letters
    elif isinstance(values, pd.Series | pd.Index) and values.dtype == "float32":
        values = values.to_numpy()  # iterating would widen 4.1 to 4.099999904632568
    return clean_ids(pd.Series(text_array([cell_text(value) for value in values]))).tolist()


def join_texts(bodies: pd.Series, headlines: pd.Series | None) -> tuple[pd.Series, np.ndarray]:
    """Each review's whole text, and a key that texts share if they differ only in case and spacing (0 if empty)."""
    chunks, keys = [], np.zeros(len(bodies), np.int64)
    for start in range(0, len(bodies), BATCH_ROWS):
        rows = slice(start, start + BATCH_ROWS)
        texts = bodies.iloc[rows].tolist()
        if headlines is not None:
            pairs = zip(headlines.iloc[rows].tolist(), texts, strict=True)
            texts = [f"{headline.strip()}\n{text.strip()}" for headline, text in pairs]
        texts = [_tidy(text) for text in texts]
        if len(longest := max(texts, key=len)) > limits.MAX_REVIEW_CHARS:
            raise MPCNError(
                f"The review in row {bodies.index[start + texts.index(longest)]:,} has {len(longest):,} characters, "
                f"over the limit of {limits.MAX_REVIEW_CHARS:,}. Shorten it, or look for an unclosed quote there."
            )
        # Keys are compared within one author only, so 64 bits do, and spare a second copy of every text.
        keys[rows] = [hash(folded(text)) if text else 0 for text in texts]
        chunks.append(pd.Series(text_array(texts), bodies.index[rows]))
    return pd.concat(chunks), keys


def _tidy(text: str) -> str:
    text = plain_text(text).replace("\r\n", "\n").replace("\r", "\n").replace("\0", "")
    return unicodedata.normalize("NFC", text).strip()


def folded(text: str) -> str:
    text = text.casefold().replace("\n", " ")
    # Splitting into words is the slowest step of reading, and most texts have only single spaces already.
    return text if text.isprintable() and "  " not in text else " ".join(text.split())
