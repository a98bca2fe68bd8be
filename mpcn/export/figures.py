"""One figure of an explanation as a file."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path

from mpcn.charts import review_map, waterfall, waterfall_figure, word_map
from mpcn.charts.figure import Figure
from mpcn.errors import MPCNError
from mpcn.explain.output import Output
from mpcn.store.files import output_file

# Each gives None where a side has no review to draw.
FIGURES: dict[str, Callable[[Output, int], Figure | None]] = {
    "affinity": review_map.affinity_map,
    "effect": review_map.effect_map,
    "words": word_map.word_map,
    "waterfall": lambda output, _: waterfall_figure.figure(waterfall.steps_of(output)),
}
FORMS: dict[str, Callable[[Figure], bytes]] = {
    ".svg": lambda figure: figure.svg().encode(),
    ".png": Figure.png,
    ".pdf": Figure.pdf,
}


def _figure(outputs: Iterable[Output], name: str, pointer: int) -> Figure | None:
    offered = {output.about.prefix + kind: (draw, output) for output in outputs for kind, draw in FIGURES.items()}
    if name not in offered:
        raise MPCNError(f"This model has no figure called {name!r}. The figures are: {', '.join(offered)}.")
    draw, output = offered[name]
    if not 0 <= pointer < output.config.pointers:
        raise MPCNError(f"There is no such pointer. This model has {output.config.pointers}.")
    return draw(output, pointer)


def content(outputs: Iterable[Output], name: str, suffix: str, pointer: int, caption: str) -> bytes:
    if (figure := _figure(outputs, name, pointer)) is None:
        raise MPCNError(f"This pair has no reviews or words to match, so {name} is empty. Save the waterfall instead.")
    return FORMS[suffix](replace(figure, caption=caption))


def save(outputs: Iterable[Output], name: str, path: Path, pointer: int, caption: str) -> None:
    if path.suffix.lower() not in FORMS:
        raise MPCNError(f"Cannot tell the format of {path.name}. End its name with .svg, .png or .pdf.")
    drawn = content(outputs, name, path.suffix.lower(), pointer, caption)
    with output_file(path) as partial:
        partial.write_bytes(drawn)
