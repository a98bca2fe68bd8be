"""Every place where some reviews name a thing, what they say of it there, and what it adds to a prediction."""

from dataclasses import dataclass, replace

import numpy as np

from mpcn.guided.engine import Engine
from mpcn.ragged import Ragged
from mpcn.text.sentences import sentences
from mpcn.text.words import UNSPACED
from mpcn.themes.glossary import DEGREES, DENIALS, Glossary
from mpcn.themes.records import Span
from mpcn.themes.tone import PAUSE, Stream

REACH = 9  # words on either side
FADING = 0.8  # of a word's say, with each word between it and the thing
PAST_A_PAUSE = 0.4
CLEAR = 2.5  # the tone around a mention from which it is an opinion
MILD = 2.5  # the tone of mild praise
OPINION_NEARBY = 1.1  # the least faded tone of its strongest word, so that small words cannot add up to an opinion
# What an opinion needs beyond CLEAR, by how far its review's stars agree with it.
AGREEMENT = (-0.6, -0.3, 0.0, 1.0)
NEEDED = (99.0, 4.5, 1.5, -0.5)
# Like the denials, these are listed for English only.
LUKEWARM = ["ok", "okay", "alright", "fine", "decent", "adequate", "acceptable", "average"]
DENIAL_REACH = 3  # words
DOUBTS = ["if", "would", "could", "should", "wish", "expected", "expecting", "despite", "than", "other", "like", "less"]
PREPOSITIONS = ["of", "in", "on", "at", "to", "for", "from", "with", "by", "about", "as"]
SMALL_WORDS = 120  # so many of the commonest words are mostly grammar


@dataclass(frozen=True)
class Passage:
    """Some reviews, cut into sentences and words."""

    texts: list[str]
    spans: np.ndarray  # [sentence, (review, start, end)]
    stream: Stream
    rows: np.ndarray  # [word] in the glossary
    review: np.ndarray  # [place]
    clarity: np.ndarray  # [place] from 0.5 to 1 where there is a stance
    direct: np.ndarray  # [place] the strength of an opinion that is said of this very word, or 0
    stance: np.ndarray  # [place] 1 for praise, -1 for blame, 0 for neither

    @classmethod
    def of(cls, glossary: Glossary, texts: list[str], stars: np.ndarray, limit: int) -> "Passage":
        """`stars` are the reviews' ratings, in standard deviations from one that is neither good nor bad."""
        spans = [(review, *span) for review, text in enumerate(texts) for span in sentences(text[:limit])]
        stream = Stream.of([texts[review][start:end] for review, start, end in spans])
        rows = np.array([glossary.rows.get(word, len(glossary.rows) - 1) for word in stream.words], np.int64)
        table = np.array(spans, np.int64).reshape(-1, 3)
        review = table[stream.owner, 0]
        ids = rows[stream.ids]
        mild = MILD * (glossary.mild[ids] & (stars[review] > 0.5))
        heard = ~_no_complaint(stream, glossary.tone.opinion[ids])
        tones = (glossary.tone.of(ids) + mild) * heard
        opinions = (glossary.tone.opinion[ids] + mild) * heard
        around, peak = _around(stream, tones, opinions)
        around += tones - glossary.tone.word[ids] * heard  # its pair with the word before, but not its own tone
        sign = np.sign(around)
        strongest = np.where(sign > 0, *peak)
        margin = np.abs(around) - CLEAR - np.interp(sign * stars[review], AGREEMENT, NEEDED)
        sentence_agrees = np.bincount(stream.owner, tones, len(spans))[stream.owner] * sign >= CLEAR / 2
        stance = sign * ((margin >= 0) & (strongest >= OPINION_NEARBY) & sentence_agrees)
        direct = _attached(glossary, stream, ids, opinions, sign)
        clarity = 0.5 + (margin.clip(0, 4) + strongest.clip(0, 4)) / 25 + direct.clip(0, 4) / 20
        return cls(texts, table, stream, rows, review, clarity, direct, stance.astype(np.int64))

    def count(self, places: np.ndarray, stance: int | None = None) -> int:
        """How many reviews these places are in, or those of them with this stance."""
        return len(set(self.review[places if stance is None else places[self.stance[places] == stance]].tolist()))

    def sentence(self, place: int) -> str:
        review, start, end = self.spans[self.stream.owner[place]]
        return self.texts[review][start:end]


def _behind(marked: np.ndarray, clause: np.ndarray, reach: int) -> np.ndarray:
    """[place] a marked word comes shortly before it in its clause."""
    return np.any([np.roll(marked, step) & (np.roll(clause, step) == clause) for step in range(1, reach + 1)], 0)


def _no_complaint(stream: Stream, opinions: np.ndarray) -> np.ndarray:
    """[place] words that go with low stars but blame nothing: "OK", and "never" and "bad" in "never a bad note"."""
    denying = stream.among(DENIALS)
    lukewarm = stream.among(LUKEWARM)
    found = lukewarm & ~np.roll(denying, 1)
    clause = np.cumsum(stream.ids == PAUSE)
    for step in range(1, DENIAL_REACH + 1):
        denied = np.roll(denying, step) & (np.roll(clause, step) == clause) & (opinions < 0) & ~denying & ~lukewarm
        for back in range(step + 1):
            found |= np.roll(denied, -back)
    return found


