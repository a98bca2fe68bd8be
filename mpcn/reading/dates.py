"""Dates as people write them, to seconds since the epoch. A time with no zone is taken as UTC."""

import re
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

import numpy as np
import pandas as pd
from dateutil import parser

from mpcn.errors import MPCNError
from mpcn.reading.texts import shorten

_DAY = 86_400
_CALENDAR_START = pd.Timestamp("1900-01-02").timestamp()
_MODERN = pd.Timestamp("1975").timestamp()
_CALENDAR_END = pd.Timestamp("9999").timestamp()
_ABSENT = ["", "-", "--", "—", "?", "na", "n/a", "#n/a", "nan", "nat", "none", "null", "\\n", "unknown"]
_ZONE_HOURS = {"z": 0, "utc": 0, "gmt": 0, "cet": 1, "cest": 2, "est": -5, "edt": -4, "pst": -8, "pdt": -7}
_CLOCK = re.compile(
    r"(?:(?<=\d)t|\bat\s+|(?<![\d:+]))(?P<hour>[01]?\d|2[0-4]):(?P<minute>[0-5]\d)(?::(?P<second>\d\d[.,]?\d*))?"
    rf"\s*(?:(?P<half>[ap])\.?m\b\.?)?\s*(?:(?P<zone>{'|'.join(_ZONE_HOURS)})\b)?"
    r"\s*(?:(?P<sign>[+-])(?P<hours>\d\d?):?(?P<minutes>\d\d)?(?!\d))?"
)
_LAYOUTS = {"dmy": "%d/%m/%Y", "mdy": "%m/%d/%Y", "ymd": "%Y/%m/%d"}  # In lower case, they take a year of two digits.
_THREE_NUMBERS = {
    r"^(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?(\d{1,4}) ?[-/. ] ?(\d\d?) ?[-/. ] ?(\d{1,4})\.?$": r"\1/\2/\3",
    r"^(\d{4}) ?[年년] ?(\d\d?) ?[月월] ?(\d\d?) ?[日일]$": r"\1/\2/\3",
    r"^(\d\d) (\d\d?), (\d{4})$": r"\3/\1/\2",  # Amazon's "02 28, 2014" is always month first.
}
# MySQL, .NET and Excel write these for no date.
_BLANK_DATE = r"(?:0+[-/.]0+[-/.]0+|0001-01-01|0?1[-/.]0?1[-/.]0001|(?:1/0|00[/.]01)[/.]1900)(?:[ T].*)?|00:00:00"
OUT_OF_RANGE = "out of range"  # stands in a cell for a stored date that Python's calendar does not reach
_BEYOND_CALENDAR = rf"{OUT_OF_RANGE}|[+-]?infinity|(?:\+?[0-9]{{5,}}|-[0-9]+)-[0-9]{{2}}-[0-9]{{2}}(?:[ T].*)?"
_NO_DATES = "or ignore the dates with --time-col none"
_TOLERATED_SHARE = 0.01  # More unreadable dates than this are an unknown spelling, and not a few slips.


