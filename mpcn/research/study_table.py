"""A study's runs as one table of means and 95% intervals, and that table as Markdown and LaTeX."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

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
    ranking, ahead = (lists.ranking, lists.forecast) if lists else (None, None)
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
    }
    for side, relevant in report.relevance.items():
        pointer = relevant.cosine["pointer"]
        if pointer and (random := relevant.cosine["random"]):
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


def _grid(table: pd.DataFrame) -> list[list[str]]:
    cells = {(row.figure, row.variant): _cell(row) for row in table.itertuples()}
    variants = table["variant"].unique()
    names = table["figure"].unique()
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
