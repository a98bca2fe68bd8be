"""The whole explanation as one HTML file."""

from pathlib import Path

import jinja2

from mpcn.charts import prose, review_map, waterfall, word_map
from mpcn.charts.figure import Figure
from mpcn.charts.interest import match_map
from mpcn.charts.interest import waterfall as interest_waterfall
from mpcn.data.sides import ITEM, USER
from mpcn.explain.explanation import Explanation
from mpcn.explain.interest import GLOSSARY, Interest
from mpcn.explain.waterfall import HELD_FIXED

_TEMPLATE = jinja2.Template(
    Path(__file__).with_suffix(".html").read_text("utf-8"), autoescape=True, undefined=jinja2.StrictUndefined
)


def _interest_figures(interest: Interest) -> list[tuple[str, Figure]]:
    looked = [("Where the interest pointers looked", match_map(interest, 0))] if interest.affinity.size else []
    return [*looked, ("Where the interest came from", interest_waterfall(interest))]


def render(explanation: Explanation) -> str:
    interest = explanation.interest
    return _TEMPLATE.render(
        explanation=explanation,
        notes=[*explanation.notes, *explanation.caveats],
        names=[explanation.name(side) for side in (USER, ITEM)],
        affinity=review_map.affinity_map(explanation, 0) if explanation.affinity.size else None,
        waterfall=waterfall.waterfall(explanation),
        held_fixed=HELD_FIXED,
        word_maps=[word_map.word_map(pointer) for pointer in explanation.pointers],
        word_key=word_map.KEY,
        interest=interest,
        interest_figures=_interest_figures(interest) if interest else [],
        glossary=GLOSSARY,
        prose=[prose.prose(explanation, index) for index in range(len(explanation.pointers))]
        + [prose.matched_prose(interest, index) for index in range(len(explanation.pointers)) if interest],
        prose_script=prose.SCRIPT,
        prose_style=prose.STYLE,
    )
