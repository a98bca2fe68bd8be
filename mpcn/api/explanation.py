"""One pair's rating, with the way to its other outputs and to files."""

import html
import json
from functools import cached_property
from pathlib import Path
from typing import Any

from mpcn.charts.style import short
from mpcn.data.sides import ITEM, USER
from mpcn.explain import outputs
from mpcn.explain.candidates import Candidate, candidates
from mpcn.explain.output import Force, Output
from mpcn.explain.rating.output import Rating
from mpcn.explain.scenario import Scenario
from mpcn.export import writers
from mpcn.wording import counted


class Explanation(Rating):
    """Why a model predicts one rating. In a notebook it shows itself."""

    caveats: tuple[str, ...] = ()  # what its reader should know about the model; they travel with every export
    model: str | None = None  # its name, if it came from a folder

    def __init__(
        self,
        scenario: Scenario,
        force: Force | None = None,
        temperature: float | None = None,
        draw: int = 0,
        output: str = "rating",
    ) -> None:
        """The forcing, temperature and draw are for the pointers of `output`."""
        chosen, choice = outputs.named(output, scenario.ranker, "--output"), (force, temperature, draw)
        super().__init__(scenario, *(choice if chosen is Rating else ()))
        # An output does no work until it is asked something.
        self._others = {
            name: kind(scenario, *choice) if kind is chosen else kind(scenario)
            for name, kind in outputs.offered(scenario.ranker).items()
            if kind is not Rating and (kind is chosen or not kind.about.of)
        }

    def __repr__(self) -> str:
        return f"<Explanation of {self.user!r} and {self.item!r}: {self.summary}>"

    @property
    def outputs(self) -> dict[str, Output]:
        """By name, this rating first."""
        return {self.about.name: self, **self._others}

    @property
    def interest(self) -> Any:
        """None for a model that has only the rating."""
        return self._others.get("interest")

    def editable(self) -> list[Candidate]:
        """The stored reviews that the outputs rest on."""
        return candidates(self.scenario)

    @cached_property
    def originals(self) -> dict[str, Output]:
        """By name, each output that edits or forcing have changed, as the model itself has it."""
        scenario = self.scenario
        if self.user is None or not (changed := [one for one in self.outputs.values() if scenario.edits or one.force]):
            return {}
        plain = Scenario(scenario.engine, *scenario.ids, (), scenario.ranker)
        return {one.about.name: outputs.named(one.about.name, plain.ranker, "--output")(plain) for one in changed}

    @property
    def caption(self) -> str:
        """The pair and the model, for whatever leaves the app."""
        what_if = self.scenario.edits or any(one.force for one in self.outputs.values())
        return (
            f"{short(self.name(USER), 60)} and {short(self.name(ITEM), 60)}"
            + f", model {self.model}" * bool(self.model)
            + " (what-if)" * bool(what_if)
        )

    @property
    def holds(self) -> str:
        """What its files reveal, for whoever is about to share one."""
        reviews = counted(sum(len(self.evidence(side)) for side in (USER, ITEM)), "review")
        return f"the text, stars and dates of the {reviews} that were read, and the names of their authors"

    def to_dict(self) -> dict[str, Any]:
        own = {
            name: getattr(self, name) for name in ("user", "item", "rating", "true_rating", "part", "caveats", "model")
        }
        own["original"] = {name: one.score for name, one in self.originals.items()}
        lacking = {
            kind.about.name: None for kind in outputs.OUTPUTS if not (kind.about.name in self.outputs or kind.about.of)
        }
        return own | {"range": list(self.range)} | writers.to_dict(*self.outputs.values()) | lacking

    def to_json(self) -> str:
        return json.dumps(self.to_dict(), indent=1, ensure_ascii=False, allow_nan=False)

    def to_csv(self) -> str:
        about = {"user": self.user or self.name(USER), "item": self.item, "model": self.model}
        about["edits"] = str(len(self.scenario.edits) or "")
        return writers.to_csv(self.outputs.values(), self.originals, about)

    def to_html(self, lesson: bool = False) -> str:
        """The linked view as one page that needs no network. With `lesson`, the model's steps follow it."""
        from mpcn.export.page import render  # the charts' libraries load slowly

        return render(list(self.outputs.values()), self.originals, self.caption, self.caveats, lesson)

    def save_figure(self, name: str, path: str | Path, pointer: int = 0) -> None:
        """As SVG, PNG or PDF, by the file's suffix. `pointer` is counted from 0."""
        from mpcn.export.figures import save

        save(self.outputs.values(), name, Path(path).expanduser(), pointer, self.caption)

    def _repr_html_(self) -> str:
        # A frame keeps the page's styles and script away from the notebook's.
        return (
            '<div><iframe title="Explanation" sandbox="allow-scripts" style="width:100%;height:900px;border:0" '
            f'srcdoc="{html.escape(self.to_html())}"></iframe></div>'
        )
