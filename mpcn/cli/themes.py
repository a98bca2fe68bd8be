"""Themes as lines for a terminal."""

from mpcn.api import Review
from mpcn.themes import tables
from mpcn.themes.records import Themes


def _quote(text: str, source: Review) -> str:
    return f"     “{text}” ({source.label}, rated {source.rating:g})"


def lines(found: Themes) -> list[str]:
    written = [found.name + f" [{found.id}]" * (found.id != found.name), found.summary]
    for title, themes in tables.lists(found).items():
        written += ["", title] * bool(themes)
        for rank, theme in enumerate(themes, 1):
            written += [
                f"  {rank}. {theme.name}: {tables.tally(theme, found)}",
                f"     Rating gap: {tables.gap(theme)}. Effect on the prediction: {tables.in_the_model(theme)}.",
                *map(_quote, theme.quotes, theme.sources),
            ]
    if found.topics:
        written += ["", f"Most written about: {tables.topics(found)}"]
    if found.unsorted:
        written += ["", "The latest reviews", *(_quote(source.text, source) for source in found.unsorted)]
    return written + ["", tables.COUNTS, tables.GAP, tables.MODEL] * bool(found.praised or found.criticised)