def parse_dates(cells: pd.Series, order: str | None, inferred: dict[str, Any], warnings: list[str]) -> np.ndarray:
    """Seconds for each cell, or NaN. `inferred` gets the order of day and month, if it had to be worked out."""
    codes, distinct = pd.factorize(cells)
    texts = pd.Series(distinct, dtype="str").str.strip().str.removeprefix("'")

    def example(at: int) -> str:
        return f"{shorten(texts[at])!r} in row {cells.index[np.argmax(codes == at)]:,}"

    seconds = pd.Series(np.nan, index=texts.index)
    present = ~texts.str.lower().isin(_ABSENT)
    numeric = texts.str.fullmatch(r"-?[0-9]+([.,][0-9]+)?")
    seconds[numeric] = _from_numbers(texts[numeric].str.replace(",", ".").astype("float64").to_numpy())
    iso = texts.str.match(r"[0-9]{4}-[0-9]{2}-[0-9]{2}|[0-9]{8}T")
    seconds[iso] = _from_format(texts[iso], "ISO8601")
    blank = texts.str.fullmatch(_BLANK_DATE) | texts.str.fullmatch(_BEYOND_CALENDAR)
    # A million moments fall on a few thousand days, so each day is parsed once, apart from its time.
    written = texts[present & ~numeric & ~blank & seconds.isna()]
    parts = pd.DataFrame(map(_split_clock, written.tolist()), written.index, ["day", "clock"])
    days = parts["day"].drop_duplicates().astype("str")
    numbers = days.str.normalize("NFKC").replace(_THREE_NUMBERS, regex=True)
    readings = pd.DataFrame({way: _from_format(numbers, layout) for way, layout in _LAYOUTS.items()})
    readings = readings.fillna({way: _from_format(numbers, layout.lower()) for way, layout in _LAYOUTS.items()})
    unordered = numbers.str.fullmatch(r"\d\d?/\d\d?/\d{1,4}")
    if unordered.any() and not order:
        inferred["date_order"] = _infer_order(readings[unordered], example)
    midnights = readings[order or inferred.get("date_order", "ymd")].where(unordered, readings["ymd"])
    midnights = midnights.fillna(days[midnights.isna()].map(_spelled).astype("float64"))
    seconds[written.index] = (parts["day"].map(midnights.set_axis(days)) + parts["clock"]).astype("float64")

    blank |= _placeholders(seconds.mask(blank), texts.str.fullmatch(r"(?:0+|-[0-9]+)(?:[.,]0+)?"))
    unreadable = present & ~blank & seconds.isna()
    ahead = in_the_future(seconds) & ~blank
    count = unreadable.to_numpy()[codes].sum()
    if count > _TOLERATED_SHARE * len(cells):
        raise MPCNError(
            f"{example(unreadable.idxmax())} is not a date ({count:,} of {len(cells):,} are not). Write dates like "
            f"2024-01-31, name another --time-col, {_NO_DATES}." + (f" --date-order is {order} here." if order else "")
        )
    kinds = {"that are a code for 'no date'": blank, "that could not be read": unreadable, "in the future": ahead}
    for kind, which in kinds.items():
        rows = cells.index[which.to_numpy()[codes]]
        if len(rows):
            warnings.append(f"Dates {kind}: {len(rows):,}, first in row {rows[0]:,}. Those reviews are kept undated.")
    return seconds.mask(blank | ahead).to_numpy()[codes]


def in_the_future(seconds: Any) -> Any:
    """Two days are allowed for, since the writer's time zone may be ahead of ours."""
    return seconds > time.time() + 2 * _DAY


def holds_dates(cells: pd.Series) -> bool:
    """Whether a column has written dates, or Unix times since 2001. Other numbers could be anything."""
    cells = cells[cells.str.strip().ne("")].head(50)
    shaped = cells.str.fullmatch(r"\s*(?:1\d{9}(?:\d{3})?|(?=.*\d\D+\d+\D+\d|.*\b\d{4}$).{6,45})\s*")
    for order in _LAYOUTS if len(cells) and shaped.all() else ():
        with suppress(MPCNError):
            return bool(np.mean(parse_dates(cells, order, {}, []) > _MODERN) > 0.9)
    return False


def _placeholders(seconds: pd.Series, not_positive: pd.Series) -> pd.Series:
    """A timestamp of 0 or -1, also once written out in some time zone, and the ends of a database's calendar."""
    odd = not_positive | seconds.abs().lt(_DAY) | ~seconds.fillna(_MODERN).between(_CALENDAR_START, _CALENDAR_END)
    others = seconds[~odd].dropna()
    # Where time is a count from 0, or the reviews are that old, these are dates like the others.
    is_modern = others.quantile(0.01, interpolation="lower") > _MODERN
    is_constant = others.empty and seconds.clip(lower=0).nunique() <= 1
    return odd if is_modern or is_constant else not_positive & seconds.isna()


def _from_format(texts: pd.Series, layout: str) -> pd.Series:
    stamps = pd.to_datetime(texts, format=layout, utc=True, errors="coerce").dt.as_unit("us")
    return (stamps - pd.Timestamp("1970-01-01", tz="UTC")).dt.total_seconds()


