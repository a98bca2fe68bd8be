"""The themes of an item or a user."""

from collections import defaultdict
from typing import Any

import numpy as np

from mpcn.data.sentences import sentences
from mpcn.data.sides import ITEM, USER
from mpcn.errors import MPCNError
from mpcn.explain.topics import topic
from mpcn.model.engine import Engine
from mpcn.themes.records import Theme, Themes


class ThemeFinder:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    def themes(self, item: Any, user: Any) -> Themes:
        if (item is None) == (user is None):
            raise MPCNError("Themes belong to one item or one user. Give either an item or a user.")
        engine, corpus = self._engine, self._engine.corpus
        side = USER if item is None else ITEM
        pair = np.full(2, -1)
        pair[side] = row = corpus.known(side, user if item is None else item)
        reviews = engine.index.eligible(pair, side)[:100]
        groups: list[dict[str, list[str]]] = [defaultdict(list), defaultdict(list)]
        for rating, text in zip(corpus.rating[reviews], corpus.texts(reviews), strict=True):
            for start, end in sentences(text)[:1]:
                groups[int(rating < engine.bias.mean)][topic(engine, text)].append(text[start:end])
        praised, criticised = (
            [Theme(name, name.split(", "), len(group[name]), group[name][:3]) for name in group] for group in groups
        )
        roster = corpus.rosters[side]
        return Themes(roster.ids[row], roster.name(row), praised, criticised)
