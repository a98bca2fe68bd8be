"""An explanation as JSON, CSV and HTML."""

import html
import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from mpcn.data.sides import ITEM, SIDES, USER
from mpcn.explain.explanation import Explanation
from mpcn.explain.interest import Interest
from mpcn.export import table


def _pointers(output: Explanation | Interest) -> list[dict[str, Any]]:
    return [
        {f"{side}_review": review and asdict(review) for side, review in zip(SIDES, pointer.reviews, strict=True)}
        | {"forced": pointer.forced}
        for pointer in output.pointers
    ]


def _interest(interest: Interest) -> dict[str, Any]:
    return {name: getattr(interest, name) for name in ("score", "rank", "reason", "notes", "temperature", "draw")} | {
        "contributions": [asdict(part) for part in interest.contributions],
        "pointers": _pointers(interest),
        "logits": interest.trace.logits.tolist(),
        "affinity": interest.affinity.tolist(),
    }


def _own_maps(explanation: Explanation) -> list[Explanation]:
    """The explanation at each pointer, where each has an affinity map of its own."""
    config = explanation.config
    return [] if config.shared_attention else [explanation.at(pointer) for pointer in range(config.pointers)]


def to_dict(explanation: Explanation) -> dict[str, Any]:
    plain = ("user", "item", "rating", "baseline", "true_rating", "part", "summary", "notes", "temperature", "draw")
    return {name: getattr(explanation, name) for name in plain} | {
        "reason": explanation.reason,
        "range": list(explanation.range),
        "caveats": explanation.caveats,
        "contributions": [asdict(row) for row in explanation.contributions],
        "pointers": _pointers(explanation),
        "evidence": {
            name: [
                asdict(review) | {"logit": logit}
                for review, logit in zip(explanation.evidence(side), explanation.logits(side).tolist(), strict=True)
            ]
            for side, name in enumerate(SIDES)
        },
        "affinity": explanation.affinity.tolist(),
        "affinity_by_pointer": [own.affinity.tolist() for own in _own_maps(explanation)] or None,
        "interest": _interest(explanation.interest) if explanation.interest else None,
    }


def to_json(explanation: Explanation) -> str:
    return json.dumps(to_dict(explanation), indent=1, ensure_ascii=False, allow_nan=False)


def _cells(name: str, output: Explanation | Interest) -> list[tuple]:
    users, items = output.evidence(USER), output.evidence(ITEM)
    return [
        (name, users[row].label, items[column].label, cell)
        for (row, column), cell in np.ndenumerate(output.affinity.astype(float))
    ]


def to_csv(explanation: Explanation) -> str:
    """One number a row; the first column says which table it belongs to."""
    rows: list[tuple] = [
        ("rating", "predicted", "", explanation.rating),
        ("rating", "baseline", "", explanation.baseline),
    ]
    for row in explanation.contributions:
        rows.append(("contribution", row.label, "", row.stars))
        rows += [("contribution_part", row.label, part.label, part.stars) for part in row.parts]
    for number, pointer in enumerate(explanation.pointers, 1):
        for side, review in zip(SIDES, pointer.reviews, strict=True):
            words = review.words if review else []
            rows += [("attention", f"pointer {number}, {side}", word.text, word.attention) for word in words]
    rows += _cells("affinity", explanation)
    for number, own in enumerate(_own_maps(explanation)[1:], 2):
        rows += _cells(f"affinity_pointer_{number}", own)
    if interest := explanation.interest:
        rows += [("interest", "score", "", interest.score), ("interest", "rank", "", interest.rank)]
        rows += [("interest_contribution", part.label, "", part.value) for part in interest.contributions]
        rows += _cells("interest_affinity", interest)
    return table.to_csv(pd.DataFrame(rows, columns=["table", "row", "column", "value"]))


def to_html(explanation: Explanation) -> str:
    """One page that needs no network."""
    from mpcn.export.page import render  # the charts' libraries load slowly

    return render(explanation)


def save_figure(explanation: Explanation, name: str, path: Path, pointer: int) -> None:
    from mpcn.export.figures import save

    save(explanation, name, path, pointer)


def to_frame(explanation: Explanation) -> str:
    # A frame keeps the page's styles and script away from the notebook's.
    return (
        '<div><iframe title="Explanation" sandbox="allow-scripts" style="width:100%;height:1060px;border:0" '
        f'srcdoc="{html.escape(to_html(explanation))}"></iframe></div>'
    )
