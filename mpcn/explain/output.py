"""What every output offers. Pages, charts and exports are written against this class alone."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np

from mpcn.config import LAST_DRAW, MOST_DRAWS, Config, check_count, checked_temperatures
from mpcn.data.sides import ITEM, USER
from mpcn.errors import MPCNError
from mpcn.explain.about import About
from mpcn.explain.candidates import Candidate, candidates
from mpcn.explain.parts import Contribution, Entry, Pointer, Probed, Step, Wanted, WordModel, cut_up, noticeable, total
from mpcn.explain.reason import Reason
from mpcn.explain.review import Review
from mpcn.explain.scenario import Scenario
from mpcn.explain.temperature import DRAWS, Sweep
from mpcn.explain.topics import topic
from mpcn.interest.ranker import Ranker
from mpcn.model.engine import Engine
from mpcn.model.pointer import RANDOM_TEMPERATURE

Force = dict[int, tuple[int, int]]  # {pointer: (row, column)}


class Output(ABC):
    """One score of one pair, and all that can be said of it. Everything comes from the pass that made the score."""

    about: ClassVar[About]

    def __init__(
        self, scenario: Scenario, force: Force | None = None, temperature: float | None = None, draw: int = 0
    ) -> None:
        self.scenario, self.config, self.force, self.draw = scenario, scenario.engine.config, force or {}, draw
        self.own_temperature = self.predicts_at(self.config)
        given = self.own_temperature if temperature is None else temperature
        (self.temperature,) = checked_temperatures([given], "`temperature`")
        check_count(draw, "`draw`", 0, LAST_DRAW)
        self.forced = scenario.forcing(self.force)

    def __repr__(self) -> str:
        return f"<{self.about.title} of {self.scenario.ids}: {self.about.written(self.score)}>"

    @classmethod
    def offered(cls, ranker: Ranker | None) -> bool:
        """Whether a model has this output."""
        return True

    # The score

    @property
    @abstractmethod
    def score(self) -> float: ...

    @property
    @abstractmethod
    def scale(self) -> tuple[float, float]:
        """The span of scores that a chart should be judged against."""

    @property
    def noticeable(self) -> float:
        return noticeable(self.scale)

    @property
    def numbers(self) -> dict[str, Any]:
        """For exports."""
        return {"score": self.score}

    def figures(self, changed: bool = False) -> dict[str, str]:
        """What is shown beside the score. A `changed` score already has the original beside it."""
        return {}

    @property
    @abstractmethod
    def reasoning(self) -> Reason: ...

    @property
    def reason(self) -> str:
        return self.reasoning.text

    @property
    def summary(self) -> str:
        """The waterfall in a sentence, if it has one."""
        return ""

    @property
    def notes(self) -> list[str]:
        return [f"Pointer {index + 1} is forced: it is not the model's own choice." for index in sorted(self.force)]

    # The map and the pointers

    replacement: bool = False  # several pointers may take one review

    @classmethod
    def predicts_at(cls, config: Config) -> float:
        """Its own sampling temperature."""
        return 0.0

    def name(self, side: int) -> str:
        return self.scenario.name(side)

    def evidence(self, side: int) -> list[Review]:
        return self.scenario.sides[side].evidence

    def shown(self, side: int) -> str:
        """Such as "20 of 143"."""
        return f"{len(self.evidence(side))} of {self.scenario.sides[side].count:,}"

    def topics(self, side: int) -> list[str]:
        words = self.scenario.ranker.words if self.scenario.ranker else None
        return [topic(self.scenario.engine, review.text, words) for review in self.evidence(side)]

    def at(self, pointer: int) -> Self:
        """This output, with the map and the logits that one pointer saw."""
        return self

    @property
    @abstractmethod
    def affinity(self) -> np.ndarray:
        """[row, column]: each review by the user against each review of the item."""

    @property
    @abstractmethod
    def shades(self) -> tuple[float, float]:
        """The affinities that are drawn palest and darkest. Differences that sway no pointer must stay pale."""

    @property
    @abstractmethod
    def picks(self) -> np.ndarray:
        """[side, pointer]: a place in the evidence, or -1. It has one row if only the user's side is pointed at."""

    @abstractmethod
    def logit_terms(self, side: int) -> dict[str, np.ndarray]:
        """By name, each [review]. They add up to the logits."""

    def logits(self, side: int) -> np.ndarray:
        return np.sum(list(self.logit_terms(side).values()), 0)

    def closed(self, side: int) -> np.ndarray:
        """[review]: no free pointer may take it, and it adds nothing."""
        return np.zeros(len(self.evidence(side)), bool)

    def review_numbers(self, side: int) -> dict[str, np.ndarray]:
        return {"Logit": self.logits(side)} | self.logit_terms(side)

    def gumbels(self, draws: np.ndarray) -> np.ndarray:
        """[draw, side, pointer, review], padded. Every output meets the same noise."""
        engine, scenario = self.scenario.engine, self.scenario
        return engine.noise(engine.corpus.pair_keys(scenario.pair[None]), scenario.keys[None], draws)

    @cached_property
    def _own_gumbels(self) -> np.ndarray:
        return self.gumbels(np.array([self.draw]))[0]

    def gumbel(self, side: int, pointer: int) -> np.ndarray:
        return self._own_gumbels[side, pointer, : len(self.evidence(side))]

    def noise(self, side: int, pointer: int) -> np.ndarray:
        """In the logits' units, T * g: the pick is the largest logit + this. All zero at T = 0."""
        return self.temperature * self.gumbel(side, pointer)

    @cached_property
    def quoted(self) -> list[int]:
        """The row and the column of the reviews that the reason quotes or names, each -1 if there is none."""
        reason, found = self.reasoning, []
        for side, quote in enumerate(reason.quotes):
            review = quote.review if quote else reason.review if side == USER else None
            known = [(one.user, one.item, one.text) for one in self.evidence(side)]
            found.append(known.index((review.user, review.item, review.text)) if review else -1)
        return found

    @property
    def quoted_pointer(self) -> int:
        """The first that took those reviews."""
        wanted = np.array(self.quoted[: len(self.picks)])[:, None]
        return int(((self.picks == wanted) | (wanted < 0)).all(0).argmax())

    def beside(self, pointer: int, row: int) -> int:
        """Where only rows are picked: the column that is shown with one, or -1."""
        if pointer in self.force:
            return self.force[pointer][ITEM]
        if row < 0 or self.closed(ITEM).all():
            return -1
        if self.quoted[USER] == row and self.quoted[ITEM] >= 0:
            return self.quoted[ITEM]
        return int(np.where(self.closed(ITEM), -np.inf, self.affinity[row]).argmax())

    def word_model(self) -> WordModel:
        return WordModel([[cut_up(review.text, []) for review in self.evidence(side)] for side in (USER, ITEM)])

    def shading(self, name: str, wanted: bool) -> dict[str, np.ndarray] | None:
        """By "side-review", a value for each word of the pointed reviews. A costly one only if it is `wanted`."""
        return None

    @property
    @abstractmethod
    def pointers(self) -> list[Pointer]: ...

    @abstractmethod
    def steps(self, pointer: int) -> list[Step]: ...

    # The parts

    @property
    @abstractmethod
    def contributions(self) -> list[Contribution]:
        """They add up to the score. One of kind "average" is where the waterfall starts."""

    @property
    def glossary(self) -> dict[str, str]:
        """How to read the contributions: a term, and the rest of its sentence."""
        return {}

    @property
    def routes(self) -> str:
        """How a review's stars and its words reach the score."""
        return ""

    @cached_property
    def start(self) -> Contribution:
        zero = Contribution("average", "An average item", 0.0)
        return next((row for row in self.contributions if row.kind == "average"), zero)

    @property
    def moves(self) -> list[Contribution]:
        return [row for row in self.contributions if row.kind != "average"]

    def total(self, *kinds: str) -> float:
        return total(self.contributions, *kinds)

    def group(self, row: Contribution) -> str:
        """A name that the same part has in any other pair."""
        return row.label

    def minus(self, other: Self) -> list[Contribution]:
        """Why this score is above that one. The rows add up to the gap."""
        groups: dict[str, Contribution] = {}
        for output, sign in ((self, 1), (other, -1)):
            for row in output.moves:
                before = groups[label].value if (label := self.group(row)) in groups else 0.0
                groups[label] = Contribution(row.kind, label, before + sign * row.value, row.side)
        return list(groups.values())

    # Other passes

    @abstractmethod
    def sample(self, temperatures: np.ndarray, draws: np.ndarray, forced: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The picks [temperature, draw, side, pointer] and the scores [temperature, draw]. `forced` is -1 if free."""

    @classmethod
    def probe(
        cls, engine: Engine, ranker: Ranker | None, pairs: np.ndarray, runs: list[tuple[float, int]]
    ) -> Iterator[Probed]:
        """`runs` are (temperature, draw). This works pair by pair; an output may do better."""
        for place, pair in enumerate(pairs):
            ids = (index.ids[row] for index, row in zip(engine.corpus.id_indexes, pair, strict=True))
            scenario = Scenario(engine, next(ids), next(ids), (), ranker)
            for temperature, draw in runs:
                one = cls(scenario, None, temperature, draw)
                logits = np.full((len(one.picks), engine.config.max_reviews), -np.inf)
                for side, own in enumerate(logits):
                    own[: len(one.evidence(side))] = np.where(one.closed(side), -np.inf, one.logits(side))
                parts = {row.kind: np.array([one.total(row.kind)]) for row in one.contributions}
                yield Probed(
                    np.array([place]), temperature, draw, np.array([one.score]), one.picks[None], logits[None], parts
                )

    def sweep(self, temperatures: Sequence[float], draw: int = 0, draws: int = DRAWS) -> Sweep:
        """Every temperature meets the same noise, so that any difference is the temperature's. Nothing is forced."""
        heat = np.array(checked_temperatures(temperatures, "`temperatures`"))
        check_count(draw, "`draw`", 0, LAST_DRAW)
        check_count(draws, "`draws`", 0, MOST_DRAWS)
        picks, scores = self.sample(heat, np.append(draw, np.arange(1, draws + 1)), self.scenario.forcing({}))
        views = [self.at(pointer) for pointer in range(self.config.pointers)]
        logits = [
            np.where(self.closed(side), -np.inf, [view.logits(side) for view in views])
            for side in range(len(self.picks))
        ]
        logits = [each if np.isfinite(each).any() else each[:, :0] for each in logits]
        runs = picks[:, 0], scores[:, 0], picks[:, 1:, :, 0], scores[:, 1:]
        return Sweep(self.about, self.replacement, self.noticeable, self.own_temperature, heat, logits, *runs)

    def at_random(self, draws: int = 50) -> np.ndarray:
        """The scores when every pointer picks at random."""
        check_count(draws, "`draws`", 1, MOST_DRAWS)
        return self.sample(np.array([RANDOM_TEMPERATURE]), np.arange(1, draws + 1), self.scenario.forcing({}))[1][0]

    def effect_map(self, pointer: int = 0) -> np.ndarray:
        """[row, column]: the score with this pointer forced to each cell."""
        if not 0 <= pointer < self.config.pointers:
            raise MPCNError(f"There is no such pointer. This model has {self.config.pointers}, counted from 0.")
        shape = self.affinity.shape
        forced = np.repeat(self.forced[None], self.affinity.size, 0)
        forced[:, :, pointer] = np.indices(shape).reshape(2, -1).T
        return self.forced_scores(forced).reshape(shape) if len(forced) else np.zeros(shape)

    @abstractmethod
    def forced_scores(self, forced: np.ndarray) -> np.ndarray:
        """[case, side, pointer], with -1 for a free pointer, to [case]."""

    def leave_one_out(self) -> list[tuple[Candidate, float]]:
        """Each review with the change in score when it alone is left out, largest first. Nothing is forced."""
        return sorted(self.changes_without(candidates(self.scenario)), key=lambda entry: -abs(entry[1]))

    def changes_without(self, options: list[Candidate]) -> list[tuple[Candidate, float]]:
        def score(*removals: Any) -> float:
            return type(self)(self.scenario.but(self.scenario.ids[ITEM], *removals)).score

        whole = score()
        return [(one, score(one.removal) - whole) for one in options if one.position >= 0]

    @classmethod
    @abstractmethod
    def best(cls, user: Scenario, wanted: Wanted) -> list[Entry]:
        """The list for a scenario without an item."""

    @classmethod
    def best_for_all(
        cls, engine: Engine, ranker: Ranker | None, users: np.ndarray, wanted: Wanted
    ) -> Iterator[list[Entry]]:
        ids = engine.corpus.id_indexes[USER].ids
        return (cls.best(Scenario(engine, ids[user], None, (), ranker), wanted) for user in users)
