"""Dates as people write them, to seconds since the epoch. A time with no zone is taken as UTC."""

import contextlib
import datetime
import math
import re
from collections.abc import Callable

import numpy as np
import pandas as pd
from dateutil import parser

from mpcn.errors import MPCNError
from mpcn.reading.options import DATE_ORDERS
from mpcn.reading.raw import shorten

_DAY = 86_400
_EPOCH = datetime.date(1970, 1, 1)
_SPREADSHEET_EPOCH = 25_569  # 1970-01-01, in days as a spreadsheet counts them
_ABSENT = ["", "-", "--", "—", "?", "na", "n/a", "#n/a", "nan", "nat", "none", "null", "\\n", "unknown"]
_ZONE_HOURS = {"z": 0, "utc": 0, "gmt": 0, "cet": 1, "cest": 2, "est": -5, "edt": -4, "pst": -8, "pdt": -7}
_CLOCK = re.compile(
    r"(?:(?<=\d)t|\bat\s+|(?<![\d:+]))(?P<hour>\d{1,2}):(?P<minute>\d\d)(?::(?P<second>\d\d(?:[.,]\d+)?))?"
    rf"\s*(?:(?P<half>[ap])\.?m\b\.?)?\s*(?:(?P<zone>{'|'.join(_ZONE_HOURS)})\b)?"
    r"\s*(?:(?P<sign>[+-])(?P<hours>\d\d?):?(?P<minutes>\d\d)?(?!\d))?"
)
_THREE_NUMBERS = re.compile(
    r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?(\d{1,4})\s*[-/. ]\s*(\d{1,2})\s*[-/. ]\s*(\d{1,4})\.?"
)
_AMAZON = re.compile(r"(\d\d) (\d{1,2}), (\d{4})")  # "02 28, 2014" is always month first
_NO_DATES = "or ignore the dates with --time-col none"
# Past this share, unreadable dates are a spelling that we do not know, not a few slips.
_TOLERATED_SHARE = 0.01


def parse_dates(cells: pd.Series, order: str | None) -> tuple[np.ndarray, list[str]]:
    """Seconds for each cell (NaN where there is no date), and warnings. The cells are indexed by row number."""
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
    written = present & ~numeric & seconds.isna()
    seconds[written] = _from_writing(texts[written], order, example)

    unreadable = (present & seconds.isna()).to_numpy()
    warnings = []
    if count := int(unreadable[codes].sum()):
        first = example(int(np.argmax(unreadable)))
        if count > _TOLERATED_SHARE * len(cells):
            raise MPCNError(
                f"{first} is not a date ({count:,} of {len(cells):,} are not). Write dates like 2024-01-31, "
                f"name another column with --time-col, {_NO_DATES}."
            )
        warnings.append(f"Dates that could not be read: {count:,}, such as {first}. Those reviews are kept undated.")
    return seconds.to_numpy()[codes], warnings


def _from_format(texts: pd.Series, layout: str) -> np.ndarray:
    stamps = pd.to_datetime(texts, format=layout, utc=True, errors="coerce").dt.tz_localize(None).dt.as_unit("us")
    return np.where(stamps.isna(), np.nan, stamps.to_numpy().astype("int64") / 1e6)


def _from_numbers(numbers: np.ndarray) -> np.ndarray:
    """Unix time in any unit, unless the whole column lies where years, spreadsheet days or 20240131 do."""
    positive = numbers[numbers > 0]
    low, high = (positive.min(), positive.max()) if len(positive) else (0, 0)
    if low >= 10_000 and high < 80_000:
        return np.where(numbers > 0, np.round((numbers - _SPREADSHEET_EPOCH) * _DAY), np.nan)
    for scale, layout in ((1, "%Y"), (1e4, "%Y%m%d"), (1e10, "%Y%m%d%H%M%S")):
        if low >= 1900 * scale and high < 2100 * scale:
            return _from_format(pd.Series([f"{number:.0f}" for number in numbers], dtype="str"), layout)
    if low >= 1e6 and high < 32e6:
        return np.full(len(numbers), np.nan)  # 31012024 or 01312024, surely not a moment in 1970
    size = np.abs(numbers)
    seconds = numbers / np.select([size >= 1e17, size >= 1e14, size >= 1e11], [1e9, 1e6, 1e3], 1)
    return np.where(np.abs(seconds) < 1e10, seconds, np.nan)


