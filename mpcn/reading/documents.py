"""The records of one JSON document, read a piece at a time. json.load would hold the whole text and every record."""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import IO, Any

import pandas as pd

from mpcn.errors import MPCNError
from mpcn.reading import limits

DECODER = json.JSONDecoder(strict=False)  # This allows a real tab inside a text.
_NEXT_MARK = re.compile(r"[^\s,\ufeff]")
_REST_OF_NUMBER = re.compile(r"[.eE+-]*\Z")
_BLOCK = 1024**2  # characters


class _TooLong(MPCNError):
    """A value cannot be held at once."""


class _Cursor:
    """A place in the text. Each method reads on from there."""

    def __init__(self, text: IO[str]) -> None:
        text.seek(0)
        self._text = text
        self._buffer = ""
        self._at = 0
        self._line = 1  # where the buffer starts

    def _read_more(self) -> bool:
        held = len(self._buffer) - self._at
        room = limits.MAX_JSON_VALUE_CHARS + 1 - held
        if room <= 0:
            raise _TooLong(
                f"The JSON cannot be read: the value at line {self._line_at(self._at):,} is broken, or longer than the "
                f"limit of {limits.MAX_JSON_VALUE_CHARS:,} characters. Mend it, or export it again as JSON Lines."
            )
        more = self._text.read(min(max(_BLOCK, held), room))
        if more:
            self._line = self._line_at(self._at)
            self._buffer = self._buffer[self._at :] + more
            self._at = 0
        return bool(more)

    def _line_at(self, place: int) -> int:
        return self._line + self._buffer.count("\n", 0, place)

    def _broken(self, place: int, cause: str) -> MPCNError:
        return MPCNError(
            f"The JSON cannot be read: it is broken or cut short at line {self._line_at(place):,} ({cause}). "
            "Mend it, or export it again as JSON Lines."
        )

    def peek(self) -> str:
        """The next character past any spaces and commas, or "" at the end."""
        while True:
            found = _NEXT_MARK.search(self._buffer, self._at)
            if found:
                self._at = found.start()
                return found[0]
            self._at = len(self._buffer)
            if not self._read_more():
                return ""

    def _take(self, mark: str) -> None:
        if self.peek() != mark:
            raise self._broken(self._at, f"Expecting {mark!r}")
        self._at += 1

    def value(self) -> Any:
        self.peek()
        while True:
            try:
                value, end = DECODER.raw_decode(self._buffer, self._at)
            except json.JSONDecodeError as error:
                if not self._read_more():
                    raise self._broken(error.pos, error.msg) from error
                continue
            except (ValueError, RecursionError) as error:
                raise MPCNError("The JSON is nested too deeply or holds an endless number. Export it again.") from error
            may_go_on = isinstance(value, int | float) and _REST_OF_NUMBER.match(self._buffer, end)
            if not (may_go_on and self._read_more()):
                self._at = end
                return value

    def elements(self) -> Iterator[Any]:
        """Of an array."""
        self._take("[")
        count = 0
        while self.peek() != "]":
            count += 1
            limits.check_shape(count)
            yield self.value()
        self._take("]")

    def keys(self) -> Iterator[str]:
        """Of an object. The caller reads each one's value before asking for the next."""
        self._take("{")
        count = 0
        while self.peek() != "}":
            count += 1
            limits.check_shape(count)
            key = str(self.value())
            self._take(":")
            yield key
        self._take("}")

    def values(self) -> Iterator[Any]:
        """The elements of an array, or values one after another."""
        while self.peek():
            if self.peek() == "[":
                yield from self.elements()
            else:
                yield self.value()


def _part(cursor: _Cursor, outline: bool) -> Any:
    """A value that may be long. In an `outline`, the first record of a list stands in for each of the others."""
    if cursor.peek() == "{":
        return {key: cursor.value() for key in cursor.keys()}  # noqa: SIM118 (not a dict)
    if cursor.peek() != "[":
        return cursor.value()
    elements = cursor.elements()
    first = list(islice(elements, 1))
    if outline and first and isinstance(first[0], dict):
        return first + [first[0] for _ in elements]
    return [*first, *elements]


def _long_object(text: IO[str], outline: bool) -> dict[str, Any]:
    cursor = _Cursor(text)
    document = {key: _part(cursor, outline) for key in cursor.keys()}  # noqa: SIM118
    if cursor.peek():
        raise MPCNError("The JSON holds more after its first object. Save the reviews as one list, or as JSON Lines.")
    return document


def _long_objects_records(text: IO[str], recognises: Callable[[str], bool]) -> Iterator[Any]:
    """One pass finds which list holds the records, and a second hands them on without keeping them."""
    document = _long_object(text, outline=True)
    found = _records_in(document, recognises)
    wanted = next((key for key, part in document.items() if part is found), None)
    del document, found
    if wanted is None:  # laid out by column or by id, so it is needed whole
        yield from _records_in(_long_object(text, outline=False), recognises)
        return
    cursor = _Cursor(text)
    for key in cursor.keys():  # noqa: SIM118
        if key == wanted:
            yield from cursor.elements()
        else:
            _part(cursor, outline=True)


def records(text: IO[str], recognises: Callable[[str], bool]) -> Iterator[Any]:
    """`recognises` says whether a key is the name of a familiar column."""
    cursor = _Cursor(text)
    is_object = cursor.peek() == "{"
    values = cursor.values()
    try:
        top = list(islice(values, 2))
    except _TooLong:
        if not is_object:
            raise
        return _long_objects_records(text, recognises)
    if len(top) == 1 and isinstance(top[0], dict):
        return iter(_records_in(top[0], recognises))
    return chain(top, values)


def _records_in(document: dict[str, Any], recognises: Callable[[str], bool]) -> list[Any]:
    """The records in an API's envelope or one of pandas' layouts. pandas.read_json must be told which it is."""
    parts = list(document.values())
    if isinstance(document.get("columns"), list) and isinstance(document.get("data"), list):
        keys = [str(key) for key in document["columns"]]
        return [dict(zip(keys, row, strict=False)) if isinstance(row, list) else row for row in document["data"]]
    if sum(map(recognises, document)) >= 2 and set(map(type, parts)) in ({dict}, {list}):
        with suppress(ValueError):  # Lists of unequal length are no columns.
            return pd.DataFrame(document, dtype=object).to_dict("records")
    lists = [key for key, part in document.items() if isinstance(part, list) and part and isinstance(part[0], dict)]
    lists = [key for key in lists if key.casefold() == "reviews"] or lists
    if len(lists) > 1:
        raise MPCNError(f"The JSON holds several lists: {', '.join(lists[:20])}. Save the reviews by themselves.")
    if not lists and all(isinstance(part, dict) for part in parts):
        return [{"id": key} | part for key, part in document.items()]
    if parts and all(isinstance(part, str) for part in parts) and not any(map(recognises, document)):
        return [{"id": key, "title": part} for key, part in document.items()]
    return document[lists[0]] if lists else [document]
