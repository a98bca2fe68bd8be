"""Texts as one stream of whole words, and how much each word or pair of words says about its review's stars."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csr_array, hstack
from scipy.sparse.linalg import lsqr

from mpcn.ragged import Ragged, starts_of
from mpcn.text.words import WORD_OR_PAUSE, words_of

PAUSE = 0  # the id of every punctuation mark, and of the end of a text


@dataclass(frozen=True)
class Stream:
    words: list[str]  # distinct, in lower case
    ids: np.ndarray  # [place] into `words`
    owner: np.ndarray  # [place] which text
    capital: np.ndarray  # [place] written with a capital

    @classmethod
    def of(cls, texts: Sequence[str]) -> "Stream":
        chunks = pc.utf8_split_whitespace(pa.array([text.replace("\n", " . ") + " ." for text in texts], pa.string()))
        distinct = chunks.flatten().dictionary_encode()
        # The pattern is slow, so it sees each distinct run of characters once.
        rows = [words_of(chunk, WORD_OR_PAUSE) for chunk in distinct.dictionary.to_pylist()]
        coded = pa.array(chain(["."], *rows), pa.string()).dictionary_encode()
        forms, starts = coded.dictionary.to_pylist(), starts_of(np.array([len(row) for row in rows], np.int64))
        places = Ragged(coded.indices.to_numpy()[1:], starts).take(distinct.indices.to_numpy())
        words: dict[str, int] = {}
        ids = np.array([words.setdefault(form.lower() if form[0].isalnum() else ".", len(words)) for form in forms])
        capital = np.array([form[0].isupper() for form in forms])
        owner = np.repeat(chunks.value_parent_indices().to_numpy(), places.lengths)
        return cls(list(words), ids[places.values], owner, capital[places.values])

    def among(self, words: list[str]) -> np.ndarray:
        """[place] it holds one of these words."""
        return np.array([word in words for word in self.words])[self.ids]


def tally(rows: np.ndarray, columns: np.ndarray, shape: tuple[int, int]) -> csr_array:
    return csr_array((np.ones(len(rows), np.float32), (rows, columns)), shape=shape)


def ridge(x: csr_array, y: np.ndarray, penalty: float) -> np.ndarray:
    return lsqr(x, y.astype(np.float32), damp=penalty**0.5, iter_lim=25)[0]


SHRINKAGE = 20  # a word seen in this many reviews is believed by half
FEWEST_REVIEWS = 5  # for a pair of words
STEM = 5  # letters; words that begin alike share some tone, which an inflected language needs
PENALTY = 12.0
OPINION = 1.2  # the tone from which a word may be an opinion by itself
DECIDED = 0.65  # the leaning from which it is one in any case
COMPARED, CONTEXTS, MILD_WORDS = 2000, 400, 25
STRONGEST = 6.0  # so that one word cannot outvote a sentence


def _pairs(ids: np.ndarray, size: int) -> np.ndarray:
    """Each place's word with the one before it, or -1 where either is a pause or the unknown word."""
    known = (ids != PAUSE) & (ids < size - 1)
    return np.where(known & np.roll(known, 1), np.roll(ids, 1) * size + ids, -1)


