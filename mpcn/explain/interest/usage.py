"""How the authors of an item's texts use a word or a phrase. It is remembered, since many lists hold the same items."""

from collections import Counter
from dataclasses import dataclass
from itertools import islice
from math import inf

from mpcn.interest.words import Words
from mpcn.text.phrases import Worded

LONGEST_PHRASE, LONGEST_TERM = 4, 40  # in words, and in characters
PHRASE_AUTHORS, WORD_AUTHORS = 2, 3
WORD_SHARE = 0.25  # of an item's reviews: a lone word must also be this usual there
LEAST_WEIGHT = 2.5  # of a lone word: below this, it says little about any item

Phrase = tuple[str, ...]
Use = tuple[Phrase, bool | None]  # with whether it is written as a name


@dataclass(frozen=True)
class Usage:
    authors: float  # infinite if the description has it; 0 for a word that is mostly the start of a name
    capitals: Counter[bool | None]
    usual: str  # as they mostly write it inside a sentence


_UNUSED = Usage(0, Counter(), "")


def _runs(text: Worded, place: int, known: dict[str, int]) -> list[range]:
    """What to try around a word, best first: its whole name, or else its phrases and then itself."""
    if len(name := text.name_at(place)) > 1:
        inner = range(name.start + (text.capital(name.start) is None), name.stop)  # "The" may only open the sentence
        runs = [name, inner] if place in inner else [name]
        return [run for run in runs if len(run) <= LONGEST_PHRASE and text.words[run[0]] in known]
    pairs = (range(first, first + 2) for first in (place - 1, place) if 0 <= first < len(text.words) - 1)
    phrases = [
        run for run in pairs if text.words[run[0]] in known and text.words[run[1]] in known and text.joined(run[1])
    ]
    return [*phrases, name]


def uses_of(word: str, texts: list[Worded], words: Words) -> list[Use]:
    """The first few ways in which these texts have a word, of those that a reason could name."""
    stands_alone = len(word) > 2 and not word.isdecimal() and words.weights[words.telling[word]] >= LEAST_WEIGHT
    places = ((text, place) for text in texts for place in islice(text.places(word), 2))
    runs = ((text, run) for text, place in places for run in _runs(text, place, words.telling))
    return [
        (tuple(text.words[run.start : run.stop]), text.capital(run[0]))
        for text, run in islice(runs, 6)
        if (stands_alone or len(run) > 1) and len(text.written(run)) <= LONGEST_TERM
    ]


class Authors:
    def __init__(self, reviews: list[str], description: str, words: Words) -> None:
        self._texts, self._words = [Worded(text) for text in (*reviews, description)], words
        self._enough = max(WORD_AUTHORS, WORD_SHARE * len(reviews))
        self._usages, self._offers = dict[Phrase, Usage](), dict[str, list[Use]]()

    def usage(self, phrase: Phrase) -> Usage:
        if phrase not in self._usages:
            self._usages[phrase] = self._usage(list(phrase))
        return self._usages[phrase]

    def _usage(self, phrase: list[str]) -> Usage:
        having = [text for text in self._texts if phrase[0] in text.lower and phrase[-1] in text.lower]
        described = bool(having) and having[-1] is self._texts[-1]
        if len(having) < PHRASE_AUTHORS and not described:
            return _UNUSED
        uses = [(text, run) for text in having if (run := next(text.find(phrase), None))]
        # "James" is no match for "James Stewart".
        if not uses or (len(phrase) == 1 and 2 * sum(text.goes_on(run.stop) for text, run in uses) >= len(uses)):
            return _UNUSED
        inside = [use for use in uses if use[0].joined(use[1].start)] or uses
        written = [text.written(run) for text, run in inside]
        capitals = Counter(text.capital(run[0]) for text, run in uses)
        return Usage(inf if uses[-1][0] is self._texts[-1] else len(uses), capitals, max(written, key=written.count))

    def vouch(self, use: Use) -> bool:
        """A lone word must be a name on both sides or on neither: "silence" is not "The Silence of the Lambs"."""
        phrase, capital = use
        usage = self.usage(phrase)
        if len(phrase) > 1:
            return usage.authors >= PHRASE_AUTHORS
        return usage.authors >= self._enough and (
            capital is None or usage.capitals[not capital] <= usage.capitals[capital]
        )

    def offer(self, word: str) -> list[Use]:
        """Their uses of a word that several of them share."""
        if word not in self._offers:
            self._offers[word] = list(filter(self.vouch, dict.fromkeys(uses_of(word, self._texts, self._words))))
        return self._offers[word]
