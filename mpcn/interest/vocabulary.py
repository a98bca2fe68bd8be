"""Reviews as unit vectors of whole words, and how the authors of an item's texts use each word."""

from array import array
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache, partial
from itertools import chain, islice, product, starmap

import numpy as np
from scipy.sparse import csr_array

from mpcn.ragged import Ragged, starts_of
from mpcn.text.phrases import Worded, grown
from mpcn.text.words import UNSPACED, counts, spans, tfidf, words_of

MOST_WORDS = 60_000
COMMON = 0.3  # a word in this share of reviews, or more, says nothing
CHANCE_REPEATS = 5.0  # repeats within an item that are believed by half
LEAST_TELLING = 0.02
TELLING = 1.0  # a weight
REMEMBERED_TEXTS = 20_000
READ_ONCE = 500_000  # texts; keeping more would take a million reviews past 4 GB


def _reader(id_of: Callable[[str], int | None]) -> Callable[[str], bytes]:
    """A text's word ids. What stands between two spaces mostly recurs, and remembering it is ten times as fast."""

    @lru_cache(200_000)
    def ids(piece: str) -> bytes:
        found = map(id_of, words_of(piece))
        return array("i", [id_ for id_ in found if id_ is not None]).tobytes()

    return lambda text: b"".join(map(ids, text.lower().split()))


class Reader:
    """Gives every word that it meets an id. Several fits can share one, and so read each review once."""

    def __init__(self) -> None:
        self.known: dict[str, int] = {}
        known, self._texts = self.known, dict[int, bytes]()  # by hash, since the texts would take far more memory
        self._read = _reader(lambda word: known.setdefault(word, len(known)))

    def ids(self, text: str) -> bytes:
        found = self._texts.get(hash(text)) or self._read(text)
        return self._texts.setdefault(hash(text), found) if len(self._texts) < READ_ONCE else found


def _joined(texts: Iterable[bytes]) -> Ragged:
    rows = list(texts)
    return Ragged(np.frombuffer(b"".join(rows), np.int32), starts_of(np.fromiter(map(len, rows), np.int64) // 4))


@dataclass(frozen=True)
class Words:
    names: list[str]
    weights: np.ndarray
    reader: Reader | None = None  # only while training

    @classmethod
    def fit(cls, texts: Sequence[str], authors: np.ndarray, items: np.ndarray, reader: Reader) -> "Words":
        """A word weighs more if it is rare, and if the reviews that use it are about the same items.

        A word that only one author uses gets no weight: it matches nobody else, and would outlast their removal.
        """
        if not texts:
            return cls([], np.zeros(0, np.float32))
        present = counts(_joined(map(reader.ids, texts)), len(reader.known) + 1).sign()
        reviews = present.sum(0).clip(1)
        owners = np.unique(items, return_inverse=True)[1]
        by_item, by_author = (
            csr_array((np.ones(len(rows), np.float32), (rows, np.arange(len(rows))))) @ present
            for rows in (owners, authors)
        )
        repeats = by_item.power(2).sum(0) - reviews
        by_chance = (by_item.T @ (np.bincount(owners) - 1.0)) * reviews / len(texts)
        telling = np.log((repeats + CHANCE_REPEATS) / (by_chance + CHANCE_REPEATS)).clip(LEAST_TELLING)
        weights = np.log((COMMON * len(texts) + 3) / reviews) * np.sqrt(telling)
        kept = np.flatnonzero((weights > 0) & (by_author.sign().sum(0) > 1))
        names = np.array(list(reader.known), object)[kept]
        order = np.lexsort((names, -reviews[kept]))[:MOST_WORDS]  # the reader's own order depends on what it has read
        return cls(names[order].tolist(), weights[kept[order]].astype(np.float32), reader)

    @cached_property
    def known(self) -> dict[str, int]:
        return {name: word for word, name in enumerate(self.names)}

    @cached_property
    def telling(self) -> dict[str, int]:
        """The words that are tied to particular items, as "the" and "great" are not."""
        return {name: word for name, word in self.known.items() if self.weights[word] >= TELLING}

    @cached_property
    def _ids(self) -> Callable[[str], bytes]:
        """Remembered, since a run of lists reads the same reviews."""
        return self.reader.ids if self.reader else lru_cache(REMEMBERED_TEXTS)(_reader(self.known.get))

    @cached_property
    def _ours(self) -> np.ndarray:
        """From the reader's ids to these, or to -1. The last place is for words that it meets later."""
        return np.array([*(self.known.get(name, -1) for name in (self.reader or self).known), -1], np.int32)

    def vectors(self, texts: Sequence[str]) -> csr_array:
        """[text, word]: each row has length 1, or is empty if the text has no known word."""
        read = _joined(map(self._ids, texts))
        ids = self._ours.take(read.values, mode="clip")
        return tfidf(Ragged(ids[ids >= 0], starts_of(ids >= 0)[read.starts]), self.weights)

    def dense(self, vectors: csr_array, row: int) -> np.ndarray:
        """[word]: one of the vectors. SciPy's own indexing takes twenty times as long."""
        own = slice(*vectors.indptr[row : row + 2])
        return np.bincount(vectors.indices[own], vectors.data[own], len(self.names))

    def spans(self, text: str) -> Iterator[tuple[int, int, int]]:
        """Each word's start, end and id, which is -1 for a word without weight."""
        return ((start, end, self.known.get(text[start:end].lower(), -1)) for start, end in spans(text))


LONGEST_TERM = 40  # characters
PIECES = 3  # on either side, that may belong to a word in a script without spaces
NAME_AUTHORS, WORD_AUTHORS = 2, 3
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
    if len(name := text.name_at(place)) > 1:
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
        self._texts, self._words = [Worded(text) for text in (*reviews, description)], words
        self._enough = max(WORD_AUTHORS, WORD_SHARE * len(reviews))
        self.usage, self.offer = cache(self._usage), cache(self._offer)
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
        return bool((usage := self.usage((word,))).authors) and not usage.name and len(self.grown(word)) == 1

    def _offer(self, word: str) -> list[Use]:
        """Their uses of a word that several of them share."""
        uses = filter(self.vouch, dict.fromkeys(uses_of(word, self._texts, self._words)))
        return [(phrase, self.usage(phrase).name) for phrase, _ in uses]
