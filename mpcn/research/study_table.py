"""A study's runs as tables of means and 95% intervals, and those tables as Markdown and LaTeX."""

import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from mpcn.interest.per_user import gains
from mpcn.interest.report import BASELINES
from mpcn.intervals import FEWEST_PAIRS, Interval, interval
from mpcn.records import Record
from mpcn.store.bundle import Bundle


class Figures(Record):
    values: dict[str, float | Interval]  # an interval is a paired difference over the held-out reviews
    split: str = ""  # its fingerprint: only runs that share it can be paired
    by_case: dict[str, list[float]] = {}  # noqa: RUF012 (msgspec copies it)


def figures(trained: Bundle) -> Figures:
    report = trained.report
    results = trained.results
    lists = trained.list_report
    ranking = lists.ranking if lists else None
    ahead = lists.forecast if lists else None
    replaced = report.faithfulness.pointers["random"]
    by_case = {"MSE": (results.prediction - trained.engine.corpus.rating[results.review]) ** 2}
    values: dict[str, float | Interval | None] = {
        "MSE": report.mse["model"],
        "MSE of the bias baseline": report.mse["bias"],
        "MSE of the mean": report.mse["mean"],
        "MSE over the bias baseline's": report.mse["model"] / report.mse["bias"] if report.mse["bias"] else None,
        "MSE minus the bias baseline's": report.mse_difference["bias"],
        "MAE": report.mae["model"],
        "MSE added by random pointers": replaced.mse_change,
        "Stars moved by random pointers": replaced.shift,
        "Pointers: all unique": report.habits.all_unique,
        "Pointers: one repeated": report.habits.one_repeated,
        "Pointers: all the same": report.habits.all_same,
        "Pointers: one to many": report.habits.one_with_many,
    }
    for side, relevant in report.relevance.items():
        pointer = relevant.cosine["pointer"]
        random = relevant.cosine["random"]
        if pointer and random:
            values[f"Relevance over a random pick's, {side}'s side"] = pointer / random
    for name, found in (report.ranges or {}).items():
        label = "80% range" if name == "model" else "Range of one width"
        values |= {f"{label}: coverage": found.coverage, f"{label}: width": found.width}
    if ranking and results.place is not None:
        by_case["NDCG@10"] = gains(results.place[results.place > 0])["ndcg"]
        others = {name: label for name, label in BASELINES.items() if name in ranking.ndcg}
        others |= {"random_pointers": "random pointers", "text_off": "text off"}
        values |= {
            "NDCG@10": ranking.ndcg["model"],
            **{f"NDCG@10 by {label}": ranking.ndcg[name] for name, label in others.items()},
            **{f"NDCG@10 lead over {label}": ranking.difference["ndcg"][name] for name, label in others.items()},
            "HR@10": ranking.hr["model"],
            "Share of items in any top ten": ranking.variety.coverage,
            "Share of places held by the ten commonest items": ranking.variety.commonest,
        }
    if ahead:
        others = {name: label for name, label in BASELINES.items() if name in ahead.ndcg}
        values |= {"Forecast NDCG@10": ahead.ndcg["model"]}
        values |= {f"Forecast NDCG@10 lead over {label}": ahead.lead[name] for name, label in others.items()}
    # Too few reviews or lists give an interval that is far too narrow, so such a difference is left out.
    cases = {"MSE": report.pairs, "NDCG": ranking.cases if ranking else 0, "Forecast": ahead.users if ahead else 0}
    few = tuple(kind for kind, count in cases.items() if count < FEWEST_PAIRS)
    unsure = [name for name, value in values.items() if isinstance(value, Interval) and name.startswith(few)]
    return Figures(
        {name: value for name, value in values.items() if value is not None and name not in unsure},
        trained.data.split.fingerprint,
        {name: np.round(each, 7).tolist() for name, each in by_case.items() if len(each) >= FEWEST_PAIRS},
    )


COLUMNS = ["variant", "figure", "mean", "low", "high", "interval_over", "seeds"]
NOTE = (
    "Each figure is a mean over the seeds. After ± comes the 95% interval over seeds, which shows only how much "
    "training varies. Brackets hold a paired 95% interval over the held-out reviews, which shows whether a difference "
    "is larger than chance. Under 30 reviews or lists are too few to say, so such a difference has no row."
)


def _summary(values: list[Any]) -> tuple[float, float, float, str]:
    if isinstance(values[0], Interval):
        mean, low, high = np.mean([(one.mean, one.low, one.high) for one in values], 0)
        return mean, low, high, "reviews"
    mean = float(np.mean(values))
    count = len(values)
    half = stdtrit(count - 1, 0.975) * np.std(values, ddof=1) / np.sqrt(count) if count > 1 else np.nan
    return mean, mean - half, mean + half, "seeds"


def _paired(runs: list[Figures], first: list[Figures]) -> Iterator[tuple[str, Interval]]:
    """Each case is averaged over the seeds, and the differences then get their interval."""
    if [run.split for run in runs] == [run.split for run in first]:
        for name in (name for name in runs[0].by_case if name in first[0].by_case):
            # Runs on different splits have different cases, so each split gets its own interval.
            by_split: dict[str, list[np.ndarray]] = {}
            for ours, theirs in zip(runs, first, strict=True):
                by_split.setdefault(ours.split, []).append(np.subtract(ours.by_case[name], theirs.by_case[name]))
            each = [interval(np.mean(differences, 0)) for differences in by_split.values()]
            yield f"{name} minus the first variant's", Interval(*_summary(each)[:3])


