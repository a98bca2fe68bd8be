"""One pair's reviews, with any edits applied. The stored model is never touched."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from mpcn.data import ITEM, SIDES, USER
from mpcn.data.evidence import Corrections, Evidence, EvidenceIndex, ReviewTable, own_reviews
from mpcn.data.hashing import text_keys
from mpcn.data.review import Edit, NewReview, Review, as_edits, stored_review
from mpcn.data.tokenizer import Tokenizer
from mpcn.errors import MPCNError
from mpcn.ragged import Ragged

NEW_USER = "New user"
UNNAMED = ("Unnamed item", "New reviewer")  # by side, the other party of a typed review that names none


@dataclass(frozen=True)
class Side:
    index: int  # USER or ITEM
    evidence: list[Review]  # what the network reads
    read: ReviewTable  # the same reviews, as the model takes them
    new: int  # how many, at the front of the evidence, are new reviews
    others: np.ndarray  # the stored reviews that the network does not read: older ones, and those without text
    corrections: Corrections

    @property
    def count(self) -> int:
        return len(self.evidence) + len(self.others)


class EditedPair:
    """`user` None is a new user, who has only the new reviews. `item` None leaves the item's side empty."""

    def __init__(
        self,
        index: EvidenceIndex,
        tokenizer: Tokenizer,
        max_tokens: int,
        ids: tuple[Any, Any],
        edits: Sequence[Edit | NewReview],
    ) -> None:
        self.corpus = index.corpus
        self.edits = as_edits(edits)
        rows = [-1 if id_ is None else self.corpus.known(side, id_) for side, id_ in enumerate(ids)]
        self.pair = np.array(rows)
        self.ids = self._id(USER, rows[USER]), self._id(ITEM, rows[ITEM])  # as the model spells them
        self._index = index
        self._tokenizer = tokenizer
        self._max_tokens = max_tokens
        self._edits_of: dict[int, list[Edit]] = {}  # by stored review
        for edit in edits:
            self._check(edit)
            if isinstance(edit, Edit):
                self._edits_of.setdefault(self._row(edit), []).append(edit)
        self._latest = index.evidence(self.pair[None])  # [1, side, review]: the stored evidence, before any edit
        self.sides = [self._side(USER), self._side(ITEM)]

    @cached_property
    def evidence(self) -> Evidence:
        evidence = Evidence.of(self._index, self.pair[None], self._latest)
        for side in self.sides if self.edits else ():
            evidence = evidence.with_side(side.index, side.read, side.corrections)
        return evidence.trimmed()

    def against(self, items: np.ndarray) -> Evidence:
        """This user, with any edits, opposite each of these items. With edits, they must not have reviewed them."""
        user = self.sides[USER]
        stored = Evidence.of(self._index, np.column_stack([np.full(len(items), self.pair[USER]), items]))
        return stored.with_side(USER, user.read, user.corrections) if self.edits else stored

    def name(self, side: int) -> str:
        return NEW_USER if self.pair[side] < 0 else self.corpus.id_indexes[side].name(self.pair[side])

    def new_reviews(self, side: int) -> list[NewReview]:
        return [edit for edit in self.edits if isinstance(edit, NewReview) and edit.side == SIDES[side]]

    def review(self, row: int, side: int) -> Review:
        """A stored review, with any edits of its text or rating."""
        review = stored_review(self.corpus, row, side)
        for edit in self._edits_of.get(row, ()):
            text = review.text if edit.text is None else edit.text
            rating = review.rating if edit.rating is None else float(edit.rating)
            review = replace(review, text=text, rating=rating, edited=True)
        return review

    def _id(self, side: int, row: int) -> str | None:
        return None if row < 0 else self.corpus.id_indexes[side].ids[row]

    def _row(self, edit: Edit) -> int:
        users, items = self.corpus.id_indexes
        return int(self.corpus.find(np.array([[users.row(edit.user), items.row(edit.item)]]))[0])

    def _pair_of(self, new: NewReview) -> np.ndarray:
        other_side = 1 - SIDES.index(new.side)
        pair = self.pair.copy()
        pair[other_side] = -1 if new.other is None else self.corpus.known(other_side, new.other)
        return pair

    def _check(self, edit: Edit | NewReview) -> None:
        low, high = self.corpus.scale
        if edit.rating is not None and not low <= edit.rating <= high:
            raise MPCNError(f"A rating of {edit.rating} is off this model's scale. Use {low:g} to {high:g}.")
        if isinstance(edit, Edit):
            if not any(self._row(edit) in self._index.eligible(self.pair, side) for side in (USER, ITEM)):
                raise MPCNError(
                    f"This prediction does not use a review by {edit.user!r} of {edit.item!r}. Edit one of the "
                    "user's or the item's other training reviews, or add a NewReview."
                )
        elif edit.side not in SIDES:
            raise MPCNError(f"A new review's side is 'user' or 'item', not {edit.side!r}.")
        elif edit.other is not None and (self._pair_of(edit) == self.pair).all():
            raise MPCNError("A pair's own review is never evidence. Write about another item, or as another user.")

    def _tokens(self, text: str) -> Ragged:
        return self._tokenizer.encode([text], self._max_tokens)[0]

    def _edited(self, row: int, side: int) -> ReviewTable:
        """One stored review, as its edits leave it."""
        table = ReviewTable.of(self.corpus, np.array([row]))
        review = self.review(row, side)
        if any(edit.text is not None for edit in self._edits_of[row]):
            table = replace(table, tokens=self._tokens(review.text))
        return replace(table, rating=np.array([review.rating]))

    def _new(self, new: NewReview, side: int) -> tuple[Review, ReviewTable]:
        tokens = self._tokens(new.text)
        if not len(tokens.values):
            raise MPCNError("A new review needs some text. Write a sentence or two.")
        pair = self._pair_of(new)
        other = pair[1 - side]
        label = UNNAMED[side] if other < 0 else self.corpus.id_indexes[1 - side].name(other)
        user = self._id(USER, pair[USER])
        item = self._id(ITEM, pair[ITEM])
        review = Review(user, item, label, new.text, float(new.rating), None, edited=True)
        return review, ReviewTable(np.array([-1]), pair[None], np.array([review.rating]), text_keys([new.text]), tokens)

    def _corrections(self, edited: np.ndarray, written: list[ReviewTable]) -> Corrections:
        """The pair's own review and the `edited` ones go out, and what is `written` in their place comes in."""
        own = own_reviews(self.corpus, self.pair[None])
        taken_out = ReviewTable.of(self.corpus, np.append(own[own >= 0], edited))
        signs = np.array([[-1] * len(taken_out) + [1] * len(written)], np.float32)
        return Corrections(sum(written, taken_out), csr_array(signs))

    def _side(self, side: int) -> Side:
        eligible = self._index.eligible(self.pair, side)
        edited = eligible[np.isin(eligible, list(self._edits_of))]
        removed = [row for row in edited.tolist() if any(edit.remove for edit in self._edits_of[row])]
        rewritten = {row: self._edited(row, side) for row in edited.tolist() if row not in removed}
        emptied = [row for row, table in rewritten.items() if not len(table.tokens.values)]
        new = [self._new(one, side) for one in self.new_reviews(side)]
        new_tables = [table for _, table in new]

        # A place that an edit frees is not refilled, and a new review always gets one.
        latest = self._latest[0, side]
        shown = latest[(latest >= 0) & ~np.isin(latest, removed + emptied)]
        read = ReviewTable.of(self.corpus, shown)
        if rewritten or new:
            rows = [rewritten.get(row) or read.take(np.array([place])) for place, row in enumerate(shown.tolist())]
            read = sum(new_tables + rows, read.take(shown[:0]))
        return Side(
            index=side,
            evidence=[review for review, _ in new] + [self.review(row, side) for row in shown.tolist()],
            read=read,
            new=len(new),
            others=eligible[~np.isin(eligible, [*shown, *removed])],
            corrections=self._corrections(edited, [*rewritten.values(), *new_tables]),
        )
