"""The whole explanation as one HTML file."""

from pathlib import Path

import jinja2

from mpcn.charts import prose, review_map, waterfall, word_map
from mpcn.data.corpus import ITEM, USER
from mpcn.explain.account import Account
from mpcn.explain.waterfall import HELD_FIXED

_TEMPLATE = jinja2.Template(
    Path(__file__).with_suffix(".html").read_text("utf-8"), autoescape=True, undefined=jinja2.StrictUndefined
)


def render(account: Account, caveats: tuple[str, ...]) -> str:
    return _TEMPLATE.render(
        account=account,
        notes=[*account.notes, *caveats],
        names=[account.scenario.name(side) for side in (USER, ITEM)],
        affinity=review_map.affinity_map(account, 0) if account.affinity.size else None,
        waterfall=waterfall.waterfall(account),
        held_fixed=HELD_FIXED,
        word_maps=[word_map.word_map(pointer) for pointer in account.pointers],
        word_key=word_map.KEY,
        prose=[prose.prose(account, index) for index in range(len(account.pointers))],
        prose_script=prose.SCRIPT,
        prose_style=prose.STYLE,
    )
