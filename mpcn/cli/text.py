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
    from mpcn.api import Explanation, Model
    from mpcn.explain.recommend import Recommendation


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
    verdicts = {"Rating": model.report.verdict, "Interest": model.report.interest_verdict}
    return _sections(
        *(
            [f"{output}. {found.headline}", *(f"- {one.question} {one.text}" for one in found.answers)]
            for output, found in verdicts.items()
            if found
        )
    )


def model_report(model: "Model", against: Comparison | None, rivals: list[Versus]) -> list[str]:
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
        _table(tables.comparisons(rivals)),
        tables.problems(rivals),
        compared,
    )


def explanation(found: "Explanation") -> list[str]:
    truth = f" True rating: {found.true_rating:g} ({found.part})." if found.part else ""
    heading = [
        found.summary,
        f"80% range: {found.range[0]:.1f} to {found.range[1]:.1f}. Bias baseline: {found.baseline:.2f}.{truth}",
        *found.notes,
        *found.caveats,
    ]
    rows = [{"Stars": f"{row.stars:+z.3f}", "Contribution": row.label} for row in found.contributions]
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
    return _sections([found.reason], heading, _table(rows), *pointers, *_interest(found))


def _interest(found: "Explanation") -> list[list[str]]:
    if not (interest := found.interest):
        return []
    rows = [
        {"Points": f"{part.value:+z.3f}", "Contribution to interest": part.label} for part in interest.contributions
    ]
    return [[f"Interest: {interest.score:+z.2f} points, where an average item has 0.", interest.reason], _table(rows)]


def recommendations(model: "Model", found: "list[Recommendation]") -> list[str]:
    if not found:
        return ["There is nothing to list: this user has reviewed every item."]
    by_interest, verdict = found[0].by == "interest", model.report.verdict_on(found[0].by)
    heading = [f"Ordered by {'interest' if by_interest else 'predicted rating'}. {verdict.headline}"]
    entries = [
        [
            f"{rank}. {one.title} [{one.item}]  {f'interest {one.score:+z.2f}, ' * by_interest}rating {one.rating:.2f}",
            f"   {one.reason}",
        ]
        for rank, one in enumerate(found, 1)
    ]
    return _sections(heading, *entries)
