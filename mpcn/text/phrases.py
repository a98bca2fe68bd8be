"""Names and phrases in a text, and whether another text uses them in the same way."""

from collections.abc import Iterator
from functools import cached_property

import regex

from mpcn.text.words import ASCII_WORD, WORD

_SENTENCE_START = regex.compile(r"[.!?\n…:*]")


class Worded:
    """A text as numbered words. It is cut up only once it is seen to hold a word that is looked for."""

    def __init__(self, text: str) -> None:
        self.text, self.lower = text, text.lower()

    @cached_property
    def spans(self) -> list[tuple[int, int]]:
        return [found.span() for found in (ASCII_WORD if self.text.isascii() else WORD).finditer(self.text)]

    @cached_property
    def words(self) -> list[str]:
        """In lower case."""
        if len(lower := self.lower) == len(self.text):
            return [lower[start:end] for start, end in self.spans]
        return [self.text[start:end].lower() for start, end in self.spans]

    def places(self, word: str) -> Iterator[int]:
        place = -1
        for _ in range(self.words.count(word) if word in self.lower else 0):
            yield (place := self.words.index(word, place + 1))

    def written(self, run: range) -> str:
        return self.text[self.spans[run[0]][0] : self.spans[run[-1]][1]]

    def _gap(self, place: int) -> str:
        return self.text[self.spans[place - 1][1] : self.spans[place][0]]

    def joined(self, place: int) -> bool:
        """To the word before."""
        return 0 < place < len(self.spans) and self._gap(place) in (" ", "-", "")

    def capital(self, place: int) -> bool | None:
        """None where a capital says nothing: at a sentence's start, or among capitals only."""
        word = self.text[slice(*self.spans[place])]
        if not place or word.isupper() or ((gap := self._gap(place)) != " " and _SENTENCE_START.search(gap)):
            return None
        return word[0].isupper()

    def _named(self, place: int) -> bool:
        return self.text[self.spans[place][0]].isupper() and self.words[place][:2] not in ("i", "i'", "i’")

    def goes_on(self, to: int) -> bool:
        """Whether this word and the one before it are parts of one name."""
        return self.joined(to) and self._named(to) and self._named(to - 1)

    def name_at(self, place: int) -> range:
        """The run of capitalised words around one, such as "World War II"; or that word alone."""
        first, last = place, place + 1
        while self.goes_on(first):
            first -= 1
        while self.goes_on(last):
            last += 1
        return range(first, last)

    def find(self, phrase: list[str]) -> Iterator[range]:
        if len(phrase) == 1 or all(word in self.lower for word in phrase):
            for first in self.places(phrase[0]):
                run = range(first, first + len(phrase))
                if self.words[first : run.stop] == phrase and all(map(self.joined, run[1:])):
                    yield run
