"""The things that one item's or one user's reviews talk about, and which of them become themes."""

from collections import Counter
from dataclasses import dataclass
from itertools import compress

import numpy as np

from mpcn.text.phrases import Worded, grown
from mpcn.text.words import UNSPACED, stems, words_of
from mpcn.themes.glossary import Glossary
from mpcn.themes.mentions import Passage
from mpcn.themes.tone import PAUSE

NOUN = 0.0  # the least noun score
SUBJECT = 0.85  # the least subject score
STRONG_OPINION = 3.0
EVERYWHERE = 0.5  # share of all reviews: such a word tells no item from another
NAMING_REVIEWS = 30
# The share of a word's uses with one neighbour, from which the two are its name.
PROPER_PHRASE = 0.3
COMMON_PHRASE = 0.6
KIND_CLUMPING = 0.25  # "tuner" clumps by item, and "price" does not


@dataclass(frozen=True)
class Term:
    forms: list[int]  # of one word, the most used first
    places: np.ndarray
    weight: float  # higher for a clear noun, and for one that these reviews use more than others do


class Terms:
    def __init__(self, glossary: Glossary, passage: Passage, item_name: list[str] | None) -> None:
        """`item_name` is None for a user's reviews, which are about many items."""
        self._passage = passage
        stream = passage.stream
        rows = passage.rows
        ids = stream.ids
        size = len(rows)
        share = glossary.share[rows]
        noun = glossary.noun[rows]
        subject = glossary.subject[rows]
        reviews = np.bincount(np.unique(passage.review * size + ids) % size, minlength=size)
        inside = np.roll(ids, 1) != PAUSE
        capitals = np.bincount(ids, stream.capital & inside, size) / (np.bincount(ids, inside, size) + 0.5)
        self._proper = proper = (capitals > 0.55) & glossary.capitals_mark_names
        opinion = (np.abs(glossary.tone.word[rows]) > STRONG_OPINION) & (noun < 1)
        plain = glossary.neutral[rows] & ~opinion & (share < EVERYWHERE)
        self._fits_a_name = plain & (share < 0.15) & ~proper & (noun > -0.3)

        self._pieces = set(compress(stream.words, share < 0.15))

        stemmed = stems(stream.words, glossary.language)
        own = np.isin(stemmed, stems(item_name or [], glossary.language))
        # Where the item's name is not known, a name in its reviews is mostly its brand.
        names = (share < 0.05) & (own.any() or item_name is None)
        fit = plain & np.where(proper, names, (noun > NOUN) & (subject > SUBJECT))
        banned = own | glossary.whole[rows]
        after_this = np.bincount(ids, np.roll(glossary.demonstrative[rows[ids]], 1), size)
        order = np.argsort(ids, kind="stable")
        starts = np.searchsorted(ids[order], np.arange(size + 1))

        words = np.flatnonzero((plain & (fit | (noun > -0.5))) | banned)
        groups = dict[str, list[int]]()
        for word in words[np.argsort(-reviews[words], kind="stable")].tolist():
            groups.setdefault(stemmed[word], []).append(word)
        for forms in groups.values():
            head = forms[0]
            pointed = sum(after_this[form] for form in forms)
            if pointed and item_name is not None and glossary.clumping[rows[head]] > KIND_CLUMPING:
                # "These strings" is the kind of thing that the item is.
                used = np.diff(starts)[forms].sum()
                common = reviews[head] >= 0.4 * len(passage.texts)
                banned[head] |= pointed >= (0.04 * used if common else max(2, 0.2 * used))
            banned[forms] = banned[forms].any()
        describes_item = np.roll(banned[ids], -1)  # "a great patch cable" does not praise a patch

        self.all: list[Term] = []
        for forms in groups.values():
            head = forms[0]
            if fit[head] and not banned[head]:
                places = np.sort(np.concatenate([order[starts[one] : starts[one + 1]] for one in forms]))
                if describes_item[places].mean() < (0.25 if proper[head] else 0.5):
                    lift = (reviews[head] + 1) / (share[head] * len(passage.texts) + 1)
                    nounlike = 0.9 if proper[head] else min(0.6 + noun[head] / 2, 1) * subject[head] ** 0.7
                    self.all.append(Term(forms, places, min(lift, 4) ** 0.4 * nounlike))

    def name(self, term: Term) -> str:
        """Its most used form, with the neighbour that it mostly has: "battery life", "Heath Ledger"."""
        stream = self._passage.stream
        head = term.forms[0]
        firsts = term.places[np.unique(self._passage.review[term.places], return_index=True)[1]]
        texts = [Worded(self._passage.sentence(place)) for place in firsts[:NAMING_REVIEWS]]
        word = stream.words[head]
        if UNSPACED.match(word):
            return "".join(grown(word, texts, self._pieces))
        if self._proper[head]:
            names = Counter(text.written(text.name_at(place)) for text in texts for place in text.places(word))
            usual = [name for name, count in names.most_common() if count >= max(2, PROPER_PHRASE * names.total())]
            return max(usual, key=len, default=min(names, key=len, default=word))
        places = term.places[stream.ids[term.places] == head]
        for step in (-1, 1):
            [(other, count)] = Counter(stream.ids[places + step].tolist()).most_common(1)
            if self._fits_a_name[other] and other != head and count >= max(2, COMMON_PHRASE * len(term.places)):
                return " ".join([stream.words[other], word][::-step])
        return word

    def firm(self, term: Term, name: str, places: np.ndarray) -> np.ndarray:
        """Those places whose sentence judges the thing of this name itself, and so can be quoted."""
        passage = self._passage
        parts = words_of(name.lower())
        inside = passage.stream.among(parts) & (len(parts) > 1)
        judged = (passage.direct > 0) & (passage.stance == passage.stance[places[:1]].sum())
        direct = judged[places] | np.any([(judged & inside)[places + step] for step in (-1, 1)], 0)
        whole = inside[places - 1] | inside[places + 1] | (len(parts) == 1) | self._proper[term.forms[0]]
        return places[direct & whole & (len(name) > 1)]


