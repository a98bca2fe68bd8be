"""Everything that can be said about one prediction, all from the single pass that made it."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch

from mpcn.config import Config
from mpcn.data.sides import ITEM, SIDES, USER
from mpcn.data.split import PART_NAMES
from mpcn.errors import MPCNError
from mpcn.explain.contributions import TextStars, text_stars
from mpcn.explain.interest import Interest
from mpcn.explain.rating_reason import rating_reason
from mpcn.explain.reason import Reason
from mpcn.explain.review import Review
from mpcn.explain.scenario import Scenario
from mpcn.explain.topics import topic
from mpcn.explain.waterfall import Contribution, summarise, waterfall
from mpcn.explain.words import PointedReview, Word, merging, pointed_review
from mpcn.interest.words import Words
from mpcn.model.trace import Batch, Trace


def _export() -> Any:
    """The writers draw charts of an explanation, so they stand above this module and are found on first use."""
    return import_module("mpcn.export.writers")


@dataclass(frozen=True)
class Pointer:
    user_review: PointedReview | None  # None on an empty side
    item_review: PointedReview | None
    forced: bool
    word_affinity: np.ndarray = field(repr=False)  # [user word, item word], the mean over their pieces

    @property
    def reviews(self) -> tuple[PointedReview | None, PointedReview | None]:
        return self.user_review, self.item_review


@dataclass(frozen=True, repr=False)
class Explanation:
    """Why a model predicts one rating. In a notebook it shows itself."""

    user: str | None
    item: str | None
    rating: float
    baseline: float
    true_rating: float | None
    part: str | None  # train, validation or test: where the true rating lies
    summary: str
    notes: list[str]
    pointers: list[Pointer]
    contributions: list[Contribution]
    temperature: float
    draw: int
    scenario: Scenario
    batch: Batch
    trace: Trace
    caveats: tuple[str, ...] = ()  # what its reader should know about the model; they travel with every export
    score_interest: Callable[[], Interest] | None = None
    words: Words | None = None  # for naming topics
    viewed: int = 0  # the pointer whose affinity and logits are given; they differ only without shared attention

    def at(self, pointer: int) -> Self:
        """This explanation, with the affinity and logits that one pointer saw."""
        return self if self.trace.head(pointer) == self.viewed else replace(self, viewed=pointer)

    def __repr__(self) -> str:
        return f"<Explanation of {self.user!r} and {self.item!r}: {self.summary}>"

    @cached_property
    def interest(self) -> Interest | None:
        """The other output, worked out on first use. None for a model that has only the rating."""
        return self.score_interest() if self.score_interest else None

    @cached_property
    def reasoning(self) -> Reason:
        picks = [[pick for pointer in self.pointers if (pick := pointer.reviews[side])] for side in (USER, ITEM)]
        return rating_reason(self.contributions, picks, self.rating, self.scale)

    @property
    def reason(self) -> str:
        return self.reasoning.text

    @property
    def range(self) -> tuple[float, float]:
        """Holds the true rating four times in five."""
        return self.scenario.range(self.rating)

    @property
    def scale(self) -> tuple[float, float]:
        return self.scenario.engine.corpus.scale

    @property
    def config(self) -> Config:
        return self.scenario.engine.config

    @property
    def picks(self) -> np.ndarray:
        """[side, pointer]: a place in the evidence, or -1 on an empty side."""
        return self.trace.picks[0].numpy()

    @property
    def written(self) -> str | None:
        """The review that this user really wrote about this item, which is never evidence."""
        corpus = self.scenario.engine.corpus
        return corpus.texts(corpus.find(self.scenario.pair[None]))[0] if self.part else None

    def name(self, side: int) -> str:
        return self.scenario.name(side)

    def topics(self, side: int) -> list[str]:
        return [topic(self.scenario.engine, review.text, self.words) for review in self.evidence(side)]

    def evidence(self, side: int) -> list[Review]:
        return self.scenario.sides[side].evidence

    def shown(self, side: int) -> str:
        """Such as "20 of 143"."""
        return f"{len(self.evidence(side))} of {self.scenario.sides[side].count:,}"

    @property
    def affinity(self) -> np.ndarray:
        return self.trace.affinities[0, self.viewed, : len(self.evidence(USER)), : len(self.evidence(ITEM))].numpy()

    def logits(self, side: int) -> np.ndarray:
        return self.trace.head_logits[0, side, self.viewed, : len(self.evidence(side))].numpy()

    def review_numbers(self, side: int) -> dict[str, np.ndarray]:
        return {"Logit": self.logits(side)}

    def noise(self, side: int, pointer: int) -> np.ndarray:
        """In the logits' units, T * g: the pick is the largest logit + this. All zero at T = 0."""
        return self.temperature * self.batch.noise[0, side, pointer, : len(self.evidence(side))]

    def to_dict(self) -> dict[str, Any]:
        return _export().to_dict(self)

    def to_json(self) -> str:
        return _export().to_json(self)

    def to_csv(self) -> str:
        return _export().to_csv(self)

    def to_html(self) -> str:
        return _export().to_html(self)

    def save_figure(self, name: str, path: str | Path, pointer: int = 0) -> None:
        """As SVG, PNG or PDF, by the file's suffix. `pointer` is counted from 0."""
        _export().save_figure(self, name, Path(path).expanduser(), pointer)

    def _repr_html_(self) -> str:
        return _export().to_frame(self)

    @classmethod
    def of(
        cls,
        scenario: Scenario,
        force: dict[int, tuple[int, int]] | None = None,
        temperature: float | None = None,
        draw: int = 0,
    ) -> Self:
        engine, corpus, force = scenario.engine, scenario.engine.corpus, force or {}
        temperature = engine.config.temperature if temperature is None else temperature
        check_choice(scenario, force, temperature, draw)
        batch = replace(scenario.batch(1, temperature, draw), forced=scenario.forcing(force)[None])
        trace = engine.run(batch)
        text = text_stars(engine.network, batch, trace)
        pointers = [_pointer(scenario, trace, text, index, index in force) for index in range(engine.config.pointers)]
        picks = [[pick for pointer in pointers if (pick := pointer.reviews[side])] for side in (USER, ITEM)]
        rows = waterfall(scenario, trace, text, picks)
        own = int(corpus.find(scenario.pair[None])[0])
        return cls(
            *scenario.ids,
            rating=trace.rating.item(),
            baseline=float(engine.bias.rating(scenario.totals, scenario.counts)),
            true_rating=float(corpus.rating[own]) if own >= 0 else None,
            part=PART_NAMES[corpus.part[own]] if own >= 0 else None,
            summary=summarise(rows, trace.rating.item(), corpus.scale),
            notes=[
                f"This {SIDES[side]} has no other training review with text, so the {SIDES[side]}'s side is empty "
                "and the pointers opposite have nothing to match."
                for side in (USER, ITEM)
                if not picks[side]
            ]
            + [
                f"Pointer {index + 1} is forced: its two reviews are not the model's own choice."
                for index in sorted(force)
            ],
            pointers=pointers,
            contributions=rows,
            temperature=temperature,
            draw=draw,
            scenario=scenario,
            batch=batch,
            trace=trace,
        )


