"""Names and phrases in a text, and whether another text uses them in the same way."""

from collections import Counter
from collections.abc import Container, Iterator
from functools import cached_property

import regex

from mpcn.text.words import spans

_SENTENCE_START = regex.compile(r"[.!?\n…:*]")
_OPENER = regex.compile(r"(i|we|it)(['’].+)?|this|my|our|stayed|just")  # as where a headline runs into its text
_PARTICLES = {"of", "de", "del", "della", "da", "di", "du", "la", "le", "van", "von", "der"}  # inside a name
_NO_GAP = ("", "·", "・")  # the dots part a foreign name in Chinese and Japanese
BOUND = 0.6  # share of a piece's authors who write one neighbour with it, from which the two are one word


class Worded:
    """A text as numbered words. It is cut up only once it is seen to hold a word that is looked for."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.lower = text.lower()

    @cached_property
    def spans(self) -> list[tuple[int, int]]:
        return list(spans(self.text))

    @cached_property
    def words(self) -> list[str]:
        """In lower case."""
        lower = self.lower
        if len(lower) == len(self.text):
            return [lower[start:end] for start, end in self.spans]
        return [self.text[start:end].lower() for start, end in self.spans]

    def places(self, word: str) -> Iterator[int]:
        place = -1
        for _ in range(self.words.count(word) if word in self.lower else 0):
            place = self.words.index(word, place + 1)
            yield place

    def written(self, run: range) -> str:
        return self.text[self.spans[run[0]][0] : self.spans[run[-1]][1]]

    def _gap(self, place: int) -> str:
        return self.text[self.spans[place - 1][1] : self.spans[place][0]]

    def joined(self, place: int) -> bool:
        """To the word before. The stop after an initial parts nothing."""
        if not 0 < place < len(self.spans):
            return False
        gap = self._gap(place)
        initial = gap in (".", ". ") and len(self.words[place - 1]) == 1 and self._named(place - 1)
        return initial or gap in (" ", "-", *_NO_GAP)

    def touches(self, place: int) -> bool:
        """The word before, with no space between."""
        return self.joined(place) and self._gap(place) in _NO_GAP

    def capital(self, place: int) -> bool | None:
        """None where a capital says nothing: at a sentence's start, or among capitals only."""
        word = self.text[slice(*self.spans[place])]
        if not place or word.isupper():
            return None
        gap = self._gap(place)
        if gap != " " and _SENTENCE_START.search(gap):
            return None
        return word[0].isupper()

    def _named(self, place: int) -> bool:
        return self.text[self.spans[place][0]].isupper() and not _OPENER.fullmatch(self.words[place])

    def _name_end(self, place: int, step: int) -> int:
        end = place
        while self.joined(link := max(place, place + step)):
            place += step
            if step > 0 and self.written(range(place, place + 1)) == "The" and end == place - 1:
                break
            if self._named(place) or self._gap(link) == "-":
                end = place
            elif self.words[place] not in _PARTICLES and self.words[place - 1 : place + 1] != ["of", "the"]:
                break
        return end

    def name_at(self, place: int) -> range:
        """The run of capitalised words around one, such as "Lord of the Rings"; or that word alone."""
        if not self._named(place):
            return range(place, place + 1)
        return range(self._name_end(place, -1), self._name_end(place, 1) + 1)

    def whole(self, run: range) -> bool:
        """Whether it cuts no name in two. A sentence's first word may be no part of the name that follows."""
        first = self.name_at(run[0]).start
        opens = first == run[0] - 1 and self.capital(first) is None
        return (first == run[0] or opens) and self.name_at(run[-1]).stop == run.stop

    def find(self, phrase: list[str]) -> Iterator[range]:
        if len(phrase) == 1 or all(word in self.lower for word in phrase):
            for first in self.places(phrase[0]):
                run = range(first, first + len(phrase))
                if self.words[first : run.stop] == phrase and all(map(self.joined, run[1:])):
                    yield run


def grown(piece: str, texts: list[Worded], known: Container[str]) -> tuple[str, ...]:
    """A piece with the `known` neighbours that it mostly has. ICU cuts a name, or a word that it lacks, into pieces."""
    phrase = [piece]
    for step in (-1, 1):
        while True:
            uses = [(text, run) for text in texts if (run := next(text.find(phrase), None))]
            places = ((text, run.stop if step > 0 else run.start) for text, run in uses)
            beside = Counter(text.words[link - (step < 0)] for text, link in places if text.touches(link))
            [(word, count)] = beside.most_common(1) or [("", 0)]
            if count < max(2, BOUND * len(uses)) or word not in known:
                break
            phrase = [*phrase, word] if step > 0 else [word, *phrase]
    return tuple(phrase)
