"""A backtest as a table, a chart and files."""

import json
import sys
from pathlib import Path
from typing import Any

import altair as alt
import pandas as pd
from tqdm import tqdm

from mpcn.config import Config
from mpcn.errors import MPCNError
from mpcn.interest.backtest import Replay, periods
from mpcn.interest.forecast import summed_up
from mpcn.interest.report import RANKERS, Forecast
from mpcn.reading import read_reviews
from mpcn.records import plain
from mpcn.store.files import MANIFEST, output_file, spare
from mpcn.store.table import to_csv
from mpcn.streams import Outlet
from mpcn.training.pipeline import settings_of
from mpcn.view.figure import Figure, layer, template
from mpcn.view.style import SERIES


def over_time(periods: list[Forecast]) -> Figure:
    names = [name for name in RANKERS if name in periods[0].ndcg and name != "random"]
    rows = [
        {"start": one.start, "ranker": RANKERS[name], "ndcg": one.ndcg[name], "weight": 3 if name == "model" else 1.2}
        for one in periods
        for name in names
        if name in one.ndcg
    ]
    colours = alt.Scale(domain=[RANKERS[name] for name in names], range=[*SERIES, "#555"])
    lines = layer("rows").encode(
        x=alt.X("start:T", title="The day on which the lists were made", scale=alt.Scale(type="utc")),
        y=alt.Y("ndcg:Q", title="NDCG@10 on the reviews of the period"),
        color=alt.Color("ranker:N", title=None, scale=colours),
    )
    chart = lines.mark_line().encode(strokeWidth=alt.StrokeWidth("weight:Q", scale=None)) + lines.mark_circle(opacity=1)
    fewest, most = min(one.users for one in periods), max(one.users for one in periods)
    key = f"Higher is better. A period has {fewest:,} to {most:,} users, so single points are noisy."
    return Figure(template(chart, 320), {"rows": rows}, key, 620)


def _table(found: list[Forecast]) -> pd.DataFrame:
    return pd.DataFrame(
        {"start": one.start, "end": one.end, "ranker": name, "users": one.users, "ndcg": one.ndcg[name]}
        | {"ndcg_liked": one.ndcg_liked[name], "coverage": one.coverage[name]}
        | {
            f"lead{end}": getattr(one.lead.get(name), key, None)
            for end, key in (("", "mean"), ("_low", "low"), ("_high", "high"))
        }
        for one in found
        for name in (*RANKERS, "personal")
        if name in one.ndcg
    ).astype(dict.fromkeys(("ndcg_liked", "lead", "lead_low", "lead_high"), float))


def _write(table: pd.DataFrame, found: list[Forecast], folder: Path) -> None:

    files = {
        "csv": lambda: to_csv(table),
        "json": lambda: json.dumps(table.attrs, indent=1),
        "svg": lambda: over_time(found).svg(),
    }
    for suffix, content in files.items():
        with output_file(folder / f"backtest.{suffix}") as partial:
            partial.write_bytes(content().encode())


def backtest(
    reviews: str | Path | pd.DataFrame,
    *,
    start: Any = None,
    every: str | None = None,
    out: str | Path | None = None,
    device: str = "auto",
    progress: bool = True,
    **options: Any,
) -> pd.DataFrame:
    """A row for each period and ranker; `attrs` has the figures over all periods. `options` are those of `train`.

    Lists do not depend on the rating network, so none is trained, and `device` and its settings change nothing.
    """
    reading, settings = settings_of(options)
    config = Config.of(**settings)
    if not config.interest:
        raise MPCNError("A backtest judges interest, which these settings leave out. Add --interest.")
    if folder := Path(out).expanduser() if out else None:
        if folder.is_file() or (folder / MANIFEST).exists():
            raise MPCNError(
                f"{folder} is a file or a model, so it is left alone. Give --out a folder for the backtest."
            )
        spare(
            (folder / f"backtest.{suffix}" for suffix in ("csv", "json", "svg")),
            (reviews, reading.titles, reading.items),
        )
        folder.mkdir(parents=True, exist_ok=True)
    rows = read_reviews(reviews, reading, repeats=True)
    spans, scored, found = periods(rows, start, every, reading.date_order), [], []
    with tqdm(desc="Fitting", total=len(spans), unit="period", disable=not progress, file=Outlet(sys.stderr)) as bar:
        replay = Replay.of(rows, config, reading.min_reviews, spans[0][0])
        bar.set_description("Replaying")
        for span in spans:
            if trial := replay.trial(*span):
                scored.append(trial.scored())
                found.append(summed_up(scored[-1:], *span, replay.settings))
            bar.update()
    if not found:
        raise MPCNError("No user with an earlier review reviewed a known item in these periods. Try an earlier --from.")
    table, overall = _table(found), summed_up(scored, spans[0][0], spans[-1][1], replay.settings)
    table.attrs = plain(overall) | {"fitted": replay.first.formula.fitted, "periods": plain(found)}
    if folder:
        _write(table, found, folder)
    return table
