"""The figures that an explanation offers, by name."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from mpcn.data import USER
from mpcn.errors import MPCNError
from mpcn.explain.output import Output
from mpcn.explain.parts import PointedReview
from mpcn.explain.scene import Detail, scene
from mpcn.explain.temperature_scene import temperature_scene
from mpcn.explain.waterfall import legible, opened, steps_of
from mpcn.guided.contribution import Contribution
from mpcn.view import maps
from mpcn.view.figure import Figure
from mpcn.view.figure_names import FIGURES, OF_A_POINTER
from mpcn.view.temperature_figure import temperature_figure
from mpcn.view.waterfall import waterfall

IDLE_KEY = "No word of the pointed review moves the score. This is what that review adds in other ways."
SHARED_KEY = "The words of the pointed review that the item's reviews use too, and what each adds to the score."


def _shared_words(output: Output, review: PointedReview) -> Figure:
    words = [Contribution("word", word.text.lower(), word.value) for word in review.words if word.value]
    whole = next(row for row in output.contributions if row.row == review.position and row.parts)
    average = [part for part in whole.parts if part.kind == "average"]
    unit = output.about.unit.title()
    if round(whole.value, 2) and any(part.kind == "word" for part in legible(words)):
        return waterfall(opened([*words, *average], output.scale, unit), SHARED_KEY)
    return waterfall(opened(output.rows_of(USER, review.position), output.scale, unit), IDLE_KEY)


def _figure(output: Output, kind: str, pointer: int, marked: Sequence[float]) -> Figure | None:
    """None where a side has no review to draw."""
    if kind == "waterfall":
        return waterfall(steps_of(output))
    if kind == "temperatures":
        return temperature_figure(temperature_scene(output, "", marked))
    picked = output.pointers[pointer]
    if kind == "words" and picked.user_review and picked.word_affinity is None:
        return _shared_words(output, picked.user_review)
    if kind == "words":
        return maps.word_map(picked)
    draw = maps.effect_map if kind == "effect" else maps.affinity_map
    return draw(scene(output, "", Detail(effects=kind == "effect")), pointer) if output.affinity.size else None


def named_figure(outputs: Iterable[Output], name: str, pointer: int, caption: str, marked: Sequence[float]) -> Figure:
    offered = {output.about.prefix + kind: (output, kind) for output in outputs for kind in FIGURES}
    if name not in offered:
        raise MPCNError(f"This model has no figure called {name!r}. The figures are: {', '.join(offered)}.")
    output, kind = offered[name]
    if not 0 <= pointer < output.config.pointers:
        raise MPCNError(f"There is no such pointer. This model has {output.config.pointers}.")
    figure = _figure(output, kind, pointer, marked)
    if figure is None:
        raise MPCNError(f"This pair has no reviews or words to match, so {name} is empty. Save the waterfall instead.")
    if kind in OF_A_POINTER:
        caption += f", pointer {pointer + 1}"
    if kind == "temperatures":
        caption += f", draw {output.draw} of the noise"
    return replace(figure, caption=caption)
