"""An explanation as JSON, CSV and HTML."""

import html
import json
from dataclasses import asdict
from typing import Any

import pandas as pd

from mpcn.data.sides import ITEM, SIDES, USER
from mpcn.explain.explanation import Explanation
from mpcn.export import table


def to_dict(explanation: Explanation) -> dict[str, Any]:
    pointers = [
        {f"{side}_review": review and asdict(review) for side, review in zip(SIDES, pointer.reviews, strict=True)}
        | {"forced": pointer.forced}
        for pointer in explanation.pointers
    ]
    plain = ("user", "item", "rating", "baseline", "true_rating", "part", "summary", "notes", "temperature", "draw")
    return {name: getattr(explanation, name) for name in plain} | {
        "caveats": explanation.caveats,
        "contributions": [asdict(row) for row in explanation.contributions],
        "pointers": pointers,
        "evidence": {
            name: [
                asdict(review) | {"logit": logit}
                for review, logit in zip(explanation.evidence(side), explanation.logits(side).tolist(), strict=True)
            ]
            for side, name in enumerate(SIDES)
        },
        "affinity": explanation.affinity.tolist(),
    }


def to_json(explanation: Explanation) -> str:
    return json.dumps(to_dict(explanation), indent=1, ensure_ascii=False, allow_nan=False)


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
    for user_review, values in zip(explanation.evidence(USER), explanation.affinity.tolist(), strict=True):
        for item_review, value in zip(explanation.evidence(ITEM), values, strict=True):
            rows.append(("affinity", user_review.label, item_review.label, value))
    return table.to_csv(pd.DataFrame(rows, columns=["table", "row", "column", "value"]))


def to_html(explanation: Explanation) -> str:
    """One page that needs no network."""
    from mpcn.export.page import render  # the charts' libraries load slowly

    return render(explanation)


def to_frame(explanation: Explanation) -> str:
    # A frame keeps the page's styles and script away from the notebook's.
    return (
        '<div><iframe title="Explanation" sandbox="allow-scripts" style="width:100%;height:1060px;border:0" '
        f'srcdoc="{html.escape(to_html(explanation))}"></iframe></div>'
    )
