"""Reports and explanations as lines for a terminal."""

import re
from typing import Any

from mpcn.data import describe
from mpcn.report import tables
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


def data_report(report: dict[str, Any]) -> list[str]:
    most = max(bar["count"] for bar in report["rating_histogram"])
    histogram = [
        {"Rating": f"{bar['rating']:g}", "Reviews": f"{bar['count']:,}", "": "#" * round(40 * bar["count"] / most)}
        for bar in report["rating_histogram"]
    ]
    warnings = [f"Warning: {warning}" for warning in describe.warnings(report)]
    return _sections(*map(_table, (describe.facts(report), describe.dropped(report), histogram)), warnings)


def errors(report: dict[str, Any]) -> list[str]:
    heading = f"Errors on {counted(report['pairs'], report['part'] + ' pair')} ({report['split']['kind']} split):"
    return [heading, *_table(tables.errors(report))]


def verdict(report: dict[str, Any]) -> list[str]:
    answers = [f"- {one['question']} {one['text']}" for one in report["verdict"].values() if isinstance(one, dict)]
    return [report["verdict"]["headline"], *answers]


def model_report(report: dict[str, Any]) -> list[str]:
    details = (tables.replaced_pointers, tables.erasure, tables.relevance, tables.habits, tables.planted)
    against = [tables.comparison(report["against"])] if "against" in report else []
    return _sections(verdict(report), errors(report), *(_table(rows(report)) for rows in details), against)


def explanation(data: dict[str, Any]) -> list[str]:
    truth = f" True rating: {data['true_rating']:g} ({data['part']})." if data["part"] else ""
    heading = [data["summary"], f"Bias baseline: {data['baseline']:.2f}.{truth}", *data["notes"]]
    rows = [{"Stars": f"{row['stars']:+z.3f}", "Contribution": row["label"]} for row in data["contributions"]]
    pointers = [
        [
            f"Pointer {number}",
            *(
                f"  {side.title()}'s side ({review['label']}): {review['text']}"
                for side in ("user", "item")
                if (review := pointer[f"{side}_review"])
            ),
        ]
        for number, pointer in enumerate(data["pointers"], 1)
    ]
    return _sections(heading, _table(rows), *pointers)


def recommendations(found: list[dict[str, Any]]) -> list[str]:
    entries = [
        [
            f"{rank}. {one['title']} [{one['item']}]",
            f"   {one['summary']}",
            *(f"   {side.title()}'s side: {one[f'{side}_quote']}" for side in ("user", "item") if one[f"{side}_quote"]),
        ]
        for rank, one in enumerate(found, 1)
    ]
    return _sections(*entries) or ["This user has reviewed every item."]
