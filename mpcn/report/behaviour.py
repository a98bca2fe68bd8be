"""What the pointers pick, beside simple rules that need no training, and whether the rating rests on it."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csr_array

from mpcn.config import MOST_TEMPERATURE, Config
from mpcn.data import ITEM, SIDES, USER
from mpcn.data.corpus import Corpus, Planted
from mpcn.data.evidence import Evidence, EvidenceIndex
from mpcn.data.prepare import sample
from mpcn.data.split import TRAIN
from mpcn.data.tokenizer import WordSpan
from mpcn.explain.parts import ALMOST_EVEN
from mpcn.guided.engine import Engine
from mpcn.guided.network import Batch
from mpcn.intervals import interval, mean_or_none
from mpcn.ragged import Ragged, chunks
from mpcn.report.records import Controlled, Erasure, PointerBehaviour, Relevance, Replaced
from mpcn.text.words import WordCounter, weighted

FITTED_REVIEWS = 20_000


class Picks:
    """The pointers' picks on some held-out reviews. A side with one review offers no choice, and is skipped."""

    def __init__(self, engine: Engine, reviews: np.ndarray) -> None:
        self.engine = engine
        self.reviews = reviews
        self.pairs = engine.corpus.pairs[reviews]
        self.evidence = engine.index.evidence(self.pairs)
        self.real = self.evidence >= 0
        self.choice = self.real.sum(2) > 1
        passes = [(trace.picks.numpy(), trace.attention[:, :, 0].numpy()) for trace in engine.traces(self.pairs)]
        self.picks = np.concatenate([picks for picks, _ in passes])
        self.attention = [row for _, rows in passes for row in rows]

    def of_pick(self, values: np.ndarray, picks: np.ndarray | None = None) -> np.ndarray:
        """[pair, side, review] to [pair, side], at the first pointer's pick unless others are given."""
        return np.take_along_axis(values, (self.picks[:, :, 0] if picks is None else picks)[..., None], 2)[..., 0]

    def by_chance(self, values: np.ndarray) -> np.ndarray:
        return (values * self.real).sum(2) / np.maximum(self.real.sum(2), 1)

    def best(self, values: np.ndarray) -> np.ndarray:
        return np.where(self.real, values, -np.inf).argmax(2)

    def words(self) -> Iterator[tuple[str, list[WordSpan], np.ndarray]]:
        """Each first pick's text and words, and each word's attention in multiples of an even share."""
        engine = self.engine
        for (pair, side), review in np.ndenumerate(self.of_pick(self.evidence)):
            if review < 0:
                continue
            text = engine.corpus.text[int(review)].as_py()
            spans = engine.tokenizer.words(text, engine.config.max_tokens)
            edges = np.array([0, *(span.tokens.stop for span in spans)])
            attention = np.add.reduceat(self.attention[pair][side, : edges[-1]], edges[:-1], dtype=float)
            yield text, spans, attention * edges[-1] / np.diff(edges)


def _tfidf(texts: pa.Array, fitted: np.ndarray) -> csr_array:
    """[text, word], with the words' weights from the `fitted` texts."""
    from sklearn.feature_extraction.text import TfidfVectorizer

    # Chinese and Japanese have no spaces, so each of their characters counts as a word.
    words = r"[\u3040-\u30ff\u4e00-\u9fff]|[^\W\u3040-\u30ff\u4e00-\u9fff]{2,}"
    counts = WordCounter(None, TfidfVectorizer(stop_words="english", token_pattern=words).build_analyzer())(texts)
    having = np.bincount(counts[fitted].indices, minlength=counts.shape[1])
    return weighted(counts, (1 + np.log((1 + len(fitted)) / (1 + having))) * (having > 0))


def _gram(entries: Ragged, vectors: csr_array) -> np.ndarray:
    """Each of a few rows times each. `entries` are their places in `vectors`. SciPy would walk the whole vocabulary."""
    words, used = pd.factorize(vectors.indices[entries.values])
    rows = np.zeros((len(entries), len(used)), np.float32)
    rows[np.repeat(np.arange(len(entries)), entries.lengths), words] = vectors.data[entries.values]
    return rows @ rows.T


