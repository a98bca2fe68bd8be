"""The explanation that callers get: an account that can write itself out."""

import html
import json
from dataclasses import asdict, dataclass, replace
from typing import Any

import pandas as pd

from mpcn.bundle import Bundle
from mpcn.data.corpus import ITEM, SIDES, USER
from mpcn.explain.account import Account
from mpcn.explain.scenario import Scenario
from mpcn.export.table import to_csv


@dataclass(frozen=True, repr=False)
class Explanation(Account):
    """Why a model predicts one rating. In a notebook it shows itself."""

    caveats: tuple[str, ...] = ()  # what its reader should know about the model; they travel with every export

    @classmethod
    def from_model(cls, model: Bundle, scenario: Scenario, *choices: Any) -> "Explanation":
        """`choices` are those of `Account.of`."""
        account = cls.of(scenario, *choices)
        caveats = [model.report["verdict"]["headline"]]
        if model.planted:
            caveats.append("Demo: these reviews and names are generated.")
        if account.user is not None and (scenario.edits or any(pointer.forced for pointer in account.pointers)):
            original = model.engine.predict(scenario.pair[None])[0]
            caveats.append(f"This is a what-if. With no edits and no forcing, the model predicts {original:.2f}.")
        return replace(account, caveats=tuple(caveats))

    def to_dict(self) -> dict[str, Any]:
        pointers = [
            {f"{side}_review": review and asdict(review) for side, review in zip(SIDES, pointer.reviews, strict=True)}
            | {"forced": pointer.forced}
            for pointer in self.pointers
        ]
        plain = ("user", "item", "rating", "baseline", "true_rating", "part", "summary", "notes", "temperature", "draw")
        return {name: getattr(self, name) for name in plain} | {
            "caveats": self.caveats,
            "contributions": [asdict(row) for row in self.contributions],
            "pointers": pointers,
            "evidence": {
                name: [
                    asdict(review) | {"logit": logit}
                    for review, logit in zip(self.evidence(side), self.logits(side).tolist(), strict=True)
                ]
                for side, name in enumerate(SIDES)
            },
            "affinity": self.affinity.tolist(),
        }

    def to_json(self) -> str:
        return json.dumps(self.to_dict(), indent=1, ensure_ascii=False, allow_nan=False)

    def to_csv(self) -> str:
        """One number a row; the first column says which table it belongs to."""
        rows: list[tuple] = [("rating", "predicted", "", self.rating), ("rating", "baseline", "", self.baseline)]
        for row in self.contributions:
            rows.append(("contribution", row.label, "", row.stars))
            rows += [("contribution_part", row.label, part.label, part.stars) for part in row.parts]
        for number, pointer in enumerate(self.pointers, 1):
            for side, review in zip(SIDES, pointer.reviews, strict=True):
                words = review.words if review else []
                rows += [("attention", f"pointer {number}, {side}", word.text, word.attention) for word in words]
        for user_review, values in zip(self.evidence(USER), self.affinity.tolist(), strict=True):
            for item_review, value in zip(self.evidence(ITEM), values, strict=True):
                rows.append(("affinity", user_review.label, item_review.label, value))
        return to_csv(pd.DataFrame(rows, columns=["table", "row", "column", "value"]))

    def to_html(self) -> str:
        """One page that needs no network."""
        from mpcn.export.page import render

        return render(self, self.caveats)

    def _repr_html_(self) -> str:
        # A frame keeps the page's styles and script away from the notebook's.
        return (
            '<div><iframe title="Explanation" sandbox="allow-scripts" style="width:100%;height:1060px;border:0" '
            f'srcdoc="{html.escape(self.to_html())}"></iframe></div>'
        )
