"""The themes of an item or a user. They are counts and not predictions, so held-out reviews count too."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import regex
from scipy.special import stdtrit

from mpcn.data import ITEM, SIDES, USER
from mpcn.data.corpus import Corpus, low_rating
from mpcn.data.review import stored_review
from mpcn.data.split import latest_first
from mpcn.errors import MPCNError
from mpcn.guided.engine import Engine
from mpcn.interest.similar import Similar
from mpcn.text.words import WORD
from mpcn.themes import mentions
from mpcn.themes.glossary import Glossary, stars
from mpcn.themes.mentions import Passage
from mpcn.themes.records import Rival, Span, Standing, Suited, Theme, Themes, Topic
from mpcn.themes.terms import Choice, Terms, choose
from mpcn.themes.tone import Stream
from mpcn.wording import counted

FEWEST_REVIEWS = 4
MOST_REVIEWS = 300
MOST_CHARACTERS = 250_000
REVIEW_CHARACTERS = 10_000
MANY_LOW = 0.1  # of the reviews
TOPICS = 8
UNSORTED = 20
RIVALS = 3
CANDIDATE_USERS = 300
READ_USERS = 40
SUITED = 5
HANGUL = regex.compile(r"\p{Hangul}")


@dataclass(frozen=True)
class _Reading:
    side: int
    row: int
    reviews: np.ndarray  # corpus rows, latest first
    available: int
    texts: list[str]

    @property
    def korean(self) -> bool:
        """Its nouns carry their particles, so adverbs such as "very" and "again" would be found in their place."""
        return 2 * sum(bool(HANGUL.search(text)) for text in self.texts) > len(self.texts)


def rating_gap(ratings: np.ndarray, inside: np.ndarray, spread: float) -> Span | None:
    """The mean inside minus the mean outside, with a 95% interval."""
    groups = ratings[inside], ratings[~inside]
    if min(map(len, groups)) < 2:
        return None
    # Two imagined reviews of the corpus's spread, or a handful of five-star reviews would give an interval of no width.
    error = np.sqrt(sum((one.var() * len(one) + 2 * spread**2) / (len(one) + 1) / len(one) for one in groups))
    gap = float(groups[0].mean() - groups[1].mean())
    reach = float(stdtrit(len(ratings), 0.975) * error)
    return Span(gap, gap - reach, gap + reach)


def _mentions(stream: Stream, themes: list[Theme]) -> list[Topic]:
    counts = {theme.name: len(set(stream.owner[stream.among(theme.words)].tolist())) for theme in themes}
    return [Topic(name, count) for name, count in counts.items() if count]


def _low_ratings(corpus: Corpus, reviews: np.ndarray) -> str:
    """A sentence for the headline, where many are low: their complaints may share no theme."""
    ratings = corpus.rating[reviews]
    low = ratings[ratings < low_rating(corpus.scale)]
    if len(low) < max(2, MANY_LOW * len(ratings)):
        return ""
    or_less = " or less" if low.max() > corpus.scale[0] else ""
    return f" {len(low):,} of those reviews give {low.max():g}★{or_less}."


def _summary(reading: _Reading, praised: list[Theme], criticised: list[Theme]) -> str:
    read = len(reading.reviews)
    if read < FEWEST_REVIEWS:
        return f"Too few reviews for themes: {read} with text, and {FEWEST_REVIEWS} are needed."
    if reading.korean:
        return "There are no themes, because they cannot be found reliably in Korean."
    among = counted(read, "review")
    if read < reading.available:
        among = f"the latest {read:,} of {counted(reading.available, 'review')}"
    # The lists also hold what only a minority says, which is no headline.
    praised, criticised = ([one for one in group if one.reviews > one.opposed] for group in (praised, criticised))
    named = {word for one in praised for word in one.name.lower().split()}
    criticised = [one for one in criticised if named.isdisjoint(one.name.lower().split())]
    if not praised and not criticised:
        return f"Nothing is clearly praised or criticised in {among}."
    good, bad = (
        ", ".join(f"“{one.name}”" for one in group[:3]) or "nothing clearly" for group in (praised, criticised)
    )
    if reading.side == USER:
        return f"In {among}, this user praises {good} and criticises {bad}."
    return f"In {among}, reviewers praise {good} and criticise {bad}."


class ThemeFinder:
    """What it learns about the corpus is derived on first use and kept."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._corpus = engine.corpus

    @cached_property
    def _glossary(self) -> Glossary:
        return Glossary.fit(self._engine)

    def _read(self, side: int, row: int) -> _Reading:
        corpus = self._corpus
        own = np.flatnonzero((corpus.pairs[:, side] == row) & (corpus.tokens.lengths > 0))
        written = own[latest_first(corpus.time[own], corpus.keys[own], self._engine.config.split_seed)]
        texts = self._corpus.texts(written[:MOST_REVIEWS])
        kept = np.searchsorted(np.cumsum([min(len(text), REVIEW_CHARACTERS) for text in texts]), MOST_CHARACTERS)
        return _Reading(side, row, written[:kept], len(written), texts[:kept])

    def _passage(self, reading: _Reading) -> Passage:
        liked = stars(self._engine, self._corpus.rating[reading.reviews], self._glossary.spread)
        return Passage.of(self._glossary, reading.texts, liked, REVIEW_CHARACTERS)

    def _found(self, reading: _Reading) -> tuple[list[Theme], list[Theme], list[Topic]]:
        passage = self._passage(reading)
        ratings = self._corpus.rating[reading.reviews]
        name = self._corpus.id_indexes[reading.side].name(reading.row)
        terms = Terms(self._glossary, passage, Stream.of([name]).words[1:] if reading.side == ITEM else None)
        deletions = mentions.Deletions(self._engine, reading.side, reading.row)

        def theme(choice: Choice, stance: int) -> Theme:
            places = choice.term.places
            shortened = mentions.without(passage, choice.places)
            naming = np.isin(np.arange(len(ratings)), passage.review[places])
            quoted = reading.reviews[passage.review[choice.quoted]]
            return Theme(
                name=choice.name,
                words=[passage.stream.words[form] for form in choice.term.forms],
                reviews=passage.count(places, stance),
                opposed=passage.count(places, -stance),
                mentions=passage.count(places),
                effect=rating_gap(ratings, naming, self._glossary.spread),
                model_effect=deletions.effect({reading.reviews[place]: text for place, text in shortened.items()}),
                quotes=[passage.sentence(place) for place in choice.quoted],
                sources=[stored_review(self._corpus, review, reading.side) for review in quoted],
            )

        praised, criticised = ([theme(one, way) for one in choose(passage, terms, way)] for way in (1, -1))
        usual = sorted(terms.all, key=lambda term: -term.weight * passage.count(term.places))[:TOPICS]
        topics = {terms.name(term): passage.count(term.places) for term in usual[::-1]}
        listed = sorted(topics.items(), key=lambda topic: -topic[1])
        return praised, criticised, [Topic(name, count) for name, count in listed if count > 1 and len(name) > 1]

    def themes(self, item: Any, user: Any) -> Themes:
        if (item is None) == (user is None):
            raise MPCNError("Themes belong to one item or one user. Give either an item or a user.")
        side, id_ = (USER, user) if item is None else (ITEM, item)
        reading = self._read(side, self._corpus.known(side, id_))
        id_index = self._corpus.id_indexes[side]
        read = len(reading.reviews)
        worded = 0 if reading.korean else sum(bool(WORD.search(text)) for text in reading.texts)
        praised, criticised, topics = self._found(reading) if worded >= FEWEST_REVIEWS else ([], [], [])
        shown = reading.reviews[: 0 if praised or criticised else UNSORTED]
        return Themes(
            side=SIDES[side],
            id=id_index.ids[reading.row],
            name=id_index.name(reading.row),
            reviews=read,
            available=reading.available,
            summary=_summary(reading, praised, criticised) + _low_ratings(self._corpus, reading.reviews),
            praised=praised,
            criticised=criticised,
            topics=topics,
            unsorted=[stored_review(self._engine.corpus, one, side) for one in shown],
        )

    def rivals(self, found: Themes, near: list[Similar]) -> list[Rival]:
        """The item itself and then those whose reviews read most like its own, each counted on the item's themes."""
        id_index = self._corpus.id_indexes[ITEM]
        row = self._corpus.known(ITEM, found.id)
        words = {theme.name: theme.words for theme in (*found.praised, *found.criticised)}
        rivals = []
        for item, cosine in ({row: 1.0} | {id_index.row(one.item): one.score for one in near}).items():
            reading = self._read(ITEM, item)
            if not len(reading.reviews):  # it has only a description
                rating = None
                standings = [Standing(name, 0, 0) for name in words]
            else:
                passage = self._passage(reading)
                rating = float(self._corpus.rating[reading.reviews].mean())
                places = {name: np.flatnonzero(passage.stream.among(forms)) for name, forms in words.items()}
                standings = [Standing(name, passage.count(at, 1), passage.count(at, -1)) for name, at in places.items()]
            rivals.append(
                Rival(id_index.ids[item], id_index.name(item), cosine, rating, len(reading.reviews), standings)
            )
        return rivals

    def suited(self, found: Themes) -> list[Suited]:
        """Users who have not reviewed the item, by how far the model's rating beats the bias baseline.

        The model also rates highly for users with nothing in common with the item, so each must write more about its
        praised themes than about its criticised ones.
        """
        engine = self._engine
        id_index = self._corpus.id_indexes[USER]
        pairs = mentions.others(engine, ITEM, self._corpus.known(ITEM, found.id), CANDIDATE_USERS)
        pairs = pairs[(self._corpus.find(pairs) < 0) & ~id_index.anonymous[pairs[:, USER]]]
        ratings = engine.predict(pairs)
        baselines = engine.bias.predict(pairs)
        best = np.argsort(baselines - ratings, kind="stable")[: READ_USERS if found.praised else 0]
        suited: list[Suited] = []
        for place in best[ratings[best] > baselines[best]]:
            user = pairs[place, USER]
            stream = Stream.of(self._read(USER, user).texts)
            good = _mentions(stream, found.praised)
            bad = _mentions(stream, found.criticised)
            if sum(one.mentions for one in good) > sum(one.mentions for one in bad):
                numbers = float(ratings[place]), float(baselines[place])
                suited.append(Suited(id_index.ids[user], id_index.name(user), *numbers, good))
            if len(suited) == SUITED:
                break
        return suited
