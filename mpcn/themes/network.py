"""The figures that are the model's own: what a theme adds to a prediction."""

from dataclasses import replace

import numpy as np

from mpcn.model.engine import Engine
from mpcn.ragged import Ragged
from mpcn.themes.mentions import Passage
from mpcn.themes.records import Span

PARTNERS = 16  # users, or items, that a theme's effect is averaged over


def others(engine: Engine, side: int, row: int, count: int) -> np.ndarray:
    """[pair, side]: one party with a fixed sample of the other side's, among those that have training reviews."""
    active = np.flatnonzero(engine.bias.counts[1 - side][:-1])
    keys = engine.corpus.id_indexes[1 - side].keys[active]
    sampled = np.sort(active[np.argpartition(keys, min(count, len(keys)) - 1)[:count]])
    pairs = np.full((len(sampled), 2), row)
    pairs[:, 1 - side] = sampled
    return pairs


def without(passage: Passage, places: np.ndarray) -> dict[int, str]:
    """The texts that hold these places, without the sentences that do."""
    texts: dict[int, str] = {}
    for review, start, end in passage.spans[np.unique(passage.stream.owner[places])[::-1]].tolist():
        text = texts.get(review, passage.texts[review])
        texts[review] = text[:start] + text[end:]
    return texts


class Deletions:
    """Predicts again with some of one party's reviews rewritten. Offsets and taste terms stay as they were."""

    def __init__(self, engine: Engine, side: int, row: int) -> None:
        pairs = others(engine, side, row, PARTNERS)
        self._engine, self._side = engine, side
        self._evidence, self._batch = engine.index.evidence(pairs)[:, side], engine.batch(pairs)
        self._ratings = engine.run(self._batch).rating.numpy()

    def effect(self, texts: dict[int, str]) -> Span | None:
        """`texts` go by corpus row. None where the network would read just what it read before."""
        engine, batch = self._engine, self._batch
        reviews = [review for review in texts if review in self._evidence]
        tokens, _ = engine.tokenizer.encode([texts[review] for review in reviews], engine.config.max_tokens)
        if all(np.array_equal(tokens[place], engine.corpus.tokens[review]) for place, review in enumerate(reviews)):
            return None
        slots = batch.slots.copy()
        for place, review in enumerate(reviews):
            slots[:, self._side][self._evidence == review] = len(batch.tokens) + place if len(tokens[place]) else 0
        edited = replace(batch, tokens=Ragged.joined(batch.tokens, tokens), slots=slots)
        added = self._ratings - engine.run(edited).rating.numpy()
        return Span(float(added.mean()), float(added.min()), float(added.max()))
