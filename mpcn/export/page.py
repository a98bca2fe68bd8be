"""The whole explanation as one HTML file."""

from pathlib import Path

import jinja2

from mpcn.charts import prose, review_map, waterfall, word_map
from mpcn.data.sides import ITEM, USER
from mpcn.explain.explanation import Explanation
from mpcn.explain.waterfall import HELD_FIXED

_TEMPLATE = jinja2.Template(
    Path(__file__).with_suffix(".html").read_text("utf-8"), autoescape=True, undefined=jinja2.StrictUndefined
)


def render(explanation: Explanation) -> str:
    return _TEMPLATE.render(
        explanation=explanation,
        notes=[*explanation.notes, *explanation.caveats],
        names=[explanation.name(side) for side in (USER, ITEM)],
        affinity=review_map.affinity_map(explanation, 0) if explanation.affinity.size else None,
        waterfall=waterfall.waterfall(explanation),
        held_fixed=HELD_FIXED,
        word_maps=[word_map.word_map(pointer) for pointer in explanation.pointers],
        word_key=word_map.KEY,
        prose=[prose.prose(explanation, index) for index in range(len(explanation.pointers))],
        prose_script=prose.SCRIPT,
        prose_style=prose.STYLE,
    )
