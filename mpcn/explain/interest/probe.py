"""Interest for many pairs that have no training review of their own, at many temperatures and draws."""

from collections.abc import Iterator

import numpy as np

from mpcn.data.sides import ITEM, USER
from mpcn.explain.interest.about import TERMS
from mpcn.explain.interest.passes import by_row, item_parts, run
from mpcn.explain.interest.signals import stored_users
from mpcn.explain.parts import Probed
from mpcn.interest.ranker import Ranker
from mpcn.model.engine import Engine, chunks


def unreviewed(
    engine: Engine, ranker: Ranker, pairs: np.ndarray, places: np.ndarray, runs: list[tuple[float, int]], personal: bool
) -> Iterator[Probed]:
    corpus, config = engine.corpus, engine.config
    heat, draws = np.array(runs).T
    for chunk in chunks(len(places)):
        part = pairs[places[chunk]]
        users, owners = np.unique(part[:, USER], return_inverse=True)
        keys = corpus.keys[ranker.index.evidence(part)]
        ratings = engine.predict(part) if ranker.scorer.rating else np.zeros(len(part))
        picks, terms = (
            np.zeros((len(runs), len(part), config.pointers), int),
            np.zeros((len(runs), len(part), len(TERMS))),
        )
        logits, usual = np.full((len(part), 1, config.max_reviews), -np.inf), np.zeros(len(part))
        for owner, user in enumerate(stored_users(engine, ranker, users)):
            rows = len(user.evidence)
            for at in np.flatnonzero(owners == owner):
                noise = engine.noise(corpus.pair_keys(part[[at]]), keys[[at]], draws.astype(int))[:, USER, :, :rows]
                signals = user.history.signals[:, :, part[at, ITEM]]
                trace = run(user, signals, heat[:, None, None] * noise, np.full(config.pointers, -1))
                picks[:, at], terms[:, at], usual[at] = trace.picks, by_row(user, trace).sum(-1), user.usual_rating
                logits[at, 0, :rows] = np.where(user.history.supporting, trace.logits, -np.inf)
        own = item_parts(ranker.scorer, list(ranker.item_points[:, part[:, ITEM]]), ratings - usual, personal)
        for (temperature, draw), picked, values in zip(runs, picks, terms, strict=True):
            parts = dict(zip(TERMS, values.T, strict=True)) | own
            yield Probed(
                places[chunk], temperature, draw, np.sum(list(parts.values()), 0), picked[:, None], logits, parts
            )
