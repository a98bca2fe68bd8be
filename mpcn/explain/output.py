"""The shape of an output. An `Output` is one pair's score, and an `Explainer` makes them for a model."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np

from mpcn.config import LAST_DRAW, MOST_DRAWS, MOST_TEMPERATURE, check_count, checked_temperatures
from mpcn.data import ITEM, USER
from mpcn.data.review import Review
from mpcn.errors import MPCNError
from mpcn.explain.parts import About, Addend, Entry, Pointer, Probed, Reason, Step, Wanted, WordModel
from mpcn.explain.scenario import Candidate, Scenario
from mpcn.explain.temperature import DRAWS, Sweep
from mpcn.guided.contribution import Contribution
from mpcn.guided.engine import Engine

MOST_CASES = 10_000  # runs of the pointers that are in memory at once
FORCED = "is forced: it is not the model's own choice."
Places = Sequence[Collection[int]]  # by side, some places in the evidence
Force = dict[int, tuple[int, int]]  # {pointer: (row, column)}


class Output(ABC):
    """Everything in it comes from the pass that made the score, and that pass runs only when it is first needed."""

    about: ClassVar[About]
    scale: tuple[float, float]  # the span of scores that a chart is judged against
    replacement = False  # whether several pointers may take one review

    def __init__(self, scenario: Scenario, force: Force | None = None, temperature: float = 0, draw: int = 0) -> None:
        self.scenario = scenario
        self.config = scenario.engine.config
        self.force = force or {}
        self.draw = draw
        (self.temperature,) = checked_temperatures([temperature], "`temperature`")
        check_count(draw, "`draw`", 0, LAST_DRAW)
        self.forced = scenario.forcing(self.force)

    def __repr__(self) -> str:
        return f"<{self.about.title} of {self.scenario.ids}: {self.about.written(self.score)}>"

    @property
    @abstractmethod
    def score(self) -> float: ...

    @property
    @abstractmethod
    def numbers(self) -> dict[str, Any]:
        """The score and what goes with it, by their names in an export."""

    @property
    @abstractmethod
    def figures(self) -> dict[str, str]:
        """What is shown beside the score, by label."""

    @property
    @abstractmethod
    def reasoning(self) -> Reason: ...

    @property
    def reason(self) -> str:
        return self.reasoning.text

    @property
    def onlookers_reason(self) -> Reason:
        """The reason as the picture gives it, to someone who is not this user."""
        return replace(self.reasoning, text=f"As a list would put it: “{self.reason}”")

    @property
    def asides(self) -> list[str]:
        """The figures, as they stand under the score in the picture."""
        return [f"{label}: {value}" for label, value in self.figures.items()]

    @property
    def summary(self) -> str:
        """The waterfall in a sentence, if it has one."""
        return ""

    @property
    def notes(self) -> list[str]:
        return [f"Pointer {index + 1} {FORCED}" for index in sorted(self.force)]

    @property
    @abstractmethod
    def contributions(self) -> list[Contribution]:
        """They add up to the score. A row of the kind "average" is where the waterfall starts."""

    def rows_of(self, side: int, place: int) -> list[Contribution]:
        """Those of one picked review."""
        return [row for row in self.contributions if row.place_on(side) == place]

    @property
    def addends(self) -> list[Addend]:
        """The contributions after the average, by cause."""
        return [Addend(row.label, row.value) for row in self.contributions if row.kind != "average"]

    def evidence(self, side: int) -> list[Review]:
        return self.scenario.sides[side].evidence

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

    @abstractmethod
    def logit_terms(self, side: int) -> dict[str, np.ndarray]:
        """By name, each [review]. They add up to the logits."""

    @property
    def plain_terms(self) -> dict[str, str]:
        """Those names, in words that need no glossary."""
        return {}

    def logits(self, side: int) -> np.ndarray:
        return np.sum(list(self.logit_terms(side).values()), 0)

    @property
    def noise(self) -> np.ndarray:
        """[side, pointer, review], padded: what is added to the logits at T = 1."""
        return self.scenario.gumbel(self.draw)[0]

    def closed(self, side: int) -> np.ndarray:
        """[review]: no free pointer may take it, and it adds nothing."""
        return np.zeros(len(self.evidence(side)), bool)

    @property
    @abstractmethod
    def picks(self) -> np.ndarray:
        """[side, pointer]: a place in the evidence, or -1. It has one row if only the user's side is pointed at."""

    def cells(self, picks: np.ndarray) -> list[list[int]]:
        """For each pointer, the row and the column that are shown for these picks."""
        if len(picks) == 1:
            return [[row, -1] for row in picks[USER].tolist()]
        return picks.T.tolist()

    @property
    @abstractmethod
    def pointers(self) -> list[Pointer]: ...

    @abstractmethod
    def word_model(self, wanted: Places) -> WordModel:
        """Of these reviews alone."""

    def shading(self, name: str, wanted: bool) -> dict[str, np.ndarray] | None:
        """By "side-review", a value for each word of the pointed reviews. A costly one only if it is `wanted`."""
        return None

    @abstractmethod
    def steps(self, pointer: int) -> list[Step]: ...

    @abstractmethod
    def rescored(self, scenario: Scenario) -> float:
        """The score that the model gives another scenario."""

    def leave_one_out(self) -> list[tuple[Candidate, float]]:
        """Each review with the change in score when it alone is left out, largest first. Nothing is forced."""
        scenario = self.scenario
        whole = self.rescored(self.scenario)
        changes = []
        for candidate in scenario.candidates():
            # A review that no pointer can read still counts in a rating, through the offsets.
            if candidate.position >= 0 or self.about.unit == "stars":
                without = scenario.but(scenario.ids[ITEM], candidate.removal)
                changes.append((candidate, self.rescored(without) - whole))
        return sorted(changes, key=lambda change: -abs(change[1]))

    @abstractmethod
    def repoint(self, temperatures: np.ndarray, draws: np.ndarray, forced: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The picks and the score for each case. `forced` and the picks are [case, side, pointer]; -1 is free."""

    def minus(self, other: Self) -> list[Contribution]:
        """Why this score is above that one. The rows add up to the gap."""
        groups: dict[str, Contribution] = {}
        for output, sign in ((self, 1), (other, -1)):
            for row in output.contributions:
                if row.kind == "average":
                    continue
                label = row.group or row.label
                before = groups[label].value if label in groups else 0.0
                groups[label] = Contribution(row.kind, label, before + sign * row.value, row.side)
        return list(groups.values())

    def sweep(self, temperatures: Sequence[float], draw: int = 0, draws: int = DRAWS) -> Sweep:
        """Every temperature meets the same noise, so that any difference is the temperature's. Nothing is forced."""
        heat = np.array(checked_temperatures(temperatures, "`temperatures`"))
        check_count(draw, "`draw`", 0, LAST_DRAW)
        check_count(draws, "`draws`", 0, MOST_DRAWS)
        return self.swept(heat, draw, draws, self.scenario.forcing({}))

    def swept(self, temperatures: np.ndarray, draw: int, draws: int, forced: np.ndarray) -> Sweep:
        """The chosen `draw`, and those from 1 to `draws`, at each temperature."""
        numbers = np.array([draw, *range(1, draws + 1)])
        picks = []
        scores = []
        at_once = max(1, MOST_CASES // len(numbers))
        for first in range(0, len(temperatures), at_once):
            part = temperatures[first : first + at_once]
            grid = len(part), len(numbers)  # [temperature, draw]
            picked, scored = self.repoint(np.repeat(part, len(numbers)), np.tile(numbers, len(part)), forced[None])
            picks.append(picked.reshape(*grid, *picked.shape[1:]))
            scores.append(scored.reshape(grid))
        every_pick = np.concatenate(picks)
        every_score = np.concatenate(scores)
        return Sweep(temperatures, every_pick[:, 0], every_score[:, 0], every_pick[:, 1:], every_score[:, 1:])

    def at_random(self, draws: int = 50) -> np.ndarray:
        """The scores when every pointer picks at random."""
        check_count(draws, "`draws`", 1, MOST_DRAWS)
        free = self.scenario.forcing({})
        _, scores = self.repoint(np.array([MOST_TEMPERATURE]), np.arange(1, draws + 1), free[None])
        return scores

    def effect_map(self, pointer: int = 0) -> np.ndarray:
        """[row, column]: the score with this pointer forced to each cell."""
        if not 0 <= pointer < self.config.pointers:
            raise MPCNError(f"There is no such pointer. This model has {self.config.pointers}, counted from 0.")
        shape = len(self.evidence(USER)), len(self.evidence(ITEM))
        cells = np.indices(shape).reshape(2, -1).T  # [case, side]
        if not len(cells):
            return np.zeros(shape)
        forced = np.repeat(self.forced[None], len(cells), 0)
        forced[:, :, pointer] = cells
        _, scores = self.repoint(np.array([self.temperature]), np.array([self.draw]), forced)
        return scores.reshape(shape)


@dataclass(frozen=True)
class Explainer(ABC):
    """One output of one model: for a pair, for many pairs, and as the order of a list."""

    engine: Engine

    about: ClassVar[About]
    order: ClassVar[str]  # what a list by it means
    parts: ClassVar[tuple[str, ...]]  # every name that the parts of its entries may have
    variant_of: ClassVar[str | None] = None  # a variant orders lists, and has no page of its own

    @property
    def temperature(self) -> float:
        """The sampling temperature at which it predicts."""
        return 0.0

    @abstractmethod
    def explain(self, scenario: Scenario, force: Force | None, temperature: float, draw: int) -> Output: ...

    def plain(self, scenario: Scenario) -> Output:
        return self.explain(scenario, None, self.temperature, 0)

    @abstractmethod
    def probe(self, pairs: np.ndarray, runs: list[tuple[float, int]]) -> Iterator[Probed]:
        """`runs` are (temperature, draw)."""

    @abstractmethod
    def best(self, user: Scenario, wanted: Wanted) -> list[Entry]:
        """The list for a scenario without an item."""

    def best_for_all(self, users: np.ndarray, wanted: Wanted) -> Iterator[list[Entry]]:
        ids = self.engine.corpus.id_indexes[USER].ids
        return (self.best(Scenario(self.engine, ids[user], None), wanted) for user in users)


def draws_step(output: Output) -> Step:
    """The step that every output's lesson has."""
    later = "" if output.replacement else " A later pointer cannot take a review that is already taken."
    return Step(
        "Gumbel draw",
        "A pointer adds random noise g, times the sampling temperature T, to each logit and takes the largest. At "
        "T = 0 the best match wins. At T = 1, as in training, each review wins as often as the softmax says. "
        f"This run has T = {output.temperature:g}.{later}",
        "pick = argmaxᵢ (logitᵢ + T gᵢ)",
        "draws",
    )
