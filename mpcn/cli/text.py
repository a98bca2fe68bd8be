"""Reports and explanations as lines for a terminal."""

import re
from typing import TYPE_CHECKING, Any

import msgspec

from mpcn.data import describe
from mpcn.data.records import DataReport
from mpcn.data.sides import SIDES
from mpcn.report import ranking_tables, tables
from mpcn.report.records import Comparison, Forecast, Versus
from mpcn.wording import counted

if TYPE_CHECKING:
    from mpcn.api import Explanation, Model, Output, Recommendation, Similar


def printable(lines: list[str]) -> str:
    """A review cannot send escape codes to the terminal."""
    return "\n".join(re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", line) for line in lines)


def _table(rows: list[dict[str, str]]) -> list[str]:
    if not rows:
        return []
    cells = [list(rows[0]), *(list(row.values()) for row in rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return ["  ".join(map(str.ljust, line, widths)).rstrip() for line in cells]


def _sections(*sections: list[str]) -> list[str]:
    return [line for section in sections if section for line in (*section, "")][:-1]


def data_report(report: DataReport) -> list[str]:
    most = max(bar.count for bar in report.rating_histogram)
    histogram = [
        {"Rating": f"{bar.rating:g}", "Reviews": f"{bar.count:,}", "": "#" * round(40 * bar.count / most)}
        for bar in report.rating_histogram
    ]
    warnings = [f"Warning: {warning}" for warning in describe.warnings(report)]
    return _sections(*map(_table, (describe.facts(report), describe.dropped(report), histogram)), warnings)


def errors(model: "Model") -> list[str]:
    pairs = counted(model.report.pairs, f"{model.report.part} pair")
    return [f"Errors on {pairs} ({model.data.split.kind} split):", *_table(tables.errors(model.report))]


def _forecast(found: Forecast) -> list[str]:
    return [ranking_tables.forecast_heading(found) + ":", *_table(ranking_tables.forecast(found))]


def backtest(found: dict[str, Any]) -> list[str]:
    overall = msgspec.convert({name: found[name] for name in Forecast.__struct_fields__}, Forecast)
    best = max(overall.baselines, key=overall.ndcg.__getitem__)
    periods = [
        {"From": one["start"], "To": one["end"], "Users": f"{one['users']:,}"}
        | {ranking_tables.RANKERS[name]: f"{one['ndcg'][name]:.4f}" for name in ("model", best)}
        for one in found["periods"]
    ]
    return _sections(_forecast(overall), _table(periods), [found["fitted"]])


def ranking(model: "Model", whole: bool = False) -> list[str]:
    """The forecast; and the per-user split, if there is no forecast or the `whole` is wanted."""
    ahead, found, sections = model.report.forecast, model.report.ranking, [model.notes]
    if ahead:
        sections += [_forecast(ahead), _table(ranking_tables.forecast(ahead, ranking_tables.CHANGES)) * whole]
    if found and (whole or not ahead):
        heading = ranking_tables.heading(found, model.report.part) + ":"
        sections.append([heading, *_table(ranking_tables.baselines(found)), *ranking_tables.remarks(found)])
        sections.append(_table(ranking_tables.changes(found)) * whole)
    return _sections(*sections)


def trained(model: "Model") -> list[str]:
    return _sections(errors(model), ranking(model), verdict(model), model.changes.notes)


def verdict(model: "Model") -> list[str]:
    return _sections(
        *(
            [f"{output.title()}. {found.headline}", *(f"- {one.question} {one.text}" for one in found.answers)]
            for output, found in model.report.verdicts.items()
        )
    )


def model_report(model: "Model", against: Comparison | None, competitors: list[Versus]) -> list[str]:
    details = (tables.ranges, tables.replaced_pointers, tables.erasure, tables.relevance, tables.habits, tables.planted)
    compared = [tables.comparison(against, model.report.pairs)] if against else []
    return _sections(
        model.changes.notes,
        verdict(model),
        ranking(model, whole=True),
        errors(model),
        *(_table(rows(model.report)) for rows in details),
        _table(tables.comparisons(competitors)),
        tables.problems(competitors),
        compared,
    )


def _output(found: "Output") -> list[str]:
    about = found.about
    figures = {about.headline: about.written(found.score)} | found.figures()
    heading = [". ".join(f"{name}: {value}" for name, value in figures.items()) + ".", found.summary, *found.notes]
    rows = [{about.unit.title(): f"{row.value:+z.3f}", "Contribution": row.label} for row in found.contributions]
    pointers = [
        [
            f"Pointer {number}",
            *(
                f"  {side.title()}'s side ({review.label}): {review.text}"
                for side, review in zip(SIDES, pointer.reviews, strict=True)
                if review
            ),
        ]
        for number, pointer in enumerate(found.pointers, 1)
    ]
    return _sections([found.reason], list(filter(None, heading)), _table(rows), *pointers)


def explanation(found: "Explanation") -> list[str]:
    return _sections(*map(_output, found.outputs.values()), list(found.caveats))


def _details(one: "Recommendation") -> list[str]:
    found = {name: getattr(one, name) for name in ("because", "because_item", "terms", "quote", "quote_rating")}
    return [
        f"   {name}: {'; '.join(value) if isinstance(value, list) else value}" for name, value in found.items() if value
    ]


def similar(found: "list[Similar]") -> list[str]:
    rows = [
        {"Item": one.item, "Title": one.title, "Score": f"{one.score:.3f}", "Shared words": ", ".join(one.terms)}
        for one in found
    ]
    return _table(rows) or ["No other item that fits the limits shares a distinctive word with this one."]


def recommendations(model: "Model", found: "list[Recommendation]", details: bool) -> list[str]:
    if not found:
        return ["There is nothing to list: no item is left that this user has not reviewed and that fits the limits."]
    about = model.about[found[0].by]
    entries = [
        [
            f"{rank}. {one.title} [{one.item}]  {about.listed(one.score, one.rating)}",
            f"   {one.reason}",
            *_details(one) * details,
        ]
        for rank, one in enumerate(found, 1)
    ]
    return _sections([f"{about.order} {model.report.headline(about.name)}"], *entries)