LISTED = 5
QUOTES = 3
FEWEST_REVIEWS = 2  # of an item, each is by another author
OUTNUMBERED = 5


@dataclass(frozen=True)
class Choice:
    name: str
    term: Term
    places: np.ndarray  # where it is judged this way
    quoted: list[int]  # places


def _clearest(passage: Passage, places: np.ndarray) -> np.ndarray:
    """One place for each review."""
    places = places[np.argsort(-passage.clarity[places], kind="stable")]
    return places[np.unique(passage.review[places], return_index=True)[1]]


def _quotable(passage: Passage, place: int) -> float:
    """A short, whole statement is more surely about its theme."""
    sentence = passage.sentence(place)
    broken = sentence[0].islower() + (sentence[-1] in ",;:-–—?？")
    return passage.clarity[place] - max(0, len(sentence) - 90) / 700 - 0.1 * broken - 0.08 * (len(sentence) < 25)


def _strength(passage: Passage, term: Term, places: np.ndarray, stance: int) -> float:
    clarity = passage.clarity[_clearest(passage, places)]
    opposed = passage.count(term.places, -stance)
    if len(clarity) < FEWEST_REVIEWS or opposed > OUTNUMBERED * len(clarity):
        return 0.0
    # An opinion in few of a word's uses is more often about something else in the sentence.
    judged = len(clarity) / passage.count(term.places)
    return term.weight * clarity.sum() * (judged * len(clarity) / (len(clarity) + opposed)) ** 0.3


def choose(passage: Passage, terms: Terms, stance: int) -> list[Choice]:
    """Strongest first. A sentence supports only one theme's place in the list, or "bass" would follow "treble"."""
    sentence = passage.stream.owner
    judged = [(term, term.places[passage.stance[term.places] == stance]) for term in terms.all]
    ranked = [(_strength(passage, term, places, stance), term, places) for term, places in judged if len(places)]
    chosen: list[Choice] = []
    claimed = np.zeros(len(passage.spans), bool)
    for strength, term, places in sorted(ranked, key=lambda one: -one[0]):
        if not strength or len(chosen) == LISTED:
            break
        fresh = places[~claimed[sentence[places]]]
        name = terms.name(term)
        repeats = any(set(name.lower().split()) & set(one.name.lower().split()) for one in chosen)
        firm = terms.firm(term, name, fresh)
        if repeats or 2 * len(fresh) < len(places) or not _strength(passage, term, fresh, stance):
            continue
        outnumbered = passage.count(term.places, -stance) >= passage.count(places)
        if passage.count(firm) < (FEWEST_REVIEWS if outnumbered else 1):
            continue
        claimed[sentence[places]] = True
        best = sorted(_clearest(passage, firm).tolist(), key=lambda place: -_quotable(passage, place))
        different: dict[str, int] = {}
        for place in best:
            different.setdefault(passage.sentence(place), place)
        chosen.append(Choice(name, term, places, list(different.values())[:QUOTES]))
    return chosen
