"""Runs as one table of means and 95% intervals, and that table as Markdown and LaTeX."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from mpcn.report.intervals import Interval, interval
from mpcn.studies.figures import Figures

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
    mean, count = float(np.mean(values)), len(values)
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
    rows, first = [], next(iter(found.values()))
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
    return f"{row.mean:z.4f}" + f" ± {row.high - row.mean:.4f}" * (row.seeds > 1)


def _grid(table: pd.DataFrame) -> list[list[str]]:
    cells = {(row.figure, row.variant): _cell(row) for row in table.itertuples()}
    variants, names = table["variant"].unique(), table["figure"].unique()
    return [["Figure", *variants], *([name, *(cells.get((name, one), "") for one in variants)] for name in names)]


def markdown(table: pd.DataFrame) -> str:
    head, *rows = _grid(table)
    return "".join(f"| {' | '.join(row)} |\n" for row in (head, ["---"] * len(head), *rows)) + f"\n{NOTE}\n"


def _tex(text: str) -> str:
    return re.sub(r"(?<!\w)-(?=\d)", "$-$", re.sub(r"([%_&#$])", r"\\\1", text)).replace("±", r"$\pm$")


def latex(table: pd.DataFrame) -> str:
    """A `tabular` that needs no package."""
    grid = _grid(table)
    head, *rows = (" & ".join(map(_tex, row)) + r" \\" for row in grid)
    begin = r"\begin{tabular}{l" + "r" * (len(grid[0]) - 1) + "}"
    return "\n".join([f"% {_tex(NOTE)}", begin, r"\hline", head, r"\hline", *rows, r"\hline", r"\end{tabular}", ""])
