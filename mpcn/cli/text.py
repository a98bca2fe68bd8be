"""Reports and explanations as lines for a terminal."""

import re
from typing import TYPE_CHECKING

from mpcn.data import describe
from mpcn.data.records import DataReport
from mpcn.data.sides import SIDES
from mpcn.report import ranking_tables, tables
from mpcn.report.records import Comparison, Versus
from mpcn.wording import counted

if TYPE_CHECKING:
    from mpcn.api import Explanation, Model, Output, Recommendation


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


def ranking(model: "Model") -> list[str]:
    if not (found := model.report.ranking):
        return []
    heading = ranking_tables.heading(found, model.report.part) + ":"
    return [heading, *_table(ranking_tables.baselines(found)), *ranking_tables.remarks(found), ""]


def verdict(model: "Model") -> list[str]:
    return _sections(
        *(
            [f"{output.title()}. {found.headline}", *(f"- {one.question} {one.text}" for one in found.answers)]
            for output, found in model.report.verdicts.items()
        )
    )


def model_report(model: "Model", against: Comparison | None, competitors: list[Versus]) -> list[str]:
    details = (tables.ranges, tables.replaced_pointers, tables.erasure, tables.relevance, tables.habits, tables.planted)
    compared = [tables.comparison(against)] if against else []
    ranked = model.report.ranking
    changes = _table(ranking_tables.changes(ranked)) if ranked else []
    return _sections(
        model.changes.notes,
        verdict(model),
        ranking(model)[:-1],
        changes,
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


def recommendations(model: "Model", found: "list[Recommendation]") -> list[str]:
    if not found:
        return ["There is nothing to list: this user has reviewed every item."]
    about = model.about[found[0].by]
    entries = [
        [f"{rank}. {one.title} [{one.item}]  {about.listed(one.score, one.rating)}", f"   {one.reason}"]
        for rank, one in enumerate(found, 1)
    ]
    return _sections([f"{about.order} {model.report.headline(about.name)}"], *entries)
