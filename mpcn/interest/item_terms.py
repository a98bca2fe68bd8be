"""The parts of interest that are the same for every user: how popular, well rated, new and topical an item is."""

from typing import NamedTuple

import numpy as np

from mpcn.interest.coreviews import DAY
from mpcn.interest.scorer import Scorer

KINDS = ("popularity", "rating", "novelty", "trend")
DATED = 2  # the kinds from here on depend on today's date
MONTH, YEAR = 30, 365


class Tally(NamedTuple):
    """Each is [item]."""

    reviews: np.ndarray
    supporting: np.ndarray  # those that are not rated low
    stars: np.ndarray  # the sum of all their ratings
    days: np.ndarray  # since the first review, or NaN
    recent: np.ndarray  # [half-life, item] supporting reviews, each fading with its age
    this_month: np.ndarray
    this_year: np.ndarray

    @classmethod
    def of(cls, scorer: Scorer, items: np.ndarray, ratings: np.ndarray, times: np.ndarray, size: int) -> "Tally":
        """A date after today is not believed."""
        ages = ((np.nan if scorer.today is None else scorer.today) - times) / DAY
        dated, supporting = ages >= 0, scorer.supports(ratings)
        days, ages = np.full(size, np.nan), np.where(dated, ages, np.inf)
        np.fmax.at(days, items[dated], ages[dated])

        def summed(values: np.ndarray | None) -> np.ndarray:
            return np.bincount(items, values, size)

        recent = np.array([summed(supporting * 0.5 ** (ages / life)) for life in scorer.constants.half_lives])
        return cls(
            summed(None), summed(supporting), summed(ratings), days, recent, summed(ages < MONTH), summed(ages < YEAR)
        )

    def features(self, scorer: Scorer, mean: float) -> np.ndarray:
        """[feature, item], in the order of `weights`."""
        rules = scorer.constants
        above_mean = (self.stars - mean * self.reviews) / (self.reviews + rules.few_rated)
        return np.vstack(
            [np.log1p(self.supporting), above_mean, -np.log1p(self.days), np.log(self.recent + rules.few_recent)]
        )


def weights(scorer: Scorer) -> np.ndarray:
    return np.array([scorer.popularity, scorer.mean_rating, scorer.novelty, *scorer.trend])


def points(scorer: Scorer, features: np.ndarray) -> np.ndarray:
    """[kind, item]. The half-lives add up to one part."""
    return np.add.reduceat(weights(scorer)[:, None] * features, np.arange(len(KINDS)))
