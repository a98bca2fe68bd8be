"""What is usual for a model's pointers, and a handful of test pairs that each teach something."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from mpcn.api.catalogue import Catalogue, Pair
from mpcn.data import USER
from mpcn.explain.output import Output
from mpcn.explain.parts import noticeable
from mpcn.guided.contribution import total
from mpcn.report.verdict import advice, probed
from mpcn.store.bundle import Bundle
from mpcn.wording import signed

SAMPLED_PAIRS = 300
USUAL = (0.1, 0.9)  # quantiles
TOSS_UP = 0.1  # the first pick's lead in logits: odds of about 52 to 48 at T = 1


class Example(NamedTuple):
    lesson: str
    pair: Pair


class Sample(NamedTuple):
    """Some test pairs under the model as it is. Each array is [pair]."""

    reviews: np.ndarray
    by_picks: np.ndarray  # how far the picked reviews move the rating, either way
    by_the_rest: np.ndarray  # and the largest other part
    misses: np.ndarray
    leads: np.ndarray  # of the first pointer's row over the runner-up; infinite without one
    evidence: np.ndarray  # the number of reviews on the thinner side


class Examples:
    def __init__(self, trained: Bundle, catalogue: Catalogue) -> None:
        self._trained = trained
        self._catalogue = catalogue
        self._corpus = trained.engine.corpus

    def _run(self, reviews: np.ndarray) -> Sample:
        rating = self._trained.explainers["rating"]
        pairs = self._corpus.pairs[reviews]
        (found,) = rating.probe(pairs, [(rating.temperature, 0)])
        others = [values for kind, values in found.parts.items() if kind not in ("average", "pointed_review")]
        second, best = np.sort(np.pad(found.logits[:, USER], [(0, 0), (1, 0)], constant_values=-np.inf))[:, -2:].T
        return Sample(
            reviews=reviews,
            by_picks=np.abs(found.parts["pointed_review"]),
            by_the_rest=np.abs(others).max(0),
            misses=np.abs(found.scores - self._corpus.rating[reviews]),
            leads=np.nan_to_num(best, neginf=0) - second,
            evidence=self._trained.engine.bias.sums(pairs).counts.min(1),
        )

    @cached_property
    def _sample(self) -> Sample:
        return self._run(probed(self._corpus, self._trained.results.review, SAMPLED_PAIRS))

    def standing(self, output: Output) -> str:
        """How much this pair's picks matter, beside other pairs'."""
        moved = total(output.contributions, *output.about.picked_kinds)
        if output.about.unit != "stars":
            return f"The picked reviews give {signed(moved)} of its {signed(output.score)} points."
        low, high = np.quantile(self._sample.by_picks, USUAL)
        least = noticeable(output.scale)
        unusual = abs(moved) > max(high, least) or (abs(moved) < low and low >= least)
        if low >= least:
            usual = f"between {low:.2f} and {high:.2f}★ either way, in 8 pairs of 10"
        else:
            usual = f"under {max(high, 0.01):.2f}★ either way, in 9 pairs of 10"
        kind = "An unusual" if unusual else "A typical"
        return f"{kind} pair: all the pointers' picks together add {signed(moved)}★. Usually it is {usual}."

    def at_random(self, output: Output) -> str:
        """How far random picks move this score, beside how far they move a test pair's."""
        moved = np.abs(output.at_random() - output.sweep([self._usual_temperature(output)], draws=0).scores).mean()
        if output.about.unit != "stars":
            return f"Wholly random picks move this score by {moved:.2f} points on average."
        report = self._trained.report
        usual = report.faithfulness.pointers["random"].shift
        beside = f"Wholly random picks move this rating by {moved:.2f}★ on average, and a {report.part} pair's by"
        return f"{beside} {usual:.2f}★. {advice(report.verdict)}"

    def _usual_temperature(self, output: Output) -> float:
        return self._trained.explainers[output.about.name].temperature

    def truth(self, user: str | None, item: str | None) -> str:
        """What decides the rating of a generated pair."""
        planted = self._trained.planted
        if not planted or user is None or item is None:
            return ""
        aspects = [f"{one} ({signed(planted.qualities[item][one])}★)" for one in planted.aspects(user, item)]
        if not aspects:
            return "Planted truth: the item is average in all that this user cares about."
        return f"Planted truth: this rating depends on {' and '.join(aspects)}."

    @cached_property
    def chosen(self) -> list[Example]:
        """A lesson that no pair of the sample teaches is left out."""
        users, items = self._corpus.id_indexes
        opening = self._catalogue.opening
        own = self._corpus.find(np.array([[users.row(opening.user), items.row(opening.item)]]))
        results = self._trained.results
        worst = results.review[np.abs(results.prediction - self._trained.truth).argmax()]
        found = self._run(np.union1d([*own, worst], self._sample.reviews))
        full = found.evidence >= np.median(found.evidence)
        mattering = full & (found.by_picks >= noticeable(self._corpus.scale))
        deciding = mattering & (found.by_picks > found.by_the_rest)

        def off_centre(values: np.ndarray) -> np.ndarray:
            return np.abs(values - np.median(values)) / (values.std() + 1e-9)

        # Each lesson, the pairs that teach it, and how well.
        lessons = [
            ("The picks decide", deciding, found.by_picks - found.misses),
            ("The picks matter, but do not decide", mattering & ~deciding, found.by_picks - found.misses),
            ("A typical pair", full, -off_centre(found.by_picks) - off_centre(found.misses)),
            ("The model is most wrong", found.misses == found.misses.max(), found.misses),
            ("The first pick is a toss-up", full & (found.leads < TOSS_UP), found.by_picks),
        ]
        examples = []
        free = np.ones(len(full), bool)
        for lesson, teaching, merit in lessons:
            if (teaching & free).any():
                best = np.where(teaching & free, merit, -np.inf).argmax()
                free[best] = False
                examples.append(Example(lesson, Pair(*self._corpus.ids(found.reviews[best]))))
        return examples
