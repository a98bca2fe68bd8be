"""A model's cleaned reviews with their split, for another tool."""

import warnings
from pathlib import Path

import numpy as np
import pandas as pd

from mpcn.data.sides import SIDES
from mpcn.data.split import ADDED
from mpcn.export.table import ROWS_AT_ONCE, formulas, to_csv
from mpcn.store.bundle import Bundle
from mpcn.store.files import output_file
from mpcn.wording import counted


def split_table(trained: Bundle) -> pd.DataFrame:
    corpus, parts = trained.engine.corpus, trained.tested_parts
    rows = np.flatnonzero(parts != ADDED)
    if later := len(corpus) - len(rows):
        warnings.warn(f"Left out, as no part of the split: {counted(later, 'review')} from updates.", stacklevel=3)
    if lost := trained.data.rows_kept - len(rows):
        warnings.warn(
            f"Updates have removed or replaced {counted(lost, 'review')} of the split, so this is no longer quite the "
            "data that the model was tested on, and its fingerprint differs.",
            stacklevel=3,
        )
    ids = {
        name: np.array(corpus.id_indexes[side].ids, object)[corpus.pairs[rows, side]] for side, name in enumerate(SIDES)
    }
    return pd.DataFrame(ids).assign(
        rating=corpus.rating[rows],
        text=pd.Series(corpus.text.take(rows), dtype="str"),
        time=pd.to_datetime(corpus.time[rows], unit="s").round("us"),
        split=np.array(["train", "valid", "test"])[parts[rows]],
    )


def write_split(table: pd.DataFrame, path: Path) -> None:
    """Ids stay exact, unlike in other exports, since the other tool's answers must come back under them."""
    if len(risky := pd.concat([formulas(table[side]) for side in SIDES])):
        warnings.warn(
            f"Some ids, such as {risky.iloc[0]!r}, begin as a formula does. They are written exactly, so import them "
            "as text if you open this file in a spreadsheet.",
            stacklevel=3,
        )
    table = table.assign(time=table["time"].map(pd.Timestamp.isoformat, na_action="ignore").astype(object))
    with output_file(path) as partial, partial.open("w", encoding="utf-8", newline="") as file:
        for first in range(0, len(table), ROWS_AT_ONCE):
            file.write(to_csv(table[first : first + ROWS_AT_ONCE], header=not first, exact=SIDES))
