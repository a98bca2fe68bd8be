"""One output at several sampling temperatures."""

from dataclasses import dataclass

import numpy as np

DRAWS = 200
SLIDER = (0.0, 0.1, 0.2, 0.5, 1.0, 2.0, 3.0, 5.0, 10.0, 20.0, 100.0)  # under the picture; an offline page holds each


@dataclass(frozen=True)
class Sweep:
    """Only the sides that the output's pointers pick on are here. A pick is -1 on an empty side."""

    temperatures: np.ndarray
    picks: np.ndarray  # [temperature, side, pointer] on the chosen draw
    scores: np.ndarray  # [temperature] on the chosen draw
    sampled_picks: np.ndarray  # [temperature, draw, side, pointer]
    sampled_scores: np.ndarray  # [temperature, draw]

    def taken(self, side: int, reviews: int) -> np.ndarray:
        """[temperature, draw, review]: whether some pointer picked it."""
        picks = self.sampled_picks[:, :, side]
        taken = np.zeros((*picks.shape[:2], reviews + 1), bool)  # the last place takes the -1 of an empty side
        np.put_along_axis(taken, picks, True, 2)
        return taken[..., :reviews]
