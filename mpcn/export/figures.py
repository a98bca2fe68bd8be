"""One figure of an explanation as a file."""

from collections.abc import Callable
from pathlib import Path

from mpcn.charts import interest as interest_charts
from mpcn.charts import review_map, waterfall, word_map
from mpcn.charts.figure import Figure
from mpcn.errors import MPCNError
from mpcn.explain.explanation import Explanation
from mpcn.explain.interest import Interest
from mpcn.explain.what_if import effect_map
from mpcn.store.files import output_file

# Each gives None where a side has no review to draw.
OF_RATING: dict[str, Callable[[Explanation, int], Figure | None]] = {
    "affinity": lambda found, pointer: review_map.affinity_map(found, pointer) if found.affinity.size else None,
    "effect": lambda found, pointer: (
        review_map.effect_figure(found, pointer, effect_map(found, pointer)) if found.affinity.size else None
    ),
    "words": lambda found, pointer: word_map.word_map(found.pointers[pointer]),
    "waterfall": lambda found, _: waterfall.waterfall(found),
}
OF_INTEREST: dict[str, Callable[[Interest, int], Figure | None]] = {
    "interest-affinity": lambda found, pointer: (
        interest_charts.match_map(found, pointer) if found.affinity.size else None
    ),
    "interest-words": interest_charts.shared_words,
    "interest-waterfall": lambda found, _: interest_charts.waterfall(found),
}
FORMS: dict[str, Callable[[Figure], bytes]] = {
    ".svg": lambda figure: figure.svg().encode(),
    ".png": Figure.png,
    ".pdf": Figure.pdf,
}


def _figure(explanation: Explanation, name: str, pointer: int) -> Figure | None:
    if not 0 <= pointer < len(explanation.pointers):
        count = len(explanation.pointers)
        raise MPCNError(f"There is no such pointer. Use --pointer 1 to {count}, or in Python 0 to {count - 1}.")
    if name in OF_RATING:
        return OF_RATING[name](explanation, pointer)
    if name not in OF_INTEREST:
        raise MPCNError(f"There is no figure called {name!r}. The figures are: {', '.join(OF_RATING | OF_INTEREST)}.")
    if explanation.interest is None:
        raise MPCNError(f"This model has no interest output. Choose one of: {', '.join(OF_RATING)}.")
    return OF_INTEREST[name](explanation.interest, pointer)


def save(explanation: Explanation, name: str, path: Path, pointer: int) -> None:
    if path.suffix.lower() not in FORMS:
        raise MPCNError(f"Cannot tell the format of {path.name}. End its name with .svg, .png or .pdf.")
    if (figure := _figure(explanation, name, pointer)) is None:
        raise MPCNError(f"This pair has no reviews or words to match, so {name} is empty. Save the waterfall instead.")
    content = FORMS[path.suffix.lower()](figure)
    with output_file(path) as partial:
        partial.write_bytes(content)
