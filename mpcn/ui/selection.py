"""The model and the pair that the URL names."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import streamlit as st

from mpcn.api import Entry, Explanation, Model, NewReview, Output, load
from mpcn.errors import MPCNError
from mpcn.store import library
from mpcn.ui import address

T = TypeVar("T")
RECOMMENDED = 10


@st.cache_resource(max_entries=6, show_spinner="Opening the model")
def _load(folder: Path, saved_at: int) -> Model:
    """One copy for all visitors. `saved_at` makes a retrained folder load afresh."""
    return load(folder)


def open_model(key: str) -> Model:
    entry = library.models().get(key)
    if entry is None:
        raise MPCNError(f"This server has no model called {key!r}. Choose one from the list.")
    return _load(entry.folder, entry.saved_at)


def kept(name: str, subject: object, question: object, work: Callable[[], T]) -> T:
    """This visitor's last answer, while it is to the same question about the very same subject."""
    last = st.session_state.get(name)
    if not last or last[0] is not subject or last[1] != question:
        last = st.session_state[name] = subject, question, work()
    return last[2]


@dataclass(frozen=True)
class Selection:
    key: str
    model: Model
    user: str
    item: str

    @property
    def pointer(self) -> int:
        """Counted from 0; the URL and the screen count from 1."""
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

    def force_to(self, row: int, column: int) -> None:
        cells = sorted((self.force | {self.pointer: (row, column)}).items())
        address.update(force="_".join(f"{pointer + 1}-{row + 1}-{column + 1}" for pointer, (row, column) in cells))

    def explain(self, force: dict[int, tuple[int, int]] | None = None) -> Explanation:
        """The last two are kept for this visitor, so that a click which changes only the view runs no model."""
        last = st.session_state.setdefault("explained", {})
        question = self.model, self.user, self.item, self.output, tuple((force or {}).items())
        found = last.pop(question, None) or self.model.explain(self.user, self.item, force=force, output=self.output)
        st.session_state.explained = dict([*list(last.items())[-1:], (question, found)])
        return found

    def shown(self, explanation: Explanation) -> Output:
        return explanation.outputs[self.output]

    def recommend(self, user: str | None, reviews: Sequence[NewReview], by: str) -> list[Entry]:
        def rank() -> list[Entry]:
            with st.spinner("Ranking every item"):
                return self.model.shortlist(user, RECOMMENDED, reviews, by)

        return kept("ranked", self.model, (user, tuple(reviews), by), rank)


def model_key() -> str:
    return address.current().get("model") or next(iter(library.models()))


def current() -> Selection:
    """Fills in what the URL leaves out, and never replaces what it gives."""
    key, view = model_key(), address.current()
    model = open_model(key)
    user, item = view.get("user"), view.get("item")
    if user is None:
        example = model.catalogue.opening
        user, item = example.user, example.item if item is None else item
    if item is None:
        item = model.catalogue.first_item(user)
    address.update(model=key, user=user, item=item)
    return Selection(key, model, user, item)
