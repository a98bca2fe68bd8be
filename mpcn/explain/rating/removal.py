"""The rating with reviews left out, many sets in one batch."""

from dataclasses import replace

import numpy as np

from mpcn.explain.candidates import Candidate, candidates
from mpcn.explain.scenario import Scenario

LARGEST_SET = 8


def without(scenario: Scenario, sets: list[list[Candidate]]) -> tuple[np.ndarray, np.ndarray]:
    """The rating, clipped and not, with each set left out."""
    batch = scenario.batch(len(sets))
    totals, counts = (np.tile(each, (len(sets), 1)) for each in (scenario.totals, scenario.counts))
    sums = np.repeat(scenario.taste_sums[None], len(sets), 0)
    for copy, left_out in enumerate(sets):
        for candidate in left_out:
            totals[copy, candidate.side] -= candidate.residual
            counts[copy, candidate.side] -= 1
            sums[copy, candidate.side] -= candidate.share
            if candidate.position >= 0:
                batch.slots[copy, candidate.side, candidate.position] = 0
    if scenario.engine.taste:
        batch.taste[:] = scenario.engine.taste.terms(sums, totals, counts)
    trace = scenario.engine.run(replace(batch, offsets=scenario.engine.offsets(totals, counts)))
    return trace.rating.numpy(), trace.unclipped.numpy()


def removal_set(scenario: Scenario, change: float) -> tuple[list[Candidate], float] | None:
    """A small set whose removal moves the rating by at least `change`, and the new rating. Greedy, so it may miss."""
    direction = np.sign(change)
    goal = direction * (without(scenario, [[]])[0][0] + change)
    options, chosen = candidates(scenario), list[Candidate]()
    while options and len(chosen) < LARGEST_SET:
        ratings, unclipped = without(scenario, [[*chosen, option] for option in options])
        # Steer by the unclipped rating: at the end of the scale the clipped one shows no progress.
        best = int(np.argmax(direction * unclipped))
        chosen.append(options.pop(best))
        if direction * ratings[best] >= goal:
            for candidate in list(chosen):
                fewer = [kept for kept in chosen if kept is not candidate]
                if direction * without(scenario, [fewer])[0][0] >= goal:
                    chosen = fewer
            return chosen, float(without(scenario, [chosen])[0][0])
    return None
