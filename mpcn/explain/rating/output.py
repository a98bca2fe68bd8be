"""Everything that can be said about one predicted rating."""

import copy
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import torch

from mpcn.config import LAST_DRAW, Config, check_count, checked_temperatures
from mpcn.data.sides import ITEM, SIDES, USER
from mpcn.data.split import PART_NAMES
from mpcn.errors import MPCNError
from mpcn.explain.candidates import Candidate
from mpcn.explain.many import ratings_of
from mpcn.explain.output import Output
from mpcn.explain.parts import Contribution, Entry, PointedReview, Pointer, Probed, Step, Wanted, Word, WordModel
from mpcn.explain.rating import lesson, passes, removal
from mpcn.explain.rating.about import ABOUT, GLOSSARY, GROUPS, LISTED_PARTS, ROUTES, TASTE_GLOSSARY, UNMATCHED
from mpcn.explain.rating.contributions import TextStars, text_stars, token_stars
from mpcn.explain.rating.held import Held
from mpcn.explain.rating.reason import rating_reason
from mpcn.explain.rating.waterfall import TASTE_LABELS, summarise, waterfall
from mpcn.explain.rating.words import attention_model, merging, pointed_review
from mpcn.explain.reason import Reason
from mpcn.explain.scenario import Scenario
from mpcn.interest.ranker import Ranker
from mpcn.interest.words import TELLING
from mpcn.model.engine import Engine
from mpcn.model.pointer import point

METHODS = tuple(ABOUT.shadings)


