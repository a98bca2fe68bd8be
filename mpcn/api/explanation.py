"""One pair's rating, with the way to its other outputs and to files."""

import html
import json
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, Protocol

from mpcn.data import ITEM, USER
from mpcn.errors import MPCNError
from mpcn.explain.output import Explainer, Output
from mpcn.explain.scenario import Scenario
from mpcn.explain.scene import FIRST, Detail, run_of, scene
from mpcn.explain.temperature import SLIDER
from mpcn.explain.temperature_scene import temperature_scene
from mpcn.store.files import output_file
from mpcn.view import exports
from mpcn.view.figure_names import FORMS
from mpcn.view.page import offline_page
from mpcn.view.plain import plain_answer
from mpcn.wording import counted, listed, short


class Usual(Protocol):
    """How a pair stands beside the model's other pairs, in a sentence."""

    def standing(self, output: Output) -> str: ...

    def at_random(self, output: Output) -> str: ...


def _of_the_rating(name: str) -> Any:
    return property(lambda self: getattr(self.outputs["rating"], name))


class Explanation:
    """Why a model gives one pair its rating and its interest. In a notebook it shows itself."""

    rating = _of_the_rating("score")
    range = _of_the_rating("range")
    baseline = _of_the_rating("baseline")
    true_rating = _of_the_rating("true_rating")
    reason = _of_the_rating("reason")
    summary = _of_the_rating("summary")
    contributions = _of_the_rating("contributions")
    pointers = _of_the_rating("pointers")
    affinity = _of_the_rating("affinity")
    at = _of_the_rating("at")
    removal_set = _of_the_rating("removal_set")
    relaxation = _of_the_rating("relaxation")

    def __init__(
        self,
        chosen: Output,
        explainers: dict[str, Explainer],
        caveats: list[str],
        model: str | None,
        context: Callable[[Output], dict[str, Any]],
        usual: Usual,
        again: Callable[[], "Explanation"],
    ) -> None:
        """Only the `chosen` output may be forced or sampled.

        `model` is the model's name, and `context` its verdict. `again` asks the model the same question.
        """
        self.scenario = chosen.scenario
        self.user, self.item = self.scenario.ids
        self.model = model
        self.chosen = chosen
        self._explainers = explainers
        self._caveats = caveats
        self._context = context
        self._usual = usual
        self._again = again
        self.outputs: dict[str, Output] = {name: one.plain(self.scenario) for name, one in explainers.items()}
        self.outputs[chosen.about.name] = chosen
        self.interest: Any = self.outputs.get("interest")  # None for a model that has only the rating

    @property
    def exported(self) -> list[Output]:
        """A variant of another output is left out of files, unless it was asked for."""
        variants = [name for name, one in self._explainers.items() if one.variant_of]
        return [output for name, output in self.outputs.items() if output is self.chosen or name not in variants]

    def __reduce__(self) -> tuple[Any, ...]:
        """It is pickled as its model and its question, since the answer is repeatable."""
        return self._again, ()

    def __repr__(self) -> str:
        return f"<Explanation of {self.user!r} and {self.item!r}: {self.summary}>"

    @cached_property
    def originals(self) -> dict[str, float]:
        """By name, the score that each changed output has with no edits and no forcing."""
        if self.user is None:
            return {}
        changed = [output for output in self.exported if self.scenario.edits or output.force]
        return {output.about.name: self._plain_score(output) for output in changed}

    def _plain_score(self, output: Output) -> float:
        scenario = Scenario(self.scenario.engine, *self.scenario.ids) if self.scenario.edits else self.scenario
        return self._explainers[output.about.name].plain(scenario).score

    @property
    def caveats(self) -> tuple[str, ...]:
        """What its reader should know. They travel with every export."""
        if not self.originals:
            return tuple(self._caveats)
        about = {name: self.outputs[name].about for name in self.originals}
        scores = [f"the {about[name].noun} is {about[name].written(score)}" for name, score in self.originals.items()]
        what_if = f"This is a what-if. With no edits and no forcing, {listed(scores)}."
        return (*self._caveats, what_if)

    @property
    def caption(self) -> str:
        """The pair and the model, for whatever leaves the app."""
        what_if = self.scenario.edits or any(one.force for one in self.outputs.values())
        pair = " and ".join(short(self.scenario.name(side), 60) for side in (USER, ITEM))
        parts = [pair, f"model {self.model}"] if self.model else [pair]
        if self.chosen.temperature != self._explainers[self.chosen.about.name].temperature:
            parts.append(f"temperature {self.chosen.temperature:g}")
        return ", ".join(parts) + (" (what-if)" if what_if else "")

    @property
    def holds(self) -> str:
        """What its files reveal, for whoever is about to share one."""
        reviews = counted(sum(len(side.evidence) for side in self.scenario.sides), "review")
        return f"the text, stars and dates of the {reviews} that were read, and the names of their authors"

    def to_dict(self) -> dict[str, Any]:
        own = {name: getattr(self, name) for name in ("user", "item", "true_rating", "caveats", "model")}
        own |= {"part": self.at(0).part, "range": list(self.range), "original": self.originals, "interest": None}
        return own | exports.to_dict(*self.exported)

    def to_json(self) -> str:
        return json.dumps(self.to_dict(), indent=1, ensure_ascii=False, allow_nan=False)

    def to_csv(self) -> str:
        about = {"user": self.user or self.scenario.name(USER), "item": self.item, "model": self.model}
        about["edits"] = str(len(self.scenario.edits) or "")
        return exports.to_long_csv(self.exported, self.originals, about)

    def _departures(self, output: Output) -> list[str]:
        """How this run differs from the model's own."""
        found = ["The reviews have been edited."] if self.scenario.edits else []
        found += [f"Pointer {pointer + 1} is forced (*)." for pointer in sorted(output.force)]
        if output.temperature != self._explainers[output.about.name].temperature:
            how = "pick partly at random" if output.temperature else "take their best matches"
            found.append(f"At temperature {output.temperature:g} the pointers {how}.")
        elif output.temperature and output.draw:
            found.append(f"This is draw {output.draw} of the pointers' luck.")
        return found

    def _context_of(self, output: Output, temperatures: Sequence[float] = ()) -> dict[str, Any]:
        """As `Context` in view/scripts/types.js."""
        about = output.about
        usual = self._explainers[output.about.name].temperature
        stops = sorted({*SLIDER, *temperatures, usual, output.temperature})
        context = self._context(output) | {"holds": self.holds, "usual": usual, "temperatures": stops}
        departures = self._departures(output)
        if departures and self.user is not None:
            departures.append(f"The model's own {about.noun} is {about.written(self._plain_score(output))}.")
        return context | {"standing": " ".join(departures) or self._usual.standing(output)}

    def scene(self, detail: Detail = FIRST) -> dict[str, Any]:
        """What the picture of the chosen output is drawn from."""
        return scene(self.chosen, self.caption, detail) | {"context": self._context_of(self.chosen)}

    def temperatures(self, marked: Sequence[float] = (), whole: bool = False) -> dict[str, Any]:
        """What the chosen output's temperature picture is drawn from."""
        output = self.chosen
        drawn = temperature_scene(output, self.caption, marked, self._explainers[output.about.name].temperature, whole)
        forced = [f"Pointer {pointer + 1} is forced (*) at every temperature." for pointer in sorted(output.force)]
        standing = " ".join(forced) or self._usual.at_random(output)
        return drawn | {"context": self._context(output) | {"standing": standing}}

    def held(self, title: str, lesson: bool, output: Output | None = None) -> dict[str, Any]:
        """One output's scene with its run at every temperature of the slider, for an offline page."""
        output = output or self.chosen
        explainer = self._explainers[output.about.name]
        context = self._context_of(output)
        detail = Detail(every_text=True, effects=True, steps=lesson)
        whole = scene(output, self.caption, detail._replace(shadings=list(output.about.shadings)))
        runs = []
        for temperature in set(context["temperatures"]) - {output.temperature}:
            other = explainer.explain(self.scenario, output.force, temperature, output.draw)
            runs.append(run_of(other, detail) | {"context": self._context_of(other, context["temperatures"])})
        link = {"t": str(output.temperature)}
        return {
            "lesson": title,
            "names": whole["names"],
            "link": link,
            "scene": whole | {"context": context},
            "runs": runs,
        }

    def page(self, link: Mapping[str, str], lesson: bool = False, examples: Sequence[dict[str, Any]] = ()) -> str:
        """An offline page that opens as `link` says. Its menu has the pair's other output, and the held `examples`."""
        others = [output for output in self.exported if output is not self.chosen]
        held = [self.held(f"This pair's {output.about.noun}", lesson, output) for output in (self.chosen, *others)]
        return offline_page([*held, *examples], {**link, **held[0]["link"]}, lesson, self.chosen.reason, self.caveats)

    def to_html(self, lesson: bool = False, pointer: int | None = None) -> str:
        """The picture as one page that needs no network. With `lesson`, the model's steps follow it."""
        return self.page({} if pointer is None else {"pointer": str(pointer + 1)}, lesson)

    def save_figure(self, name: str, path: str | Path, pointer: int = 0) -> None:
        """As SVG, PNG or PDF, by the file's suffix. `pointer` is counted from 0."""
        path = Path(path).expanduser()
        if path.suffix.lower() not in FORMS:
            raise MPCNError(f"Cannot tell the format of {path.name}. End its name with .svg, .png or .pdf.")
        drawn = self.figure(name, path.suffix.lower(), pointer)
        with output_file(path) as partial:
            partial.write_bytes(drawn)

    def figure(self, name: str, suffix: str, pointer: int, marked: Sequence[float] = ()) -> bytes:
        """`marked` are temperatures, for the figure of those."""
        from mpcn.view.figures import named_figure

        return named_figure(self.outputs.values(), name, pointer, self.caption, marked).file(suffix)

    def _repr_html_(self) -> str:
        # A frame keeps the page's styles and script away from the notebook's. Jupyter drops it from a notebook that
        # someone else ran, so the answer also stands outside it.
        return (
            f"<div>{plain_answer(self.chosen, self.caption, self.caveats)}"
            '<iframe title="Explanation" sandbox="allow-scripts" style="width:100%;height:900px;border:0" '
            f'srcdoc="{html.escape(self.to_html())}"></iframe></div>'
        )
