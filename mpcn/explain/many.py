"""One user's rating of many items at once."""

from dataclasses import replace

import numpy as np

from mpcn.data.sides import ITEM, USER
from mpcn.explain.scenario import Scenario
from mpcn.model.engine import chunks
from mpcn.model.trace import Batch
from mpcn.ragged import Ragged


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
    if engine.taste:
        sums, (totals, counts) = engine.taste.sums(pairs), engine.bias.sums(pairs)
        sums[:, USER], totals[:, USER], counts[:, USER] = user.taste_sums[USER], user.totals[USER], user.counts[USER]
        batch.taste[:] = engine.taste.terms(sums, totals, counts)
    if engine.config.temperature > 0:
        noise = engine.noise(engine.corpus.pair_keys(pairs), user.keys[None], 0)
        batch.noise[:, USER, :, : user.width] = noise[:, USER]
    return replace(batch, tokens=Ragged.joined(batch.tokens, own.tokens))


def ratings_of(user: Scenario, items: np.ndarray) -> np.ndarray:
    """The unclipped rating of each item row by this user, new reviews included. `user` has no item."""
    engine = user.engine
    scores = [engine.run(_against(user, items[chunk])).unclipped.numpy() for chunk in chunks(len(items))]
    ratings = np.concatenate([np.zeros(0), *scores])
    # A pair's own review must leave the user's side, so an item that is already reviewed needs a pass of its own.
    reviewed = engine.corpus.pairs[engine.index.eligible(user.pair, USER), ITEM]
    for place in np.flatnonzero(np.isin(items, reviewed)):
        pair = user.but(engine.corpus.id_indexes[ITEM].ids[items[place]])
        ratings[place] = engine.run(pair.batch()).unclipped.item()
    return ratings
