"""The stored reviews that a pair's scores rest on, and that could be left out."""

from dataclasses import dataclass, field, replace

import numpy as np

from mpcn.data.sides import ITEM, USER
from mpcn.explain.review import Edit, Review
from mpcn.explain.scenario import Scenario, stored_review

OTHERS_TRIED = 20  # of the reviews that the network does not read, this many at each end of the residuals


@dataclass(frozen=True)
class Candidate:
    side: int
    review: Review
    position: int  # in the evidence, or -1 if it reaches only the offset and taste
    residual: float
    share: np.ndarray = field(compare=False, repr=False)  # of its side's taste sums

    @property
    def removal(self) -> Edit:
        return Edit(str(self.review.user), str(self.review.item), remove=True)


def _as_edited(review: Review, scenario: Scenario) -> Review:
    for edit in scenario.edits:
        if isinstance(edit, Edit) and (str(edit.user), str(edit.item)) == (review.user, review.item):
            text, rating = (
                review.text if edit.text is None else edit.text,
                review.rating if edit.rating is None else edit.rating,
            )
            review = replace(review, text=text, rating=float(rating), edited=True)
    return review


def candidates(scenario: Scenario) -> list[Candidate]:
    found = []
    for side in (USER, ITEM):
        reviews, taste = scenario.sides[side], scenario.engine.taste
        shares = reviews.evidence_shares(taste) if taste else np.zeros((len(reviews.evidence), 3, 0))
        found += [
            Candidate(side, review, position, reviews.residuals[position], shares[position])
            for position, review in enumerate(reviews.evidence)
            if position >= reviews.new
        ]
        if scenario.engine.config.offsets:
            order = np.argsort(reviews.other_residuals, kind="stable")
            places = np.unique(np.concatenate([order[:OTHERS_TRIED], order[-OTHERS_TRIED:]]))
            shares = reviews.other_shares(taste, places) if taste else np.zeros((len(places), 3, 0))
            for place, share in zip(places, shares, strict=True):
                review = _as_edited(stored_review(scenario.engine.corpus, reviews.others[place], side), scenario)
                found.append(Candidate(side, review, -1, float(reviews.other_residuals[place]), share))
    return found
