"""Everything that can be said about one predicted rating."""

import copy
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import torch

from mpcn.config import LAST_DRAW, check_count, checked_temperatures
from mpcn.data import ITEM, SIDES, USER
from mpcn.data.split import PART_NAMES
from mpcn.errors import MPCNError
from mpcn.explain import lesson
from mpcn.explain.addends import rating_addends
from mpcn.explain.attributions import HeldPointers, attention_model, merging, pointed_review
from mpcn.explain.contributions import TextStars, summaries, text_stars, token_stars, waterfall
from mpcn.explain.output import Force, Output, Places
from mpcn.explain.parts import About, Addend, Contribution, PointedReview, Pointer, Reason, Step, WordModel, total
from mpcn.explain.reason import THEY, rating_reason
from mpcn.explain.scenario import LARGEST_SET, Candidate, Scenario, candidates
from mpcn.model.engine import chunks
from mpcn.model.steps import point
from mpcn.model.trace import Batch, Trace

ABOUT = About(
    name="rating",
    title="Predicted rating",
    unit="stars",
    cell="Affinity",
    question="How would {user} rate {item}?",
    introduction="A Multi-Pointer Co-Attention Network (MPCN; Tay, Luu and Hui, KDD 2018) predicts a rating from "
    "reviews. Each pointer picks one review by the user and one of the item, to be read closely.",
    routes="A review's words are read by the network. Its stars count only in a model with offsets (how far a user's "
    "or an item's ratings lie from the average): there they move those and any taste terms, and a picked review may "
    "carry them into the rating.",
    map_key="A rating pointer picks one of the user's reviews (a row) and one of the item's (a column). The bars show "
    "each logit's terms, counted from the lowest. A review's match is pooled from its cells; where it is the highest "
    "of them, a dot marks that cell for the picked row and a ring for the column. A star marks a forced pointer.",
    picked_kinds=("pointed_review",),
    shadings={
        "attention": "Attention",
        "contribution": "Stars",
        "gradient": "Gradient × input",
        "integrated_gradients": "Integrated gradients",
        "occlusion": "Occlusion",
    },
    glossary={
        "An offset": "is how far this user's or this item's other ratings lie from the average, shrunk when they are "
        "few.",
        "The baseline": "is the average plus both offsets: the rating before any review is read.",
        "Likeness": "says how alike a review's item is to this one (on the item's side, its author to this user), by "
        "all their reviews' words and by their offsets. A picked review carries its stars, less what the offsets "
        "expected, and more so the higher its logit. A model has these only where they lowered its error.",
        "Taste terms": "come from other star ratings, not from what a review says. Text only decides which items and "
        "users count as alike; an unlike one pulls the other way.",
        "The parts": "add up exactly, with pointers and attention held where they are. Deleting a review or a word "
        "and running again, as What if does, can give a different change.",
        "Stars and the other shadings": "are known for the pointed reviews only. Other cells show attention.",
    },
)
METHODS = tuple(ABOUT.shadings)


def shade_range(affinity: np.ndarray) -> tuple[float, float]:
    """From the median up. Only the higher cells can give a logit, and a few low ones would leave the rest alike."""
    low = float(np.median(affinity)) if affinity.size else 0.0
    return low, float(affinity.max(initial=low + 1))