def _attached(
    glossary: Glossary, stream: Stream, ids: np.ndarray, opinions: np.ndarray, sign: np.ndarray
) -> np.ndarray:
    """[place] how strong an opinion is said of this very word: "a sturdy clip", but not "a sturdy clip holder"."""
    pause = ids == PAUSE
    clause = np.cumsum(ids == PAUSE)
    small = (ids < SMALL_WORDS) & (glossary.noun[ids] < 0) & (opinions == 0) & ~pause
    verb = glossary.linking[ids] if glossary.listed else small
    degree = stream.among(DEGREES) if glossary.listed else small
    degree = degree | np.array([word.endswith("ly") for word in stream.words])[stream.ids]
    said = {step: (np.roll(opinions * glossary.adjective[ids], -step) * sign).clip(0) for step in (-1, 1, 2, 3)}
    # "The Amazing Spiderman" is a title. In a script without spaces, what follows an opinion is seldom its object.
    titled = np.roll(stream.capital & ~np.roll(pause, 1), 1)
    spaced = np.array([not UNSPACED.match(word) for word in stream.words])[stream.ids]
    before = said[-1] * (np.roll(small | pause, -1) & spaced & ~titled)
    linked = np.roll(verb, -1) * np.maximum(said[2], np.roll(degree, -2) * said[3])
    # In "the end of the film is great", it is not the film.
    after = np.maximum(linked, said[1] * np.roll(pause, -2)) * ~_behind(stream.among(PREPOSITIONS), clause, 3)
    doubted = _behind(stream.among(DENIALS + DOUBTS), clause, REACH) | (np.roll(opinions, 1) * sign < 0)
    return np.maximum(before, after) * ~doubted


def _around(stream: Stream, tones: np.ndarray, opinions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """[place] the faded sum of the nearby tones in its sentence, and [2, place] the strongest opinion each way."""
    total = np.zeros(len(tones))
    peak = np.zeros((2, len(tones)))
    passes = np.where(stream.ids == PAUSE, PAST_A_PAUSE, FADING)
    for direction in (1, -1):
        weight = np.ones(len(tones))
        for step in range(direction, direction * (REACH + 1), direction):
            weight *= np.roll(stream.owner, step) == stream.owner
            total += weight * np.roll(tones, step)
            heard = weight * np.roll(opinions, step)
            peak = np.maximum(peak, [heard, -heard])
            weight *= np.roll(passes, step)
    return total, peak


PARTNERS = 16  # users, or items, that a theme's effect is averaged over


def others(engine: Engine, side: int, row: int, count: int) -> np.ndarray:
    """[pair, side]: one party with a fixed sample of the other side's, among those that have training reviews."""
    active = np.flatnonzero(engine.bias.counts[1 - side][:-1])
    keys = engine.corpus.id_indexes[1 - side].keys[active]
    sampled = np.sort(active[np.argpartition(keys, min(count, len(keys)) - 1)[:count]])
    pairs = np.full((len(sampled), 2), row)
    pairs[:, 1 - side] = sampled
    return pairs


def without(passage: Passage, places: np.ndarray) -> dict[int, str]:
    """The texts that hold these places, without the sentences that do."""
    texts: dict[int, str] = {}
    for review, start, end in passage.spans[np.unique(passage.stream.owner[places])[::-1]].tolist():
        text = texts.get(review, passage.texts[review])
        texts[review] = text[:start] + text[end:]
    return texts


class Deletions:
    """Predicts again with some of one party's reviews rewritten. Offsets and taste terms stay as they were."""

    def __init__(self, engine: Engine, side: int, row: int) -> None:
        pairs = others(engine, side, row, PARTNERS)
        self._engine = engine
        self._side = side
        self._evidence = engine.index.evidence(pairs)[:, side]
        self._batch = engine.batch(pairs)
        self._ratings = engine.run(self._batch).rating.numpy()

    def effect(self, texts: dict[int, str]) -> Span | None:
        """`texts` go by corpus row. None where the network would read just what it read before."""
        engine = self._engine
        batch = self._batch
        reviews = [review for review in texts if review in self._evidence]
        tokens, _ = engine.tokenizer.encode([texts[review] for review in reviews], engine.config.max_tokens)
        if all(np.array_equal(tokens[place], engine.corpus.tokens[review]) for place, review in enumerate(reviews)):
            return None
        slots = batch.slots.copy()
        for place, review in enumerate(reviews):
            slots[:, self._side][self._evidence == review] = len(batch.tokens) + place if len(tokens[place]) else 0
        edited = replace(batch, tokens=Ragged.joined(batch.tokens, tokens), slots=slots)
        added = self._ratings - engine.run(edited).rating.numpy()
        return Span(float(added.mean()), float(added.min()), float(added.max()))