def summarise(found: Mapping[str, list[Figures]]) -> pd.DataFrame:
    rows = []
    first = next(iter(found.values()))
    for variant, runs in found.items():
        for name in dict.fromkeys(name for run in runs for name in run.values):
            values = [run.values[name] for run in runs if name in run.values]
            rows.append((variant, name, *_summary(values), len(values)))
        if runs is not first:
            rows += [(variant, name, *_summary([gap]), len(runs)) for name, gap in _paired(runs, first)]
    return pd.DataFrame(rows, columns=COLUMNS).round(6)


def _cell(row: Any) -> str:
    if row.interval_over == "reviews":
        return f"{row.mean:+z.4f} ({row.low:+.4f} to {row.high:+.4f})"
    return f"{row.mean:z.4f}" + (f" ± {row.high - row.mean:.4f}" if row.seeds > 1 else "")


class Grid(NamedTuple):
    """A table as text. Its first row is the heading."""

    rows: list[list[str]]
    note: str


def by_figure(table: pd.DataFrame) -> Grid:
    """Every figure of `summarise`, with a column for each variant."""
    cells = {(row.figure, row.variant): _cell(row) for row in table.itertuples()}
    variants = table["variant"].unique()
    rows = [[name, *(cells.get((name, variant), "") for variant in variants)] for name in table["figure"].unique()]
    return Grid([["Figure", *variants], *rows], NOTE)


HABITS = {
    "all_unique": "all unique",
    "one_repeated": "one repeated",
    "all_same": "all the same",
    "one_to_many": "one to many",
}
# Each column of the headlines, with the figure and the part of it that it holds.
HEADLINES = {
    "mse": ("MSE", "mean"),
    "mse_low": ("MSE", "low"),
    "mse_high": ("MSE", "high"),
    "baseline": ("MSE of the bias baseline", "mean"),
    "difference": ("MSE minus the first variant's", "mean"),
    "low": ("MSE minus the first variant's", "low"),
    "high": ("MSE minus the first variant's", "high"),
    **{column: (f"Pointers: {label}", "mean") for column, label in HABITS.items()},
    "random_picks_move": ("Stars moved by random pointers", "mean"),
}
HEADLINE_NOTE = (
    "Means over the seeds. After ± comes the 95% interval over seeds, and brackets hold a paired 95% interval over the "
    "held-out reviews. Of twenty such intervals, about one misses zero by chance. The habits are shares of the test "
    "pairs, by the cells of the map that the pointers take. The bias baseline's MSE is {baseline:.4f}."
)


def headlines(table: pd.DataFrame) -> pd.DataFrame:
    """From the table of `summarise`, a row for each variant."""
    found = table.groupby("variant", sort=False).agg(model=("model", "first"), seeds=("seeds", "max"))
    for column, (figure, part) in HEADLINES.items():
        found[column] = table[table["figure"] == figure].set_index("variant")[part].reindex(found.index)
    return found.reset_index()


def _headline_row(row: dict[str, Any]) -> list[str]:
    mse = f"{row['mse']:.4f}"
    if row["seeds"] > 1:
        mse += f" ± {row['mse_high'] - row['mse']:.4f}"
    difference = ""
    if pd.notna(row["difference"]):
        difference = f"{row['difference']:+z.4f} ({row['low']:+.4f} to {row['high']:+.4f})"
    habits = [f"{row[column]:.0%}" if pd.notna(row[column]) else "" for column in HABITS]
    return [row["variant"], mse, difference, *habits, f"{row['random_picks_move']:.3f}"]


def by_variant(table: pd.DataFrame) -> Grid:
    """The table of `headlines`."""
    habits = [label.capitalize() for label in HABITS.values()]
    head = ["Variant", "Test MSE", "Minus the first row's", *habits, "Stars moved by random picks"]
    rows = map(_headline_row, table.to_dict("records"))
    return Grid([head, *rows], HEADLINE_NOTE.format(baseline=table["baseline"].iloc[0]))


def markdown(grid: Grid) -> str:
    head, *rows = grid.rows
    lines = [f"| {' | '.join(row)} |" for row in (head, ["---"] * len(head), *rows)]
    return "\n".join([*lines, "", grid.note, ""])


def _tex(text: str) -> str:
    escaped = re.sub(r"([%_&#$])", r"\\\1", text)
    with_minus_signs = re.sub(r"(?<!\w)-(?=\d)", "$-$", escaped)
    return with_minus_signs.replace("±", r"$\pm$")


def latex(grid: Grid) -> str:
    """A `tabular` that needs no package."""
    head, *rows = (" & ".join(map(_tex, row)) + r" \\" for row in grid.rows)
    begin = r"\begin{tabular}{l" + "r" * (len(grid.rows[0]) - 1) + "}"
    lines = [f"% {_tex(grid.note)}", begin, r"\hline", head, r"\hline", *rows, r"\hline", r"\end{tabular}", ""]
    return "\n".join(lines)
