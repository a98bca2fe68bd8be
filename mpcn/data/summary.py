"""What was read, dropped, split and cut: as a record, and as labelled rows for the terminal and the page."""

from typing import Any

from mpcn.records import Record
from mpcn.wording import counted, listed, percent


class Spread(Record):
    min: int
    median: float
    mean: float
    max: int


class Bar(Record):
    rating: float
    count: int


class SplitReport(Record):
    kind: str
    notes: list[str]
    fingerprint: str
    sizes: dict[str, int]  # by part


class TokenLimit(Record):
    max_tokens: int
    median_tokens: float
    reviews_cut: float
    tokens_cut: float


class CatalogueReport(Record):
    columns: dict[str, str | None]  # by role
    matched: int  # items that were known without it
    added: int
    left_out: int
    joined: int  # rows whose id an earlier row has
    not_for_sale: int = 0  # withdrawn by their status
    lacking: int = 0  # in an update: the items that it withdraws if it is whole
    costs: tuple[str, ...] = ()  # the columns that were left out

    @property
    def summary(self) -> str:
        roles = ", ".join(f"{role} = {name or 'none'}" for role, name in self.columns.items())
        parts = [
            roles,
            f"{counted(self.matched, 'item')} matched, {self.added:,} added by their description, "
            f"{self.left_out:,} left out of lists",
        ]
        if self.joined:
            parts.append(f"{counted(self.joined, 'row')} joined to an earlier one with the same id")
        if self.not_for_sale:
            parts.append(f"{counted(self.not_for_sale, 'item')} withdrawn as a draft, archived or unpublished")
        if self.lacking:
            parts.append(f"it lacks {counted(self.lacking, 'item')} of the model")
        if self.costs:
            parts.append(f"left out as costs: {listed(list(map(repr, self.costs)))}")
        return "; ".join(parts)


class DataReport(Record):
    rows_read: int
    rows_kept: int
    users: int
    items: int
    dropped: dict[str, int]  # by reason
    dropped_examples: dict[str, list[int]]  # the first few row numbers, by reason
    columns: dict[str, str | None]  # by role
    repeated_pairs: int
    repeated_texts: int
    empty_texts: int
    reviews_per_user: Spread
    reviews_per_item: Spread
    rating_histogram: list[Bar]
    has_dates: bool
    warnings: list[str]
    split: SplitReport
    token_limit: TokenLimit
    reading: dict[str, Any] = {}  # noqa: RUF012 (msgspec copies it)
    catalogue: CatalogueReport | None = None


def _spread(counts: Spread) -> str:
    return f"least {counts.min:,}, median {counts.median:,g}, mean {counts.mean:,.1f}, most {counts.max:,}"


def facts(report: DataReport) -> list[dict[str, str]]:
    split = report.split
    limit = report.token_limit

    found = {
        "Columns": ", ".join(f"{role} = {name}" for role, name in report.columns.items() if name),
        "Rows": f"{report.rows_read:,} read, {report.rows_kept:,} kept",
        "Users and items": f"{counted(report.users, 'user')}, {counted(report.items, 'item')}",
        "Catalogue": report.catalogue.summary if report.catalogue else "",
        "Repeated": f"{counted(report.repeated_pairs, 'pair')}, {counted(report.repeated_texts, 'text')}",
        "Without text": counted(report.empty_texts, "review") + (", kept for the stars" if report.empty_texts else ""),
        "Reviews per user": _spread(report.reviews_per_user),
        "Reviews per item": _spread(report.reviews_per_item),
        "Token limit": f"{limit.max_tokens}, which cuts {percent(limit.reviews_cut)} of reviews and "
        f"{percent(limit.tokens_cut)} of all text",
        "Split": split.kind + ": " + ", ".join(f"{size:,} {part}" for part, size in split.sizes.items()),
    }
    return [{"Data": name, "Found": value} for name, value in found.items() if value]


def dropped(report: DataReport) -> list[dict[str, str]]:
    examples = {reason: "; ".join(f"row {row:,}" for row in rows) for reason, rows in report.dropped_examples.items()}
    return [
        {"Dropped because": reason, "Rows": f"{count:,}", "Examples": examples[reason]}
        for reason, count in report.dropped.items()
    ]


def warnings(report: DataReport) -> list[str]:
    return report.warnings + report.split.notes


def notes(report: DataReport) -> list[str]:
    """The least that a person should hear before training starts."""
    reasons = "; ".join(f"{reason}: {count:,}" for reason, count in report.dropped.items())
    kept = f"Kept {report.rows_kept:,} of {report.rows_read:,} rows ({reasons})."
    taken = [f"Catalogue: {report.catalogue.summary}."] if report.catalogue else []
    return ([kept] if reasons else []) + taken + warnings(report)
