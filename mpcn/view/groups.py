"""The errors of groups of pairs, as one table of bars."""

from collections.abc import Mapping, Sequence
from math import isnan
from typing import Any

from markupsafe import Markup

from mpcn.report.tables import group_cells
from mpcn.view.style import ACCENT, NEUTRAL
from mpcn.wording import short

Group = Mapping[str, Any]  # a row of `Model.errors`

_HEAD = Markup(
    '<tr><th>Group</th><th>Pairs</th><th>MSE of <b style="color: {}">■</b> this model, and of '
    '<b style="color: {}">■</b> the bias baseline</th><th>Model minus baseline (95% interval)</th>'
    "<th>Too high by (stars)</th><th>Picks add (stars)</th></tr>"
).format(ACCENT, NEUTRAL)
_BAR = Markup('<div class="mpcn-error-bar"><i style="width: {:.1%}; background: {}"></i>{}</div>')
_WHISKER = Markup(
    '<div class="mpcn-whisker" aria-hidden="true"><u></u><i style="left: {:.1%}; width: {:.1%}"></i>'
    '<b style="left: {:.1%}"></b></div>'
)
_STANDS_OUT = Markup(' <span class="mpcn-tag">differs</span>')
LONGEST_BAR = 0.8  # of its cell, which leaves room for its number


def _whisker(group: Group, reach: float) -> Markup:
    """Zero is in the middle, and either edge is `reach` away from it."""
    if isnan(group["low"]):
        return Markup()
    low, mean, high = (0.5 + group[key] / (2 * reach) for key in ("low", "difference", "high"))
    return _WHISKER.format(low, high - low, mean)


def _row(group: Group, name: Markup, largest: float, reach: float) -> Markup:
    cells = group_cells(group)
    bars = _BAR.format(LONGEST_BAR * group["mse"] / largest, ACCENT, cells.mse)
    bars += _BAR.format(LONGEST_BAR * group["baseline"] / largest, NEUTRAL, cells.baseline)
    columns = [name, cells.pairs, bars, _whisker(group, reach) + cells.difference, cells.signed_error, cells.picks]
    kind = "mpcn-few" if group["note"] else ""
    return Markup('<tr class="{}">{}</tr>').format(kind, Markup().join(map(Markup("<td>{}</td>").format, columns)))


def group_bars(every_pair: Group, groups: Sequence[Group]) -> Markup:
    """A group's name is a button, whose value is its place among the `groups`."""
    shown = [every_pair, *groups]
    largest = max(max(group["mse"], group["baseline"]) for group in shown) or 1
    ends = [abs(group[end]) for group in shown for end in ("low", "high") if not isnan(group[end])]
    reach = max(ends, default=0) or 1
    rows = [_row(every_pair, Markup("<b>{}</b>").format(every_pair["group"]), largest, reach)]
    for place, group in enumerate(groups):
        name = Markup('<button value="{}"><bdi>{}</bdi></button>').format(place, short(group["group"], 40))
        rows.append(_row(group, name + _STANDS_OUT if group["stands_out"] else name, largest, reach))
    template = '<div class="mpcn-table mpcn-groups"><table><thead>{}</thead><tbody>{}</tbody></table></div>'
    return Markup(template).format(_HEAD, Markup().join(rows))