class Rating(Output):
    about = ABOUT
    _head = 0  # the pointer whose affinity and logits are given; they differ only without shared attention

    def __init__(self, scenario: Scenario, force: Force | None = None, temperature: float = 0, draw: int = 0) -> None:
        super().__init__(scenario, force, temperature, draw)
        engine, corpus = scenario.engine, scenario.engine.corpus
        self.network, self.scale, self.replacement = engine.network, corpus.scale, engine.config.replacement
        own = int(corpus.find(scenario.pair[None])[0])
        self.true_rating = float(corpus.rating[own]) if own >= 0 else None
        self.part = PART_NAMES[corpus.tested_parts[own]] if own >= 0 else None  # where the true rating lies
        self.own_text = corpus.text[own].as_py() if own >= 0 else None  # which is never evidence

    @cached_property
    def batch(self) -> Batch:
        return replace(self.scenario.batch(1, self.temperature, self.draw), forced=self.forced[None])

    @cached_property
    def trace(self) -> Trace:
        return self.scenario.engine.run(self.batch)

    @property
    def score(self) -> float:
        return self.trace.rating.item()

    @property
    def baseline(self) -> float:
        """The first three contributions together. A model without offsets has only the report's bias baseline."""
        if self.config.offsets:
            return total(self.contributions, "average", "user_offset", "item_offset")
        return float(self.scenario.engine.bias.rating(self.scenario.totals, self.scenario.counts))

    @property
    def range(self) -> tuple[float, float]:
        """Holds the true rating four times in five."""
        return self.scenario.range(self.score)

    @property
    def numbers(self) -> dict[str, Any]:
        return {"rating": self.score, "baseline": self.baseline}

    @property
    def figures(self) -> dict[str, str]:
        truth = {f"True ({self.part})": f"{self.true_rating:g}"} if self.part else {"True": "–"}
        return {"80% range": "{:.1f}–{:.1f}".format(*self.range), **truth, "Baseline (no text)": f"{self.baseline:.2f}"}

    @cached_property
    def reasoning(self) -> Reason:
        return rating_reason(self.scenario, self.contributions, self.picked, self.score)

    @cached_property
    def told(self) -> Reason:
        return rating_reason(self.scenario, self.contributions, self.picked, self.score, voice=THEY)

    @property
    def asides(self) -> list[str]:
        low, high = self.range
        real = [] if self.true_rating is None else [f"Real rating: {self.true_rating:g}★"]
        return [*real, f"80% sure: {low:.1f} to {high:.1f}★"]

    @property
    def summary(self) -> str:
        return summaries(self.scenario.engine, self.trace)[0][0]

    @property
    def notes(self) -> list[str]:
        said = "This {} has no other review with text, so the pointers opposite have nothing to match."
        return [said.format(name) for side, name in enumerate(SIDES) if not self.evidence(side)] + super().notes

    @property
    def addends(self) -> list[Addend]:
        return rating_addends(self.scenario, self.contributions)

    def at(self, pointer: int) -> Self:
        if self.trace.head(pointer) == self._head:
            return self
        view = copy.copy(self)
        view._head = self.trace.head(pointer)
        return view

    @property
    def affinity(self) -> np.ndarray:
        return self.trace.affinities[0, self._head, : len(self.evidence(USER)), : len(self.evidence(ITEM))].numpy()

    @property
    def shades(self) -> tuple[float, float]:
        return shade_range(self.affinity)

    @property
    def picks(self) -> np.ndarray:
        return self.trace.picks[0].numpy()

    def logit_terms(self, side: int) -> dict[str, np.ndarray]:
        terms = {"Reviews' match": self.trace.match[0, side, self._head], "Likeness": self.trace.likeness[0, side]}
        shown = list(terms)[: 1 + bool(self.scenario.engine.likened)]
        return {name: terms[name][: len(self.evidence(side))].numpy() for name in shown}

    @property
    def plain_terms(self) -> dict[str, str]:
        alike = " or ".join(("items", "reviewers")[side] for side in self.scenario.engine.likened)
        return {"Reviews' match": "how well the words match", "Likeness": f"how alike the {alike} are"}

    @property
    def noise(self) -> np.ndarray:
        gumbel = torch.from_numpy(super().noise[None])
        return self.network.sample(0 * gumbel, gumbel, torch.ones(1, 1, 1, 1))[0].detach().numpy()

    @cached_property
    def _text(self) -> TextStars:
        return text_stars(self.network, self.trace)

    def word_model(self, wanted: Places) -> WordModel:
        return attention_model(self.scenario, self.trace, wanted)

    @cached_property
    def held(self) -> HeldPointers:
        texts = {(side, pick.position): pick.text for side, picks in enumerate(self.picked) for pick in picks}
        return HeldPointers(self.scenario.engine, self.batch, self.picks, texts)

    def attribution(self, method: str) -> np.ndarray:
        """For each word of `held`. Where pointers share a review, its stars are summed and its attention averaged."""
        if method not in METHODS:
            raise MPCNError(f"There is no attribution method called {method!r}. They are: {', '.join(METHODS)}.")
        if not self.held.places:
            return np.zeros(0)
        if method not in ("attention", "contribution"):
            return getattr(self.held, method)()
        join, field = (np.mean, "attention") if method == "attention" else (np.sum, "value")
        same = ([pick for pick in self.picked[side] if pick.position == place] for side, place in self.held.places)
        values = ([[getattr(word, field) for word in pick.words] for pick in picks] for picks in same)
        return np.concatenate([join(each, 0) for each in values])

    def shading(self, name: str, wanted: bool) -> dict[str, np.ndarray] | None:
        if name == "attention" or not (wanted or name == "contribution"):
            return None
        values = self.attribution(name)
        return {f"{side}-{place}": values[self.held.owner == at] for at, (side, place) in enumerate(self.held.places)}

    def _pointer(self, pointer: int, stars: np.ndarray) -> Pointer:
        picks: list[PointedReview | None] = [None, None]
        means = [np.zeros((0, 0))] * 2
        for side, position in enumerate(self.picks[:, pointer].tolist()):
            if position >= 0:
                review, attention = self.evidence(side)[position], self.trace.attention[0, side, pointer].numpy()
                spans = self.scenario.engine.tokenizer.words(review.text, self.config.max_tokens)
                picks[side] = pointed_review(review, position, spans, attention, stars[side, pointer])
                merge = merging(spans)
                means[side] = merge / merge.sum(1, keepdims=True)
        # In torch: a product this large wakes NumPy's own threads, which then spin on the cores that torch needs.
        rows, columns = map(torch.from_numpy, means)
        affinity = rows @ self.trace.word_affinity(0, pointer).detach().double() @ columns.T
        return Pointer(picks[USER], picks[ITEM], pointer in self.force, affinity.numpy())

    @cached_property
    def pointers(self) -> list[Pointer]:
        stars = token_stars(self.network, self.trace, self._text)
        return [self._pointer(pointer, stars) for pointer in range(self.config.pointers)]

    @property
    def picked(self) -> list[list[PointedReview]]:
        """For each side, what each pointer took."""
        return [[pick for pointer in self.pointers if (pick := pointer.reviews[side])] for side in (USER, ITEM)]

    def steps(self, pointer: int) -> list[Step]:
        return lesson.steps(self, self.trace, pointer)

    @cached_property
    def contributions(self) -> list[Contribution]:
        return waterfall(self.scenario, self.trace, self._text, self.picked)

    @cached_property
    def _by_cell(self) -> torch.Tensor:
        """[head, row, column, side, dim]: what a pointer reads at each cell, which no other pointer can change."""
        scenario, config, shape = self.scenario, self.config, [max(1, len(side.read)) for side in self.scenario.sides]
        cells, at_once = np.indices(shape).reshape(2, -1).T, config.pointers if config.shared_attention else 1
        forced = np.resize(cells, (-(-len(cells) // at_once), at_once, 2)).mT.repeat(config.pointers // at_once, 2)
        batches = (replace(scenario.batch(len(forced[part]), 0), forced=forced[part]) for part in chunks(len(forced)))
        pointed = torch.cat([scenario.engine.run(batch).pointed for batch in batches]).transpose(1, 2)
        by_head = pointed.flatten(0, 1)[None] if config.shared_attention else pointed.transpose(0, 1)
        return by_head[:, : len(cells)].unflatten(1, shape)

    @torch.no_grad()
    def repoint(self, temperatures: np.ndarray, draws: np.ndarray, forced: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """From the logits and `_by_cell`, with no further pass."""
        network, trace, cases = self.network, self.trace, max(len(draws), len(temperatures), len(forced))
        given = map(torch.from_numpy, (self.scenario.gumbel(draws), temperatures.astype(np.float32), forced))
        _, picks, _ = network.choose(trace.head_logits, trace.mask.expand(cases, -1, -1), *given)
        pointed = self._by_cell[torch.arange(picks.shape[2]) % len(self._by_cell), picks[:, USER], picks[:, ITEM]]
        review_sum = network.split(trace.z).review_sum.expand(cases, -1, -1)
        stars = network.stars(network.join(pointed.transpose(1, 2), review_sum))
        stars = stars + trace.offsets.sum() + trace.taste.sum()
        stars += network.carry(trace.logits, picks, torch.from_numpy(self.scenario.surprise)).sum((1, 2))
        return picks.numpy(), stars.clamp(*network.scale).double().numpy()

    def rescored(self, scenario: Scenario) -> float:
        return rating_of(scenario).score

    def removal_set(self, change: float) -> tuple[list[Candidate], float] | None:
        """A few reviews whose removal moves the rating by `change`, and the new rating. Greedy, so it may miss."""

        def without(left_out: list[Candidate]) -> Trace:
            return rating_of(self.scenario.but(self.scenario.ids[ITEM], *(one.removal for one in left_out))).trace

        direction, options, chosen = np.sign(change), candidates(self.scenario), list[Candidate]()
        goal = direction * (without([]).rating.item() + change)
        while options and len(chosen) < LARGEST_SET:
            # Steer by the unclipped rating: at the end of the scale the clipped one shows no progress.
            options.sort(key=lambda one: -direction * without([*chosen, one]).unclipped.item())
            chosen.append(options.pop(0))
            options = [one for place, one in enumerate(options) if one.position >= 0 or place < LARGEST_SET]
            if direction * without(chosen).rating.item() >= goal:
                for candidate in list(chosen):
                    fewer = [kept for kept in chosen if kept is not candidate]
                    chosen = fewer if direction * without(fewer).rating.item() >= goal else chosen
                return chosen, without(chosen).rating.item()
        return None

    def relaxation(self, taus: Sequence[float], draw: int = 0) -> tuple[np.ndarray, np.ndarray]:
        """Soft weights [tau, side, pointer, review] and picks [tau, side, pointer] at T = 1, as training samples."""
        check_count(draw, "`draw`", 0, LAST_DRAW)
        if 0 in (taus := checked_temperatures(taus, "`taus`")):
            raise MPCNError("`taus` must be above 0.")
        trace = self.scenario.engine.run(self.scenario.batch(1, 1.0, draw))
        pointed = [point(trace.scores, trace.mask, tau, self.replacement, None) for tau in taus]
        return np.stack([soft[0].numpy() for _, soft in pointed]), np.stack([picks[0].numpy() for picks, _ in pointed])


def rating_of(scenario: Scenario) -> Rating:
    """As the model predicts it."""
    return Rating(scenario, None, scenario.engine.config.temperature)
