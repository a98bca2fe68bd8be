"""Interventions on one pair. Each is a batch for the ordinary forward pass."""

from dataclasses import dataclass, field, replace

import numpy as np

from mpcn.data.sides import ITEM, USER
from mpcn.explain.edits import Edit
from mpcn.explain.explanation import Explanation
from mpcn.explain.review import Review
from mpcn.explain.scenario import Scenario, stored_review
from mpcn.explain.taste import evidence_shares, other_shares
from mpcn.model.pointer import RANDOM_TEMPERATURE

OTHERS_TRIED = 20  # of the reviews that the network does not read, this many at each end of the residuals
LARGEST_SET = 8


def effect_map(explanation: Explanation, pointer: int) -> np.ndarray:
    """[row, column]: the rating with this pointer forced to each cell."""
    rows, columns = explanation.affinity.shape
    if not rows * columns:
        return np.zeros((rows, columns))
    scenario, ratings = explanation.scenario, []
    cells = np.indices((rows, columns)).reshape(2, -1).T
    for part in np.array_split(cells, -(-len(cells) // 512)):
        forced = np.repeat(np.asarray(explanation.batch.forced), len(part), 0)
        forced[:, :, pointer] = part
        batch = replace(scenario.batch(len(part), explanation.temperature, explanation.draw), forced=forced)
        ratings.append(scenario.engine.run(batch).rating.numpy())
    return np.concatenate(ratings).reshape(rows, columns)


@dataclass(frozen=True)
class Candidate:
    """A stored review that could be left out."""

    side: int
    review: Review
    position: int  # in the evidence, or -1 if it reaches only the offset and taste
    residual: float
    share: np.ndarray = field(compare=False, repr=False)  # of its side's taste sums

    @property
    def removal(self) -> Edit:
        return Edit(str(self.review.user), str(self.review.item), remove=True)


def candidates(explanation: Explanation) -> list[Candidate]:
    scenario, found = explanation.scenario, []
    for side in (USER, ITEM):
        reviews, taste = scenario.sides[side], scenario.engine.taste
        shares = evidence_shares(taste, side, reviews) if taste else np.zeros((len(reviews.evidence), 3, 0))
        found += [
            Candidate(side, review, position, reviews.residuals[position], shares[position])
            for position, review in enumerate(reviews.evidence)
            if position >= reviews.new
        ]
        if scenario.engine.config.offsets:
            order = np.argsort(reviews.other_residuals, kind="stable")
            places = np.unique(np.concatenate([order[:OTHERS_TRIED], order[-OTHERS_TRIED:]]))
            shares = other_shares(taste, side, reviews, places) if taste else np.zeros((len(places), 3, 0))
            for place, share in zip(places, shares, strict=True):
                review = stored_review(scenario.engine, reviews.others[place], side)
                found.append(Candidate(side, review, -1, float(reviews.other_residuals[place]), share))
    return found


def _without(scenario: Scenario, sets: list[list[Candidate]]) -> tuple[np.ndarray, np.ndarray]:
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


def leave_one_out(explanation: Explanation) -> list[tuple[Candidate, float]]:
    """Each review with the change in rating when it alone is left out, largest first."""
    options = candidates(explanation)
    ratings, _ = _without(explanation.scenario, [[], *([option] for option in options)])
    return sorted(zip(options, (ratings[1:] - ratings[0]).tolist(), strict=True), key=lambda entry: -abs(entry[1]))


def removal_set(explanation: Explanation, change: float) -> tuple[list[Candidate], float] | None:
    """A small set whose removal moves the rating by at least `change`, and the new rating. Greedy, so it may miss."""
    scenario, direction = explanation.scenario, np.sign(change)
    goal = direction * (_without(scenario, [[]])[0][0] + change)
    options, chosen = candidates(explanation), list[Candidate]()
    while options and len(chosen) < LARGEST_SET:
        ratings, unclipped = _without(scenario, [[*chosen, option] for option in options])
        # Steer by the unclipped rating: at the end of the scale the clipped one shows no progress.
        best = int(np.argmax(direction * unclipped))
        chosen.append(options.pop(best))
        if direction * ratings[best] >= goal:
            for candidate in list(chosen):
                fewer = [kept for kept in chosen if kept is not candidate]
                if direction * _without(scenario, [fewer])[0][0] >= goal:
                    chosen = fewer
            return chosen, float(_without(scenario, [chosen])[0][0])
    return None


def random_ratings(explanation: Explanation, draws: int = 50) -> np.ndarray:
    """The ratings when every pointer picks at random."""
    scenario = explanation.scenario
    return scenario.engine.run(scenario.batch(draws, RANDOM_TEMPERATURE, np.arange(1, draws + 1))).rating.numpy()
