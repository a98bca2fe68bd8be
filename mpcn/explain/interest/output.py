"""Why one item stands where it does in one user's list."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from mpcn.data.sides import ITEM, USER
from mpcn.data.split import TRAIN
from mpcn.explain.interest import lesson, lists, probe
from mpcn.explain.interest.about import ABOUT, GLOSSARY, GROUPS, PERSONAL, POINTS, TERMS
from mpcn.explain.interest.passes import Scored, by_row, run, taken
from mpcn.explain.interest.reason import interest_reason
from mpcn.explain.interest.signals import ItemEvidence, UserSignals
from mpcn.explain.interest.waterfall import waterfall
from mpcn.explain.interest.words import shared_words
from mpcn.explain.output import Output
from mpcn.explain.parts import Contribution, Entry, PointedReview, Pointer, Probed, Step, Wanted, Word, WordModel
from mpcn.explain.reason import Reason
from mpcn.explain.scenario import Scenario
from mpcn.interest.item_terms import DATED, KINDS
from mpcn.interest.ranker import Ranker
from mpcn.interest.scorer import SIMILAR, TEXT, Pass
from mpcn.model.engine import Engine
from mpcn.wording import signed

LEAST_CELL = 0.05  # of a logit; a map whose best cell is weaker stays pale
EXACT_RANKS = 100  # in a model of format 2, a rank below this may rest on guesses of other items' ratings


class Interest(Output):
    """The score is in points above an average item; one point makes an item e times as likely to come next."""

    about = ABOUT
    scale = (-2.0, 2.0)
    personal = False

    @classmethod
    def offered(cls, ranker: Ranker | None) -> bool:
        return ranker is not None

    def _noise(self, draws: np.ndarray) -> np.ndarray:
        return self.gumbels(draws)[:, USER, :, : len(self.evidence(USER))]

    @cached_property
    def _own_noise(self) -> np.ndarray:
        return self.temperature * self._noise(np.array([self.draw]))[0]

    @cached_property
    def _read(self) -> tuple[UserSignals, ItemEvidence, np.ndarray]:
        scenario, ranker = self.scenario, self.scenario.ranker
        assert ranker
        item = ItemEvidence.of(ranker, scenario)
        user = UserSignals.of(ranker, scenario, item.without)
        # From the item's reviews as they are shown: with any edits, and without the pair's own.
        signals = user.history.signals[:, :, item.row].astype(float)
        signals[TEXT] = (user.history.vectors @ item.text.T).toarray()[:, 0]
        alike = (ranker.profiles.heaviest[user.history.items] @ item.text.T).toarray()[:, 0]
        signals[SIMILAR] = np.sqrt(alike / (np.linalg.norm(item.text.data) + 1e-9))
        return user, item, signals

    def _pass(self, noise: np.ndarray, forced: np.ndarray) -> Pass:
        user, _, signals = self._read
        return run(user, signals, noise, forced)

    @cached_property
    def trace(self) -> Pass:
        return self._pass(self._own_noise, self.forced[USER])

    @cached_property
    def scored(self) -> Scored:
        return Scored(*self._read, self.scenario.rating, self.personal, by_row(self._read[0], self.trace))

    @property
    def score(self) -> float:
        return self.scored.score

    @cached_property
    def rank(self) -> int:
        """From 1, among this item and those that the user has not reviewed."""
        scored, scenario = self.scored, self.scenario
        search = lists.search(scenario.engine, scored.user, scenario.unreviewed(), self.personal, lists.rater(scenario))
        predicted = scored.user.ranker.scorer.rating * (scored.rating - scored.user.usual_rating)
        before = self.trace.pointed + sum(scored.own.values()) - predicted
        return search.place(scored.item.row, before, scored.rating, EXACT_RANKS)

    @property
    def numbers(self) -> dict[str, Any]:
        return {"score": self.score, "rank": self.rank}

    def figures(self, changed: bool = False) -> dict[str, str]:
        guessed = self.rank > EXACT_RANKS and bool(self.scored.user.ranker.scorer.rating)
        found = {"Rank": "about " * guessed + f"{self.rank:,}"}
        if dated := [self.scored.own[kind] for kind in KINDS[DATED:] if kind in self.scored.own]:
            found["Personal"] = signed(self.score - sum(dated))
        return found

    @cached_property
    def reasoning(self) -> Reason:
        return interest_reason(self.scored)

    @property
    def routes(self) -> str:
        if (low := self.scored.user.ranker.scorer.low) is None:
            return "A review's words act through the text match. Its stars act only through the predicted rating."
        return (
            f"A review's words act through the text match. One with under {low:g} stars gives no support at all, and "
            "the stars of the item's reviews also set its rating part."
        )

    @property
    def notes(self) -> list[str]:
        notes = []
        if self.closed(USER).all():
            lacking = "rated all of their reviews low" if self.evidence(USER) else "has no other review with text"
            notes.append(f"This user {lacking}, so only what is the same for everyone counts.")
        if not self.evidence(ITEM):
            words = "words are matched with its description" if self.scored.item.description else "no words can match"
            notes.append(f"This item has no other review with text, so {words}.")
        return notes + super().notes

    @cached_property
    def _matches(self) -> np.ndarray:
        """[row, column]; the last column is the description. A row adds up to the text term of its logit."""
        cosines = (self.scored.user.history.vectors @ self.scored.item.vectors.T).toarray().astype(float)
        return self.trace.gain[TEXT, :, None] * cosines

    @property
    def affinity(self) -> np.ndarray:
        return self._matches[:, :-1]

    def closed(self, side: int) -> np.ndarray:
        return ~self.scored.user.ranker.scorer.supports([review.rating for review in self.evidence(side)])

    @property
    def shades(self) -> tuple[float, float]:
        return 0.0, self.affinity.max(initial=LEAST_CELL)

    @property
    def picks(self) -> np.ndarray:
        return self.trace.picks[None]

    def logit_terms(self, side: int) -> dict[str, np.ndarray]:
        scorer = self.scored.user.ranker.scorer
        terms = zip(TERMS.values(), self.trace.parts, (*scorer.weights, scorer.recency), strict=True)
        return {name: values for name, values, weight in terms if weight}

    def review_numbers(self, side: int) -> dict[str, np.ndarray]:
        return super().review_numbers(side) if side == USER else {"Points": taken(self.trace).sum(0) @ self.affinity}

    def word_model(self) -> WordModel:
        user, item, _ = self._read
        return shared_words(user, item, self.trace.gain[TEXT])

    def _words(self, side: int, position: int, points: np.ndarray) -> PointedReview:
        """`points` is by word of the vocabulary; the uses of one word share its points evenly."""
        review, found, done = self.evidence(side)[position], [], 0
        spans = list(self.scored.user.ranker.words.spans(review.text))
        uses = Counter(word for _, _, word in spans)
        for start, end, word in spans:
            value = float(points[word]) / uses[word] if word >= 0 else 0.0
            found.append(Word(review.text[start:end], review.text[done:start], value))
            done = end
        return PointedReview(**vars(review), position=position, words=found, ending=review.text[done:])

    def _pointer(self, pointer: int, row: int) -> Pointer:
        """Its review, beside the item's review that gave most of its text match."""
        if row < 0:
            return Pointer(None, None, False)
        scored, forced, words = self.scored, pointer in self.force, self.scored.user.ranker.words
        worth = taken(self.trace)[:, row].sum() * self.trace.gain[TEXT, row]
        points = worth * words.dense(scored.user.history.vectors, row)
        ours = self._words(USER, row, points * words.dense(scored.item.text, 0))
        if (column := self.beside(pointer, row)) < 0:
            return Pointer(ours, None, forced)
        return Pointer(ours, self._words(ITEM, column, points * words.dense(scored.item.vectors, column)), forced)

    @cached_property
    def pointers(self) -> list[Pointer]:
        return [self._pointer(pointer, row) for pointer, row in enumerate(self.picks[USER].tolist())]

    def steps(self, pointer: int) -> list[Step]:
        return lesson.steps(self, self.scored.user, pointer)

    @cached_property
    def contributions(self) -> list[Contribution]:
        return waterfall(self.scored, self.trace, self._matches)

    @property
    def glossary(self) -> dict[str, str]:
        kinds = {row.kind for row in self.contributions}
        return {"Points": POINTS} | {GROUPS[kind]: text for kind, text in GLOSSARY.items() if kind in kinds}

    def group(self, row: Contribution) -> str:
        return GROUPS[row.kind]

    def sample(self, temperatures: np.ndarray, draws: np.ndarray, forced: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        passes = self._pass(temperatures[:, None, None, None] * self._noise(draws), forced[USER])
        return passes.picks[:, :, None], self.score + (passes.pointed - self.trace.pointed)

    def forced_scores(self, forced: np.ndarray) -> np.ndarray:
        return self.score + (self._pass(self._own_noise, forced[:, USER]).pointed - self.trace.pointed)

    @classmethod
    def probe(
        cls, engine: Engine, ranker: Ranker | None, pairs: np.ndarray, runs: list[tuple[float, int]]
    ) -> Iterator[Probed]:
        assert ranker
        own = engine.corpus.find(pairs)
        # A pair's own training review must leave every count and link, which takes a scenario.
        alone = (own >= 0) & (engine.corpus.part[own] == TRAIN)
        for found in super().probe(engine, ranker, pairs[alone], runs):
            yield replace(found, places=np.flatnonzero(alone)[found.places])
        yield from probe.unreviewed(engine, ranker, pairs, np.flatnonzero(~alone), runs, cls.personal)

    @classmethod
    def best(cls, user: Scenario, wanted: Wanted) -> list[Entry]:
        return lists.best(user, wanted, cls.personal)

    @classmethod
    def best_for_all(
        cls, engine: Engine, ranker: Ranker | None, users: np.ndarray, wanted: Wanted
    ) -> Iterator[list[Entry]]:
        assert ranker
        return lists.best_for_all(engine, ranker, users, wanted, cls.personal)


class Personal(Interest):
    """Without the parts that depend on today's date."""

    about = PERSONAL
    personal = True
