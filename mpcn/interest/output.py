"""Why one item stands where it does in one user's list."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from mpcn.data import ITEM, USER
from mpcn.explain.output import Output, Places, draws_step
from mpcn.explain.parts import Addend, PointedReview, Pointer, Probed, Reason, Step, Word, WordModel
from mpcn.explain.scenario import Scenario
from mpcn.guided.contribution import Contribution
from mpcn.interest.formula import SIMILAR, TEXT, Pass
from mpcn.interest.parts import (
    ABOUT,
    SCALE,
    SIGNALS,
    TERMS,
    ItemEvidence,
    PairScore,
    UserSignals,
    addends,
    shared_words,
    waterfall,
)
from mpcn.interest.ranker import FEW_READ, History, Ranker
from mpcn.interest.reason import interest_reason
from mpcn.interest.standing import Standing, default_place, standing, user_alone
from mpcn.wording import listed, percent

SHOWN_WORDS = 8
LEAST_CELL = 0.05  # of a logit; a map whose best cell is weaker stays pale


class Interest(Output):
    """The score is in points above an average item; one point makes an item e times as likely to come next."""

    about = ABOUT
    scale = SCALE

    def __init__(self, ranker: Ranker, scenario: Scenario, *choice: Any) -> None:
        super().__init__(scenario, *choice)
        self._of_interest = ranker
        self.ranker = ranker.of_order(self.about.name)

    @cached_property
    def _read(self) -> tuple[UserSignals, ItemEvidence, np.ndarray]:
        scenario = self.scenario
        ranker = self.ranker
        item = ItemEvidence.of(ranker, scenario)
        user = UserSignals.of(ranker, scenario, item.without)
        # From the item's reviews as they are shown: with any edits, and without the pair's own.
        signals = user.history.signals[:, :, item.row].astype(float)
        signals[TEXT] = (user.history.vectors @ item.text.T).toarray()[:, 0]
        alike = (ranker.profiles.heaviest[user.history.items] @ item.text.T).toarray()[:, 0]
        signals[SIMILAR] = np.sqrt(alike / (np.linalg.norm(item.text.data) + 1e-9))
        return user, item, signals

    def _pass(self, temperatures: Any, draws: Any, forced: np.ndarray) -> Pass:
        user, _, signals = self._read
        noise = self.scenario.gumbel(draws)[:, USER, :, : len(self.evidence(USER))]
        noise = noise[0] * temperatures if np.isscalar(draws) else noise * temperatures[:, None, None]
        return user.run(signals, noise, forced[..., USER, :])

    @cached_property
    def trace(self) -> Pass:
        return self._pass(float(self.temperature), self.draw, self.forced)

    @cached_property
    def scored(self) -> PairScore:
        return PairScore(*self._read, self._read[0].by_row(self.trace))

    @property
    def score(self) -> float:
        return self.scored.score

    @cached_property
    def _user_alone(self) -> Scenario:
        return user_alone(self.scenario)

    @cached_property
    def _standing(self) -> Standing:
        score = self.trace.pointed + sum(self.scored.own.values())
        return standing(self.about.name, self.scenario, self._user_alone, self.scored, score)

    @property
    def rank(self) -> int:
        """From 1, among this item and those that the user has not reviewed: its place in their list by this order."""
        return self._standing.rank

    @cached_property
    def _default_place(self) -> int | None:
        """None also where this run is not one that a list would make."""
        scenario = self.scenario
        is_changed = self.force or self.temperature or len(scenario.edits) > len(scenario.new_reviews(USER))
        item = self.scored.item.row
        if is_changed or not scenario.unreviewed()[item]:
            return None
        return default_place(self._user_alone, replace(self.scored.user, ranker=self._of_interest), item)

    @property
    def numbers(self) -> dict[str, Any]:
        return {"score": self.score, "rank": self.rank}

    @property
    def figures(self) -> dict[str, str]:
        place = self._default_place
        figures = {"Place in the default list": str(place)} if place else {}
        return figures | {f"Rank by {self.about.name}": f"{self.rank:,}"}

    @cached_property
    def reasoning(self) -> Reason:
        return interest_reason(self.scored)

    @property
    def notes(self) -> list[str]:
        notes = []
        if self.closed(USER).all():
            lacking = "liked nothing that they reviewed" if self.evidence(USER) else "has no other review with text"
            notes.append(f"This user {lacking}, so only what is the same for everyone counts.")
        if not self.evidence(ITEM):
            words = "words are matched with its description" if self.scored.item.description else "no words can match"
            notes.append(f"This item has no other review with text, so {words}.")
        if self._standing.passed_over:
            notes.append(f"A list passes this item over while others are left, since {self._standing.passed_over}.")
        return notes + super().notes

    @cached_property
    def _rows(self) -> csr_array:
        """[row, word]: its product with the item's text is the row's text match plus its similar item."""
        user, item, _ = self._read
        profiles = self.ranker.profiles.heaviest[user.history.items]
        shares = self.trace.parts[SIMILAR] / (profiles @ item.text.T).toarray()[:, 0].clip(1e-9)
        return csr_array(user.history.vectors * self.trace.gain[TEXT, :, None] + profiles * shares[:, None])

    @cached_property
    def affinity(self) -> np.ndarray:
        return (self._rows @ self.scored.item.vectors.T).toarray().astype(float)[:, :-1]

    def closed(self, side: int) -> np.ndarray:
        least = self.ranker.liked if side == USER else self.ranker.formula.low
        return np.array([review.rating < least for review in self.evidence(side)], bool)

    @property
    def shades(self) -> tuple[float, float]:
        return 0.0, self.affinity.max(initial=LEAST_CELL)

    @property
    def picks(self) -> np.ndarray:
        return self.trace.picks[None]

    def logit_terms(self, side: int) -> dict[str, np.ndarray]:
        terms = zip(TERMS.values(), self.trace.parts, self.ranker.formula.weights, strict=True)
        return {name: values for name, values, weight in terms if weight}

    @property
    def plain_terms(self) -> dict[str, str]:
        return {TERMS[kind]: signal for kind, signal in SIGNALS.items()}

    def _beside(self, pointer: int, row: int) -> int:
        """A pointer picks only a row. It is shown beside the column that the reason quotes, or that matches it best."""
        if pointer in self.force:
            return self.force[pointer][ITEM]
        if row < 0 or self.closed(ITEM).all():
            return -1
        quoted = self.reasoning.cell(self.evidence(USER), self.evidence(ITEM))
        if quoted[USER] == row and quoted[ITEM] >= 0:
            return quoted[ITEM]
        return int(np.where(self.closed(ITEM), -np.inf, self.affinity[row]).argmax())

    def cells(self, picks: np.ndarray) -> list[list[int]]:
        return [[row, self._beside(pointer, row)] for pointer, row in enumerate(picks[USER].tolist())]

    def word_model(self, wanted: Places) -> WordModel:
        user, item, _ = self._read
        return shared_words(user, item, self._rows, wanted)

    def _words(self, side: int, position: int, points: np.ndarray) -> PointedReview:
        """`points` is by word of the vocabulary; the uses of one word share its points evenly."""
        review = self.evidence(side)[position]
        found = []
        done = 0
        spans = list(self.ranker.words.spans(review.text))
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
        scored = self.scored
        forced = pointer in self.force
        worth = self.trace.taken[:, row].sum() * self.trace.gain[TEXT, row]
        points = worth * scored.user.history.vectors[row].toarray()
        ours = self._words(USER, row, points * scored.item.text[0].toarray())
        column = self._beside(pointer, row)
        if column < 0:
            return Pointer(ours, None, forced)
        return Pointer(ours, self._words(ITEM, column, points * scored.item.vectors[column].toarray()), forced)

    @cached_property
    def pointers(self) -> list[Pointer]:
        return [self._pointer(pointer, row) for pointer, row in enumerate(self.picks[USER].tolist())]

    def steps(self, pointer: int) -> list[Step]:
        formula = self.ranker.formula
        words = self.ranker.words
        row = int(self.picks[USER, pointer])
        weights = self.scored.user.history.vectors[row].toarray() if row >= 0 else np.zeros(0)
        return [
            Step(
                "Word weights",
                "Each review becomes a TF-IDF vector of length 1. A word weighs more if it is rare and tends to recur "
                "in the reviews of one item. These are the heaviest words of the pointed review.",
                "v ∝ (1 + log uses) × weight of the word",
                "bars",
                [(words.names[word], [weights[word]]) for word in np.argsort(-weights)[:SHOWN_WORDS] if weights[word]],
            ),
            Step(
                "Text match",
                "Each review r by the user is compared with each of the item's n reviews q. So the match splits "
                "exactly among those, and among the words that they share.",
                f"textᵣ = Σq vᵣ · vq / (n + {FEW_READ:g})",
                "words",
            ),
            Step(
                "Logit",
                "Three more signals join it: how closely other people reviewed r's item and this one together, what "
                "share of this item's reviews date from around r, and how alike the two items' reviews read. Each has "
                "a learned weight w, and fades with the number of liked reviews that the user has written since. A "
                "review of an item that the user did not like counts for nothing.",
                "logitᵣ = Σₖ wₖ (1 + age)^−fₖ signalₖ",
                "map",
            ),
            draws_step(self),
            Step(
                "Sum",
                f"The picked logits are averaged with the weights {listed(list(map(percent, formula.shares)))}, and "
                "join the item's own terms x, which are the same for everyone. Each part is measured from an average "
                "item.",
                "interest = Σₚ sₚ logit(pickₚ) + Σⱼ dⱼ xⱼ",
                "sum",
            ),
        ]

    @cached_property
    def contributions(self) -> list[Contribution]:
        cosines = (self.scored.user.history.vectors @ self.scored.item.vectors.T).toarray().astype(float)
        return waterfall(self.scored, self.trace, self.trace.gain[TEXT, :, None] * cosines)

    @property
    def addends(self) -> list[Addend]:
        return addends(self.contributions)

    def repoint(self, temperatures: np.ndarray, draws: np.ndarray, forced: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        passes = self._pass(temperatures, draws, forced)
        return passes.picks[:, None], self.score + (passes.pointed - self.trace.pointed)

    def probed(self, place: int, runs: list[tuple[float, int]], history: History | None) -> Iterator[Probed]:
        """With the user's stored `history`, nothing is read again."""
        if history:
            item = ItemEvidence.stored(self.ranker, int(self.scenario.pair[ITEM]))
            self._read = UserSignals(self.ranker, self.evidence(USER), history), item, history.signals[:, :, item.row]
        logits = np.full((1, 1, self.config.max_reviews), -np.inf)
        logits[0, 0, : len(self.evidence(USER))] = np.where(self.closed(USER), -np.inf, self.logits(USER))
        for case in runs:
            trace = self._pass(*case, self.forced)
            scored = PairScore(*self._read, self._read[0].by_row(trace))
            parts = {kind: np.array([value]) for kind, value in scored.totals.items()}
            yield Probed(np.array([place]), *case, np.array([scored.score]), trace.picks[None, None], logits, parts)

    def rescored(self, scenario: Scenario) -> float:
        return type(self)(self._of_interest, scenario).score


class Personal(Interest):
    """The same formula with weights of its own, and without the parts that depend on today's date."""

    about = replace(ABOUT, name="personal", title="Personal score", question="Would {user} choose {item}?")
