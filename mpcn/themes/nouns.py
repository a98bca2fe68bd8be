"""Which words name something, learned from the company that they keep, so that no language needs a tagger."""

import numpy as np
import pandas as pd
from scipy.sparse import hstack

from mpcn.themes.words import PAUSE, ridge, tally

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
    size, uses = len(words), np.bincount(ids, minlength=len(words))
    seen = seen[:LEARNED_FROM]
    if len(seen) < 10:
        return np.full(size, -1.0)
    endings = pd.factorize(np.array([word[-2:] for word in words], object))[0]
    spelling = [0.3 * tally(np.arange(size), endings, (size, endings.max() + 1)), np.ones((size, 1))]
    context = np.where(ids < CONTEXTS, ids, CONTEXTS + opinion[ids])
    views, judged = [], []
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
    size, at_noun = len(noun), noun[ids]
    uses = np.bincount(ids, minlength=size) + 5
    common = (np.arange(size) < FUNCTION_WORDS) & ~noun & (np.arange(size) != PAUSE)
    before_noun, after_noun = (np.bincount(ids, np.roll(at_noun, step), size) for step in (-1, 1))
    article = common & (before_noun == (before_noun * common).max()) & (before_noun > 0.4 * uses)
    judging = np.bincount(ids, np.roll(opinion[ids], -1), size) / uses > 1.5 * opinion[ids].mean()
    linking = common & judging & (after_noun > 0.2 * uses)
    scores = np.ones(size)
    for marker, step, fewest in ((article, 1, 0.08), (linking, -1, 0.02)):
        beside = np.roll(marker[ids], step)
        if (usual := beside[at_noun].sum() / max(at_noun.sum(), 1)) >= fewest:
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
