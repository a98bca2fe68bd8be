"""An explanation's numbers, as JSON and as CSV."""

from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd

from mpcn.data import ITEM, SIDES, USER
from mpcn.explain.output import Output
from mpcn.explain.parts import Pointer
from mpcn.store.table import to_csv


def _own_maps(output: Output) -> list[Output]:
    """The output at each pointer, where each has an affinity map of its own."""
    return [] if output.config.shared_attention else [output.at(pointer) for pointer in range(output.config.pointers)]


def _dict(output: Output) -> dict[str, Any]:
    def named(fields: list[tuple[str, Any]]) -> dict[str, Any]:
        """A contribution to a rating has its value under "stars" too."""
        found = dict(fields)
        found.pop("group")
        return found | ({"stars": found["value"]} if output.about.unit == "stars" else {})

    def reviews(pointer: Pointer) -> dict[str, Any]:
        return {f"{side}_review": one and asdict(one) for side, one in zip(SIDES, pointer.reviews, strict=True)}

    return {
        **output.numbers,
        **{name: getattr(output, name) for name in ("reason", "summary", "notes", "temperature", "draw")},
        "contributions": [asdict(row, dict_factory=named) for row in output.contributions],
        "pointers": [reviews(pointer) | {"forced": pointer.forced} for pointer in output.pointers],
        "force": [[pointer, *cell] for pointer, cell in sorted(output.force.items())],
        "logits": output.logits(USER).tolist(),
        "affinity": output.affinity.tolist(),
        "affinity_by_pointer": [own.affinity.tolist() for own in _own_maps(output)] or None,
    }


def to_dict(first: Output, *others: Output) -> dict[str, Any]:
    """The first output's keys stand at the top, and each other's under its name."""
    evidence = {
        name: [
            asdict(review) | {"logit": logit}
            for review, logit in zip(first.evidence(side), first.logits(side).tolist(), strict=True)
        ]
        for side, name in enumerate(SIDES)
    }
    return _dict(first) | {"evidence": evidence} | {other.about.name: _dict(other) for other in others}


def _cells(name: str, output: Output) -> list[tuple]:
    users = output.evidence(USER)
    items = output.evidence(ITEM)
    return [
        (name, users[row].label, items[column].label, cell)
        for (row, column), cell in np.ndenumerate(output.affinity.astype(float))
    ]


def _rows(output: Output) -> list[tuple]:
    rows: list[tuple] = []
    for row in output.contributions:
        rows.append(("contribution", row.label, "", row.value))
        rows += [("contribution_part", row.label, part.label, part.value) for part in row.parts]
    for number, pointer in enumerate(output.pointers, 1):
        for side, review in zip(SIDES, pointer.reviews, strict=True):
            words = [word for word in review.words if word.attention is not None] if review else []
            rows += [("attention", f"pointer {number}, {side}", word.text, word.attention) for word in words]
    rows += _cells("affinity", output)
    for number, own in enumerate(_own_maps(output)[1:], 2):
        rows += _cells(f"affinity_pointer_{number}", own)
    numbers = [(output.about.name, name, "", value) for name, value in output.numbers.items()]
    return numbers + [(output.about.prefix.replace("-", "_") + name, *rest) for name, *rest in rows]


def to_long_csv(outputs: Iterable[Output], originals: dict[str, float], about: dict[str, str | None]) -> str:
    """One number a row; the first column says which table it belongs to. `originals` are by output."""
    rows: list[tuple] = []
    for output in outputs:
        name = output.about.name
        rows += _rows(output) + [(name, "original", "", originals[name]) for _ in originals.keys() & {name}]
        for pointer, (row, column) in sorted(output.force.items()):
            rows.append(("forced", f"{name}, pointer {pointer + 1}", f"row {row + 1}, column {column + 1}", 1))
    rows += [("about", name, text, np.nan) for name, text in about.items() if text]
    ids = [id_ for id_ in map(about.get, SIDES) if id_]
    return to_csv(pd.DataFrame(rows, columns=["table", "row", "column", "value"]), ids)
