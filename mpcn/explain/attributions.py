"""The words of a pair's pointed reviews, and what each is worth when it is deleted or faded."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch
from scipy.linalg import block_diag
from torch import Tensor

from mpcn.data.review import Review
from mpcn.data.tokenizer import WordSpan
from mpcn.explain.output import Places
from mpcn.explain.parts import PointedReview, Word, WordModel, cut_up
from mpcn.explain.scenario import Scenario
from mpcn.guided.engine import Engine
from mpcn.guided.network import Batch, Trace
from mpcn.ragged import Ragged, chunks, starts_of


def merging(spans: list[WordSpan]) -> np.ndarray:
    """[word, token]: 1 where a token is a piece of a word."""
    return np.repeat(np.eye(len(spans)), [len(span.tokens) for span in spans], axis=1)


def pointed_review(
    review: Review, position: int, spans: list[WordSpan], attention: np.ndarray, stars: np.ndarray
) -> PointedReview:
    merge = merging(spans)
    count = merge.shape[1]
    shares = (merge @ attention[:count]).tolist()
    values = (merge @ stars[:count]).tolist()
    words = []
    done = 0
    for span, share, value in zip(spans, shares, values, strict=True):
        text = review.text[span.start : span.end]
        space = review.text[done : span.start]
        words.append(Word(text, space, value, share, share * count / len(span.tokens)))
        done = span.end
    unread = review.text[done:]
    return PointedReview(**vars(review), position=position, words=words, unread=unread if unread.strip() else "")


@torch.no_grad()
def attention_model(scenario: Scenario, trace: Trace, places: Places) -> WordModel:
    """Each side gets the keys of its own tokens alone, and the user's are multiplied by Mw."""
    engine = scenario.engine
    texts = []
    tables = []
    for side, wanted in zip(scenario.sides, places, strict=True):
        distinct = np.unique(side.read.tokens.take(np.array(list(wanted), int)).values)
        embedded = engine.network.embeddings[torch.from_numpy(distinct).long()]
        tables.append(torch.stack([head.keys(embedded) for head in engine.network.word_heads]))
        own = {}
        for place in wanted:
            text = side.evidence[place].text
            rows = np.searchsorted(distinct, side.read.tokens[place]).tolist()
            spans = engine.tokenizer.words(text, engine.config.max_tokens)
            words = [(span.start, span.end, rows[span.tokens.start : span.tokens.stop]) for span in spans]
            own[place] = cut_up(text, words, read=False)
        texts.append(own)
    heads = zip((tables[0] @ trace.word_matrices.detach()).numpy(), tables[1].numpy(), strict=True)
    return WordModel(texts, "attention", list(map(list, heads)))


IG_STEPS = 32


class HeldPointers:
    """Its arrays run over the words of all the `texts`, end to end. Offsets and taste terms stay as they are."""

    def __init__(self, engine: Engine, batch: Batch, picks: np.ndarray, texts: dict[tuple[int, int], str]) -> None:
        """`picks` is [side, pointer], and `texts` go by (side, place in the evidence)."""
        self.engine = engine
        self.batch = replace(batch, forced=picks[None])
        self.places = list(texts)
        spans = [engine.tokenizer.words(text, engine.config.max_tokens) for text in texts.values()]
        self.words = [text[one.start : one.end] for text, own in zip(texts.values(), spans, strict=True) for one in own]
        self.tokens = Ragged.of([batch.tokens[batch.slots[0, side, place]] for side, place in texts])
        self.owner = np.repeat(np.arange(len(texts)), list(map(len, spans)))  # [word]
        self._merge = block_diag(*map(merging, spans)) if texts else np.zeros((0, 0))

    def _copies(self, rows: Ragged, changed: np.ndarray, base: Ragged) -> Batch:
        """`changed` is [copy, review], and `rows` are the tokens of those reviews, in that order."""
        copies = self.batch.repeated(len(changed))
        copy, review = np.nonzero(changed)
        sides, places = np.array(self.places).T
        copies.slots[copy, sides[review], places[review]] = len(base) + np.arange(len(rows))
        return replace(copies, tokens=Ragged.joined(base, rows))

    def without(self, deleted: np.ndarray) -> np.ndarray:
        """[variant, word] to the rating before clipping, [variant]."""
        word_of_token = self._merge.argmax(0)
        review_of_token = np.repeat(np.arange(len(self.tokens)), self.tokens.lengths)
        found = []
        for chunk in chunks(len(deleted)):
            gone = deleted[chunk][:, word_of_token]  # [variant, token]
            lost = np.add.reduceat(gone, self.tokens.starts[:-1], 1, dtype=int)  # [variant, review]
            changed = lost > 0
            kept = np.broadcast_to(self.tokens.values, gone.shape)[~gone & changed[:, review_of_token]]
            rows = Ragged(kept, starts_of((self.tokens.lengths - lost)[changed]))
            found.append(self.engine.run(self._copies(rows, changed, self.batch.tokens)).unclipped.double().numpy())
        return np.concatenate(found)

    def occlusion(self) -> np.ndarray:
        """What the rating loses when each word alone is deleted."""
        words = len(self.owner)
        none_and_then_each = np.vstack([np.zeros(words, bool), np.eye(words, dtype=bool)])
        ratings = self.without(none_and_then_each)
        return ratings[0] - ratings[1:]

    @property
    def embeddings(self) -> Tensor:
        """[token, dim]."""
        return self.engine.network.embeddings.detach()[torch.from_numpy(self.tokens.values).long()]

    def rating(self, embeddings: Tensor) -> Tensor:
        """[copy, token, dim] to the rating before clipping. Each token has a row of its own, so it has a gradient."""
        network = self.engine.network
        count = len(embeddings)
        distinct, values = np.unique(self.batch.tokens.values, return_inverse=True)
        table = torch.cat([network.embeddings.detach()[torch.from_numpy(distinct).long()], embeddings.flatten(0, 1)])
        rows = Ragged(np.arange(len(distinct), len(table)), starts_of(np.tile(self.tokens.lengths, count)))
        batch = self._copies(rows, np.ones((count, len(self.tokens)), bool), Ragged(values, self.batch.tokens.starts))
        return network(batch, table).unclipped

    def _along(self, shares: Sequence[float] | np.ndarray, weights: Sequence[float] | np.ndarray) -> np.ndarray:
        """The input times the weighted sum of the gradients at these shares of the way from zero to it."""
        with torch.enable_grad():
            path = (torch.tensor(shares, dtype=torch.float32)[:, None, None] * self.embeddings).requires_grad_()
            (gradients,) = torch.autograd.grad(self.rating(path).sum(), path)
        return self._merge @ (np.array(weights) @ (gradients * self.embeddings).sum(2).numpy())

    def gradient(self) -> np.ndarray:
        return self._along([1.0], [1.0])

    def integrated_gradients(self) -> np.ndarray:
        """Sundararajan, Taly and Yan, 2017. They add up to the rating, less that with zero embeddings."""
        nodes, weights = np.polynomial.legendre.leggauss(IG_STEPS)
        return self._along((nodes + 1) / 2, weights / 2)
