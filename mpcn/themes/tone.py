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
        forms = coded.dictionary.to_pylist()
        starts = starts_of(np.array([len(row) for row in rows], np.int64))
        places = Ragged(coded.indices.to_numpy()[1:], starts).take(distinct.indices.to_numpy())
        words: dict[str, int] = {}
        ids = np.array([words.setdefault(form.lower() if form[0].isalnum() else ".", len(words)) for form in forms])
        capital = np.array([form[0].isupper() for form in forms])
        owner = np.repeat(chunks.value_parent_indices().to_numpy(), places.lengths)
        return cls(list(words), ids[places.values], owner, capital[places.values])

    def among(self, words: list[str]) -> np.ndarray:
        """[place] it holds one of these words."""
        wanted = set(words)
        return np.array([word in wanted for word in self.words])[self.ids]


def tally(rows: np.ndarray, columns: np.ndarray, shape: tuple[int, int]) -> csr_array:
    return csr_array((np.ones(len(rows), np.float32), (rows, columns)), shape=shape)


def ridge(x: csr_array, y: np.ndarray, penalty: float) -> np.ndarray:
    return lsqr(x, y.astype(np.float32), damp=penalty**0.5, iter_lim=25)[0]


SHRINKAGE = 20  # a word seen in this many reviews is believed by half
STEM = 5  # letters; words that begin alike share some tone, which an inflected language needs
STEM_SHRINKAGE = 10  # in reviews: a rarer word mostly takes the leaning of its stem
FEWEST_REVIEWS = 5  # for a pair of words
HALF_SURE = 4  # the square of the z score at which a leaning is believed by half
PENALTY = 12.0
STRONGEST = 6.0  # so that one word cannot outvote a sentence

# Three ways for a word to count as an opinion by itself, as "every" and "but" must not.
# 1. It has a clear tone, and its reviews lean further that way than those of nearly all words in use.
OPINION = 1.2
NEARLY_ALL = 0.96
FAR_ENOUGH = 0.35  # a leaning; in a small file even the usual words lean further than they should
# 2. It has twice that tone and leans a little, and it is too rare to be a function word.
SLIGHT_LEANING = 0.15
FUNCTION_WORD = 0.004  # its share of all uses
# 3. Its reviews are many and lean very far. The regression splits one tone among words that always come together,
#    but their leaning is not split.
DECIDED = 0.65
DECIDED_REVIEWS = 15
DECIDED_TONE = 2  # the least that such a word is given

# A mild word stands in the same company as the commonest words of praise.
COMPARED = 2000  # the commonest words are tried
COMPARED_USES = 10  # with fewer, a word's company is unknown
CONTEXTS = 400  # the commonest words count as company
PRAISING_WORDS = 12
NEAREST = 3  # of those, since a word need not be like them all
BY_CHANCE = 0.7  # this much of the expected company is taken off, or "the" would make every word alike
ALIKE = 0.45  # a cosine
BLAMING = -0.1  # a leaning; "bad" keeps the same company as "great"
MILD_WORDS = 25


def _pairs(ids: np.ndarray, size: int) -> np.ndarray:
    """Each place's word with the one before it, or -1 where either is a pause or the unknown word."""
    known = (ids != PAUSE) & (ids < size - 1)
    return np.where(known & np.roll(known, 1), np.roll(ids, 1) * size + ids, -1)


def _features(ids: np.ndarray, owner: np.ndarray, stems: np.ndarray, reviews: int) -> tuple[csr_array, np.ndarray]:
    """[review, feature]: 1 for each word that it has, then for each stem, then for each pair. Also those pairs."""
    size = len(stems)
    has_word = tally(owner, ids, (reviews, size)).sign()
    has_stem = tally(owner, stems[ids], (reviews, size)).sign()
    codes = _pairs(ids, size)
    places, pairs = pd.factorize(codes[codes >= 0])
    has_pair = tally(owner[codes >= 0], places, (reviews, len(pairs))).sign()
    common = np.flatnonzero(has_pair.sum(0) >= FEWEST_REVIEWS)
    return hstack([has_word, has_stem, has_pair[:, common]], "csr"), pairs[common]


def _regression(present: csr_array, ratings: np.ndarray, leaning: np.ndarray, reviews: np.ndarray) -> np.ndarray:
    """[feature]. Each is scaled by its leaning first, which keeps the weight on opinion words."""
    squared_z = leaning**2 * reviews
    scales = np.sqrt(np.abs(leaning) * squared_z / (squared_z + HALF_SURE), dtype=np.float32)
    scaled = csr_array(present.multiply(scales[None]))
    lengths = np.sqrt(scaled.power(2).sum(1) + 1)
    return ridge(csr_array(scaled.multiply(1 / lengths[:, None])), ratings, PENALTY) * scales


