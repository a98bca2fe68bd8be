"""How a model's training file was read, so that an update reads its own file the same way."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Any

from mpcn.reading.options import ReadOptions

KEPT = ("encoding", "date_order", "decimal", "rating_map", "unrated")  # of the options


@dataclass(frozen=True)
class Earlier:
    columns: dict[str, str | None]  # by role
    reading: dict[str, Any]  # the options that were given or worked out, and `top`, as in "4/5"
    scale: tuple[float, float]
    items: Collection[str]

    def options(self, given: ReadOptions) -> ReadOptions:
        """What is given now wins."""
        kept: dict[str, Any] = {name: self.reading.get(name) for name in KEPT if getattr(given, name) is None}
        if self.reading.get("untitled") and given.title_col is None and given.titles is None and given.items is None:
            kept["title_col"] = "none"
        return replace(given, **kept)


def to_keep(options: ReadOptions, found: dict[str, Any]) -> dict[str, Any]:
    """`found` is what the reader worked out for itself."""
    given = {
        "encoding": options.encoding,
        "date_order": options.date_order,
        "decimal": options.decimal,
        "rating_map": options.rating_words(),
        "unrated": "none" if options.takes_every_rating else options.unrated_codes,
        "untitled": (options.title_col or "").strip().lower() == "none",
    }
    return {name: value for name, value in (*found.items(), *given.items()) if value}
