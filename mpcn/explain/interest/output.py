"""Why one item stands where it does in one user's list."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from mpcn.data.sides import ITEM, USER
from mpcn.explain.interest import lesson
from mpcn.explain.interest.about import ABOUT, GLOSSARY, GROUPS, TERMS
from mpcn.explain.interest.passes import EXACT_RANKS, Scored
from mpcn.explain.interest.reason import interest_reason
from mpcn.explain.interest.signals import ItemEvidence, UserSignals
from mpcn.explain.output import Output
from mpcn.explain.parts import Contribution, Entry, PointedReview, Pointer, Step, Word
from mpcn.explain.reason import Reason
from mpcn.explain.scenario import Scenario
from mpcn.interest.ranker import Ranker

LEAST_CELL = 0.15  # points; a map whose best cell is weaker stays pale
REMEMBERED_ITEMS = 1500


class Interest(Output):
    """The score is in points above an average item; one point makes an item e times as likely to come next."""

    about = ABOUT
    scale = (-2.0, 2.0)
    routes = "A review's words act through the text match. Its stars act only through the predicted rating."

    @classmethod
    def offered(cls, ranker: Ranker | None) -> bool:
        return ranker is not None

    def _gumbel(self, draws: np.ndarray) -> np.ndarray:
        """[draw, pointer, row]: the same noise that the rating's pointers meet on the user's side."""
        scenario = self.scenario
        noise = scenario.engine.noise(scenario.engine.corpus.pair_keys(scenario.pair[None]), scenario.keys[None], draws)
        return noise[:, USER, :, : len(self.evidence(USER))]

    @cached_property
    def scored(self) -> Scored:
        scenario, side = self.scenario, self.scenario.sides[ITEM]
        user = UserSignals(scenario)
        item = ItemEvidence.of(user.ranker, scenario.pair[ITEM], side.evidence, side.count)
        noise = self.temperature * self._gumbel(np.array([self.draw]))[0]
        return Scored(user, item, scenario.rating, noise, self.forced[USER])

    @property
    def score(self) -> float:
        return float(self.scored.score)

    @property
    def rank(self) -> int:
        return self.scored.rank

    @property
    def numbers(self) -> dict[str, Any]:
        return {"score": self.score, "rank": self.rank}

    def figures(self, changed: bool = False) -> dict[str, str]:
        return {"Rank": "about " * (self.rank > EXACT_RANKS) + f"{self.rank:,}"}

    @cached_property
    def reasoning(self) -> Reason:
        return interest_reason(self.scored, self.rank)

    @property
    def notes(self) -> list[str]:
        empty = {
            USER: "This user has no other review with text, so only popularity and the predicted rating count.",
            ITEM: "This item has no other review with text, so no words can match.",
        }
        return [note for side, note in empty.items() if not self.evidence(side)] + super().notes

    @property
    def affinity(self) -> np.ndarray:
        return self.scored.affinity

    @property
    def shades(self) -> tuple[float, float]:
        return 0.0, self.affinity.max(initial=LEAST_CELL)

    @property
    def picks(self) -> np.ndarray:
        return self.scored.trace.picks[None]

    def logit_terms(self, side: int) -> dict[str, np.ndarray]:
        return dict(zip(TERMS.values(), self.scored.trace.parts, strict=True))

    def review_numbers(self, side: int) -> dict[str, np.ndarray]:
        shares = np.array([self.scored.share(row) for row in range(len(self.affinity))])
        return super().review_numbers(side) if side == USER else {"Points": shares @ self.affinity}

    def noise(self, side: int, pointer: int) -> np.ndarray:
        return self.scored.noise[pointer]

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
        scored, forced = self.scored, pointer in self.force
        points, columns = scored.word_points(row), scored.item.vectors
        ours = self._words(USER, row, points * columns.sum(0))
        if not self.evidence(ITEM):
            return Pointer(ours, None, forced)
        column = self.force[pointer][ITEM] if forced else int(scored.likeness[row].argmax())
        return Pointer(
            ours, self._words(ITEM, column, points * scored.user.ranker.words.dense(columns, column)), forced
        )

    @cached_property
    def pointers(self) -> list[Pointer]:
        return [self._pointer(pointer, row) for pointer, row in enumerate(self.picks[USER].tolist())]

    def steps(self, pointer: int) -> list[Step]:
        return lesson.steps(self, self.scored, pointer)

    @property
    def contributions(self) -> list[Contribution]:
        return self.scored.contributions

    @property
    def most_contributions(self) -> int:
        return len(TERMS) * self.config.pointers + 2

    @property
    def glossary(self) -> dict[str, str]:
        return GLOSSARY

    def group(self, row: Contribution) -> str:
        return GROUPS[row.kind]

    def sample(self, temperatures: np.ndarray, draws: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        noise = temperatures[:, None, None, None] * self._gumbel(draws)
        passes = replace(self.scored, noise=noise, forced=np.full(self.config.pointers, -1))
        return passes.trace.picks[:, :, None], passes.score

    def forced_scores(self, forced: np.ndarray) -> np.ndarray:
        return replace(self.scored, forced=forced[:, USER]).score

    @classmethod
    def best(cls, user: Scenario, allowed: np.ndarray, top: int, memo: dict) -> Iterator[Entry]:
        signals, items, pointers = UserSignals(user), user.engine.corpus.id_indexes[ITEM], user.engine.config.pointers
        search, free = signals.search(), (np.zeros((pointers, len(signals.ages))), np.full(pointers, -1))
        (best,) = search.best(np.where(allowed, signals.before_rating(), -np.inf), top)
        if len(memo) > REMEMBERED_ITEMS:
            memo.clear()
        for rank, item in enumerate(best.tolist(), 1):
            memo[item] = memo.get(item) or ItemEvidence.stored(signals.ranker, item)
            found = Scored(signals, memo[item], float(search.ratings[0, item]), *free)
            yield Entry(
                items.ids[item], items.name(item), float(found.score), found.rating, interest_reason(found, rank)
            )
