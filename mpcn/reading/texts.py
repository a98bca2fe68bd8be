"""Cells, ids, names and review texts, tidied of what scraping and saving add to them and nothing more."""

import datetime
import html
import re
import unicodedata
from collections.abc import Callable, Collection, Iterable, Sequence
from decimal import Decimal
from functools import partial
from html.entities import html5
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import regex

from mpcn.errors import MPCNError
from mpcn.reading import limits

# Rows wait as Python objects only until this many can be packed into Arrow, which keeps memory near the text's size.
BATCH_ROWS = 2_000
# This is what a spreadsheet would run. A signed number, such as the id -7, is no formula.
FORMULA = re.compile(r"^(?![+-]\d+(?:\.\d+)?\Z)(?=[\t\r]|'*\s*[=+\-@＝＋－＠])")
# Programs write these for a missing value. "Nan" and "NA" are names.
NO_VALUE = r"nan|NaN|NAN|(?i:n/a|null|none|<na>|\\n|\[deleted\]|#(?:n/a|div/0!|value!|ref!|name\?|num!|null!))"
_INVISIBLE_EDGES = re.compile(r"^[\s\u200b\u200e\u200f\ufeff]+|[\s\u200b\u200e\u200f\ufeff]+$")
# html.parser would take "a <b and c> d" or "<sigh>" for a tag, so only the tags that sites put in reviews are named.
_ATTRIBUTES = r"""(?:\s+[\w:-]+=(?:"[^"<>]*"|'[^'<>]*'|[^\s"'<>]+))*\s*/?>"""
_BREAK = re.compile(
    rf"</?(?:br|p|div|ul|ol|li|blockquote|h[1-6]|hr|pre|center|table|thead|tbody|tr|td|th){_ATTRIBUTES}", re.IGNORECASE
)
_INLINE = re.compile(rf"</?(?:a|b|i|u|em|strong|span|font|input|sup|sub|small){_ATTRIBUTES}", re.IGNORECASE)
_BB_INLINE = ("b", "i", "u", "s", "url", "color", "size", "strike", "spoiler", "noparse", "img")
_BB_NAMES = "|".join((*_BB_INLINE, r"h\d", "o?list", r"\*", "quote", "code", "hr", "table", "t[rdh]"))
_BB_TAG = re.compile(rf"\[/?({_BB_NAMES})(?:=[^\[\]\n]*)?\]", re.IGNORECASE)
_ENTITY = re.compile(r"&(?:amp;)*((#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6});|[A-Za-z][A-Za-z0-9]{1,31};)")
_TAG_IN_NAME = re.compile(r"(?i)</?(?:a|b|i|u|p|br|em|strong|span|div|font|img|h\d|sup|li|ul)\b[^<>]*(?:>|$)")
# Some Amazon 2018 titles are the script of the page that they were taken from.
_SCRIPT = re.compile(r"<script|<style|\bvar \w+ ?=|\.getTime\(\)")
_AMOUNT = regex.compile(
    r"(?P<minus>[-−])?(?P<before>\p{L}{0,3}\p{Sc} ?|\p{L}{2,3}\.? )?"
    r"(?P<whole>-?(?:[1-9]\d{0,2}(?P<group>[., '’])\d{3}(?:(?P=group)\d{3})*|\d+|(?=\.\d)))"
    r"(?:(?!(?P=group))(?P<mark>[.,])(?P<fraction>\d+(?:e[+-]?\d\d?)?))?(?P<after> ?[\p{L}\p{Sc}%]+\.?)?"
)


def cell_text(value: Any) -> str:
    """A typed value as it would be written in a CSV file."""
    if isinstance(value, str):
        return value
    if value is None or value is pd.NA or value is pd.NaT:
        return ""
    if isinstance(value, float | np.floating):
        # Spreadsheets, and pandas columns with a gap, hold the id 7 as 7.0.
        return "" if value != value else str(int(value)) if float(value).is_integer() else str(value)
    if isinstance(value, datetime.date):
        return value.isoformat()
    if isinstance(value, list | np.ndarray) and all(isinstance(part, str) for part in value):
        return "\n".join(value)
    return value.decode() if isinstance(value, bytes) else str(value)


def text_array(texts: Sequence[str]) -> Any:
    try:
        return pd.array(texts, dtype="str")
    except UnicodeEncodeError:
        # JSON can hold half an emoji, where an exporter cut a text short. No encoding can.
        return pd.array([text.encode("utf-8", "replace").decode() for text in texts], dtype="str")


def shorten(text: str, length: int = 80) -> str:
    """A value as it is quoted in a message."""
    text = " ".join(text[: length * 4].split())
    return text if len(text) <= length else text[: length - 1] + "…"


def _clean_id(text: str) -> str:
    text = text.strip() if text.isascii() else _INVISIBLE_EDGES.sub("", unicodedata.normalize("NFC", text))
    # Our own CSV files put an apostrophe before what a spreadsheet would run.
    return text[1:] if text[:1] == "'" and FORMULA.match(text[1:]) else text


def other_spelling(id_: str) -> str:
    """pandas writes the id 100 as 100.0 when its column has a gap. Any other id has only one spelling."""
    number = re.fullmatch(r"(-?[0-9]+)(\.0)?", id_)
    return id_ if not number else number[1] if number[2] else f"{id_}.0"


