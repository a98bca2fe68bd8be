"""A model's frames as the numbers that the film on the page is drawn from. view/scripts/film.js describes them."""

from typing import Any

import numpy as np

from mpcn.data import ITEM, USER
from mpcn.data.review import stored_review
from mpcn.explain.rating import shade_range
from mpcn.records import plain
from mpcn.report.behaviour import on_topic
from mpcn.report.learning import Clips
from mpcn.report.records import Frame
from mpcn.store.bundle import Bundle
from mpcn.wording import percent, short

NO_FRAMES = "It has no frames, since an earlier release trained it. Train it afresh on Your data to watch it learn."
NO_CHOICE = "No user or item of its validation pairs has two reviews to choose from, so there is nothing to watch."
VERY_SURE = 0.25  # entropy, as a share of the most possible
UNSURE = 0.8
LITTLE = 0.1  # of that entropy


def _sureness(first: float, last: float) -> str:
    if last < VERY_SURE:
        return "become very sure" if first >= VERY_SURE else "are very sure from the start"
    if last > UNSURE:
        return "stay unsure"
    if abs(last - first) < LITTLE:
        return "stay about as sure as they start"
    return "grow surer" if last < first else "grow less sure"


def sentence(frames: list[Frame]) -> str:
    """How sure the pointers become, and whether they become right."""
    if not frames:
        return NO_FRAMES
    first = frames[0]
    last = frames[-1]
    if first.entropy is None or last.entropy is None:
        return NO_CHOICE
    start = f"Its pointers {_sureness(first.entropy, last.entropy)}"
    if last.relevance is None or not last.relevance_by_chance or last.relevance_margin is None:
        return f"{start}."
    gain = last.relevance - last.relevance_by_chance
    joiner = "but" if last.entropy < VERY_SURE and gain <= last.relevance_margin else "and"
    if last.hits is not None and last.hits_by_chance is not None:
        ending = (
            f"{percent(last.hits)} of first picks are on the right topic ({percent(last.hits_by_chance)} by chance)"
        )
    elif abs(gain) <= last.relevance_margin:
        ending = "their picks are not clearly more relevant than random ones"
    else:
        ending = f"their picks are {last.relevance / last.relevance_by_chance:.2f} times as relevant as random ones"
    return f"{start}, {joiner} in the end {ending}."


def _best_reviews(trained: Bundle, clips: Clips) -> np.ndarray:
    """[pair, side, review]: on the planted topic or, on real reviews, nearest to what the user went on to write."""
    if trained.planted:
        return on_topic(trained.engine.corpus, clips.review, clips.evidence, trained.planted)
    return (clips.relevance == clips.relevance.max(2, keepdims=True)) & (clips.relevance > 0)


def _clip(trained: Bundle, clips: Clips, pair: int) -> dict[str, Any]:
    corpus = trained.engine.corpus
    own = clips.review[pair]
    evidence = [rows[rows >= 0] for rows in clips.evidence[pair]]
    sizes = list(map(len, evidence))
    best = _best_reviews(trained, clips)[pair]

    def described(side: int) -> list[dict[str, Any]]:
        reviews = (stored_review(corpus, row, side) for row in evidence[side])
        return [
            {"name": short(review.label, 120), "stars": f"{review.rating:g}", "best": bool(best[side, place])}
            for place, review in enumerate(reviews)
        ]

    def still(frame: int) -> dict[str, Any]:
        cells = clips.affinity[pair, frame, : sizes[USER], : sizes[ITEM]].astype(float)
        chances = [clips.chances[pair, frame, side, :size].astype(float).round(3) for side, size in enumerate(sizes)]
        picks = clips.picks[pair, frame]
        return {"cells": cells.round(3), "shades": shade_range(cells), "chances": chances, "picks": picks}

    return {
        "key": str(corpus.keys[own]),
        "names": [short(corpus.id_indexes[side].name(row), 120) for side, row in enumerate(corpus.pairs[own])],
        "reviews": [described(USER), described(ITEM)],
        "stills": [still(frame) for frame in range(clips.picks.shape[1])],
    }


def film(trained: Bundle) -> dict[str, Any]:
    clips = trained.clips
    return {
        "sentence": sentence(trained.learning),
        "frames": plain(trained.learning),
        "errors": [epoch.valid_mse for epoch in trained.history],
        "planted": trained.planted is not None,
        "noisy": trained.engine.config.temperature > 0,
        "clips": [_clip(trained, clips, pair) for pair in range(len(clips.review))] if clips else [],
    }
