"""How the authors of an item's texts use each word: alone, in a phrase or in a name."""

from collections import Counter
from dataclasses import dataclass
from functools import cache, partial
from itertools import chain, islice, product, starmap

from mpcn.interest.vocabulary import Words
from mpcn.text.phrases import Worded, grown
from mpcn.text.words import UNSPACED

LONGEST_TERM = 40  # characters
PIECES = 3  # on either side, that may belong to a word in a script without spaces
NAME_AUTHORS = 2
WORD_AUTHORS = 3
WORD_SHARE = 0.25  # of an item's reviews: a lone word must also be this usual there
CUT_SHARE = 1 / 3  # of its authors: if so many have it inside a longer name, it is only a part of that name
PAIRED_SHARE = 0.5  # of the authors of its rarer word, for a pair of plain words to be a phrase
LEAST_WEIGHT = 2.0  # of a lone word: below this, it says little about any item

Phrase = tuple[str, ...]
Use = tuple[Phrase, bool | None]  # with whether it is written as a name


@dataclass(frozen=True)
class Usage:
    authors: int  # who use it whole
    described: bool
    name: bool  # as they mostly write it inside a sentence
    usual: str  # likewise


_UNUSED = Usage(0, False, False, "")


def nameable(word: str) -> bool:
    return len(word) > (1 if UNSPACED.match(word) else 2) and not word.isdecimal()


def _runs(text: Worded, place: int, known: dict[str, int]) -> list[range]:
    """What to try around a word, best first: its whole name, or else its phrases and then itself."""
    if UNSPACED.match(text.words[place]):  # no capital marks a name, so any stretch may be one
        stretches = product(range(max(0, place - PIECES), place + 1), range(place + 1, place + PIECES + 2))
        return [run for run in starmap(range, stretches) if all(map(text.touches, run[1:]))]
    name = text.name_at(place)
    if len(name) > 1:
        inner = name[1:]  # "The" may only open the sentence
        return [inner, name] if text.whole(inner) and text.words[name[0]] not in known else [name]
    pairs = (range(first, first + 2) for first in (place - 1, place) if text.joined(first + 1))
    return [*(run for run in pairs if all(text.words[one] in known for one in run) and text.whole(run)), name]


def uses_of(word: str, texts: list[Worded], words: Words) -> list[Use]:
    """The ways in which these texts first have a word, longest first. Later on, "Cary Grant" is only "Grant"."""
    stands_alone = nameable(word) and words.weights[words.telling[word]] >= LEAST_WEIGHT
    places = ((text, place) for text in texts for place in islice(text.places(word), 1))
    uses = [
        (tuple(text.words[run.start : run.stop]), text.capital(run[0]))
        for text, place in islice(places, 4)
        for run in _runs(text, place, words.telling)
        if (stands_alone or len(run) > 1) and len(text.written(run)) <= LONGEST_TERM
    ]
    return sorted((use for use in uses if not use[0][-1].endswith(("'s", "’s"))), key=lambda use: -len(use[0]))


class Authors:
    def __init__(self, reviews: list[str], description: str, words: Words) -> None:
        self._texts = [Worded(text) for text in (*reviews, description)]
        self._words = words
        self._enough = max(WORD_AUTHORS, WORD_SHARE * len(reviews))
        self.usage = cache(self._usage)
        self.offer = cache(self._offer)
        self.grown = cache(partial(grown, texts=self._texts, known=words.known))

    def _usage(self, phrase: Phrase) -> Usage:
        having = [text for text in self._texts if phrase[0] in text.lower and phrase[-1] in text.lower]
        uses = [(text, run) for text in having if (run := next(text.find(list(phrase)), None))]
        capitals = Counter(text.capital(run[0]) for text, run in uses)
        if name := capitals[True] > capitals[False]:
            uses, written_in = [(text, run) for text, run in uses if text.whole(run)], len(uses)
            if len(phrase) == 1 and written_in - len(uses) >= CUT_SHARE * written_in:
                return _UNUSED
        # Nor is "Puss" a term where "in Boots" mostly follows, or "cable" where "car" does.
        ahead = (text.words[run.stop : run.stop + 1] for text, run in uses if name or text.joined(run.stop))
        after = Counter(chain.from_iterable(ahead))
        most = max((count for word, count in after.items() if name or word in self._words.telling), default=0)
        if not uses or (len(phrase) == 1 and most > max(2, len(uses) / 2)):
            return _UNUSED
        written = [text.written(run) for text, run in uses]
        usual = max(
            written, key=lambda one: (one[0].isupper() if name else one.islower() or one.isupper(), written.count(one))
        )
        return Usage(len(uses), uses[-1][0] is self._texts[-1], name, usual)

    def vouch(self, use: Use) -> bool:
        """A lone word must be a name on both sides or on neither: "silence" is not "The Silence of the Lambs"."""
        phrase, capital = use
        usage = self.usage(phrase)
        if UNSPACED.match(phrase[0]):
            enough = usage.described or usage.authors >= (NAME_AUTHORS if len(phrase) > 1 else WORD_AUTHORS)
            return enough and phrase in map(self.grown, phrase)
        if len(phrase) == 1:
            return (usage.described or usage.authors >= self._enough) and capital in (None, usage.name)
        if usage.name:
            return usage.described or usage.authors >= NAME_AUTHORS
        if usage.authors < WORD_AUTHORS or not all(word in self._words.telling for word in phrase):
            return False
        return any(usage.authors >= PAIRED_SHARE * self.usage((word,)).authors for word in phrase)

    def plain(self, word: str) -> bool:
        """Whether any of them uses it, and neither as a name nor as a piece of one."""
        usage = self.usage((word,))
        return bool(usage.authors) and not usage.name and len(self.grown(word)) == 1

    def _offer(self, word: str) -> list[Use]:
        """Their uses of a word that several of them share."""
        uses = filter(self.vouch, dict.fromkeys(uses_of(word, self._texts, self._words)))
        return [(phrase, self.usage(phrase).name) for phrase, _ in uses]
