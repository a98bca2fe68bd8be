"""What a run trains on and with which settings, whether it starts from a file or from a stored model."""

from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from mpcn.config import Config
from mpcn.data import SIDES, USER
from mpcn.data.corpus import Corpus
from mpcn.data.removed import Removed
from mpcn.errors import MPCNError, flag
from mpcn.guided import custom
from mpcn.guided.network import Network
from mpcn.reading.cleaning import Ledger, drop_repeated_pairs
from mpcn.reading.options import ReadOptions
from mpcn.reading.people import one_spelling
from mpcn.reading.reviews import Reviews, read_reviews
from mpcn.store import library, migrations, opening
from mpcn.store.bundle import Bundle
from mpcn.store.files import MANIFEST
from mpcn.store.removing import are_removed


@dataclass(frozen=True)
class Plan:
    config: Config
    network: type[Network]
    final: bool  # in the end, every review is evidence
    removed: Removed
    mode: int = Bundle.mode


def settings_of(options: dict[str, Any]) -> tuple[ReadOptions, dict[str, Any]]:
    """The reading options, and the settings of the model."""
    reading = {field.name: options[field.name] for field in fields(ReadOptions) if field.name in options}
    return ReadOptions(**reading), {name: value for name, value in options.items() if name not in reading}


def _ids(corpus: Corpus, pairs: np.ndarray) -> pd.DataFrame:
    ids = (np.array(index.ids, object)[rows] for index, rows in zip(corpus.id_indexes, pairs.T, strict=True))
    return pd.DataFrame(dict(zip(SIDES, ids, strict=True)), dtype="str")


def reviews_of(stored: Bundle, removed: Removed, keep_split: bool) -> Reviews:
    """With `keep_split`, a split that came from a column stays, and reviews from updates join its training part."""
    corpus = stored.engine.corpus
    users, items = corpus.id_indexes
    text = pd.Series(corpus.text, dtype="str")
    table = _ids(corpus, corpus.pairs).assign(rating=corpus.rating, text=text, time=corpus.time)
    if keep_split and stored.data.split.kind == "given":
        table["split"] = np.array(["train", "valid", "test", "train"])[corpus.tested_parts]
    table = table[~are_removed(users, removed)[corpus.pairs[:, USER]]]
    # An update does not join two users whom the model has, though their addresses may differ only in letter case.
    table = drop_repeated_pairs(table.assign(user=one_spelling(table["user"], (), [])), Ledger())
    reviews = Reviews.of(table, stored.data, items.names, users.names, _ids(corpus, corpus.dropped), items.catalogue)
    return replace(reviews, shared_ids=users.shared_ids)


class Request:
    """A caller's options. Making one checks them, so that a slip is found before any file is read."""

    def __init__(self, options: dict[str, Any], final: bool) -> None:
        self._reading, self._settings = settings_of(options)
        self._networks = custom.classes(self._settings.pop("network", None))
        self._config = Config.of(**self._settings)
        self._final = final

    def planned(self, source: Any, removed: Removed) -> tuple[Reviews, Plan]:
        """`source` is a file, a DataFrame, reviews that have been read, or a model. The `removed` users stay out."""
        if isinstance(source, str | Path) and (library.folder_of(source) / MANIFEST).exists():
            source = opening.load(library.folder_of(source), self._networks, afresh=True)
        if isinstance(source, Bundle):
            return self._afresh(source, removed.joined(source.removed))
        if not isinstance(source, Reviews):
            source = read_reviews(source, self._reading, skip_users=removed.holds)
        final = self._final or not self._is_experiment(self._config, source)
        return source, Plan(self._config, self._network(Network), final, removed)

    def _network(self, otherwise: type[Network]) -> type[Network]:
        return self._networks[-1] if self._networks else otherwise

    def _is_experiment(self, config: Config, reviews: Reviews) -> bool:
        """Whoever gives a split, or a published recipe, wants the held-out reviews kept out for good."""
        has_split = "split" in self._settings or "split" in reviews.table or config.split != "time"
        return has_split or config.recipe != "guided"

    def _afresh(self, stored: Bundle, removed: Removed) -> tuple[Reviews, Plan]:
        given = [name for name, value in vars(self._reading).items() if value is not getattr(ReadOptions, name)]
        if given:
            raise MPCNError(
                f"{flag(given[0])} is for reading a file, and a model's reviews have been "
                "read. Leave it out. To change the reviews or the catalogue, run `mpcn update` first."
            )
        recipe = stored.engine.config.recipe
        config = Config.of(**{"recipe": recipe} | migrations.chosen_settings(stored) | self._settings)
        has_new_split = "split" in self._settings
        reviews = reviews_of(stored, removed, keep_split=not has_new_split)

        # A model that uses every review goes on doing so, unless a new split or recipe asks for an experiment.
        stays_final = not stored.engine.corpus.holds_out and not has_new_split and config.recipe == recipe
        is_experiment = self._is_experiment(config, reviews) or migrations.was_meant_as_an_experiment(stored)
        final = self._final or stays_final or not is_experiment
        return reviews, Plan(config, self._network(type(stored.engine.network)), final, removed, stored.mode)
