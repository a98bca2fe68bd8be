"""The whole explanation as one HTML file."""

from collections.abc import Sequence
from pathlib import Path

import jinja2

from mpcn.charts import prose, review_map, waterfall, word_map
from mpcn.explain.output import Output

_TEMPLATE = jinja2.Template(
    Path(__file__).with_suffix(".html").read_text("utf-8"), autoescape=True, undefined=jinja2.StrictUndefined
)


def render(outputs: Sequence[Output], caveats: Sequence[str]) -> str:
    return _TEMPLATE.render(
        outputs=outputs,
        caveats=caveats,
        affinity_map=review_map.affinity_map,
        waterfall=waterfall.waterfall,
        word_map=word_map.word_map,
        prose=[prose.prose(output, index) for output in outputs for index in range(output.config.pointers)],
        prose_script=prose.SCRIPT,
        prose_style=prose.STYLE,
    )