@dataclass(frozen=True)
class Tone:
    """In units of a typical word's tone. Above zero is praise."""

    word: np.ndarray
    pairs: pd.Index  # these catch "not good" and "too short"
    pair: np.ndarray  # with a last 0 for any other pair
    opinion: np.ndarray  # [word] its tone if it is an opinion by itself, which "every" and "but" are not; else 0
    leaning: np.ndarray  # [word] the mean ratings of its reviews, whatever else they say

    @classmethod
    def fit(cls, ids: np.ndarray, owner: np.ndarray, words: list[str], ratings: np.ndarray) -> "Tone":
        """Ridge regression on features scaled by their leaning, which keeps the weight on opinion words."""
        size, stems = len(words), pd.factorize(np.array([word[:STEM] for word in words], object))[0]
        codes = _pairs(ids, size)
        places, pairs = pd.factorize(codes[codes >= 0])
        paired = tally(owner[codes >= 0], places, (len(ratings), len(pairs))).sign()
        kept = np.flatnonzero(paired.sum(0) >= FEWEST_REVIEWS)
        single = [tally(owner, each, (len(ratings), size)).sign() for each in (ids, stems[ids])]
        present = hstack([*single, paired[:, kept]], "csr")
        reviews = present.sum(0)
        leaning = (present.T @ ratings) / (reviews + SHRINKAGE)
        certainty = leaning**2 * reviews  # the square of a z score
        scales = np.sqrt(np.abs(leaning) * certainty / (certainty + 4), dtype=np.float32)
        x = csr_array(present.multiply(scales[None]))
        x = csr_array(x.multiply(1 / np.sqrt(x.power(2).sum(1) + 1)[:, None]))
        weights = ridge(x, ratings, PENALTY) * scales
        word, pair = weights[:size] + weights[size + stems], np.append(weights[2 * size :], 0)
        word[[PAUSE, -1]] = 0
        # Where most ratings are high, praise says less about the stars than blame does. Each gets its own unit.
        usage = reviews[:size] / max(reviews[:size].sum(), 1)
        up, down = (np.sqrt(2 * (way * word).clip(0) ** 2 @ usage) + 1e-9 for way in (1, -1))
        word, pair = ((one / np.where(one > 0, up, down)).clip(-STRONGEST, STRONGEST) for one in (word, pair))
        totals = present.T @ ratings
        leaning = (totals[:size] + 10 * leaning[size + stems]) / (reviews[:size] + 10)
        low, high = np.quantile(leaning[ids[ids != PAUSE]] if ids.any() else [0], [0.04, 0.96]).clip(-0.35, 0.35)
        one_sided = np.where(word > 0, leaning > high, leaning < low) & (np.abs(word) > OPINION)
        telling = (np.abs(word) > 2 * OPINION) & (np.sign(word) * leaning > 0.15) & (usage < 0.004)
        # The regression splits one tone among words that always come together; their leaning is not split.
        decided = (np.abs(leaning) > DECIDED) & (reviews[:size] >= 15) & (word * leaning > 0) & (stems != stems[-1])
        word = np.where(decided, np.sign(word) * np.abs(word).clip(2), word)
        opinion = word * (one_sided | telling | decided)
        return cls(word, pd.Index(pairs[kept]), pair, opinion, leaning)

    def mild(self, ids: np.ndarray, possible: np.ndarray) -> np.ndarray:
        """[word] True for "good" and "solid", which say little about the stars but stand where "great" does."""
        uses = np.bincount(ids, minlength=len(self.word))
        size = min(COMPARED, (uses[:-1] >= 10).sum())
        found = np.zeros(len(uses), bool)
        strongest = np.argsort(-(self.opinion * np.sqrt(uses))[:size])[:12]
        if len(strongest := strongest[self.opinion[strongest] > 0]) < 3:
            return found
        alike = np.ones((size, len(strongest)))
        for step in (1, -1):
            beside = tally(ids, np.roll(ids, step).clip(max=CONTEXTS), (len(uses), CONTEXTS + 1))[:size].toarray()
            expected = np.outer(beside.sum(1), beside.sum(0)) / beside.sum()
            company = (np.sqrt(beside) - 0.7 * np.sqrt(expected)).clip(0)
            company /= np.linalg.norm(company, axis=1, keepdims=True) + 1e-9
            alike *= np.sqrt(company @ company[strongest].T)
        scores = np.sort(alike)[:, -3:].mean(1) * (possible & (self.opinion == 0) & (self.leaning > -0.1))[:size]
        best = np.argsort(-scores)[:MILD_WORDS]
        found[best[scores[best] > 0.45]] = True
        return found

    def of(self, ids: np.ndarray) -> np.ndarray:
        return self.word[ids] + self.pair[self.pairs.get_indexer(_pairs(ids, len(self.word)))]
