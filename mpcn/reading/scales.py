"""A model knows the ratings that it has seen, which may be only a part of the scale that people rate on."""

import numpy as np

Scale = tuple[float, float]
# From narrow to wide. Stars and marks out of ten start at 1, since a 0 among them often means "not rated".
_USUAL: list[Scale] = [(0, 1), (-1, 1), (1, 5), (0.5, 5), (0, 5), (-2, 2), (-3, 3), (-5, 5), (1, 10), (0, 10)]
_USUAL += [(-10, 10), (0, 20), (0, 100)]
_RARE: list[Scale] = [(0, 2), (1, 3), (1, 7)]  # These count only once both of their ends have been seen.
_ENOUGH_TO_TELL = 3  # ratings


def whole_scale(seen: Scale, top: float | None = None) -> Scale:
    """The narrowest usual scale that holds what was seen. `top` is the 10 of ratings that were written as 4/10."""
    low, high = seen
    if seen in _RARE and top in (None, high):
        return seen
    holding = [one for one in _USUAL if one[0] <= low and high <= one[1] and top in (None, one[1])]
    if low >= 0:
        holding = [one for one in holding if one[0] >= 0]
    return holding[0] if holding else (low, max(high, top or high))


def off_scale(ratings: np.ndarray, seen: Scale, earlier: np.ndarray, top: float | None = None) -> np.ndarray:
    """[rating]: it comes from another scale than the `earlier` ratings, which range over `seen`."""
    low, high = whole_scale(seen, top)
    if (low, high) == (1, 5) and (earlier % 1 == 0.5).any():
        low = 0.5
    are_stars_among_percentages = high == 100 and len(ratings) >= _ENOUGH_TO_TELL and ratings.max() <= 10
    if are_stars_among_percentages:
        low = seen[0]
    return (ratings < low) | (ratings > high)


def widened(seen: Scale, ratings: np.ndarray, top: float | None = None) -> Scale:
    """It takes in those of the ratings that fit the same whole scale."""
    fitting = ratings[~off_scale(ratings, seen, ratings, top)]
    return float(fitting.min(initial=seen[0])), float(fitting.max(initial=seen[1]))
