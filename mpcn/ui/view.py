"""The view on a page, in each of its forms. What the reader chooses in it goes into the link."""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from mpcn.api import Explanation
from mpcn.data import ITEM, USER
from mpcn.explain.change import changed_scene
from mpcn.explain.scene import scene
from mpcn.explain.waterfall import Steps
from mpcn.ui import address, show
from mpcn.ui.link import KEYS
from mpcn.ui.selection import Selection, kept
from mpcn.view import encoded

Changes = dict[str, Any]


def _mount(builder: str, key: str, hear: Callable[[Changes], None] | None = None, **data: Any) -> None:
    """`builder` is one of those in scripts/view.js."""

    def sent() -> None:
        changes = st.session_state[key].get("sent")
        if hear and isinstance(changes, dict):
            hear(changes)

    show.mount("load_view", key, {"builder": builder, **data}, sent=sent)


def _change_link(changes: Changes) -> None:
    address.update(**{key: changes[key] for key in KEYS if key in changes})


def explorer(chosen: Selection, lesson: bool = False) -> None:
    """It asks a route for each scene, so this page runs no model."""
    _mount("explorer", "lesson" if lesson else "explorer", link=chosen.link, lesson=lesson)


def temperature(chosen: Selection) -> None:
    _mount("temperature", "temperature", link=chosen.link)


def comparison(chosen: Selection) -> None:
    _mount("comparison", "comparison", link=chosen.link)


def films(by_name: dict[str, dict[str, Any]]) -> None:
    """Of one model's training, or of two side by side."""
    _part("film", encoded({"films": [film | {"name": name} for name, film in by_name.items()]}))


def curves(name: str, frames: list[dict[str, Any]], errors: list[float]) -> None:
    """Of a model that is still training."""
    _part("curves", encoded({"films": [{"name": name, "frames": frames, "errors": errors}]}))


def complete_address() -> None:
    # The script runs only when its data changes.
    _mount("address", "address", link=address.current(), arrivals=st.session_state.arrivals)


def heading(chosen: Selection, template: str, new_user: bool = False, of_output: bool = False) -> None:
    """`template` has {user} or {item} wherever one is chosen. With `of_output`, the page follows the link's output."""
    catalogue = chosen.model.catalogue

    def hear(changes: Changes) -> None:
        _change_link(changes | catalogue.random_pair(chosen.user)._asdict() if "random" in changes else changes)

    about = chosen.model.explainers[chosen.output].about
    question = {
        "template": template.replace("{user}", "a new user") if new_user else template,
        "names": [catalogue.name(USER, chosen.user), catalogue.name(ITEM, chosen.item)],
        "generated": chosen.model.planted is not None,
        "score": about.title if of_output and about.name != "rating" else "",
    }
    _mount("heading", "heading", hear, question=question, link={"model": chosen.key, "user": chosen.user})


def item_search(chosen: Selection, label: str, item: str | None, write: Callable[[str], None]) -> None:
    catalogue = chosen.model.catalogue
    name = catalogue.name(ITEM, item) if item and catalogue.knows(ITEM, item) else ""
    link = {"model": chosen.key}
    _mount("search", f"search_{label}", lambda sent: write(str(sent.get("item"))), label=label, name=name, link=link)


def _part(kind: str, content: str) -> None:
    _mount("part", f"view_{kind}", kind=kind, content=content)


def first_map(explanation: Explanation) -> None:
    """The rating's map alone, with its first pointer."""
    output = explanation.outputs["rating"]
    _part("map", kept("map", output, None, lambda: encoded({"scene": scene(output, explanation.caption)})))


def waterfall(steps: Steps) -> None:
    _part("waterfall", encoded({"waterfall": steps}))


def change(chosen: Selection, after: Explanation, before: Explanation | None, pointer: int) -> None:
    """The picked reviews and the sum after some edits, beside the sum from `before` them."""
    earlier = None if before is None else chosen.shown(before)
    drawn = partial(changed_scene, earlier, chosen.shown(after), after.caption)
    content = kept("change", after, before is None, lambda: encoded(drawn()))
    _mount("change", "change", _change_link, content=content, link={"pointer": str(pointer + 1)})
