"""What a data report holds: what was read, dropped, split and cut."""

from typing import Any

from mpcn.records import Record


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
