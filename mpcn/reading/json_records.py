"""JSON Lines, a JSON array, an object around an array, and the Python literals of the older public data sets."""

import ast
import json
import re
import warnings
from collections.abc import Iterator
from itertools import chain, islice
from typing import IO, Any

from mpcn.errors import MPCNError
from mpcn.reading import limits, lines
from mpcn.reading.raw import BATCH_ROWS, Collector, RawTable, Request, check_column_count, flattened, shorten

_DECODER = json.JSONDecoder(strict=False)  # allows a real tab inside a text
_BETWEEN_VALUES = re.compile(r"(?:[\s,\ufeff]+|```\w*|(?:#|//).*\n)*+")
_NOT_DATA = ("#", "//", "```")  # comments, and the fence around text copied from a chat
_MAX_LITERAL_CHARS = 1024**2  # Python's parser needs some hundred bytes for each character


def looks_like_json(start: str) -> bool:
    return bool(re.match(r"""\s*((#|//|```).*\n\s*)*(\{\s*["'}]|\[\s*[{\[\]])""", start))


def read(text: IO[str], start: str, request: Request) -> RawTable:
    values = _line_values(text) if _is_one_a_line(start) else _unwrapped(_document_values(text), request)
    collector = Collector()
    names: dict[str, str] = {}  # folded to first spelling, as "Rating" in one record is "rating" in the next
    broken: dict[int, str] = {}
    while not request.is_met_by(collector.count, len(broken)) and (batch := list(islice(values, BATCH_ROWS))):
        broken.update((number, shorten(str(value))) for number, value in batch if not isinstance(value, dict))
        records = {number: value for number, value in batch if isinstance(value, dict) and value}
        columns: dict[str, Any] = {}
        for key, cells in _columns(list(records.values()), request):
            name = names.setdefault(key.casefold(), key)
            check_column_count(len(names))
            if name in columns:
                columns[name] = [new if old is None else old for old, new in zip(columns[name], cells, strict=True)]
            elif request.wants(name):
                columns[name] = cells
        collector.add(list(records), columns)
    return collector.finish(list(names.values()), broken=broken, broken_reason="not a valid JSON object")


def _columns(records: list[dict[Any, Any]], request: Request) -> Iterator[tuple[str, list[Any]]]:
    for key in dict.fromkeys(chain.from_iterable(records)):
        yield from flattened(str(key).strip(), [record.get(key) for record in records], request.recognises).items()


def _is_one_a_line(start: str) -> bool:
    first, _, rest = _BETWEEN_VALUES.sub("", start, count=1).partition("\n")
    if first.startswith("{'"):
        return True
    return (
        first.startswith("{")
        and rest.lstrip().startswith(("{", *_NOT_DATA))
        and not first.rstrip().endswith(("[", ":"))
    )


def _line_values(text: IO[str]) -> Iterator[tuple[int, Any]]:
    # pyarrow and pandas refuse a whole file for one cut line, and give a column one type, which changes ids.
    for number, line in enumerate(lines.each_line(text), 1):
        line = line.strip().removesuffix(",")
        if line and not line.startswith(_NOT_DATA):
            try:
                yield number, _DECODER.decode(line)
            except (ValueError, RecursionError):
                yield number, _python_literal(line)


def _python_literal(line: str) -> Any:
    """The value that a line spells, or else the line itself. Nothing in it is run."""
    if len(line) > _MAX_LITERAL_CHARS:
        return line
    try:
        with warnings.catch_warnings(action="ignore"):  # a stray backslash in a review is no news
            return ast.literal_eval(line)
    except (ValueError, TypeError, SyntaxError, MemoryError, RecursionError):
        return line


def _document_values(text: IO[str]) -> Iterator[Any]:
    """The elements of an array, or values one after another. json.load would hold the whole document."""
    buffer, at, line = "", 0, 1  # `line` is where the buffer starts
    in_array = ended = False
    while True:
        at = _BETWEEN_VALUES.match(buffer, at).end()  # type: ignore[union-attr]
        if buffer[at : at + 1] == ("]" if in_array else "["):
            in_array, at = not in_array, at + 1
            continue
        if ended and at == len(buffer) and not in_array:
            return
        try:
            value, at = _DECODER.raw_decode(buffer, at)
        except json.JSONDecodeError as error:
            too_long = len(buffer) - at > limits.MAX_JSON_VALUE_CHARS
            if ended or too_long:
                raise _invalid(error, line, ended) from error
            line += buffer.count("\n", 0, at)
            rest = buffer[at:]
            more = text.read(min(max(1024**2, len(rest)), limits.MAX_JSON_VALUE_CHARS + 1 - len(rest)))
            buffer, at, ended = rest + more, 0, not more
        except (ValueError, RecursionError) as error:
            raise MPCNError("The JSON is nested too deeply or holds an endless number. Export it again.") from error
        else:
            yield value


def _invalid(error: json.JSONDecodeError, line: int, ended: bool) -> MPCNError:
    if not ended and (error.msg.startswith("Unterminated") or error.pos > len(error.doc) - 16):
        return MPCNError(
            f"One JSON value is longer than the limit of {limits.MAX_JSON_VALUE_CHARS:,} characters. "
            "Save the reviews as JSON Lines or as a plain array."
        )
    near = shorten(error.doc[max(0, error.pos - 30) : error.pos + 30])
    return MPCNError(
        f"The JSON is broken or cut short at line {line + error.lineno - 1:,}, near {near!r} ({error.msg}). "
        "Fix it there, or export it again."
    )


def _unwrapped(values: Iterator[Any], request: Request) -> Iterator[tuple[int, Any]]:
    top = list(islice(values, 2))
    if len(top) == 1 and isinstance(top[0], dict):
        return enumerate(_records_in(top[0], request), 1)
    return enumerate(chain(top, values), 1)


def _records_in(document: dict[str, Any], request: Request) -> list[Any]:
    """The records of a document that is one object: an API's envelope, or one of the layouts that pandas writes."""
    # pandas.read_json must be told the layout, and knows no envelope.
    parts = list(document.values())
    if isinstance(document.get("columns"), list) and isinstance(document.get("data"), list):
        keys = [str(key) for key in document["columns"]]
        return [dict(zip(keys, row, strict=False)) if isinstance(row, list) else row for row in document["data"]]
    lists = [key for key, part in document.items() if isinstance(part, list) and part and isinstance(part[0], dict)]
    if sum(map(request.recognises, document)) >= 2:
        if all(isinstance(part, dict) for part in parts):
            rows = dict.fromkeys(chain.from_iterable(parts))
            return [{key: part.get(row) for key, part in document.items()} for row in rows]
        if all(isinstance(part, list) for part in parts) and len(set(map(len, parts))) == 1:
            return [dict(zip(document, row, strict=True)) for row in zip(*parts, strict=True)]
    if len(lists) > 1:
        lists = [key for key in lists if key.casefold() == "reviews"] or lists
    if len(lists) > 1:
        raise MPCNError(f"The JSON holds several lists: {', '.join(lists[:20])}. Save the reviews by themselves.")
    if lists:
        return document[lists[0]]
    return parts if all(isinstance(part, dict) for part in parts) else [document]
