"""The formula joined to a corpus: a user's reviews in, a score for every item out."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from msgspec.structs import replace as changed
from scipy.sparse import csr_array, vstack

from mpcn.data import ITEM, USER
from mpcn.data.corpus import liked_rating, low_rating
from mpcn.data.evidence import EvidenceIndex
from mpcn.data.hashing import mix
from mpcn.data.split import TRAIN
from mpcn.guided.offsets import Offsets
from mpcn.interest import counts
from mpcn.interest.counts import NOBODY, Coreviews, Tally, today_of
from mpcn.interest.formula import Formula
from mpcn.interest.vocabulary import Counted, Words
from mpcn.model.packed import bag
from mpcn.ragged import chunks, heaviest, lengths_of, starts_of, summing

PROFILE_WORDS = 200  # of an item that the user reviewed, so many are held against other items
DESCRIPTION = 1.5  # an item's description counts as this many of its reviews
FEW_READ = 3  # added to an item's number of reviews, so that a handful proves little
COMMON_CELLS = 4_000_000
WIDE = 10_000  # items, from which a product is quicker a row at a time


@dataclass(frozen=True)
class Profiles:
    """The item that is started from keeps only its heaviest words, which is far quicker and loses little."""

    item_text: csr_array  # [word, item]

    @cached_property
    def lengths(self) -> np.ndarray:
        return lengths_of(self.item_text, 0) + np.float32(1e-9)

    @cached_property
    def heaviest(self) -> csr_array:
        """[item, word], as shares of a vector of length 1. The extra last row serves -1, the unknown item."""
        kept = heaviest(self.item_text.T.tocsr(), PROFILE_WORDS)
        kept.data /= np.repeat(self.lengths, np.diff(kept.indptr))
        kept.resize(kept.shape[0] + 1, kept.shape[1])
        return kept

    @cached_property
    def _common(self) -> torch.Tensor:
        """The rows of the commonest words, which come first, in full. They are most of a product's work."""
        return torch.from_numpy(self.item_text[: COMMON_CELLS // self.item_text.shape[1]].toarray())

    def matches(self, vectors: csr_array) -> np.ndarray:
        """[row, word] times the items' texts, up to ten times as fast as SciPy's product."""
        head = vectors[:, : len(self._common)]
        rest = vectors.copy()
        rest.data[rest.indices < len(self._common)] = 0
        rest.eliminate_zeros()
        words, starts, weights = map(torch.from_numpy, (head.indices, head.indptr, head.data.astype(np.float32)))
        found = bag(self._common, words, starts, weights).numpy()
        if found.shape[1] < WIDE:
            return found + (rest @ self.item_text).toarray()
        for row, (start, end) in zip(found, pairwise(rest.indptr), strict=True):
            row += rest.data[start:end] @ self.item_text[rest.indices[start:end]]
        return found

    def cosines(self, sources: np.ndarray) -> np.ndarray:
        """[source, item]."""
        distinct, rows = np.unique(sources, return_inverse=True)
        return (self.matches(self.heaviest[distinct]) / self.lengths)[rows]


AVERAGED_ITEMS = 500  # a sample that stands for the average item
CELLS = 2_000_000  # rows times items, in memory at once
COUNTED_REVIEWS = 50_000  # for the words' weights


def fit_words(index: EvidenceIndex, counted: Counted) -> Words:
    """Whole items are sampled, since a word's weight comes from its repeats within an item."""
    corpus = index.corpus
    evidence = index.of_side(ITEM, np.argsort(mix(4, corpus.id_indexes[ITEM].keys)))
    reviews = evidence[evidence >= 0][:COUNTED_REVIEWS]
    return Words.fit(counted, reviews, corpus.authors[reviews], corpus.pairs[reviews, ITEM])


def item_text(index: EvidenceIndex, words: Words, formula: Formula, low_rated: bool = False) -> csr_array:
    """[word, item]. It is linear in the item's reviews and description, so a match with it splits exactly.

    With `low_rated` it is made of the reviews that are otherwise left out, and of nothing else.
    """
    corpus = index.corpus
    parts = []
    items = np.arange(len(corpus.id_indexes[ITEM]))
    for chunk in chunks(len(items)):
        evidence = index.of_side(ITEM, items[chunk])
        read = (evidence >= 0) & (formula.supports(corpus.rating[evidence]) != low_rated)
        shares = (1 / ((evidence >= 0).sum(1) + FEW_READ)).astype(np.float32)
        owners = np.nonzero(read)[0]
        described = words.vectors(corpus.id_indexes[ITEM].descriptions(items[chunk]))
        described.data *= np.repeat(DESCRIPTION * shares * (not low_rated), np.diff(described.indptr))
        parts.append(summing(owners, len(read), shares[owners]) @ words.of_reviews(corpus, evidence[read]) + described)
    by_item = vstack(parts, "csr")
    del parts  # two copies at a time are enough
    return by_item.T.tocsr()


@dataclass(frozen=True)
class History:
    """The reviews that a user's pointers choose among, held against every item."""

    items: np.ndarray  # [row] -1 where the model does not know it
    times: np.ndarray  # [row] NaN without a date, infinite for a review written just now
    supporting: np.ndarray  # [row] the user liked the item
    disliked: np.ndarray  # [row] they rated it low
    signals: np.ndarray  # [signal, row, item]
    find_vectors: Callable[[], csr_array]  # few callers need them, and they are slow to cut out

    def __getitem__(self, rows: slice) -> "History":
        cut = self.items[rows], self.times[rows], self.supporting[rows], self.disliked[rows], self.signals[:, rows]
        return History(*cut, lambda: self.vectors[rows])

    @cached_property
    def vectors(self) -> csr_array:
        """[row, word]."""
        return self.find_vectors()

    @cached_property
    def liked_signals(self) -> np.ndarray:
        return self.signals[:, self.supporting]

    @cached_property
    def ages(self) -> np.ndarray:
        return Formula.ages(self.times, self.supporting)

    def logits(self, formula: Formula) -> np.ndarray:
        """[supporting row, item]."""
        return formula.logits(self.liked_signals, self.ages[self.supporting])

    def picked(self, formula: Formula, items: np.ndarray | slice) -> np.ndarray:
        """[signal, pointer, item]: the terms of the logit that each pointer takes."""
        ages = self.ages[self.supporting]
        signals = self.liked_signals[:, :, items]
        if not len(ages):
            return np.zeros((len(signals), formula.pointers, signals.shape[2]))
        logits = formula.logits(signals, ages)
        columns = np.arange(logits.shape[1])
        best = []
        for _ in range(min(formula.pointers, len(ages))):
            best.append(logits.argmax(0))
            logits[best[-1], columns] = -np.inf
        picks = np.array(best)[np.arange(formula.pointers) % len(best)]  # with too few rows they repeat
        return formula.gain(ages)[:, picks] * signals[:, picks, columns]

    @property
    def averaged(self) -> slice:
        """The items that stand for an average one."""
        return slice(None, None, self.signals.shape[2] // AVERAGED_ITEMS + 1)

    def average(self, formula: Formula) -> np.ndarray:
        """[signal, pointer]: what `picked` is for an average item."""
        return self.picked(formula, self.averaged).mean(2, dtype=float)


@dataclass(frozen=True)
class Ranker:
    index: EvidenceIndex
    words: Words
    item_text: csr_array
    formula: Formula
    remembered: dict[int, Any] = field(default_factory=dict, init=False)  # by item, what reasons have found out

    @classmethod
    def of(cls, index: EvidenceIndex, words: Words, formula: Formula) -> "Ranker":
        """On these reviews, and for their today."""
        if formula.today is not None:
            formula = changed(formula, today=today_of(index.corpus.time[index.corpus.part == TRAIN]) or formula.today)
        return cls(index, words, item_text(index, words, formula), formula)

    @cached_property
    def personal(self) -> "Ranker":
        """The order that ignores today's date. It shares all that has been worked out from the reviews."""
        formula = self.formula.personal or changed(self.formula, today=None, novelty=0.0, trend=(0.0, 0.0, 0.0))
        other = replace(self, formula=formula)
        vars(other).update({name: getattr(self, name) for name in ("coreviews", "profiles", "tally", "remembered")})
        return other

    def of_order(self, order: str) -> "Ranker":
        return self.personal if order == "personal" else self

    @cached_property
    def with_low_ratings(self) -> "Ranker":
        """For comparing items: a disliked one is still like something."""
        text = self.item_text + item_text(self.index, self.words, self.formula, low_rated=True)
        return replace(self, item_text=text, formula=changed(self.formula, low=-np.inf))

    @cached_property
    def offsets(self) -> Offsets:
        return Offsets.fit(self.index.corpus, (3, 3))

    @property
    def liked(self) -> float:
        return liked_rating(self.index.corpus.scale)

    @cached_property
    def coreviews(self) -> Coreviews:
        corpus = self.index.corpus
        counted = (corpus.part == TRAIN) & self.formula.supports(corpus.rating)
        return Coreviews(corpus, self.index.split_seed, counted)

    @cached_property
    def profiles(self) -> Profiles:
        return Profiles(self.item_text)

    @cached_property
    def tally(self) -> Tally:
        corpus = self.index.corpus
        rows = corpus.rows(TRAIN)
        return Tally.of(self.formula, corpus.pairs[rows, ITEM], corpus.rating[rows], corpus.time[rows], self.size)

    @property
    def size(self) -> int:
        return self.item_text.shape[1]

    @cached_property
    def _average(self) -> tuple[float, np.ndarray]:
        mean = self.tally.stars.sum() / self.tally.reviews.sum()
        return mean, np.ma.masked_invalid(self.tally.features(mean)).mean(1, keepdims=True).filled(0)

    def features(self, tally: Tally) -> np.ndarray:
        """[feature, item], from an average item's. An item with no date is taken to be of average age."""
        return np.nan_to_num(tally.features(self._average[0]) - self._average[1])

    @cached_property
    def item_points(self) -> np.ndarray:
        """[kind, item]."""
        return counts.points(self.formula, self.features(self.tally))

    def _of_items(self, items: np.ndarray, without: np.ndarray = NOBODY) -> np.ndarray:
        """[2, row, item]: the two signals that depend only on which item a review is of."""
        return np.stack([self.coreviews.coreview(items, without), np.sqrt(self.profiles.cosines(items))])

    def history(
        self,
        vectors: csr_array,
        items: np.ndarray,
        times: np.ndarray,
        ratings: np.ndarray,
        without: np.ndarray = NOBODY,
        of_items: np.ndarray | None = None,
    ) -> History:
        coreview, similar = self._of_items(items, without) if of_items is None else of_items
        text = self.profiles.matches(vectors)
        timing = self.coreviews.timing(times, without)
        signals = np.stack([text, coreview, timing, similar])
        disliked = ratings < low_rating(self.index.corpus.scale)
        return History(items, times, ratings >= self.liked, disliked, signals, lambda: vectors)

    def histories(self, users: np.ndarray) -> Iterator[History]:
        """Of stored users. Many are worked out at once, which is far quicker."""
        corpus = self.index.corpus
        evidence = self.index.of_side(USER, users)
        sizes = (evidence >= 0).sum(1)
        sources = np.unique(corpus.pairs[evidence[evidence >= 0], ITEM])
        # In a small catalogue the parts would each start from much the same items.
        shared = self._of_items(sources) if len(sources) * self.size <= 2 * CELLS else None
        for part in np.split(evidence, np.flatnonzero(np.diff(sizes.cumsum() * self.size // CELLS)) + 1):
            reviews = part[part >= 0]
            starts = starts_of((part >= 0).sum(1))
            items = corpus.pairs[reviews, ITEM]
            times = corpus.time[reviews]
            ratings = corpus.rating[reviews]
            of_items = None if shared is None else shared[:, sources.searchsorted(items)]
            joined = self.history(self.words.of_reviews(corpus, reviews), items, times, ratings, of_items=of_items)
            yield from (joined[start:end] for start, end in pairwise(starts))

    def scores(self, history: History) -> np.ndarray:
        """[item], for ordering. A score that is shown is measured from an average item, which shifts all alike."""
        return self.item_points.sum(0) + self.formula.at_best(history.logits(self.formula))


def places(scores: np.ndarray, items: np.ndarray) -> np.ndarray:
    """The rank, from 1, of one item in each row of scores. It stands in the middle of those that it ties with."""
    own = scores[np.arange(len(items)), items, None]
    return (scores > own).sum(1) + (scores == own).sum(1) // 2 + 1
