"""One pair's reviews, with any edits applied, ready for the forward pass. The stored model is never touched."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array

from mpcn.data import ITEM, SIDES, USER
from mpcn.data.corpus import Corpus
from mpcn.data.hashing import text_keys
from mpcn.errors import MPCNError
from mpcn.explain.parts import Edit, NewReview, Review
from mpcn.model.engine import Engine
from mpcn.model.likeness import Profile, Profiles
from mpcn.model.ranges import RangeModel
from mpcn.model.taste import TERMS, Taste
from mpcn.model.trace import Batch
from mpcn.ragged import Ragged
from mpcn.wording import counted


class Read(NamedTuple):
    """What the model takes from one review."""

    tokens: np.ndarray
    key: int
    residual: float  # its stars, less the mean and the other party's offset
    partner: int  # the other party's row, or -1


@dataclass(frozen=True)
class Side:
    index: int  # USER or ITEM
    evidence: list[Review]
    read: list[Read]  # one for each of those
    new: int  # how many, at the front of the evidence, are new reviews
    others: np.ndarray  # the reviews that the network does not read: older ones, and those without text
    other_residuals: np.ndarray
    # Sums over a side are corrected by these two, so that a much reviewed item costs no more than any other.
    edited: np.ndarray  # stored reviews
    written: list[Read]  # what is left of those, and the new reviews

    @property
    def tokens(self) -> list[np.ndarray]:
        return [one.tokens for one in self.read]

    @property
    def residuals(self) -> np.ndarray:
        """Of the evidence, and then of the others."""
        return np.append([one.residual for one in self.read], self.other_residuals)

    @property
    def count(self) -> int:
        return len(self.evidence) + len(self.others)

    def shares(self, taste: Taste, reviews: list[Read]) -> np.ndarray:
        """[review, 3, dim]: what each adds to the sums behind the taste terms."""
        partners, residuals = np.array([one.partner for one in reviews], np.int64), [one.residual for one in reviews]
        return taste.shares(self.index, Ragged.of([one.tokens for one in reviews]), partners, np.array(residuals))

    def taste_change(self, taste: Taste) -> np.ndarray:
        return self.shares(taste, self.written).sum(0) - taste.stored_shares(self.index, self.edited).sum(0)

    def partner_profiles(self, profiles: Profiles) -> Profile:
        """One for each review. A partner that is unknown, or has no text, is known by this one review."""
        partners = np.array([one.partner for one in self.read], np.int64)
        known, offsets = profiles.short.words[partners], profiles.short.offsets[partners]
        return Profile(known + profiles.rows(Ragged.of(self.tokens)) * (np.diff(known.indptr) == 0)[:, None], offsets)


NEW_USER = "New user"


def stored_review(corpus: Corpus, review: int, side: int) -> Review:
    label = corpus.id_indexes[1 - side].name(corpus.pairs[review, 1 - side])
    text = corpus.text[int(review)].as_py()
    return Review(*corpus.ids(review), label, text, float(corpus.rating[review]), corpus.date(review))


def floor_of(engine: Engine, ratings: Sequence[float] | np.ndarray, offset: float) -> float:
    """An item would disappoint if it is predicted below both the middle of the scale and this user's usual rating.

    That is the mean of their `ratings`, or what their offset gives if that is higher: one bad review is no habit.
    """
    usual = max(engine.bias.mean + offset, float(np.mean(ratings)) if len(ratings) else -np.inf)
    return min(usual, sum(engine.corpus.scale) / 2)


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

    @property
    def floor(self) -> float:
        user, engine = self.sides[USER], self.engine
        ratings = [*(review.rating for review in user.evidence), *engine.corpus.rating[user.others]]
        return floor_of(engine, ratings, engine.bias.shrink(self.totals, self.counts)[USER])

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
        residuals, others = engine.bias.residuals[rows, side], np.ones(len(rows), bool)
        # A freed place is not refilled, and a new review always gets one.
        listed = [self._new(new, side) for new in self.edits if isinstance(new, NewReview) and new.side == SIDES[side]]
        new, written = len(listed), [read for _, read in listed]
        for place in np.flatnonzero(np.isin(rows, [*shown, *self._edits_of])).tolist():
            review, edits = self.review(row := int(rows[place]), side), self._edits_of.get(row, ())
            residuals[place] += review.rating - corpus.rating[row]
            tokens = self._encode(review.text) if any(edit.text is not None for edit in edits) else corpus.tokens[row]
            read = Read(tokens, int(corpus.keys[row]), residuals[place], corpus.pairs[row, 1 - side])
            others[place] = kept = not any(edit.remove for edit in edits)
            written += [read] * (kept and bool(edits))
            if kept and len(tokens) and row in shown:
                others[place] = False
                listed.append((review, read))
        evidence, reads = [review for review, _ in listed], [read for _, read in listed]
        edited = rows[np.isin(rows, list(self._edits_of))]
        return Side(side, evidence, reads, new, rows[others], residuals[others], edited, written)

    def _new(self, new: NewReview, side: int) -> tuple[Review, Read]:
        engine, other, tokens = self.engine, self._other(new), self._encode(new.text)
        if not len(tokens):
            raise MPCNError("A new review needs some text. Write a sentence or two.")
        label = "New review" if other < 0 else engine.corpus.id_indexes[1 - side].name(other)
        user, item = (self.ids[party] if party == side else self._id(party, other) for party in (USER, ITEM))
        residual = new.rating - engine.bias.mean - engine.bias.of_side(1 - side)[other]
        review = Review(user, item, label, new.text, float(new.rating), None, edited=True)
        return review, Read(tokens, int(text_keys([new.text])[0]), residual, other)

    @property
    def counts(self) -> np.ndarray:
        return np.array([side.count for side in self.sides])

    @property
    def totals(self) -> np.ndarray:
        return np.array([side.residuals.sum() for side in self.sides])

    @cached_property
    def taste_sums(self) -> np.ndarray:
        """[side, 3, dim]; empty for a model without taste terms."""
        if not (taste := self.engine.taste):
            return np.zeros((2, 3, 0))
        return taste.sums(self.pair[None])[0] + np.array([side.taste_change(taste) for side in self.sides], float)

    def _padded(self, by_side: Iterable[Sequence[Any]], kind: type) -> np.ndarray:
        return np.array([[*values, *[0] * (self.width - len(values))] for values in by_side], kind)

    @property
    def keys(self) -> np.ndarray:
        """[side, review], 0 where padded."""
        return self._padded(([one.key for one in side.read] for side in self.sides), np.uint64)

    @cached_property
    def surprise(self) -> np.ndarray:
        """[side, review]: its stars, less what the offsets expected."""
        offsets = self.engine.bias.shrink(self.totals, self.counts)
        found = ([one.residual - offsets[side.index] for one in side.read] for side in self.sides)
        return self._padded(found, np.float32)

    def profile(self, side: int) -> Profile:
        """Of the user, or of the item, with the edits."""
        profiles, own = self.engine.profiles[1 - side], self.sides[side]
        words = profiles.of_pairs(self.pair[None]).words
        if own.written or len(own.edited):
            now, before = Ragged.of([one.tokens for one in own.written]), self.engine.corpus.tokens.take(own.edited)
            words += csr_array((profiles.rows(now).sum(0) - profiles.rows(before).sum(0))[None])
        return Profile(words, self.engine.bias.shrink(self.totals, self.counts)[[side]])

    @cached_property
    def likeness(self) -> np.ndarray:
        """[side, review]."""
        found = np.zeros((2, self.width), np.float32)
        for side in self.engine.likened:
            profiles, slots = self.engine.profiles[side], np.arange(len(self.sides[side].read))
            partners = self.sides[side].partner_profiles(profiles)
            found[side, slots] = profiles.likeness(self.profile(1 - side), partners, slots[None])
        return found

    def gumbel(self, draws: int | np.ndarray) -> np.ndarray:
        """[draw, side, pointer, review], padded. Every output meets the same noise."""
        distinct, places = np.unique(draws, return_inverse=True)
        noise = self.engine.noise(self.engine.corpus.pair_keys(self.pair[None]), self.keys[None], distinct)
        return noise[places.ravel()]

    def batch(self, copies: int = 1, temperature: float | None = None, draw: int = 0) -> Batch:
        engine, taste, (rows, columns) = self.engine, self.engine.taste, (len(side.read) for side in self.sides)
        slots = self._padded([range(1, rows + 1), range(rows + 1, rows + columns + 1)], np.int64)
        terms = taste.terms(self.taste_sums, self.totals, self.counts) if taste else np.zeros(len(TERMS), np.float32)
        temperature = engine.config.temperature if temperature is None else temperature
        return Batch(
            tokens=Ragged.of([[], *self.sides[USER].tokens, *self.sides[ITEM].tokens]),
            slots=np.repeat(slots[None], copies, 0),
            offsets=engine.offsets(np.tile(self.totals, (copies, 1)), self.counts),
            taste=np.tile(terms, (copies, 1)),
            likeness=np.repeat(self.likeness[None], copies, 0),
            surprise=np.repeat(self.surprise[None], copies, 0),
            noise=np.repeat(self.gumbel(draw), copies, 0),
            temperature=np.full(copies, temperature, np.float32),
        )

    def range(self, rating: float) -> tuple[float, float]:
        """The 80% range around a rating predicted for this scenario."""
        squares = np.array([[np.square(side.residuals).sum() for side in self.sides]])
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


LARGEST_SET = 8  # reviews that are removed together
OTHERS_TRIED = 20  # of the reviews that the network does not read, this many at each end of the residuals


@dataclass(frozen=True)
class Candidate:
    side: int
    review: Review
    position: int  # in the evidence, or -1 if it reaches only the offset and taste

    @property
    def removal(self) -> Edit:
        return Edit(str(self.review.user), str(self.review.item), remove=True)


def candidates(scenario: Scenario) -> list[Candidate]:
    """The evidence, and the most and least generous of the reviews that reach only an offset."""
    found = []
    for side in scenario.sides:
        found += [Candidate(side.index, one, place) for place, one in enumerate(side.evidence) if place >= side.new]
        ordered = side.others[np.argsort(side.other_residuals, kind="stable")]
        extremes = np.union1d(ordered[:OTHERS_TRIED], ordered[-OTHERS_TRIED:]) if scenario.engine.config.offsets else ()
        found += [Candidate(side.index, scenario.review(row, side.index), -1) for row in extremes]
    return found
