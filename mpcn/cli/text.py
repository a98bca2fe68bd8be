"""Reports, explanations and themes as lines for a terminal."""

import re
from typing import Any

import msgspec
import pandas as pd

from mpcn.api import Model
from mpcn.data import SIDES, summary
from mpcn.data.review import Review
from mpcn.data.summary import DataReport
from mpcn.explain.output import Output
from mpcn.explain.recommender import Recommendation
from mpcn.interest import report
from mpcn.interest.report import Forecast
from mpcn.interest.similar import Similar
from mpcn.intervals import answers
from mpcn.report import tables
from mpcn.report.records import Versus
from mpcn.themes import records
from mpcn.themes.records import Themes
from mpcn.wording import counted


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
    warnings = [f"Warning: {warning}" for warning in summary.warnings(report)]
    return _sections(*map(_table, (summary.facts(report), summary.dropped(report), histogram)), warnings)


def errors(model: Model) -> list[str]:
    pairs = counted(model.report.pairs, f"{model.report.part} pair")
    return [f"Errors on {pairs} ({model.data.split.kind} split):", *_table(tables.errors(model.report))]


def groups(model: Model, found: pd.DataFrame) -> list[str]:
    if found.empty:
        return [found.attrs["verdict"]]
    rows = tables.groups([model.groups.of("All pairs"), *found.to_dict("records")])
    heading = f"{model.groups.facets.titles[found.attrs['by']]}, on the {model.report.part} pairs:"
    return _sections([heading, *_table(rows)], [found.attrs["verdict"], tables.CHANCE_NOTE])


def _forecast(found: Forecast) -> list[str]:
    return [report.forecast_heading(found) + ":", *_table(report.table(found))]


def backtest(found: dict[str, Any]) -> list[str]:
    overall = msgspec.convert({name: found[name] for name in Forecast.__struct_fields__}, Forecast)
    best = max(overall.baselines, key=overall.ndcg.__getitem__)
    periods = [
        {"From": one["start"], "To": one["end"], "Users": f"{one['users']:,}"}
        | {report.RANKERS[name]: f"{one['ndcg'][name]:.4f}" for name in ("model", best)}
        for one in found["periods"]
    ]
    return _sections(_forecast(overall), _table(periods), [found["fitted"]])


def ranking(model: Model, whole: bool = False) -> list[str]:
    """The forecast; and the per-user split, if there is no forecast or the `whole` is wanted."""
    if not model.list_report:
        return []
    ahead = model.list_report.forecast
    found = model.list_report.ranking
    sections = [model.notes]
    if ahead:
        sections.append(_forecast(ahead))
        if whole:
            sections.append(_table(report.table(ahead, report.CHANGES)))
    if whole or not ahead:
        heading = report.heading(found, model.report.part) + ":"
        sections.append([heading, *_table(report.table(found)), *report.remarks(found)])
    if whole:
        sections.append(_table(report.table(found, report.CHANGES)))
    return _sections(*sections)


def trained(model: Model) -> list[str]:
    return _sections(errors(model), ranking(model), verdict(model), [model.kind])


def verdict(model: Model) -> list[str]:
    sections = []
    for output, found in model.verdicts.items():
        heading = f"{'Rating' if output == 'rating' else 'Lists'}. {found.headline}"
        sections.append([heading, *(f"- {one.question} {one.text}" for one in answers(found).values())])
    return _sections(*sections)


def model_report(model: Model, competitors: list[Versus]) -> list[str]:
    details = (tables.ranges, tables.replaced_pointers, tables.erasure, tables.relevance, tables.habits, tables.planted)
    return _sections(
        [model.kind, *model.changes.notes],
        verdict(model),
        ranking(model, whole=True),
        errors(model),
        *(_table(rows(model.report)) for rows in details),
        _table(tables.comparisons(competitors)),
        [*tables.problems(competitors), *(f"{one.name}: {one.kind}" for one in competitors if one.kind)],
    )


def _output(found: Output) -> list[str]:
    about = found.about
    figures = {about.title: about.written(found.score)} | found.figures
    heading = [". ".join(f"{name}: {value}" for name, value in figures.items()) + ".", found.summary, *found.notes]
    rows = [{about.unit.title(): f"{row.value:+z.3f}", "Contribution": row.label} for row in found.contributions]
    pointers = []
    for number, pointer in enumerate(found.pointers, 1):
        reviews = [(side.title(), one) for side, one in zip(SIDES, pointer.reviews, strict=True) if one]
        pointers.append([f"Pointer {number}", *(f"  {side}'s side ({one.label}): {one.text}" for side, one in reviews)])
    return _sections([found.reason], list(filter(None, heading)), _table(rows), *pointers)


def explanation(outputs: list[Output], caveats: tuple[str, ...]) -> list[str]:
    return _sections(*map(_output, outputs), list(caveats))


def _details(one: Recommendation) -> list[str]:
    found = {name: getattr(one, name) for name in ("because", "because_item", "terms", "quote", "quote_rating")}
    return [
        f"   {name}: {'; '.join(value) if isinstance(value, list) else value}" for name, value in found.items() if value
    ]


def attention(found: Any) -> list[str]:
    return _sections(_table(tables.methods(found)), [found.attrs["verdict"]])


def similar(found: list[Similar]) -> list[str]:
    rows = [
        {"Item": one.item, "Title": one.title, "Score": f"{one.score:.3f}", "Shared words": ", ".join(one.terms)}
        for one in found
    ]
    return _table(rows) or ["No other item that fits the limits shares a distinctive word with this one."]


def recommendations(model: Model, found: list[Recommendation], by: str | None, details: bool) -> list[str]:
    if not found:
        return ["There is nothing to list: no item is left that this user has not reviewed and that fits the limits."]
    order = model.orders[by or next(iter(model.orders))]
    entries = []
    for rank, one in enumerate(found, 1):
        score = f"{one.by} {order.about.written(one.score)} · " if order.about.unit != "stars" else ""
        heading = f"{rank}. {one.title} [{one.item}]  {score}predicted {one.rating:.2f}★"
        entries.append([heading, f"   {one.reason}", *_details(one) * details])
    return _sections([f"{order.order} {model.headline(order.about.name)}"], *entries)


def _quote(text: str, source: Review) -> str:
    return f"     “{text}” ({source.label}, rated {source.rating:g})"


def lines(found: Themes) -> list[str]:
    written = [found.name + (f" [{found.id}]" if found.id != found.name else ""), found.summary]
    for title, themes in records.lists(found).items():
        written += ["", title] if themes else []
        for rank, theme in enumerate(themes, 1):
            written += [
                f"  {rank}. {theme.name}: {records.tally(theme, found)}",
                f"     Rating gap: {records.gap(theme)}. Effect on the prediction: {records.in_the_model(theme)}.",
                *map(_quote, theme.quotes, theme.sources),
            ]
    if found.topics:
        written += ["", f"Most written about: {records.topics(found.topics)}"]
    if found.unsorted:
        written += ["", "The latest reviews", *(_quote(source.text, source) for source in found.unsorted)]
    return written + (["", records.COUNTS, records.GAP, records.MODEL] if found.praised or found.criticised else [])
