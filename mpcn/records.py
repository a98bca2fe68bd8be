"""Typed records, and their way to and from JSON."""

from typing import Any, dataclass_transform

import msgspec


@dataclass_transform(frozen_default=True)
class Record(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Its fields, in order, are its JSON keys. A field added after a release needs a default."""


def plain(record: Any) -> Any:
    """As dicts, lists and Python's own numbers."""
    return msgspec.to_builtins(record, enc_hook=lambda value: value.tolist())
