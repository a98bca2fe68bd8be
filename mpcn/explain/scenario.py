"""One pair's reviews, with any edits applied, ready for the forward pass. The stored model is never touched."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from mpcn.data import ITEM, SIDES, USER
from mpcn.data.corpus import Corpus
from mpcn.data.hashing import text_keys
from mpcn.errors import MPCNError
from mpcn.explain.parts import Edit, NewReview, Review
from mpcn.model.engine import Engine
from mpcn.model.ranges import RangeModel
from mpcn.model.taste import TERMS, Taste
from mpcn.model.trace import Batch
from mpcn.ragged import Ragged
from mpcn.wording import counted


@dataclass(frozen=True)
class Side:
    index: int  # USER or ITEM
    evidence: list[Review]
    tokens: list[np.ndarray]  # these four run parallel to `evidence`
    keys: list[int]
    residuals: list[float]
    partners: list[int]  # the other party's row, or -1
    new: int  # how many, at the front of the evidence, are new reviews
    others: np.ndarray  # the reviews that reach only the offset and taste: older ones, and those without text
    other_residuals: np.ndarray
    touched: np.ndarray  # the stored reviews that are evidence or are edited
    retyped: dict[int, np.ndarray]  # the tokens of those with new text

    @property
    def count(self) -> int:
        return len(self.evidence) + len(self.others)

    @property
    def total(self) -> float:
        return sum(self.residuals) + float(self.other_residuals.sum())

    @property
    def squares(self) -> float:
        return float(np.square(self.residuals).sum() + np.square(self.other_residuals).sum())

    def evidence_shares(self, taste: Taste) -> np.ndarray:
        """[review, 3, dim]: what each adds to the sums behind the taste terms."""
        partners = np.array(self.partners, np.int64)
        return taste.shares(self.index, Ragged.of(self.tokens), partners, np.array(self.residuals))

    def taste_change(self, taste: Taste) -> np.ndarray:
        """[3, dim]. Only what may have changed is summed again, so a much reviewed item costs no more."""
        corpus, rows = taste.bias.corpus, self.others[edited := np.isin(self.others, self.touched)]
        tokens = Ragged.of([self.retyped.get(row, corpus.tokens[row]) for row in rows.tolist()])
        others = taste.shares(self.index, tokens, corpus.pairs[rows, 1 - self.index], self.other_residuals[edited])
        now = self.evidence_shares(taste).sum(0) + others.sum(0)
        return now - taste.stored_shares(self.index, self.touched).sum(0)


NEW_USER = "New user"


def stored_review(corpus: Corpus, review: int, side: int) -> Review:
    label = corpus.id_indexes[1 - side].name(corpus.pairs[review, 1 - side])
    text = corpus.text[int(review)].as_py()
    return Review(*corpus.ids(review), label, text, float(corpus.rating[review]), corpus.date(review))


class Scenario:
    """`user` None is a new user, who has only the new reviews. `item` None leaves the item's side empty."""

    def __init__(self, engine: Engine, user: Any, item: Any, edits: Sequence[Edit | NewReview] = ()) -> None:
        corpus = engine.corpus
        self.engine, self.edits = engine, tuple(edits)
        self.pair = np.array([-1 if id_ is None else corpus.known(side, id_) for side, id_ in enumerate((user, item))])
        self.ids = self._id(USER, self.pair[USER]), self._id(ITEM, self.pair[ITEM])
        self._edits_of: dict[int, list[Edit]] = {}  # by stored review
        for edit in edits:
            self._check(edit)
            if isinstance(edit, Edit):
                self._edits_of.setdefault(self._row(edit), []).append(edit)
        evidence = engine.index.evidence(self.pair[None])[0]
        self.sides = [self._side(side, evidence[side][evidence[side] >= 0]) for side in (USER, ITEM)]
        self.width = max(1, *(len(side.evidence) for side in self.sides))

    def but(self, item: Any, *edits: Edit) -> "Scenario":
        """The same user and edits, with this item and perhaps more edits."""
        return Scenario(self.engine, self.ids[USER], item, (*self.edits, *edits))

    def unreviewed(self) -> np.ndarray:
        """[item]: whether it may be recommended to this user."""
        corpus = self.engine.corpus
        listed = np.ones(len(corpus.id_indexes[ITEM]), bool)
        listed[corpus.items_reviewed(self.pair[USER])] = False
        written = (new for new in self.edits if isinstance(new, NewReview) and new.side == "user")
        listed[corpus.id_indexes[ITEM].rows(new.other for new in written if new.other is not None)] = False
        return listed

    def _id(self, side: int, row: int) -> str | None:
        return None if row < 0 else self.engine.corpus.id_indexes[side].ids[row]

    def _other(self, new: NewReview) -> int:
        return -1 if new.other is None else self.engine.corpus.known(1 - SIDES.index(new.side), new.other)

    def name(self, side: int) -> str:
        return NEW_USER if self.pair[side] < 0 else self.engine.corpus.id_indexes[side].name(self.pair[side])

    def _row(self, edit: Edit) -> int:
        users, items = self.engine.corpus.id_indexes
        return int(self.engine.corpus.find(np.array([[users.row(edit.user), items.row(edit.item)]]))[0])

    def _check(self, edit: Edit | NewReview) -> None:
        low, high = self.engine.corpus.scale
        if edit.rating is not None and not low <= edit.rating <= high:
            raise MPCNError(f"A rating of {edit.rating} is off this model's scale. Use {low:g} to {high:g}.")
        if isinstance(edit, Edit):
            if not any(self._row(edit) in self.engine.index.eligible(self.pair, side) for side in (USER, ITEM)):
                raise MPCNError(
                    f"This prediction does not use a review by {edit.user!r} of {edit.item!r}. Edit one of the "
                    "user's or the item's other training reviews, or add a NewReview."
                )
        elif edit.side not in SIDES:
            raise MPCNError(f"A new review's side is 'user' or 'item', not {edit.side!r}.")
        elif edit.other is not None and self._other(edit) == self.pair[1 - SIDES.index(edit.side)]:
            raise MPCNError("A pair's own review is never evidence. Write about another item, or as another user.")

    def _encode(self, text: str) -> np.ndarray:
        return self.engine.tokenizer.encode([text], self.engine.config.max_tokens)[0][0]

    def review(self, row: int, side: int) -> Review:
        """A stored review, with any edits of its text or rating."""
        review = stored_review(self.engine.corpus, row, side)
        for edit in self._edits_of.get(row, ()):
            changes: dict[str, Any] = {"text": edit.text, "rating": None if edit.rating is None else float(edit.rating)}
            review = replace(review, edited=True, **{name: new for name, new in changes.items() if new is not None})
        return review

    def _side(self, side: int, shown: np.ndarray) -> Side:
        engine, corpus = self.engine, self.engine.corpus
        rows = engine.index.eligible(self.pair, side)
        residuals, others, retyped = engine.bias.residuals[rows, side], np.ones(len(rows), bool), {}
        # A freed place is not refilled, and a new review always gets one.
        listed, places = self._new_reviews(side), np.flatnonzero(np.isin(rows, [*shown, *self._edits_of]))
        new = len(listed)
        for place, row in zip(places.tolist(), rows[places].tolist(), strict=True):
            review, edits, tokens = self.review(row, side), self._edits_of.get(row, ()), corpus.tokens[row]
            residuals[place] += review.rating - corpus.rating[row]
            if any(edit.text is not None for edit in edits):
                tokens = retyped[row] = self._encode(review.text)
            others[place] = not any(edit.remove for edit in edits)
            if others[place] and len(tokens) and row in shown:
                others[place] = False
                listed.append((review, tokens, int(corpus.keys[row]), residuals[place], corpus.pairs[row, 1 - side]))
        evidence, texts, keys, left, partners = ([entry[column] for entry in listed] for column in range(5))
        return Side(
            side, evidence, texts, keys, left, partners, new, rows[others], residuals[others], rows[places], retyped
        )

    def _new_reviews(self, side: int) -> list[tuple]:
        engine, listed = self.engine, []
        for new in self.edits:
            if not isinstance(new, NewReview) or new.side != SIDES[side]:
                continue
            tokens = self._encode(new.text)
            if not len(tokens):
                raise MPCNError("A new review needs some text. Write a sentence or two.")
            other = self._other(new)
            label = "New review" if other < 0 else engine.corpus.id_indexes[1 - side].name(other)
            user, item = (
                (self.ids[USER], self._id(ITEM, other)) if side == USER else (self._id(USER, other), self.ids[ITEM])
            )
            residual = new.rating - engine.bias.mean - engine.bias.offset(1 - side, other)
            review = Review(user, item, label, new.text, float(new.rating), None, edited=True)
            listed.append((review, tokens, int(text_keys([new.text])[0]), residual, other))
        return listed

    @property
    def counts(self) -> np.ndarray:
        return np.array([side.count for side in self.sides])

    @property
    def totals(self) -> np.ndarray:
        return np.array([side.total for side in self.sides])

    @cached_property
    def taste_sums(self) -> np.ndarray:
        """[side, 3, dim]; empty for a model without taste terms."""
        if not (taste := self.engine.taste):
            return np.zeros((2, 3, 0))
        return taste.sums(self.pair[None])[0] + np.array([side.taste_change(taste) for side in self.sides], float)

    @cached_property
    def taste_terms(self) -> np.ndarray:
        taste = self.engine.taste
        return taste.terms(self.taste_sums, self.totals, self.counts) if taste else np.zeros(len(TERMS), np.float32)

    @property
    def keys(self) -> np.ndarray:
        """[side, review], 0 where padded."""
        return np.array([side.keys + [0] * (self.width - len(side.keys)) for side in self.sides], np.uint64)

    def gumbel(self, draws: int | np.ndarray) -> np.ndarray:
        """[draw, side, pointer, review], padded. Every output meets the same noise."""
        return self.engine.noise(self.engine.corpus.pair_keys(self.pair[None]), self.keys[None], draws)

    def batch(self, copies: int = 1, temperature: float | None = None, draw: int = 0) -> Batch:
        engine = self.engine
        slots, first = np.zeros((copies, 2, self.width), np.int64), 1
        for index, side in enumerate(self.sides):
            slots[:, index, : len(side.tokens)] = np.arange(first, first + len(side.tokens))
            first += len(side.tokens)
        temperature = engine.config.temperature if temperature is None else temperature
        return Batch(
            tokens=Ragged.of([[], *self.sides[USER].tokens, *self.sides[ITEM].tokens]),
            slots=slots,
            offsets=engine.offsets(np.tile(self.totals, (copies, 1)), self.counts),
            taste=np.tile(self.taste_terms, (copies, 1)),
            noise=np.repeat(self.gumbel(draw), copies, 0),
            temperature=np.full(copies, temperature, np.float32),
        )

    def range(self, rating: float) -> tuple[float, float]:
        """The 80% range around a rating predicted for this scenario."""
        squares = np.array([[side.squares for side in self.sides]])
        range_model = RangeModel.of(self.engine.bias, np.array([rating]), self.totals[None], self.counts[None], squares)
        low, high = range_model.ranges(self.engine.network.calibration.double().numpy())[0].tolist()
        return low, high

    def forcing(self, force: dict[int, tuple[int, int]]) -> np.ndarray:
        """[side, pointer] for `Batch.forced`, from {pointer: (row, column)}."""
        forced = np.full((2, self.engine.config.pointers), -1)
        rows, columns = (len(side.evidence) for side in self.sides)
        for pointer, (row, column) in force.items():
            if not (0 <= pointer < forced.shape[1] and 0 <= row < rows and 0 <= column < columns):
                raise MPCNError(
                    f"Cannot force pointer {pointer} to ({row}, {column}): this pair has "
                    f"{counted(forced.shape[1], 'pointer')}, {counted(rows, 'row')} and {counted(columns, 'column')}, "
                    "each counted from 0."
                )
            forced[:, pointer] = row, column
        return forced