def outline(scenario: Scenario) -> tuple[float, list[Contribution]]:
    """The rating and its waterfall, with each pointed review as one lump. Finding its words is most of the work."""
    batch = scenario.batch()
    trace = scenario.engine.run(batch)
    text = text_stars(scenario.engine.network, batch, trace)
    picks = [
        [
            PointedReview(**vars(reviews.evidence[place]), position=place, words=[Word("", "", 1, 1, stars)], unread="")
            for place, stars in zip(trace.picks[0, side].tolist(), text.tokens[side].sum(1).tolist(), strict=True)
            if place >= 0
        ]
        for side, reviews in enumerate(scenario.sides)
    ]
    return trace.rating.item(), waterfall(scenario, trace, text, picks)


def check_choice(scenario: Scenario, force: dict[int, tuple[int, int]], temperature: float, draw: int) -> None:
    if not 0 <= temperature < math.inf or draw < 0:
        raise MPCNError(f"Temperature and draw must be 0 or more, not {temperature} and {draw}.")
    scenario.forcing(force)


def _pointer(scenario: Scenario, trace: Trace, text: TextStars, pointer: int, forced: bool) -> Pointer:
    engine = scenario.engine
    picks: list[PointedReview | None] = []
    means = []
    for side, position in enumerate(trace.picks[0, :, pointer].tolist()):
        if position < 0:
            picks.append(None)
            means.append(np.zeros((0, 0)))
            continue
        review = scenario.sides[side].evidence[position]
        spans = engine.tokenizer.words(review.text, engine.config.max_tokens)
        attention = trace.attention[0, side, pointer].numpy()
        picks.append(pointed_review(review, position, spans, attention, text.tokens[side, pointer]))
        merge = merging(spans)
        means.append(merge / merge.sum(1, keepdims=True))
    # In torch: a product this large wakes NumPy's own threads, which then spin on the cores that torch needs.
    rows, columns = map(torch.from_numpy, means)
    affinity = rows @ trace.word_affinity(0, pointer).detach().double() @ columns.T
    return Pointer(picks[USER], picks[ITEM], forced, affinity.numpy())
