"""The view on a page, in each of its forms. What the reader chooses in it goes into the link."""

from collections.abc import Callable, Sequence
from typing import Any

import streamlit as st

from mpcn.api import Explanation
from mpcn.data import ITEM, USER
from mpcn.explain.output import Output
from mpcn.explain.scene import scene
from mpcn.explain.waterfall import Steps, steps_of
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

    show.mount("view", key, {"builder": builder, **data}, sent=sent)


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


def _part(kind: str, content: str, pointer: int = 0, key: str = "") -> None:
    _mount("part", f"view_{kind}{key}", kind=kind, content=content, pointer=pointer)


def part(kind: str, explanation: Explanation, output: Output, pointer: int, key: str = "") -> None:
    """The `map` or the `reviews` alone."""
    content = kept(f"{kind}{key}", output, None, lambda: encoded({"scene": scene(output, explanation.caption)}))
    _part(kind, content, pointer, key)


def waterfall(steps: Steps, key: str = "") -> None:
    _part("waterfall", encoded({"waterfall": steps}), key=key)


def side_by_side(titled: Sequence[tuple[str, Explanation]], output: str, pointer: int) -> None:
    """A column for each explanation: its title, one pointer's reviews, and a waterfall on the scale of them all."""
    outputs = [explanation.outputs[output] for _, explanation in titled]
    for place, column in enumerate(st.columns(len(titled), gap="medium")):
        title, explanation = titled[place]
        with column:
            show.put(show.html("<b>{}</b>", title))
            part("reviews", explanation, outputs[place], min(pointer, outputs[place].config.pointers - 1), f"_{place}")
            waterfall(steps_of(outputs[place], outputs), f"_{place}")
