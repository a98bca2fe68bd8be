"""A study's error against each number that it varies."""

from collections.abc import Iterator, Mapping

import altair as alt
import pandas as pd

from mpcn.research.study_plan import Variant, name_of, values_of
from mpcn.view.figure import Figure, Rows, layer
from mpcn.view.style import NEUTRAL, SERIES

KEY = (
    "Each dot is a mean over {seeds}. Its whisker is the paired 95% interval of its difference from {first}, so a "
    "whisker that crosses the dotted line shows no clear difference. The dashed line is the bias baseline."
)


def _points(table: pd.DataFrame, variants: Mapping[str, Variant], setting: str) -> Rows:
    """Of the variants that change this setting, and of a base, which changes none."""
    first_mse = table["mse"].iloc[0]
    points = []
    for row in table.to_dict("records"):
        variant = variants[row["variant"]]
        if variant.changed and setting not in variant.changed:
            continue
        others = {name: value for name, value in variant.changed.items() if name != setting}
        point = {"value": values_of(variant.settings)[setting], "mse": row["mse"], "line": name_of(others)}
        if pd.notna(row["low"]):
            point |= {"low": first_mse + row["low"], "high": first_mse + row["high"]}
        points.append(point)
    return points


def _figure(table: pd.DataFrame, points: Rows, setting: str) -> Figure:
    first = table.iloc[0]
    has_lines = len({point["line"] for point in points}) > 1
    ticks = alt.Axis(values=sorted({point["value"] for point in points}), format=".6~g", grid=False)
    x = alt.X("value:Q", title=setting, axis=ticks, scale=alt.Scale(zero=False, padding=14, nice=False))
    y = alt.Y("mse:Q", title="Test MSE", scale=alt.Scale(zero=False, padding=10))
    legend = alt.Legend(title=None) if has_lines else None
    dots = layer("points").encode(x, color=alt.Color("line:N", scale=alt.Scale(range=SERIES), legend=legend))
    chart = alt.layer(
        layer("baseline").mark_rule(color=NEUTRAL, strokeDash=[6, 3]).encode(y),
        layer("first").mark_rule(color=NEUTRAL, strokeDash=[1, 3]).encode(y),
        dots.mark_rule(opacity=0.6).encode(alt.Y("low:Q", title="Test MSE"), alt.Y2("high:Q")),
        dots.mark_line().encode(y),
        dots.mark_circle(opacity=1, size=50).encode(y),
    )
    data = {"points": points, "baseline": [{"mse": first["baseline"]}], "first": [{"mse": first["mse"]}]}
    seeds = "one seed" if first["seeds"] == 1 else f"{first['seeds']} seeds"
    return Figure(chart.properties(width=520, height=280), data, KEY.format(seeds=seeds, first=first["variant"]))


def charts(table: pd.DataFrame, variants: Mapping[str, Variant]) -> Iterator[tuple[str, Figure]]:
    """Each with the name of its setting."""
    changed = {name: value for variant in variants.values() for name, value in variant.changed.items()}
    for setting, value in changed.items():
        if isinstance(value, bool | str):
            continue
        points = _points(table, variants, setting)
        if len({point["value"] for point in points}) > 1:
            yield setting, _figure(table, points, setting)