class Rating(Output):
    about = ABOUT
    viewed = 0  # the pointer whose affinity and logits are given; they differ only without shared attention

    def __init__(self, scenario: Scenario, *choice: Any) -> None:
        engine, corpus = scenario.engine, scenario.engine.corpus
        self.replacement = engine.config.replacement
        super().__init__(scenario, *choice)
        self.batch = replace(scenario.batch(1, self.temperature, self.draw), forced=self.forced[None])
        self.trace = engine.run(self.batch)
        self.user, self.item = scenario.ids
        self.rating = self.trace.rating.item()
        self.baseline = float(engine.bias.rating(scenario.totals, scenario.counts))
        own = int(corpus.find(scenario.pair[None])[0])
        self.true_rating = float(corpus.rating[own]) if own >= 0 else None
        self.part = PART_NAMES[corpus.part[own]] if own >= 0 else None  # where the true rating lies
        self.written = corpus.text[own].as_py() if own >= 0 else None  # which is never evidence

    @classmethod
    def predicts_at(cls, config: Config) -> float:
        return config.temperature

    @property
    def score(self) -> float:
        return self.rating

    @property
    def scale(self) -> tuple[float, float]:
        return self.scenario.engine.corpus.scale

    @property
    def range(self) -> tuple[float, float]:
        """Holds the true rating four times in five."""
        return self.scenario.range(self.rating)

    @property
    def numbers(self) -> dict[str, Any]:
        return {"predicted": self.rating, "baseline": self.baseline}

    def figures(self, changed: bool = False) -> dict[str, str]:
        truth = {f"True ({self.part})": f"{self.true_rating:g}"} if self.part else {"True": "–"}
        found = {"80% range": "{:.1f}–{:.1f}".format(*self.range)} | truth
        return {} if changed else found | {"Baseline (no text)": f"{self.baseline:.2f}"}

    @cached_property
    def reasoning(self) -> Reason:
        return rating_reason(self.contributions, self._picked, self.rating, self.scale, self._matched)

    @property
    def summary(self) -> str:
        return summarise(self.contributions, self.rating, self.scale)

    @property
    def notes(self) -> list[str]:
        return (
            [
                f"This {name} has no other training review with text, so the {name}'s side is empty and the pointers "
                "opposite have nothing to match."
                for side, name in enumerate(SIDES)
                if not self.evidence(side)
            ]
            + [UNMATCHED] * (not self._matched)
            + super().notes
        )

    @cached_property
    def _matched(self) -> bool:
        """Whether any pointer's two reviews share a distinctive word. True where the model cannot tell."""
        if not (ranker := self.scenario.ranker) or self.picks.min() < 0:
            return True
        words = ranker.words
        ids = [[words.ids(self.evidence(side)[place].text) for side, place in enumerate(cell)] for cell in self.picks.T]
        return any((words.weights[np.intersect1d(ours, theirs)] >= TELLING).any() for ours, theirs in ids)

    def at(self, pointer: int) -> Self:
        if self.trace.head(pointer) == self.viewed:
            return self
        view = copy.copy(self)
        view.viewed = self.trace.head(pointer)
        return view

    @property
    def affinity(self) -> np.ndarray:
        return self.trace.affinities[0, self.viewed, : len(self.evidence(USER)), : len(self.evidence(ITEM))].numpy()

    @property
    def shades(self) -> tuple[float, float]:
        low = float(self.affinity.min()) if self.affinity.size else 0.0
        return low, float(self.affinity.max(initial=low + 1))

    @property
    def picks(self) -> np.ndarray:
        return self.trace.picks[0].numpy()

    def logit_terms(self, side: int) -> dict[str, np.ndarray]:
        return {"Logit": self.trace.head_logits[0, side, self.viewed, : len(self.evidence(side))].numpy()}

    @cached_property
    def _text(self) -> TextStars:
        return text_stars(self.scenario.engine.network, self.trace)

    @cached_property
    def _token_stars(self) -> np.ndarray:
        return token_stars(self.scenario.engine.network, self.trace, self._text)

    def word_model(self) -> WordModel:
        return attention_model(self.scenario, self.trace)

    @cached_property
    def held(self) -> Held:
        texts = {(side, pick.position): pick.text for side, picks in enumerate(self._picked) for pick in picks}
        return Held(self.scenario.engine, self.batch, self.picks, texts)

    def attribution(self, method: str) -> np.ndarray:
        """For each word of `held`. Where pointers share a review, its stars are summed and its attention averaged."""
        if method not in METHODS:
            raise MPCNError(f"There is no attribution method called {method!r}. They are: {', '.join(METHODS)}.")
        if not self.held.places:
            return np.zeros(0)
        if method not in ("attention", "contribution"):
            return getattr(self.held, method)()
        join, field = (np.mean, "attention") if method == "attention" else (np.sum, "value")
        same = ([pick for pick in self._picked[side] if pick.position == place] for side, place in self.held.places)
        return np.concatenate(
            [join([[getattr(word, field) for word in pick.words] for pick in picks], 0) for picks in same]
        )

    def shading(self, name: str, wanted: bool) -> dict[str, np.ndarray] | None:
        if name == "attention" or not (wanted or name == "contribution"):
            return None
        values = self.attribution(name)
        return {f"{side}-{place}": values[self.held.owner == at] for at, (side, place) in enumerate(self.held.places)}

    def _pointer(self, pointer: int) -> Pointer:
        picks: list[PointedReview | None] = [None, None]
        means = [np.zeros((0, 0))] * 2
        for side, position in enumerate(self.picks[:, pointer].tolist()):
            if position >= 0:
                review, attention = self.evidence(side)[position], self.trace.attention[0, side, pointer].numpy()
                spans = self.scenario.engine.tokenizer.words(review.text, self.config.max_tokens)
                picks[side] = pointed_review(review, position, spans, attention, self._token_stars[side, pointer])
                merge = merging(spans)
                means[side] = merge / merge.sum(1, keepdims=True)
        # In torch: a product this large wakes NumPy's own threads, which then spin on the cores that torch needs.
        rows, columns = map(torch.from_numpy, means)
        affinity = rows @ self.trace.word_affinity(0, pointer).detach().double() @ columns.T
        return Pointer(picks[USER], picks[ITEM], pointer in self.force, affinity.numpy())

    @cached_property
    def pointers(self) -> list[Pointer]:
        return list(map(self._pointer, range(self.config.pointers)))

    @property
    def _picked(self) -> list[list[PointedReview]]:
        return [[pick for pointer in self.pointers if (pick := pointer.reviews[side])] for side in (USER, ITEM)]

    def steps(self, pointer: int) -> list[Step]:
        return lesson.steps(self, self.trace, pointer)

    @cached_property
    def contributions(self) -> list[Contribution]:
        return waterfall(self.scenario, self.trace, self._text, self._picked)

    def outline(self) -> list[Contribution]:
        """The contributions, with each pointed review as one lump. Finding its words is most of the work."""
        picks = [
            [
                PointedReview(**vars(self.evidence(side)[place]), position=place, words=[Word("", "", stars)])
                for place, stars in zip(places, self._text.pointers[0, side].tolist(), strict=True)
                if place >= 0
            ]
            for side, places in enumerate(self.picks.tolist())
        ]
        return waterfall(self.scenario, self.trace, self._text, picks)

    @property
    def glossary(self) -> dict[str, str]:
        return GLOSSARY | (TASTE_GLOSSARY if any(row.kind in TASTE_LABELS for row in self.contributions) else {})

    @property
    def routes(self) -> str:
        return ROUTES[self.config.offsets * (1 + self.config.taste)]

    def group(self, row: Contribution) -> str:
        return GROUPS.get(row.kind, row.label).format(str(row.side).title())

    def sample(self, temperatures: np.ndarray, draws: np.ndarray, forced: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        heat, numbers = np.meshgrid(temperatures, draws, indexing="ij")
        batch = self.scenario.batch(heat.size, heat.ravel(), numbers.ravel())
        trace = self.scenario.engine.run(replace(batch, forced=np.repeat(forced[None], heat.size, 0)))
        return trace.picks.numpy().reshape(*heat.shape, 2, -1), trace.rating.double().numpy().reshape(heat.shape)

    @cached_property
    def _by_cell(self) -> torch.Tensor:
        return passes.pointed_by_cell(self.scenario, self.affinity.shape)

    def forced_scores(self, forced: np.ndarray) -> np.ndarray:
        return passes.forced_ratings(self.scenario.engine.network, self.trace, self._by_cell, forced)

    @classmethod
    def probe(
        cls, engine: Engine, ranker: Ranker | None, pairs: np.ndarray, runs: list[tuple[float, int]]
    ) -> Iterator[Probed]:
        return passes.probe(engine, pairs, runs)

    def changes_without(self, options: list[Candidate]) -> list[tuple[Candidate, float]]:
        ratings, _ = removal.without(self.scenario, [[], *([option] for option in options)])
        return list(zip(options, (ratings[1:] - ratings[0]).tolist(), strict=True))

    def removal_set(self, change: float) -> tuple[list[Candidate], float] | None:
        """A few reviews whose removal moves the rating by `change`, and the new rating. Greedy, so it may miss."""
        return removal.removal_set(self.scenario, change)

    def relaxation(self, taus: Sequence[float], draw: int = 0) -> tuple[np.ndarray, np.ndarray]:
        """Soft weights [tau, side, pointer, review] and picks [tau, side, pointer] at T = 1, as training samples."""
        check_count(draw, "`draw`", 0, LAST_DRAW)
        if 0 in (taus := checked_temperatures(taus, "`taus`")):
            raise MPCNError("`taus` must be above 0.")
        trace = self.scenario.engine.run(self.scenario.batch(1, 1.0, draw))
        pointed = [point(trace.scores, trace.mask, tau, self.replacement, None) for tau in taus]
        return np.stack([soft[0].numpy() for _, soft in pointed]), np.stack([picks[0].numpy() for picks, _ in pointed])

    @classmethod
    def best(cls, user: Scenario, wanted: Wanted) -> list[Entry]:
        items, ids = np.flatnonzero(wanted.allowed & user.unreviewed()), user.engine.corpus.id_indexes[ITEM].ids
        scores, entries = ratings_of(user, items), []
        for place in np.argsort(-scores, kind="stable")[: wanted.top]:
            if (found := cls(user.but(item := ids[items[place]]))).rating >= wanted.min_rating:
                reason = rating_reason(
                    found.contributions, found._picked, found.rating, found.scale, found._matched, listed=True
                )
                parts = {name: found.total(*kinds) for name, kinds in LISTED_PARTS.items() if found.total(*kinds)}
                entries.append(Entry(item, found.name(ITEM), float(scores[place]), found.rating, reason, parts))
        return entries
