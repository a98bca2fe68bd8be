"""What a link says about one pair's picture. A key that does not apply is left out, so that the link opens anyway."""

from collections.abc import Callable, Mapping
from contextlib import suppress

from mpcn.api import Model
from mpcn.config import LAST_DRAW, checked_temperatures
from mpcn.errors import MPCNError
from mpcn.explain.output import Force

Link = dict[str, str]
MOST_MARKED = 6  # temperatures
BROWSING = ("x", "y", "box", "find", "sort", "group_by", "group")
KEYS = (
    "model", "user", "item", "output", "pointer", "force", "t", "draw", "effect", "order", "shade", "temperatures",
    "against", "tab", "by", "where", "min_rating", "new", *BROWSING,
)  # fmt: skip


def force_of(link: Mapping[str, str]) -> Force:
    """A link counts from 1, and Python from 0."""
    cells = (map(int, one.split("-")) for one in link.get("force", "").split("_") if one)
    return {pointer - 1: (row - 1, column - 1) for pointer, row, column in cells}


def marked_in(link: Mapping[str, str]) -> list[float]:
    """The temperatures that it names."""
    return sorted(set(checked_temperatures(link["temperatures"].split("_"), ""))) if "temperatures" in link else []


def usable(model: Model, link: Link) -> Link:
    """`link` names a user and an item."""
    output = link["output"] if link.get("output") in model.outputs else model.outputs[0]
    shadings = model.explainers[output].about.shadings
    tests: dict[str, Callable[[str], object]] = {
        "output": lambda text: text == output,
        "pointer": lambda text: 1 <= int(text) <= model.config.pointers,
        "force": lambda _: model.explain(link["user"], link["item"], force=force_of(link)),
        "t": lambda text: checked_temperatures([text], "t"),
        "temperatures": lambda _: len(marked_in(link)) <= MOST_MARKED,
        "draw": lambda text: 0 <= int(text) <= LAST_DRAW,
        "new": lambda text: text == "1",
        "order": lambda text: text == "logit",
        "shade": lambda text: text.count("-") < 2 and set(text.split("-")) <= set(shadings),
    }

    def applies(key: str) -> bool:
        with suppress(ValueError, MPCNError):
            return key not in tests or bool(tests[key](link[key]))
        return False

    return {key: link[key] for key in KEYS if key in link and applies(key)}
