"""One user's rating of many items at once."""

from dataclasses import replace

import numpy as np

from mpcn.data.ragged import Ragged
from mpcn.data.sides import ITEM, USER
from mpcn.explain.scenario import Scenario
from mpcn.model.engine import chunks
from mpcn.model.trace import Batch


def _against(user: Scenario, items: np.ndarray) -> Batch:
    """This user's side, new reviews included, opposite each item's stored evidence."""
    engine, own = user.engine, user.batch()
    pairs = np.stack([np.full(len(items), user.pair[USER]), items], 1)
    width = max(user.width, engine.config.max_reviews)
    evidence = np.full((len(items), 2, width), -1)
    evidence[:, ITEM, : engine.config.max_reviews] = engine.index.evidence(pairs)[:, ITEM]
    batch = engine.batch(pairs, evidence)
    batch.slots[:, USER, : user.width] = np.where(own.slots[0, USER] > 0, own.slots[0, USER] + len(batch.tokens), 0)
    batch.offsets[:, USER] = own.offsets[0, USER]
    if engine.config.temperature > 0:
        noise = engine.noise(engine.corpus.pair_keys(pairs), user.keys[None], 0)
        batch.noise[:, USER, :, : user.width] = noise[:, USER]
    return replace(batch, tokens=Ragged.joined(batch.tokens, own.tokens))


def ratings_of(user: Scenario, items: np.ndarray) -> np.ndarray:
    """The unclipped rating of each item row by this user, new reviews included. `user` has no item."""
    scores = [user.engine.run(_against(user, items[chunk])).unclipped.numpy() for chunk in chunks(len(items))]
    return np.concatenate([np.zeros(0), *scores])