def _from_writing(texts: pd.Series, order: str | None, example: Callable[[int], str]) -> np.ndarray:
    # A million moments fall on a few thousand days, so each day is parsed once, apart from its time.
    parts = [_split_clock(" ".join(text[:200].lower().split())) for text in texts.tolist()]
    first_seen: dict[str, int] = {}
    for at, (day, _) in zip(texts.index, parts, strict=True):
        first_seen.setdefault(day, at)
    unordered = {day: at for day, at in first_seen.items() if _needs_order(day)}
    order = order or _infer_order(unordered, example)
    days = {day: _in_order(day, order) if day in unordered else _self_evident(day) for day in first_seen}
    return np.array([days[day] + clock for day, clock in parts], dtype="float64")


def _split_clock(text: str) -> tuple[str, float]:
    """The text without its time of day, and that time in seconds after midnight UTC."""
    clock = _CLOCK.search(text) if ":" in text else None
    if not clock:
        return text, 0.0
    hour, minute = int(clock["hour"]), int(clock["minute"])
    if hour > 24 or minute > 59:
        return text, math.nan
    if clock["half"]:
        hour = hour % 12 + 12 * (clock["half"] == "p")
    offset = _ZONE_HOURS.get(clock["zone"], 0) * 60
    if clock["sign"]:
        offset = (int(clock["hours"]) * 60 + int(clock["minutes"] or 0)) * (1 if clock["sign"] == "+" else -1)
    seconds = (hour * 60 + minute - offset) * 60 + float((clock["second"] or "0").replace(",", "."))
    rest = re.sub(r"\([a-z ]+\)", "", f"{text[: clock.start()]} {text[clock.end() :]}")  # JavaScript names the zone
    return rest.strip(" ,"), seconds


def _three_numbers(day: str) -> tuple[str, ...] | None:
    match = _THREE_NUMBERS.fullmatch(day)
    return match.groups() if match else None


def _needs_order(day: str) -> bool:
    numbers = _three_numbers(day)
    return numbers is not None and len(numbers[0]) <= 2


def _infer_order(days: dict[str, int], example: Callable[[int], str]) -> str:
    """The one order of day, month and year that fits the whole column."""
    readings = {
        order: {day: seconds for day in days if not math.isnan(seconds := _in_order(day, order))}
        for order in DATE_ORDERS
    }
    # 28/02/14 would also fit year first, were reviews written in the future.
    now = datetime.datetime.now(datetime.UTC).timestamp()
    if len(readings["ymd"]) < len(days) or any(seconds > now for seconds in readings["ymd"].values()):
        del readings["ymd"]
    best = max(readings, key=lambda order: len(readings[order]))
    for order, reading in readings.items():
        if only_there := [day for day in reading if day not in readings[best]]:
            only_here = next(day for day in readings[best] if day not in reading)
            raise MPCNError(
                f"The dates mix day-first and month-first: {example(days[only_here])} and "
                f"{example(days[only_there[0]])}. Write them one way, {_NO_DATES}."
            )
        if len(reading) == len(readings[best]) and reading != readings[best]:
            day = next(day for day in reading if reading[day] != readings[best][day])
            one, other = (_EPOCH + datetime.timedelta(seconds=readings[way][day]) for way in (best, order))
            raise MPCNError(
                f"The date {example(days[day])} could be {one.day} {one:%B %Y} or {other.day} {other:%B %Y}. "
                f"Choose with --date-order {best} or --date-order {order}."
            )
    return best


def _in_order(day: str, order: str) -> float:
    parts = dict(zip(order, _three_numbers(day) or (), strict=True))
    if len(parts["y"]) not in (2, 4):
        return math.nan
    year = int(parts["y"])
    if len(parts["y"]) == 2:
        year += 1900 if year >= 69 else 2000
    return _midnight(year, int(parts["m"]), int(parts["d"]))


def _self_evident(day: str) -> float:
    """A day that starts with its year or spells its month."""
    if _three_numbers(day):
        return _in_order(day, "ymd")
    if match := _AMAZON.fullmatch(day):
        return _midnight(int(match[3]), int(match[1]), int(match[2]))
    if match := re.fullmatch(r"(\d{4}) ?[年년] ?(\d\d?) ?[月월] ?(\d\d?) ?[日일]", day):
        return _midnight(*map(int, match.groups()))
    day = day.rpartition(" on ")[2]  # "Reviewed in Canada on March 5, 2020"
    if len(day) < 60 and ":" not in day and (re.search("[a-z]{3}", day) or re.fullmatch(r"\d{4}\D\d\d?", day)):
        with contextlib.suppress(ValueError, OverflowError):
            # dateutil fills in what is missing, so a year that comes back unchanged was never there.
            date = parser.parse(day, default=datetime.datetime(4, 1, 1), ignoretz=True)
            if date.year > 1000:
                return _midnight(date.year, date.month, date.day)
    return math.nan


def _midnight(year: int, month: int, day: int) -> float:
    try:
        return float((datetime.date(year, month, day) - _EPOCH).days * _DAY)
    except ValueError:
        return math.nan