def _cosines(vectors: csr_array, own: np.ndarray, evidence: np.ndarray, real: np.ndarray) -> np.ndarray:
    """The first three of `Similarities`. `own` and `evidence` are rows of `vectors`."""
    to_own, to_unrelated, across = found = np.zeros((3, *evidence.shape))
    unrelated = np.roll(own, len(own) // 2)
    width = evidence.shape[2]
    by_text = Ragged(np.arange(vectors.nnz), vectors.indptr)
    for pair, slots in enumerate(evidence):
        cosines = _gram(by_text.take(np.append(slots, [own[pair], unrelated[pair]])), vectors)
        to_own[pair], to_unrelated[pair] = cosines[-2:, :-2].reshape(2, 2, -1)
        matches = cosines[:width, width:-2] * np.outer(*real[pair])
        across[pair] = matches.max(1), matches.max(0)
    return found


class Similarities(NamedTuple):
    """Each is [pair, side, review], for the evidence of held-out reviews. The cosines need no network."""

    to_own: np.ndarray  # its cosine with the held-out review
    to_unrelated: np.ndarray  # with another pair's
    across: np.ndarray  # with the nearest review of the other side
    lengths: np.ndarray

    @classmethod
    def of(cls, corpus: Corpus, config: Config, *samples: np.ndarray) -> list["Similarities"]:
        """One for each sample of held-out reviews. They share the reading of the texts, which is most of the work."""
        index = EvidenceIndex(corpus, config.max_reviews, config.split_seed)
        evidence = [index.evidence(corpus.pairs[reviews]) for reviews in samples]
        fitted = sample(corpus.rows(TRAIN), corpus.keys, FITTED_REVIEWS)
        read = np.unique(np.concatenate([fitted, *samples, *(rows.clip(0).ravel() for rows in evidence)]))
        texts = pa.array(corpus.texts(read), pa.large_string())
        vectors = _tfidf(texts, read.searchsorted(fitted))
        lengths = pc.utf8_length(texts).to_numpy()
        found = []
        for reviews, rows in zip(samples, evidence, strict=True):
            places = read.searchsorted(rows.clip(0))
            to_own, to_unrelated, across = _cosines(vectors, read.searchsorted(reviews), places, rows >= 0)
            found.append(cls(to_own, to_unrelated, across, lengths[places]))
        return found


def relevance(picks: Picks, alike: Similarities | None = None) -> dict[str, Relevance]:
    """The cosine between a picked review and the held-out one, for the first pointer and for each rule."""
    to_own, to_unrelated, across, lengths = (
        alike or Similarities.of(picks.engine.corpus, picks.engine.config, picks.reviews)[0]
    )
    rules = {
        "pointer": picks.of_pick(to_own),
        "random": picks.by_chance(to_own),
        "latest": to_own[:, :, 0],
        "longest": picks.of_pick(to_own, picks.best(lengths)),
        "tfidf": picks.of_pick(to_own, picks.best(across)),
        "oracle": picks.of_pick(to_own, picks.best(to_own)),
    }
    gain = rules["pointer"] - rules["random"]
    # A long or bland review is like every other, so it gains even where text means nothing.
    specific = gain - (picks.of_pick(to_unrelated) - picks.by_chance(to_unrelated))
    picked = picks.of_pick(lengths)[..., None]
    percentile = picks.by_chance((lengths < picked) + (lengths == picked) / 2)
    found = {}
    for side, name in enumerate(SIDES):
        kept = picks.choice[:, side]
        found[name] = Relevance(
            sides=int(kept.sum()),
            skipped=int((~kept).sum()),
            cosine={rule: mean_or_none(values[kept, side]) for rule, values in rules.items()},
            over_random=interval(gain[kept, side]) if kept.any() else None,
            over_unrelated=interval(specific[kept, side]) if kept.any() else None,
            length_percentile=mean_or_none(percentile[kept, side]),
        )
    return found


def _moves_with_item(picks: Picks) -> float | None:
    """How often the user's first pointer moves when the item is swapped for another. The noise stays the same."""
    engine = picks.engine
    pairs = picks.pairs.copy()
    rows = picks.evidence.copy()
    pairs[:, ITEM] = np.roll(pairs[:, ITEM], 1)
    rows[:, ITEM] = np.roll(rows[:, ITEM], 1, 0)
    moved = []
    for chunk in chunks(len(pairs)):
        noise = engine.noise(Evidence.of(engine.index, picks.pairs[chunk]), 0)
        swapped = engine.assemble(Evidence.of(engine.index, pairs[chunk], rows[chunk]))
        trace = engine.run(replace(swapped, noise=noise))
        moved.append(trace.picks[:, USER, 0].numpy() != picks.picks[chunk, USER, 0])
    has_another_item = pairs[:, ITEM] != picks.pairs[:, ITEM]
    return mean_or_none(np.concatenate(moved)[picks.choice[:, USER] & has_another_item])


def habits(picks: Picks) -> PointerBehaviour:
    same = picks.picks[..., :, None] == picks.picks[..., None, :]
    repeats = same.sum((2, 3)) > picks.picks.shape[2]
    one_with_many = (same[:, USER] != same[:, ITEM]).any((1, 2))
    peaks = np.array([ratios.max() for _, _, ratios in picks.words()])
    pointers = picks.picks.shape[2]
    counted = picks.choice.all(1) & (pointers > 1)
    repeats_an_earlier = np.tril(same.all(1), -1).any(2)  # [pair, pointer]: it takes an earlier pointer's cell
    cells = pointers - repeats_an_earlier[counted].sum(1)
    return PointerBehaviour(
        repeats={name: mean_or_none(repeats[picks.choice[:, side], side]) for side, name in enumerate(SIDES)},
        all_unique=mean_or_none(cells == pointers),
        one_repeated=mean_or_none((cells == pointers - 1) & (cells > 1)),
        all_same=mean_or_none(cells == 1),
        one_with_many=mean_or_none(one_with_many[counted]),
        moves_with_item=_moves_with_item(picks),
        word_peak=float(np.median(peaks)) if len(peaks) else None,
        almost_even=mean_or_none(peaks < ALMOST_EVEN),
    )


def on_topic(corpus: Corpus, reviews: np.ndarray, evidence: np.ndarray, planted: Planted) -> np.ndarray:
    """[pair, side, review]: whether it is about the aspect that decides the pair's rating."""
    topics = np.array([planted.aspects(*corpus.ids(review))[0] for review in range(len(corpus))])
    return (topics[evidence] == topics[reviews][:, None, None]) & (evidence >= 0)


# Does the rating rest on the picks? Each test has a random control of the same size. Offsets and taste terms stay
# fixed throughout, so only the network's part is measured.

RANDOM_DRAWS = 5


def _rating(engine: Engine, batch: Batch) -> np.ndarray:
    return engine.run(batch).rating.double().numpy()


def against_control(chosen: np.ndarray, control: np.ndarray) -> Controlled:
    return Controlled(float(chosen.mean()), float(control.mean()), interval(chosen - control))


def replaced_pointers(engine: Engine, reviews: np.ndarray) -> dict[str, Replaced]:
    """How far the rating moves, and how the squared error changes, when pointers stop choosing."""
    truth = engine.corpus.rating[reviews]
    columns = []
    for chunk in chunks(len(reviews)):
        evidence = Evidence.of(engine.index, engine.corpus.pairs[reviews[chunk]])
        batch = engine.assemble(evidence)
        at_random = [engine.redrawn(batch, evidence, MOST_TEMPERATURE, draw) for draw in range(1, RANDOM_DRAWS + 1)]
        columns.append([_rating(engine, one) for one in (batch, replace(batch, uniform=True), *at_random)])
    own, uniform, random = np.split(np.hstack(columns), [1, 2])
    found = {}
    for name, ratings in {"random": random, "uniform": uniform}.items():
        change = ((ratings - truth) ** 2).mean(0) - (own[0] - truth) ** 2
        found[name] = Replaced(float(np.abs(ratings - own).mean(0).mean()), interval(change))
    return found


def erased_reviews(engine: Engine, reviews: np.ndarray) -> Erasure:
    """Delete, or keep only, the pointed reviews. The pointers then choose again among what is left."""
    rng = np.random.default_rng(0)
    columns = []
    for chunk in chunks(len(reviews)):
        batch = engine.batch(engine.corpus.pairs[reviews[chunk]])
        trace = engine.run(batch)
        pointed = trace.is_picked
        # A random order of each side's reviews, with the padding last.
        ranks = np.where(batch.slots > 0, rng.random(batch.slots.shape), 2).argsort(2).argsort(2)
        random = ranks < pointed.sum(2, keepdims=True)
        erased = (replace(batch, slots=batch.slots * kept) for kept in (~pointed, ~random, pointed, random))
        columns.append([np.abs(_rating(engine, one) - trace.rating.numpy()) for one in erased])
    deleted, kept = np.split(np.hstack(columns), 2)
    return Erasure(against_control(*deleted), against_control(*kept))
