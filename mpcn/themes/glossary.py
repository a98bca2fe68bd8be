"""What a sample of the reviews says about each word: whether it names something, and its tone."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.sparse import hstack

from mpcn.data import ITEM, USER
from mpcn.guided.engine import Engine
from mpcn.text.words import stemmer_for
from mpcn.themes.tone import PAUSE, Stream, Tone, ridge, tally

# Word ids run from the most used word to the least.
CONTEXTS = 150  # words that count as a context of their own
LEARNED_FROM = 2500
NOUN_SHARE = 0.35  # of those words
ROUNDS = 3
GRAMMAR = 25  # so many of the commonest words are taken for no nouns at first
FUNCTION_WORDS = 60
DEMONSTRATIVE_ODDS = 3.0


def _ranks(values: np.ndarray, groups: np.ndarray | None = None) -> np.ndarray:
    series = pd.Series(values)
    return (series if groups is None else series.groupby(groups)).rank(pct=True).to_numpy() - 0.5


def clumping(ids: np.ndarray, items: np.ndarray, size: int) -> np.ndarray:
    """[word] the log of how many items would have the word if its uses fell at random, over how many do."""
    counts = tally(items, ids, (items.max() + 1, size))
    lengths = counts.sum(1)
    typical = np.quantile(lengths, (np.arange(20) + 0.5) / 20)
    rates = np.outer(counts.sum(0) / len(ids), typical * lengths.mean() / max(typical.mean(), 1))
    return np.log((-np.expm1(-rates).mean(1) * len(lengths) + 2) / (counts.sign().sum(0) + 2))


def noun_scores(
    words: list[str], ids: np.ndarray, clumped: np.ndarray, opinion: np.ndarray, seen: np.ndarray
) -> np.ndarray:
    """[word] above 0 for a noun, in standard deviations. `seen` are the words to learn from.

    The first guess is that nouns clump by item and follow opinion words. Two regressions then learn from it, one on
    the word before and one on the word after, and teach each other: a noun must look like one from both sides.
    """
    size = len(words)
    uses = np.bincount(ids, minlength=len(words))
    seen = seen[:LEARNED_FROM]
    if len(seen) < 10:
        return np.full(size, -1.0)
    endings = pd.factorize(np.array([word[-2:] for word in words], object))[0]
    spelling = [0.3 * tally(np.arange(size), endings, (size, endings.max() + 1)), np.ones((size, 1))]
    context = np.where(ids < CONTEXTS, ids, CONTEXTS + opinion[ids])
    views = []
    judged = []
    for step in (1, -1):
        shares = tally(ids, np.roll(context, step), (size, CONTEXTS + 2)).multiply(1 / np.maximum(uses, 1)[:, None])
        views.append(hstack([shares.sqrt(), *spelling], "csr"))
        beside = np.bincount(ids, np.roll(opinion[ids], step), size)
        judged.append(_ranks(((beside + 20 * opinion[ids].mean()) / (uses + 20))[seen]))
    bands = np.log2(np.arange(len(seen)) + 64).astype(int)  # common words cannot clump as rare ones do
    target = _ranks(clumped[seen], bands) + judged[0] - judged[1] / 2
    for _ in range(ROUNDS):
        target[seen < GRAMMAR] = -1
        fitted = [view @ ridge(view[seen], target, 1.0) for view in views]
        scores = np.minimum(*((one - one[seen].mean()) / (one[seen].std() + 1e-9) for one in fitted))
        scores -= np.quantile(scores[seen], 1 - NOUN_SHARE)
        target = np.sign(scores[seen])
    return scores / (scores[seen].std() + 1e-9)


def subject_scores(ids: np.ndarray, noun: np.ndarray, opinion: np.ndarray) -> np.ndarray | None:
    """[word] how often it stands as in "the display is", with 1 for a typical noun.

    That tells a part or a property from a word for the whole ("a great choice") and from an idiom ("by the way").
    The article and the linking verbs are found from the counts; None is for a language without them.
    """
    size = len(noun)
    at_noun = noun[ids]
    uses = np.bincount(ids, minlength=size) + 5
    common = (np.arange(size) < FUNCTION_WORDS) & ~noun & (np.arange(size) != PAUSE)
    before_noun, after_noun = (np.bincount(ids, np.roll(at_noun, step), size) for step in (-1, 1))
    article = common & (before_noun == (before_noun * common).max()) & (before_noun > 0.4 * uses)
    judging = np.bincount(ids, np.roll(opinion[ids], -1), size) / uses > 1.5 * opinion[ids].mean()
    linking = common & judging & (after_noun > 0.2 * uses)
    scores = np.ones(size)
    for marker, step, fewest in ((article, 1, 0.08), (linking, -1, 0.02)):
        beside = np.roll(marker[ids], step)
        usual = beside[at_noun].sum() / max(at_noun.sum(), 1)
        if usual >= fewest:
            scores *= np.sqrt((np.bincount(ids, beside, size) / uses / usual).clip(0, 2.5))
    return scores if scores.std() else None


def demonstratives(ids: np.ndarray, items: np.ndarray, noun: np.ndarray, fewest: float) -> np.ndarray:
    """[word] True for words such as "this", after which comes the noun that an item's reviews use most."""
    uses = pd.DataFrame({"before": np.roll(ids, 1), "word": ids, "item": items})[noun[ids]]
    count = uses.groupby(["item", "word"])["word"].transform("size")
    main = ((count == count.groupby(uses["item"]).transform("max")) & (count > 2)).to_numpy()
    before = uses["before"].to_numpy()
    total, hits = (np.bincount(before, weights, len(noun)) for weights in (None, main))
    odds = hits / (total - hits + 30) * (~main).sum() / max(main.sum(), 1)
    found = (odds > DEMONSTRATIVE_ODDS) & (total >= fewest) & ~noun & (np.arange(len(noun)) < FUNCTION_WORDS)
    found[PAUSE] = False
    return found


