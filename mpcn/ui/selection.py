"""The model and the pair that the URL names."""

import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import TypeVar

import streamlit as st

from mpcn.api import Explanation, Model, load
from mpcn.errors import MPCNError
from mpcn.explain.output import Output
from mpcn.explain.scene import opening_pointer
from mpcn.store import library
from mpcn.ui import address

T = TypeVar("T")
OPEN_MODELS = 6
# One copy of each model for all visitors, with the time at which it was saved.
_open, _turn = dict[library.Entry, tuple[int, Model]](), threading.Lock()


def open_model(key: str) -> Model:
    """An earlier edition of any model is dropped at once: it may hold the reviews of a removed user."""
    if (entry := library.models().get(key)) is None:
        raise MPCNError(f"This server has no model called {key!r}. Choose one from the list.")
    with _turn:
        for old in [old for old, (saved_at, _) in _open.items() if saved_at != old.saved_at]:
            del _open[old]
        found = _open.pop(entry, None)
        _open[entry] = found = found or (entry.saved_at, load(entry.folder, library.networks()))
        for old in list(_open)[:-OPEN_MODELS]:
            del _open[old]
    return found[1]


def is_open(chosen: "Selection") -> bool:
    """Whether its model is still offered, and in the same edition."""
    with suppress(MPCNError):
        return open_model(chosen.key) is chosen.model
    return False


def kept(name: str, subject: object, question: object, work: Callable[[], T]) -> T:
    """This visitor's last answer, while it is to the same question about the very same subject."""
    answers = st.session_state.setdefault("kept", {})
    last = answers.get(name)
    if not last or last[0] is not subject or last[1] != question:
        last = answers[name] = subject, question, work()
    return last[2]


def _explain(model: Model, user: str, item: str, output: str, force: tuple) -> Explanation:
    return model.explain(user, item, force=dict(force), output=output)


@dataclass(frozen=True)
class Selection:
    key: str
    model: Model
    user: str
    item: str

    @property
    def pointer(self) -> int:
        """The one that every page and file shows. Counted from 0; the URL and the screen count from 1."""
        if "pointer" not in address.current():
            return opening_pointer(self.shown(self.forced()))
        return address.whole_number("pointer", 1, self.model.config.pointers) - 1

    @property
    def output(self) -> str:
        """Which output the pictures explain, and whose pointers are forced."""
        return address.one_of("output", self.model.outputs)

    @property
    def force(self) -> dict[int, tuple[int, int]]:
        def parse(text: str) -> dict[int, tuple[int, int]]:
            cells = (map(int, one.split("-")) for one in text.split("_"))
            return {pointer - 1: (row - 1, column - 1) for pointer, row, column in cells}

        return address.read("force", parse, {}, "pointer-row-column, such as 1-4-2")

    def force_to(self, pointer: int, row: int, column: int) -> None:
        cells = sorted((self.force | {pointer: (row, column)}).items())
        force = "_".join(f"{pointer + 1}-{row + 1}-{column + 1}" for pointer, (row, column) in cells)
        address.update(force=force, pointer=pointer + 1)

    def forced(self) -> Explanation:
        """As the link has it. A link counts from 1, so a bad one is reported that way."""
        rows, columns = (len(side.evidence) for side in self.explain().scenario.sides)
        for pointer, (row, column) in self.force.items():
            if not (0 <= pointer < self.model.config.pointers and 0 <= row < rows and 0 <= column < columns):
                raise MPCNError(
                    f"Cannot force pointer {pointer + 1} to row {row + 1}, column {column + 1}: this pair has "
                    f"{self.model.config.pointers} pointers, {rows} rows and {columns} columns. Fix the link."
                )
        return self.explain(self.force)

    def explain(self, force: dict[int, tuple[int, int]] | None = None) -> Explanation:
        """The last two are kept for this visitor, so that a click which changes only the view runs no model."""
        explain = kept("explained", self.model, None, lambda: lru_cache(2)(partial(_explain, self.model)))
        return explain(self.user, self.item, self.output, tuple((force or {}).items()))

    def shown(self, explanation: Explanation) -> Output:
        return explanation.outputs[self.output]


def model_key() -> str:
    return address.current().get("model") or next(iter(library.models()))


def current() -> Selection:
    """Fills in what the URL leaves out, and never replaces what it gives."""
    key, view = model_key(), address.current()
    model = open_model(key)
    if st.session_state.setdefault("kept", {}).get("model", model) is not model:
        st.session_state.kept = {}  # nothing of another model, or of an earlier edition, stays
    st.session_state.kept["model"] = model
    user, item = view.get("user"), view.get("item")
    if user is None:
        user, item = model.catalogue.opening.user, model.catalogue.opening.item if item is None else item
    if item is None:
        item = model.catalogue.first_item(user)
    address.fill(model=key, user=user, item=item)
    return Selection(key, model, user, item)
