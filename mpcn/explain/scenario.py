"""One pair of one model, with any edits: what its outputs are worked out from."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from mpcn.data import ITEM, USER
from mpcn.data.pair import EditedPair
from mpcn.data.review import Edit, NewReview, Review
from mpcn.errors import MPCNError
from mpcn.guided.engine import Engine
from mpcn.guided.network import Batch
from mpcn.guided.offsets import Offsets, Sums
from mpcn.wording import counted

OTHERS_TRIED = 20  # of the reviews that the network does not read, this many at each end of the residuals


class Bars(NamedTuple):
    """The predicted ratings below which a list passes an item over."""

    own: float  # for an entry that rests on the user's own reviews
    general: float  # in the default list, for one that is suggested to everyone

    @classmethod
    def of(cls, bias: Offsets, offset: float, ratings: Sequence[float] | np.ndarray) -> "Bars":
        """For a user with this `offset`, who has given these `ratings`.

        An item would disappoint if it is below both the middle of the scale and this user's usual rating. That is the
        mean of their ratings, or what their offset gives if that is higher: one bad review is no habit.
        """
        low, high = bias.corpus.scale
        by_offset = bias.mean + offset
        usual = max(by_offset, float(np.mean(ratings))) if len(ratings) else by_offset
        disappointing = min(usual, (low + high) / 2)
        average_item = min(by_offset + bias.of_an_average_item, high)
        return cls(disappointing, max(disappointing, average_item))


@dataclass(frozen=True)
class Candidate:
    """A review that could be left out."""

    side: int
    review: Review
    position: int  # in the evidence, or -1 if it reaches only the offset and taste

    @property
    def removal(self) -> Edit:
        return Edit(str(self.review.user), str(self.review.item), remove=True)


class Scenario(EditedPair):
    def __init__(self, engine: Engine, user: Any, item: Any, edits: Sequence[Edit | NewReview] = ()) -> None:
        super().__init__(engine.index, engine.tokenizer, engine.config.max_tokens, (user, item), edits)
        self.engine = engine

    def but(self, item: Any, *edits: Edit) -> "Scenario":
        """The same user and edits, with this item and perhaps more edits."""
        return Scenario(self.engine, self.ids[USER], item, (*self.edits, *edits))

    @cached_property
    def sums(self) -> Sums:
        return self.engine.bias.sums(self.pair[None], [side.corrections for side in self.sides])

    @cached_property
    def _cold(self) -> Batch:
        return self.engine.assemble(self.evidence, temperature=0)

    def batch(self, temperature: float | None = None, draw: int = 0) -> Batch:
        temperature = self.engine.config.temperature if temperature is None else temperature
        return self.engine.redrawn(self._cold, self.evidence, temperature, draw)

    def gumbel(self, draws: int | np.ndarray) -> np.ndarray:
        """[draw, side, pointer, review], padded. Every output meets the same noise."""
        distinct, places = np.unique(draws, return_inverse=True)
        return self.engine.noise(self.evidence, distinct)[places.ravel()]

    def forcing(self, force: dict[int, tuple[int, int]]) -> np.ndarray:
        """[side, pointer] for `Batch.forced`, from {pointer: (row, column)}."""
        pointers = self.engine.config.pointers
        rows, columns = (len(side.evidence) for side in self.sides)
        forced = np.full((2, pointers), -1)
        for pointer, (row, column) in force.items():
            if not (0 <= pointer < pointers and 0 <= row < rows and 0 <= column < columns):
                raise MPCNError(
                    f"Cannot force pointer {pointer} to ({row}, {column}): this pair has "
                    f"{counted(pointers, 'pointer')}, {counted(rows, 'row')} and {counted(columns, 'column')}, "
                    "each counted from 0."
                )
            forced[:, pointer] = row, column
        return forced

    def unreviewed(self) -> np.ndarray:
        """[item]: whether it may be recommended to this user."""
        items = self.corpus.id_indexes[ITEM]
        listed = np.ones(len(items), bool)
        listed[self.corpus.items_reviewed(self.pair[USER])] = False
        listed[items.rows(new.other for new in self.new_reviews(USER) if new.other is not None)] = False
        return listed

    @property
    def bars(self) -> Bars:
        user = self.sides[USER]
        ratings = np.append(user.read.rating, self.corpus.rating[user.others])
        return Bars.of(self.engine.bias, self.sums.offsets[0, USER], ratings)

    def _extremes(self, side: int) -> np.ndarray:
        """The most and the least generous of the reviews that reach only an offset."""
        others = self.sides[side].others
        residuals = self.engine.bias.residuals[others, side]
        for place in np.flatnonzero(np.isin(others, list(self._edits_of))):
            residuals[place] += self.review(others[place], side).rating - self.corpus.rating[others[place]]
        ordered = others[np.argsort(residuals, kind="stable")]
        return np.union1d(ordered[:OTHERS_TRIED], ordered[-OTHERS_TRIED:])

    def candidates(self) -> list[Candidate]:
        found = []
        for side in self.sides:
            stored = list(enumerate(side.evidence))[side.new :]
            found += [Candidate(side.index, review, place) for place, review in stored]
            if self.engine.config.offsets:
                found += [Candidate(side.index, self.review(row, side.index), -1) for row in self._extremes(side.index)]
        return found
