"""A stored model as the input of a new training run."""

from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd

from mpcn.config import Config
from mpcn.data.corpus import Corpus
from mpcn.data.removed import Removed
from mpcn.data.sides import ITEM, SIDES, USER
from mpcn.errors import MPCNError, flag
from mpcn.reading import ReadOptions, Reviews
from mpcn.store.bundle import Bundle


def config_of(stored: Bundle, reading: ReadOptions, given: dict[str, Any]) -> Config:
    """Its recipe and what was changed in that. A setting that is newer than the model takes today's default."""
    if options := [name for name, value in vars(reading).items() if value is not getattr(ReadOptions, name)]:
        raise MPCNError(
            f"{flag(options[0])} is for reading a file, and a model's reviews have been "
            "read. Leave it out. To change the reviews or the catalogue, run `mpcn update` first."
        )
    old = stored.engine.config
    usual = asdict(Config.of(recipe=old.recipe))
    changed = {name: value for name, value in asdict(old).items() if value != usual[name]}
    chosen = {name: value for name, value in changed.items() if name not in stored.unchosen}
    return Config.of(**{"recipe": old.recipe} | chosen | given)


def _ids(corpus: Corpus, pairs: np.ndarray) -> pd.DataFrame:
    ids = (np.array(index.ids, object)[rows] for index, rows in zip(corpus.id_indexes, pairs.T, strict=True))
    return pd.DataFrame(dict(zip(SIDES, ids, strict=True)), dtype="str")


def reviews_of(stored: Bundle, removed: Removed, keep_split: bool) -> Reviews:
    """With `keep_split`, a split that came from a column stays, and reviews from updates join its training part."""
    corpus = stored.engine.corpus
    table = _ids(corpus, corpus.pairs).assign(
        rating=corpus.rating, text=pd.Series(corpus.text, dtype="str"), time=corpus.time
    )
    if keep_split and stored.data.split.kind == "given":
        table["split"] = np.array(["train", "valid", "test", "train"])[stored.tested_parts]
    table = table[~removed.holds(corpus.id_indexes[USER].ids)[corpus.pairs[:, USER]]]
    names, titles = (dict(zip(index.ids, index.table["name"].to_pylist(), strict=True)) for index in corpus.id_indexes)
    return Reviews.of(
        table, stored.data, titles, names, _ids(corpus, corpus.dropped), corpus.id_indexes[ITEM].catalogue
    )