def clean_ids(cells: pd.Series, known: Collection[str] = ()) -> pd.Series:
    """Ids stay text, so 007 is not 7. A whole number is spelled as it is in `known`, or else without ".0"."""
    codes, distinct = pd.factorize(cells)
    ids = pd.Series(map(_clean_id, distinct.tolist()), dtype="str")
    if ids.str.fullmatch(rf"-?[0-9]+(?:\.0)?|{NO_VALUE}|").all():
        ids = ids.str.removesuffix(".0")
    known = set(known)

    def as_known(id_: str) -> str:
        if id_ not in known and other_spelling(id_) in known:
            return other_spelling(id_)
        return id_

    if known:
        ids = ids.map(as_known)
    return pd.Series(ids.astype("str").array.take(codes), index=cells.index)


def clean_id_list(values: Iterable[Any]) -> list[str]:
    """What the reader makes of each of these ids: " ann " is "ann", the number 7.0 is "7", and None is ""."""
    return list(map(_clean_id, text_array([cell_text(value) for value in values]).tolist()))


def names_by_id(ids: pd.Series, names: pd.Series) -> dict[str, str]:
    """The first usable name of each id, as plain text of at most 500 characters."""
    usable: dict[str, str] = {}
    for id_, name in pd.DataFrame({"id": ids, "name": names.str[:2000]}).drop_duplicates().to_numpy().tolist():
        if not usable.get(id_) and not _SCRIPT.search(name):
            usable[id_] = " ".join(_decode_entities(_TAG_IN_NAME.sub(" ", name)).split())[:500]
    return {id_: name for id_, name in usable.items() if name}


def _without_tags(text: str) -> str:
    return _INLINE.sub("", _BREAK.sub("\n", text))


def clean_texts(cells: pd.Series, what: str = "review", untagged: Callable[[str], str] = _without_tags) -> pd.Series:
    """`cells` are indexed by row number, for the message about one that is too long."""
    batches = (cells.iloc[start : start + BATCH_ROWS] for start in range(0, max(len(cells), 1), BATCH_ROWS))
    cleaned = partial(plain_text, untagged=untagged)
    texts = pd.concat(pd.Series(text_array(list(map(cleaned, one.tolist()))), one.index) for one in batches)
    lengths = texts.str.len()
    if lengths.max() > limits.MAX_REVIEW_CHARS:
        raise MPCNError(
            f"The {what} in row {lengths.idxmax():,} has {lengths.max():,} characters, over the limit of "
            f"{limits.MAX_REVIEW_CHARS:,}. Shorten it, or look for an unclosed quote there."
        )
    return texts


def plain_text(text: str, untagged: Callable[[str], str] = _without_tags) -> str:
    """The text without the HTML and BBCode that scraping leaves in it. The result is never shown as HTML."""

    def replacement(tag: re.Match[str]) -> str:
        # Without a closing tag, "[spoiler]" is a word that the author typed.
        return tag[0] if tag[1].lower() not in {*closed, "*", "hr"} else "" if tag[1].lower() in _BB_INLINE else "\n"

    if "<" in text:  # Tags go before entities are decoded, since an escaped tag is one that the author typed.
        text = untagged(text)
    if "[/" in text and (closed := set(re.findall(rf"\[/({_BB_NAMES})\]", text.lower()))):
        text = re.sub(r"\s*\n\s*", "\n", _BB_TAG.sub(replacement, text))
    text = (_decode_entities(text) if "&" in text else text).replace("\r\n", "\n").replace("\r", "\n")
    return unicodedata.normalize("NFC", text.replace("\0", "")).strip()


def _decode_entities(text: str) -> str:
    """Only whole entities, since html.unescape alone turns "Cut&copy" into "Cut©". Amazon escapes some twice."""
    return _ENTITY.sub(lambda one: html.unescape(f"&{one[1]}") if one[2] else html5.get(one[1], f"&{one[1]}"), text)


def folded(text: str) -> str:
    """The same for texts that differ only in case and spacing."""
    text = text.casefold().replace("\n", " ")
    # Splitting into words is the slowest step of reading, and most texts have only single spaces already.
    return text if text.isprintable() and "  " not in text else " ".join(text.split())


class Amount(NamedTuple):
    number: Decimal
    unit: str  # or currency; with the space before it, if it follows the number

    def equals(self, wanted: "Amount") -> bool:
        """A bare 25 finds "25.00 USD". But "10 g" does not find "10 kg", nor does 2 find the size "2XL"."""
        same_unit = self.unit.strip() == wanted.unit.strip() if wanted.unit else not self.unit.isalpha()
        return self.number == wanted.number and same_unit


def decimal_mark(cells: Iterable[str]) -> str | None:
    """That of the first number which shows it, as 12,5 does and 1,250 does not."""
    return next((found["mark"] for found in map(_AMOUNT.fullmatch, cells) if found and found["mark"]), None)


def amount(value: Any, mark: str | None = None) -> Amount | None:
    """A number as a shop writes it: 12,5, "25.00 USD" or "$1,299". With no `mark`, 1.250 is a fraction unless money."""
    found = _AMOUNT.fullmatch(folded(unicodedata.normalize("NFKC", cell_text(value))).strip())
    if not found:
        return None
    whole = found["whole"]
    fraction = found["fraction"]
    unit = (found["before"] or "") + (found["after"] or "")
    mark = "." if not isinstance(value, str) or not (mark or regex.search(r"\p{Sc}", unit)) else mark
    if mark and not fraction and whole.count(mark) == 1:
        whole, fraction = whole.split(mark)
    digits = re.sub(r"[^\d-]", "", whole) + "." + (fraction or "0")
    return Amount(-Decimal(digits) if found["minus"] else Decimal(digits), unit)
