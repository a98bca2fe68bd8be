"""What a sample of the reviews says about each word."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from mpcn.data.sides import ITEM, USER
from mpcn.model.engine import Engine
from mpcn.text.stems import stemmer_for
from mpcn.themes import nouns
from mpcn.themes.tone import Tone
from mpcn.themes.words import PAUSE, Stream, tally

SAMPLED_REVIEWS = 20_000
SAMPLED_CHARACTERS = 12_000_000
REVIEW_CHARACTERS = 3000
FEWEST_USES = 3
STEMMED_WORDS = 1500
ONE_SIDED = 0.55  # the leaning from which a word belongs to praise or to blame, and cannot name what both are about
POINTED_AT = 0.14  # share of a noun's uses that follow "this", from which it means the item as a whole
DOMINANT = 1.4  # times the next noun's reviews: so does the commonest noun, in a language that seldom says "this"


def _sample(engine: Engine) -> tuple[np.ndarray, list[str]]:
    corpus = engine.corpus
    rows = np.flatnonzero(corpus.tokens.lengths > 0)
    rows = rows[np.argsort(corpus.keys[rows], kind="stable")[:SAMPLED_REVIEWS]]
    texts = [text[:REVIEW_CHARACTERS] for text in corpus.texts(rows)]
    kept = np.searchsorted(np.cumsum([len(text) for text in texts]), SAMPLED_CHARACTERS)
    return rows[:kept], texts[:kept]


def stars(engine: Engine, ratings: np.ndarray, spread: float) -> np.ndarray:
    """Standard deviations from neither good nor bad. Where most ratings are high, the scale's middle is a complaint."""
    return (ratings - (engine.bias.mean + np.mean(engine.corpus.scale)) / 2) / (spread + 1e-9)


def _standardised(engine: Engine, reviews: np.ndarray, spread: float) -> np.ndarray:
    """Standardised ratings. Half of each offset comes off, or the star of a good film would be a word of praise."""
    bias, pairs = engine.bias, engine.corpus.pairs[reviews]
    offsets = bias.shrink(
        *(np.stack([each[side][pairs[:, side]] for side in (USER, ITEM)], 1) for each in (bias.totals, bias.counts))
    )
    ratings = np.tanh(stars(engine, engine.corpus.rating[reviews] - offsets.sum(1) / 2, spread))
    return (ratings - ratings.mean()) / (ratings.std() + 1e-9)


@dataclass(frozen=True)
class Glossary:
    """Arrays by word, from the most used to the least. The last entry is for any word that is not here."""

    rows: dict[str, int]
    share: np.ndarray  # of reviews that use it
    tone: Tone
    mild: np.ndarray  # praise, though only in a review with high stars
    neutral: np.ndarray  # a word of letters that both praise and blame use
    noun: np.ndarray  # above 0 for a noun
    subject: np.ndarray  # 1 for a typical noun, and more for one that sentences pass judgement on
    clumping: np.ndarray
    demonstrative: np.ndarray
    whole: np.ndarray  # it means the item itself: "product", "film"
    capitals_mark_names: bool  # not so in German
    spread: float  # of the ratings
    language: str  # of its stemmer

    @classmethod
    def fit(cls, engine: Engine) -> "Glossary":
        reviews, texts = _sample(engine)
        stream, spread = Stream.of(texts), float(engine.corpus.rating[reviews].std())
        uses = np.bincount(stream.ids)
        uses[PAUSE] = len(stream.ids) + FEWEST_USES
        order = np.argsort(-uses, kind="stable")[: (uses >= FEWEST_USES).sum()]
        words = [*(stream.words[one] for one in order), ""]
        size, renumbered = len(words), np.full(len(uses), len(order))
        renumbered[order] = np.arange(len(order))
        ids, items = renumbered[stream.ids], pd.factorize(engine.corpus.pairs[reviews, ITEM])[0][stream.owner]

        used_in = tally(stream.owner, ids, (len(texts), size)).sign().sum(0)
        language = stemmer_for(words[:STEMMED_WORDS])
        tone = Tone.fit(ids, stream.owner, words, _standardised(engine, reviews, spread))
        opinion = tone.opinion != 0
        lettered = np.array([word.isalpha() and (len(word) > 2 or not word.isascii()) for word in words])
        neutral = lettered & (np.abs(tone.leaning) < ONE_SIDED)
        clumping = nouns.clumping(ids, items, size)
        noun = nouns.noun_scores(words, ids, clumping, opinion, np.flatnonzero((used_in >= 10) & ~opinion)[1:-1])
        named = (noun > 0) & neutral & ~opinion
        subject = nouns.subject_scores(ids, named, opinion)
        if subject is None:  # the noun score must then do this job as well, and it is a guess for a rare word
            subject = (1.5 * noun).clip(0, 1.8) * used_in / (used_in + 12)
        demonstrative = nouns.demonstratives(ids, items, named & (subject > 0.5), len(texts) / 10) & ~opinion
        pointed_at = np.bincount(ids, np.roll(demonstrative[ids], 1), size) / (np.bincount(ids, minlength=size) + 5)
        whole = pointed_at > POINTED_AT
        first, second = np.argsort(-used_in * named * (subject > 0.5))[:2]
        whole[first] |= used_in[first] > DOMINANT * used_in[second]
        mild = tone.mild(ids, lettered & ~(named & (subject > 0.5)))
        used_in[-1] = 1
        return cls(
            rows={word: row for row, word in enumerate(words)},
            share=used_in / len(texts),
            tone=tone,
            mild=mild,
            neutral=neutral & ~mild,
            noun=noun,
            subject=subject,
            clumping=clumping,
            demonstrative=demonstrative,
            whole=whole,
            capitals_mark_names=bool(stream.capital[named[ids]].sum() < 0.7 * named[ids].sum()),
            spread=spread,
            language=language,
        )

    def find(self, words: list[str]) -> np.ndarray:
        return np.array([self.rows.get(word, len(self.rows) - 1) for word in words], np.int64)
