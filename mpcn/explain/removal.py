"""A few reviews whose removal moves a score by a wanted amount."""

from collections.abc import Callable

import numpy as np

from mpcn.explain.scenario import Candidate
from mpcn.guided.network import Trace

LARGEST_SET = 8  # reviews that are removed together

Without = Callable[[list[Candidate]], Trace]


def removal_set(options: list[Candidate], without: Without, change: float) -> tuple[list[Candidate], float] | None:
    """The reviews and the new rating. It is greedy, so it may find none where a set exists."""
    direction = np.sign(change)
    goal = without([]).rating.item() + change

    def reaches_goal(removed: list[Candidate]) -> bool:
        return bool(direction * without(removed).rating.item() >= direction * goal)

    def without_the_needless(removed: list[Candidate]) -> list[Candidate]:
        for candidate in list(removed):
            fewer = [kept for kept in removed if kept is not candidate]
            if reaches_goal(fewer):
                removed = fewer
        return removed

    chosen: list[Candidate] = []
    while options and len(chosen) < LARGEST_SET:
        # Steer by the unclipped rating: at the end of the scale the clipped one shows no progress.
        best, *rest = sorted(options, key=lambda one: -direction * without([*chosen, one]).unclipped.item())
        chosen.append(best)
        if reaches_goal(chosen):
            chosen = without_the_needless(chosen)
            return chosen, without(chosen).rating.item()
        # A review that the network does not read keeps its effect, so only the best few of those stay worth trying.
        options = [one for place, one in enumerate(rest) if one.position >= 0 or place < LARGEST_SET]
    return None