SAMPLED_REVIEWS = 20_000
SAMPLED_CHARACTERS = 12_000_000
REVIEW_CHARACTERS = 3000
FEWEST_USES = 3
STEMMED_WORDS = 1500
ONE_SIDED = 0.55  # the leaning from which a word belongs to praise or to blame, and cannot name what both are about
POINTED_AT = 0.14  # share of a noun's uses that follow "this", from which it means the item as a whole
DOMINANT = 1.4  # times the next noun's reviews: so does the commonest noun, in a language that seldom says "this"

# A linking word leads from a thing to an adjective, as in "the clip seemed very sturdy". These are certain, and the
# others are found in the reviews. A language that is not listed makes do with any small word.
_REGULAR = ["seem", "look", "appear", "remain"]
VERBS = [
    *("is", "was", "are", "were", "feel", "feels", "felt", "becomes", "became", "tastes", "tasted"),
    *("sounds", "sounded", "smells", "smelled"),  # "sound" and "smell" are more often nouns
    *(verb + ending for verb in _REGULAR for ending in ("", "s", "ed")),
    *("很", "太", "超", "非常", "特别"),
]
# Stars cannot teach these, so they are listed, for English only.
DENIALS = ["no", "not", "never", "nothing", "without", "isn't", "wasn't", "aren't", "weren't", "haven't", "didn't"]
DEGREES = ["very", "so", "too", "just", "quite", "pretty", "really", "also", "all", "both", "always", "super"]
LINKED = 0.08  # share of a word's uses that follow those, from which it is an adjective
# A word links if it so often stands between a noun and a judgement that ends the clause.
LINKED_JUDGEMENTS = 3  # different ones, or a first name could link to its surname
LINKING_SHARE = 0.25  # of its uses after a noun; with less, names and numbers get in


def linking_words(words: list[str], ids: np.ndarray, noun: np.ndarray, opinion: np.ndarray) -> np.ndarray:
    """[word] True for the listed verbs, and for any word that is used as in "the showers seemed (very) dreadful."."""
    is_degree = np.isin(words, DEGREES) | np.char.endswith(words, "ly")
    ends_clause = np.isin(words, ["and", "but"]) | (np.arange(len(words)) == PAUSE)
    judges = opinion[ids] & np.roll(ends_clause[ids], -1)
    judgement = np.roll(np.arange(len(ids)), -1)  # [place] that of the next word, or of the one after a degree
    judgement = np.where(is_degree[ids[judgement]], judgement[judgement], judgement)
    after_noun = np.roll(noun[ids], 1)
    links = after_noun & judges[judgement]
    linked = tally(ids[links], ids[judgement[links]], (len(words), len(words)))  # [word, judgement]
    often = linked.sum(1) >= LINKING_SHARE * np.bincount(ids, after_noun, len(words))
    often &= linked.sign().sum(1) >= LINKED_JUDGEMENTS
    is_denial = np.isin(words, DENIALS) | np.char.endswith(words, "n't")
    return np.isin(words, VERBS) | (often & ~(opinion | is_degree | ends_clause | is_denial))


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
    bias = engine.bias
    pairs = engine.corpus.pairs[reviews]
    offsets = bias.of_side(USER)[pairs[:, USER]] + bias.of_side(ITEM)[pairs[:, ITEM]]
    ratings = np.tanh(stars(engine, engine.corpus.rating[reviews] - offsets / 2, spread))
    return (ratings - ratings.mean()) / (ratings.std() + 1e-9)


