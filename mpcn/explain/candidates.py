"""The stored reviews that a pair's scores rest on, and the rating with some of them left out."""

from dataclasses import dataclass

import numpy as np

from mpcn.data import ITEM
from mpcn.explain.parts import Edit, Review
from mpcn.explain.scenario import Scenario
from mpcn.model.trace import Trace

LARGEST_SET = 8
OTHERS_TRIED = 20  # of the reviews that the network does not read, this many at each end of the residuals


@dataclass(frozen=True)
class Candidate:
    side: int
    review: Review
    position: int  # in the evidence, or -1 if it reaches only the offset and taste

    @property
    def removal(self) -> Edit:
        return Edit(str(self.review.user), str(self.review.item), remove=True)


def candidates(scenario: Scenario) -> list[Candidate]:
    """The evidence, and the most and least generous of the reviews that reach only an offset."""
    found = []
    for side in scenario.sides:
        found += [Candidate(side.index, one, place) for place, one in enumerate(side.evidence) if place >= side.new]
        ordered = side.others[np.argsort(side.other_residuals, kind="stable")]
        extremes = np.union1d(ordered[:OTHERS_TRIED], ordered[-OTHERS_TRIED:]) if scenario.engine.config.offsets else ()
        found += [Candidate(side.index, scenario.review(row, side.index), -1) for row in extremes]
    return found


def without(scenario: Scenario, left_out: list[Candidate]) -> Trace:
    return scenario.engine.run(scenario.but(scenario.ids[ITEM], *(one.removal for one in left_out)).batch())


def removal_set(scenario: Scenario, change: float) -> tuple[list[Candidate], float] | None:
    """A small set whose removal moves the rating by at least `change`, and the new rating. Greedy, so it may miss."""
    direction, options, chosen = np.sign(change), candidates(scenario), list[Candidate]()
    goal = direction * (without(scenario, []).rating.item() + change)
    while options and len(chosen) < LARGEST_SET:
        # Steer by the unclipped rating: at the end of the scale the clipped one shows no progress.
        options.sort(key=lambda one: -direction * without(scenario, [*chosen, one]).unclipped.item())
        chosen.append(options.pop(0))
        options = [one for place, one in enumerate(options) if one.position >= 0 or place < LARGEST_SET]
        if direction * without(scenario, chosen).rating.item() >= goal:
            for candidate in list(chosen):
                fewer = [kept for kept in chosen if kept is not candidate]
                chosen = fewer if direction * without(scenario, fewer).rating.item() >= goal else chosen
            return chosen, without(scenario, chosen).rating.item()
    return None
