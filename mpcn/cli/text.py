"""Reports and explanations as lines for a terminal."""

import re
from typing import TYPE_CHECKING

from mpcn.data import describe
from mpcn.data.records import DataReport
from mpcn.data.sides import SIDES
from mpcn.report import tables
from mpcn.report.records import (
    Comparison,
)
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


def verdict(model: "Model") -> list[str]:
    found = model.report.verdict
    return [found.headline, *(f"- {one.question} {one.text}" for one in found.answers)]


def model_report(model: "Model", against: Comparison | None) -> list[str]:
    details = (tables.replaced_pointers, tables.erasure, tables.relevance, tables.habits, tables.planted)
    compared = [tables.comparison(against)] if against else []
    return _sections(verdict(model), errors(model), *(_table(rows(model.report)) for rows in details), compared)


def explanation(found: "Explanation") -> list[str]:
    truth = f" True rating: {found.true_rating:g} ({found.part})." if found.part else ""
    heading = [found.summary, f"Bias baseline: {found.baseline:.2f}.{truth}", *found.notes, *found.caveats]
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
    return _sections(heading, _table(rows), *pointers)


def recommendations(found: "list[Recommendation]") -> list[str]:
    entries = [
        [
            f"{rank}. {one.title} [{one.item}]",
            f"   {one.summary}",
            *(
                f"   {side.title()}'s side: {quote}"
                for side, quote in zip(SIDES, (one.user_quote, one.item_quote), strict=True)
                if quote
            ),
        ]
        for rank, one in enumerate(found, 1)
    ]
    return _sections(*entries) or ["This user has reviewed every item."]