@dataclass(frozen=True)
class Glossary:
    """Arrays by word, from the most used to the least. The last entry is for any word that is not here."""

    rows: dict[str, int]
    share: np.ndarray  # of reviews that use it
    tone: Tone
    mild: np.ndarray  # praise, though only in a review with high stars
    adjective: np.ndarray  # as far as is known
    linking: np.ndarray
    listed: bool  # VERBS and DEGREES hold this language's words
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
        stream = Stream.of(texts)
        spread = float(engine.corpus.rating[reviews].std())
        uses = np.bincount(stream.ids)
        uses[PAUSE] = len(stream.ids) + FEWEST_USES
        order = np.argsort(-uses, kind="stable")[: (uses >= FEWEST_USES).sum()]
        words = [*(stream.words[one] for one in order), ""]
        size = len(words)
        renumbered = np.full(len(uses), len(order))
        renumbered[order] = np.arange(len(order))
        ids = renumbered[stream.ids]
        items = pd.factorize(engine.corpus.pairs[reviews, ITEM])[0][stream.owner]

        used_in = tally(stream.owner, ids, (len(texts), size)).sign().sum(0)
        language = stemmer_for(words[:STEMMED_WORDS])
        tone = Tone.fit(ids, stream.owner, words, _standardised(engine, reviews, spread))
        opinion = tone.opinion != 0
        lettered = np.array([word.isalpha() and (len(word) > 2 or not word.isascii()) for word in words])
        neutral = lettered & (np.abs(tone.leaning) < ONE_SIDED)
        clumped = clumping(ids, items, size)
        noun = noun_scores(words, ids, clumped, opinion, np.flatnonzero((used_in >= 10) & ~opinion)[1:-1])
        named = (noun > 0) & neutral & ~opinion
        subject = subject_scores(ids, named, opinion)
        if subject is None:  # the noun score must then do this job as well, and it is a guess for a rare word
            subject = (1.5 * noun).clip(0, 1.8) * used_in / (used_in + 12)
        demonstrative = demonstratives(ids, items, named & (subject > 0.5), len(texts) / 10) & ~opinion
        pointed_at = np.bincount(ids, np.roll(demonstrative[ids], 1), size) / (np.bincount(ids, minlength=size) + 5)
        whole = pointed_at > POINTED_AT
        first, second = np.argsort(-used_in * named * (subject > 0.5))[:2]
        whole[first] |= used_in[first] > DOMINANT * used_in[second]
        mild = tone.mild(ids, lettered & ~(named & (subject > 0.5)))
        listed = not {"the", "的"}.isdisjoint(words[:GRAMMAR])
        linking = linking_words(words, ids, named, opinion | mild)
        linked = np.bincount(ids, np.roll((linking | np.isin(words, DEGREES))[ids], 1), size)
        adverb = np.isin(words, [word + "ly" for word in words if word != "friend"])
        used_in[-1] = 1
        return cls(
            rows={word: row for row, word in enumerate(words)},
            share=used_in / len(texts),
            tone=tone,
            mild=mild,
            adjective=(linked >= listed * LINKED * np.bincount(ids, minlength=size)) & ~adverb,
            linking=linking,
            listed=listed,
            neutral=neutral & ~mild,
            noun=noun,
            subject=subject,
            clumping=clumped,
            demonstrative=demonstrative,
            whole=whole,
            capitals_mark_names=bool(stream.capital[named[ids]].sum() < 0.7 * named[ids].sum()),
            spread=spread,
            language=language,
        )
