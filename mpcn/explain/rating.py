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
from mpcn.explain.parts import About, Addend, PointedReview, Pointer, Reason, Step, WordModel
from mpcn.explain.reason import THEY, rating_reason
from mpcn.explain.removal import removal_set
from mpcn.explain.repointing import Repointer
from mpcn.explain.scenario import Candidate, Scenario
from mpcn.guided.contribution import Contribution, total
from mpcn.guided.network import Batch, Trace
from mpcn.model.steps import hard_picks, soft_picks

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
        corpus = scenario.corpus
        self.network = scenario.engine.network
        self.scale = corpus.scale
        self.replacement = self.config.replacement
        own = int(corpus.find(scenario.pair[None])[0])
        self.true_rating = float(corpus.rating[own]) if own >= 0 else None
        self.part = PART_NAMES[corpus.tested_parts[own]] if own >= 0 else None  # where the true rating lies
        self.own_text = corpus.text[own].as_py() if own >= 0 else None  # which is never evidence

    @cached_property
    def batch(self) -> Batch:
        return replace(self.scenario.batch(self.temperature, self.draw), forced=self.forced[None])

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
        return float(self.scenario.engine.bias.rating(self.scenario.sums)[0])

    @property
    def range(self) -> tuple[float, float]:
        """Holds the true rating four times in five."""
        evidence = self.scenario.evidence
        low, high = self.scenario.engine.ranges(evidence.pairs, np.array([self.score]), evidence.corrections)[0]
        return float(low), float(high)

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
    def onlookers_reason(self) -> Reason:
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
        terms = {"Reviews' match": self.trace.match[0, side, self._head]}
        if self.network.likeness_term.sides:
            terms["Likeness"] = self.trace.likeness[0, side]
        return {name: term[: len(self.evidence(side))].numpy() for name, term in terms.items()}

    @property
    def plain_terms(self) -> dict[str, str]:
        alike = " or ".join(("items", "reviewers")[side] for side in self.network.likeness_term.sides)
        return {"Reviews' match": "how well the words match", "Likeness": f"how alike the {alike} are"}

    @property
    def noise(self) -> np.ndarray:
        """A subclass's `sample` may reshape the noise, so this is what it makes of logits of zero."""
        gumbel = torch.from_numpy(super().noise[None])
        return self.network.sample(torch.zeros_like(gumbel), gumbel, torch.ones(1, 1, 1, 1))[0].detach().numpy()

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
        by_review = []
        for side, place in self.held.places:
            readings = [pick.words for pick in self.picked[side] if pick.position == place]
            if method == "attention":
                by_review.append(np.mean([[word.attention or 0.0 for word in words] for words in readings], 0))
            else:
                by_review.append(np.sum([[word.value for word in words] for words in readings], 0))
        return np.concatenate(by_review)

    def shading(self, name: str, wanted: bool) -> dict[str, np.ndarray] | None:
        if name == "attention":
            return None  # the picture works it out from the word model
        is_costly = name != "contribution"
        if is_costly and not wanted:
            return None
        values = self.attribution(name)
        shaded = {}
        for number, (side, place) in enumerate(self.held.places):
            of_this_review = self.held.owner == number
            shaded[f"{side}-{place}"] = values[of_this_review]
        return shaded

    def _pointer(self, pointer: int, stars: np.ndarray) -> Pointer:
        picks: list[PointedReview | None] = [None, None]
        word_means = [np.zeros((0, 0))] * 2  # by side, [word, token]: the mean over a word's tokens
        for side, position in enumerate(self.picks[:, pointer].tolist()):
            if position < 0:
                continue
            review = self.evidence(side)[position]
            spans = self.scenario.engine.tokenizer.words(review.text, self.config.max_tokens)
            attention = self.trace.attention[0, side, pointer].numpy()
            picks[side] = pointed_review(review, position, spans, attention, stars[side, pointer])
            merge = merging(spans)
            word_means[side] = merge / merge.sum(1, keepdims=True)
        # In torch: a product this large wakes NumPy's own threads, which then spin on the cores that torch needs.
        rows, columns = map(torch.from_numpy, word_means)
        affinity = rows @ self.trace.word_affinity(0, pointer).detach().double() @ columns.T
        return Pointer(picks[USER], picks[ITEM], pointer in self.force, affinity.numpy())

    @cached_property
    def pointers(self) -> list[Pointer]:
        stars = token_stars(self.network, self.trace, self._text)
        return [self._pointer(pointer, stars) for pointer in range(self.config.pointers)]

    @property
    def picked(self) -> list[list[PointedReview]]:
        """For each side, what each pointer took."""
        by_side = zip(*(pointer.reviews for pointer in self.pointers), strict=True)
        return [[pick for pick in picks if pick] for picks in by_side]

    def steps(self, pointer: int) -> list[Step]:
        return lesson.steps(self, self.trace, pointer)

    @cached_property
    def contributions(self) -> list[Contribution]:
        return waterfall(self.scenario, self.batch, self.trace, self._text, self.picked)

    @cached_property
    def _repointer(self) -> Repointer:
        return Repointer(self.scenario, self.batch, self.trace)

    def repoint(self, temperatures: np.ndarray, draws: np.ndarray, forced: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        picks = self._repointer.picks(temperatures, draws, forced)
        return picks, self._repointer.ratings(picks)

    def rescored(self, scenario: Scenario) -> float:
        return rating_of(scenario).score

    def removal_set(self, change: float) -> tuple[list[Candidate], float] | None:
        """A few reviews whose removal moves the rating by `change`, and the new rating. Greedy, so it may miss."""

        scenario = self.scenario

        def without(left_out: list[Candidate]) -> Trace:
            return rating_of(scenario.but(scenario.ids[ITEM], *(one.removal for one in left_out))).trace

        return removal_set(scenario.candidates(), without, change)

    def relaxation(self, taus: Sequence[float], draw: int = 0) -> tuple[np.ndarray, np.ndarray]:
        """Soft weights [tau, side, pointer, review] and picks [tau, side, pointer] at T = 1, as training samples."""
        check_count(draw, "`draw`", 0, LAST_DRAW)
        taus = checked_temperatures(taus, "`taus`")
        if 0 in taus:
            raise MPCNError("`taus` must be above 0.")
        trace = self.scenario.engine.run(self.scenario.batch(1.0, draw))
        picks, open_to = hard_picks(trace.scores, trace.mask, self.replacement, None)
        weights = torch.cat([soft_picks(trace.scores, open_to, tau) for tau in taus])
        return weights.numpy(), picks.repeat(len(taus), 1, 1).numpy()


def rating_of(scenario: Scenario) -> Rating:
    """As the model predicts it."""
    return Rating(scenario, None, scenario.engine.config.temperature)