def _in_units(tones: np.ndarray, of_words: np.ndarray, usage: np.ndarray) -> np.ndarray:
    """Where most ratings are high, praise says less about the stars than blame does. So each has its own unit."""
    praise = np.sqrt(2 * of_words.clip(min=0) ** 2 @ usage) + 1e-9
    blame = np.sqrt(2 * of_words.clip(max=0) ** 2 @ usage) + 1e-9
    return (tones / np.where(tones > 0, praise, blame)).clip(-STRONGEST, STRONGEST)


def _one_sided(tone: np.ndarray, leaning: np.ndarray, ids: np.ndarray) -> np.ndarray:
    in_use = leaning[ids[ids != PAUSE]] if ids.any() else [0]
    low, high = np.quantile(in_use, [1 - NEARLY_ALL, NEARLY_ALL]).clip(-FAR_ENOUGH, FAR_ENOUGH)
    return (np.abs(tone) > OPINION) & np.where(tone > 0, leaning > high, leaning < low)


def _company(ids: np.ndarray, vocabulary: int, compared: int, step: int) -> np.ndarray:
    """[word, context] of length 1: the words that stand just before each one, or after it, more than by chance."""
    neighbours = np.roll(ids, step).clip(max=CONTEXTS)
    beside = tally(ids, neighbours, (vocabulary, CONTEXTS + 1))[:compared].toarray()
    expected = np.outer(beside.sum(1), beside.sum(0)) / beside.sum()
    company = (np.sqrt(beside) - BY_CHANCE * np.sqrt(expected)).clip(0)
    return company / (np.linalg.norm(company, axis=1, keepdims=True) + 1e-9)


@dataclass(frozen=True)
class Tone:
    """In units of a typical word's tone. Above zero is praise. The last word stands for any unknown one."""

    word: np.ndarray
    pairs: pd.Index  # these catch "not good" and "too short"
    pair: np.ndarray  # with a last 0 for any other pair
    opinion: np.ndarray  # [word] its tone if it is an opinion by itself, and otherwise 0
    leaning: np.ndarray  # [word] the mean rating of its reviews, whatever else they say

    @classmethod
    def fit(cls, ids: np.ndarray, owner: np.ndarray, words: list[str], ratings: np.ndarray) -> "Tone":
        """By ridge regression of the ratings on the words, their stems and their pairs."""
        size = len(words)
        stems = pd.factorize(np.array([word[:STEM] for word in words], object))[0]
        present, pairs = _features(ids, owner, stems, len(ratings))
        of_words = slice(size)
        of_stems = size + stems
        of_pairs = slice(2 * size, None)
        reviews = present.sum(0)
        totals = present.T @ ratings
        shrunk_leaning = totals / (reviews + SHRINKAGE)

        weights = _regression(present, ratings, shrunk_leaning, reviews)
        word_weights = weights[of_words] + weights[of_stems]
        word_weights[[PAUSE, -1]] = 0
        usage = reviews[of_words] / max(reviews[of_words].sum(), 1)
        tone = _in_units(word_weights, word_weights, usage)
        pair_tone = _in_units(np.append(weights[of_pairs], 0), word_weights, usage)

        leaning = (totals[of_words] + STEM_SHRINKAGE * shrunk_leaning[of_stems]) / (reviews[of_words] + STEM_SHRINKAGE)
        one_sided = _one_sided(tone, leaning, ids)
        telling = (np.abs(tone) > 2 * OPINION) & (np.sign(tone) * leaning > SLIGHT_LEANING) & (usage < FUNCTION_WORD)
        decided = (np.abs(leaning) > DECIDED) & (reviews[of_words] >= DECIDED_REVIEWS) & (tone * leaning > 0)
        decided &= stems != stems[-1]
        tone = np.where(decided, np.sign(tone) * np.abs(tone).clip(DECIDED_TONE), tone)
        return cls(tone, pd.Index(pairs), pair_tone, tone * (one_sided | telling | decided), leaning)

    def mild(self, ids: np.ndarray, possible: np.ndarray) -> np.ndarray:
        """[word] True for "good" and "solid", which say little about the stars but stand where "great" does."""
        uses = np.bincount(ids, minlength=len(self.word))
        compared = min(COMPARED, (uses[:-1] >= COMPARED_USES).sum())
        found = np.zeros(len(uses), bool)
        praising = np.argsort(-(self.opinion * np.sqrt(uses))[:compared])[:PRAISING_WORDS]
        praising = praising[self.opinion[praising] > 0]
        if len(praising) < NEAREST:
            return found

        before = _company(ids, len(uses), compared, 1)
        after = _company(ids, len(uses), compared, -1)
        alike = np.sqrt(before @ before[praising].T).astype(float) * np.sqrt(after @ after[praising].T)
        may_be_mild = possible & (self.opinion == 0) & (self.leaning > BLAMING)
        scores = np.sort(alike)[:, -NEAREST:].mean(1) * may_be_mild[:compared]
        best = np.argsort(-scores)[:MILD_WORDS]
        found[best[scores[best] > ALIKE]] = True
        return found

    def of(self, ids: np.ndarray) -> np.ndarray:
        return self.word[ids] + self.pair[self.pairs.get_indexer(_pairs(ids, len(self.word)))]