def _from_numbers(numbers: np.ndarray) -> np.ndarray:
    """Unix time in any unit, unless the whole column lies where years, spreadsheet days or 20240131 do."""
    positive = numbers[numbers > 0]
    low, high = (positive.min(), positive.max()) if len(positive) else (0, 0)
    if low >= 10_000 and high < 80_000:  # A spreadsheet counts 1970-01-01 as day 25,569.
        return np.where(numbers > 0, np.round((numbers - 25_569) * _DAY), np.nan)
    for scale, layout in ((1, "%Y"), (1e4, "%Y%m%d"), (1e10, "%Y%m%d%H%M%S")):
        if low >= 1900 * scale and high < 2100 * scale:
            return _from_format(pd.Series([f"{number:.0f}" for number in numbers], dtype="str"), layout).to_numpy()
    if low >= 1e6 and high < 32e6:
        return np.full(len(numbers), np.nan)  # These are like 31012024, and surely no moments in 1970.
    seconds = numbers / 1000.0 ** np.digitize(np.abs(numbers), [1e11, 1e14, 1e17])
    return np.where(np.abs(seconds) < 1e10, seconds, np.nan)


def _split_clock(text: str) -> tuple[str, float]:
    """The text without its time of day, and that time in seconds after midnight UTC."""
    # dateutil, which pandas also calls, reads GMT+0200 as two hours west and drops a zone that it does not know.
    text = " ".join(text[:200].lower().split())
    clock = _CLOCK.search(text)
    if not clock:
        return text, 0.0
    hour = int(clock["hour"])
    minute = int(clock["minute"])
    if clock["half"]:
        hour = hour % 12 + 12 * (clock["half"] == "p")
    offset = _ZONE_HOURS.get(clock["zone"], 0) * 60
    if clock["sign"]:
        offset = (int(clock["hours"]) * 60 + int(clock["minutes"] or 0)) * (1 if clock["sign"] == "+" else -1)
    seconds = (hour * 60 + minute - offset) * 60 + float((clock["second"] or "0").replace(",", "."))
    rest = re.sub(r"\([a-z ]+\)", "", f"{text[: clock.start()]} {text[clock.end() :]}")  # JavaScript names the zone.
    return rest.strip(" ,"), seconds


def _infer_order(readings: pd.DataFrame, example: Callable[[int], str]) -> str:
    """The one order of day, month and year that fits the whole column. pandas would guess it from the first date."""
    readings = readings.dropna(how="all")  # A slip that fits no order is no evidence against one.
    if readings["ymd"].isna().mean() <= _TOLERATED_SHARE:
        readings = readings.dropna(subset="ymd")  # Nor is a stray 31/01/2024 among hundreds like 24-01-15.
    # Read with the year first, 28/02/14 may lie in the future, which rules that order out.
    if not readings["ymd"].le(time.time()).all():
        readings = readings.drop(columns="ymd")
    fits = readings.notna()
    best = fits.sum().idxmax()
    for order in readings:
        only_here = fits[best] & ~fits[order]
        only_there = fits[order] & ~fits[best]
        if only_there.any():
            raise MPCNError(
                f"The dates mix day-first and month-first: {example(only_here.idxmax())} and "
                f"{example(only_there.idxmax())}. Write them one way, {_NO_DATES}."
            )
        differs = fits[best] & readings[best].ne(readings[order])
        if differs.any() and not only_here.any():
            one, other = pd.to_datetime(readings.loc[differs.idxmax(), [best, order]], unit="s")
            raise MPCNError(
                f"The date {example(differs.idxmax())} could be {one.day} {one:%B %Y} or {other.day} {other:%B %Y}. "
                f"Choose with --date-order {best} or --date-order {order}."
            )
    return best


def _spelled(day: str) -> float:
    """A day that spells its month, or a year and a month."""
    day = day.rpartition(" on ")[2]  # "Reviewed in Canada on March 5, 2020"
    if len(day) < 60 and ":" not in day and (re.search("[a-z]{3}", day) or re.fullmatch(r"\d{4}\D\d\d?", day)):
        with suppress(ValueError, OverflowError):
            # dateutil fills in what is missing, so a year that comes back unchanged was never there.
            date = parser.parse(day, default=datetime(4, 1, 1), ignoretz=True)
            if date.year > 1000:
                return datetime(date.year, date.month, date.day, tzinfo=UTC).timestamp()
    return np.nan
