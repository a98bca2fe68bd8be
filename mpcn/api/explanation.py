"""One pair's rating, with the way to its other outputs and to files."""

import html
import json
from functools import cached_property
from pathlib import Path
from typing import Any

from mpcn.data import ITEM, USER
from mpcn.errors import MPCNError
from mpcn.explain.output import Explainer, Output
from mpcn.explain.scenario import Scenario
from mpcn.explain.scene import opening_pointer
from mpcn.store.files import output_file
from mpcn.view import files
from mpcn.wording import counted, listed, short


def _of_the_rating(name: str) -> Any:
    return property(lambda self: getattr(self.outputs["rating"], name))


class Explanation:
    """Why a model gives one pair its rating and its interest. In a notebook it shows itself."""

    rating = _of_the_rating("score")
    range, baseline, true_rating = map(_of_the_rating, ("range", "baseline", "true_rating"))
    reason, summary, contributions = map(_of_the_rating, ("reason", "summary", "contributions"))
    pointers, affinity, at = map(_of_the_rating, ("pointers", "affinity", "at"))
    removal_set, relaxation = map(_of_the_rating, ("removal_set", "relaxation"))

    def __init__(self, chosen: Output, explainers: dict[str, Explainer], caveats: list[str], model: str | None) -> None:
        """Only the `chosen` output may be forced or sampled. `model` is the model's name."""
        self.scenario, self.model, self._explainers, self._caveats = chosen.scenario, model, explainers, caveats
        (self.user, self.item), self._chosen = self.scenario.ids, chosen.about.name
        self.outputs: dict[str, Output] = {
            name: chosen if name == self._chosen else one.plain(self.scenario)
            for name, one in explainers.items()
            if name == self._chosen or not one.variant_of
        }
        self.interest: Any = self.outputs.get("interest")  # None for a model that has only the rating

    def __repr__(self) -> str:
        return f"<Explanation of {self.user!r} and {self.item!r}: {self.summary}>"

    @cached_property
    def originals(self) -> dict[str, float]:
        """By name, the score that each changed output has with no edits and no forcing."""
        scenario, found = self.scenario, {}
        for name, output in self.outputs.items() if self.user is not None else ():
            explainer = self._explainers[name]
            if scenario.edits:
                found[name] = explainer.plain(Scenario(scenario.engine, *scenario.ids)).score
            elif output.force:
                found[name] = float(output.sweep([explainer.temperature], 0, 0).scores[0])
        return found

    @property
    def caveats(self) -> tuple[str, ...]:
        """What its reader should know. They travel with every export."""
        about = {name: self.outputs[name].about for name in self.originals}
        scores = [f"the {about[name].noun} is {about[name].written(score)}" for name, score in self.originals.items()]
        what_if = f"This is a what-if. With no edits and no forcing, {listed(scores)}."
        return (*self._caveats, *[what_if] * bool(scores))

    @property
    def caption(self) -> str:
        """The pair and the model, for whatever leaves the app."""
        what_if = self.scenario.edits or any(one.force for one in self.outputs.values())
        pair = " and ".join(short(self.scenario.name(side), 60) for side in (USER, ITEM))
        return pair + f", model {self.model}" * bool(self.model) + " (what-if)" * bool(what_if)

    @property
    def holds(self) -> str:
        """What its files reveal, for whoever is about to share one."""
        reviews = counted(sum(len(side.evidence) for side in self.scenario.sides), "review")
        return f"the text, stars and dates of the {reviews} that were read, and the names of their authors"

    def to_dict(self) -> dict[str, Any]:
        own = {name: getattr(self, name) for name in ("user", "item", "true_rating", "caveats", "model")}
        own |= {"part": self.at(0).part, "range": list(self.range), "original": self.originals, "interest": None}
        return own | files.to_dict(*self.outputs.values())

    def to_json(self) -> str:
        return json.dumps(self.to_dict(), indent=1, ensure_ascii=False, allow_nan=False)

    def to_csv(self) -> str:
        about = {"user": self.user or self.scenario.name(USER), "item": self.item, "model": self.model}
        about["edits"] = str(len(self.scenario.edits) or "")
        return files.to_long_csv(self.outputs.values(), self.originals, about)

    def to_html(self, lesson: bool = False, pointer: int | None = None) -> str:
        """The linked view as one page that needs no network. With `lesson`, the model's steps follow it."""
        shown = {name: opening_pointer(output) for name, output in self.outputs.items()}
        shown |= {} if pointer is None else {self._chosen: pointer}
        return files.to_html(self.outputs.values(), shown, self.originals, self.caption, self.caveats, lesson)

    def save_figure(self, name: str, path: str | Path, pointer: int = 0) -> None:
        """As SVG, PNG or PDF, by the file's suffix. `pointer` is counted from 0."""
        path = Path(path).expanduser()
        if path.suffix.lower() not in files.FORMS:
            raise MPCNError(f"Cannot tell the format of {path.name}. End its name with .svg, .png or .pdf.")
        drawn = self.figure(name, path.suffix.lower(), pointer)
        with output_file(path) as partial:
            partial.write_bytes(drawn)

    def figure(self, name: str, suffix: str, pointer: int) -> bytes:
        return files.figure_file(self.outputs.values(), name, suffix, pointer, self.caption)

    def _repr_html_(self) -> str:
        # A frame keeps the page's styles and script away from the notebook's.
        return (
            '<div><iframe title="Explanation" sandbox="allow-scripts" style="width:100%;height:900px;border:0" '
            f'srcdoc="{html.escape(self.to_html())}"></iframe></div>'
        )
