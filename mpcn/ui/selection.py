"""The model and the pair that the URL names."""

import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, TypeVar

import streamlit as st

from mpcn.api import Explanation, Model, load
from mpcn.data import SIDES
from mpcn.errors import MPCNError
from mpcn.explain.output import Output
from mpcn.explain.scene import opening_pointer
from mpcn.store import library
from mpcn.ui import address
from mpcn.ui.link import Link, force_of, usable

T = TypeVar("T")
OPEN_MODELS = 6
# One copy of each model for all visitors, with the time at which it was saved.
_open: dict[library.Entry, tuple[int, Model]] = {}
_turn = threading.Lock()


def _load(entry: library.Entry) -> Model:
    model = load(entry.folder, library.networks())
    if library.read_only():  # its visitors are strangers, and ids reach them in links, searches and files
        model.catalogue.hide_addresses()
    return model


def open_model(key: str) -> Model:
    """An earlier edition of any model is dropped at once: it may hold the reviews of a removed user."""
    entry = library.models().get(key)
    if entry is None:
        raise MPCNError(f"This server has no model called {key!r}. Choose one from the list.")
    with _turn:
        for old in [old for old, (saved_at, _) in _open.items() if saved_at != old.saved_at]:
            del _open[old]
        found = _open.pop(entry, None)
        _open[entry] = found = found or (entry.saved_at, _load(entry))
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


@dataclass(frozen=True)
class Selection:
    model: Model
    link: Link  # complete, and without the keys that do not apply

    @classmethod
    def of(cls, link: Link) -> "Selection":
        """Fills in what the link leaves out, and never swaps an unknown id for another."""
        key = _model_key(link)
        model = open_model(key)
        catalogue = model.catalogue
        if "user" not in link:
            link = catalogue.opening._asdict() | link
        if "item" not in link:
            link = link | {"item": catalogue.first_item(link["user"])}
        for side, name in enumerate(SIDES):
            catalogue.name(side, link[name])  # says so if it is unknown
        return cls(model, usable(model, link | {"model": key}))

    @property
    def key(self) -> str:
        return self.link["model"]

    @property
    def user(self) -> str:
        return self.link["user"]

    @property
    def is_new_user(self) -> bool:
        """Whether What if and Recommend are about the visitor's typed reviews. Choosing another user ends that."""
        return "new" in self.link

    @property
    def item(self) -> str:
        return self.link["item"]

    @property
    def output(self) -> str:
        """Which output the pictures explain, and whose pointers are forced."""
        return self.link.get("output", self.model.outputs[0])

    def pointer_in(self, explanation: Explanation) -> int:
        """Counted from 0; the link and the screen count from 1."""
        return int(self.link["pointer"]) - 1 if "pointer" in self.link else opening_pointer(self.shown(explanation))

    def pictured(self) -> Explanation:
        """As Explain shows it: with the link's forced pointers, temperature and draw."""
        link = self.link
        choices: dict[str, Any] = {"force": force_of(link), "draw": int(link.get("draw", 0)), "output": self.output}
        temperature = float(link["t"]) if "t" in link else None
        return self.model.explain(self.user, self.item, temperature=temperature, **choices)

    def shown(self, explanation: Explanation) -> Output:
        return explanation.outputs[self.output]


def _model_key(link: Link) -> str:
    return link.get("model") or next(iter(library.models()))


def model_key() -> str:
    return _model_key(address.current())


def current() -> Selection:
    chosen = Selection.of(address.current())
    if st.session_state.setdefault("kept", {}).get("model", chosen.model) is not chosen.model:
        st.session_state.kept = {}  # nothing of another model, or of an earlier edition, stays
    st.session_state.kept["model"] = chosen.model
    address.settle(chosen.link)
    return chosen
