"""A film of the pointers while they learn: some validation pairs, run again at a few steps of training."""

from dataclasses import dataclass, fields
from typing import NamedTuple

import numpy as np
from scipy.special import entr

from mpcn.data.corpus import Corpus, Planted
from mpcn.data.split import VALID
from mpcn.guided.engine import Engine
from mpcn.intervals import mean_or_none
from mpcn.report.behaviour import on_topic
from mpcn.report.records import Frame
from mpcn.report.verdict import probed

FILMED_PAIRS = 300
CLIPS = 4  # pairs whose maps are kept
Z_95 = 1.96


def filmed(corpus: Corpus) -> np.ndarray:
    """The reviews whose pairs are run. Models of one split film the same ones."""
    return probed(corpus, corpus.rows(VALID), FILMED_PAIRS)


@dataclass(frozen=True)
class Clips:
    """A few of the filmed pairs, frame by frame. The map and the chances are the first pointer's."""

    review: np.ndarray  # [pair] its row in the corpus
    evidence: np.ndarray  # [pair, side, review] rows in the corpus, or -1
    relevance: np.ndarray  # [pair, side, review]
    affinity: np.ndarray  # [pair, frame, user review, item review]
    chances: np.ndarray  # [pair, frame, side, review] softmax(logit)
    picks: np.ndarray  # [pair, frame, side, pointer]

    def only(self, pairs: np.ndarray) -> "Clips":
        return Clips(*(getattr(self, field.name)[pairs] for field in fields(self)))


class Shot(NamedTuple):
    """What one frame records. It becomes a `Frame` once there is a later model to hold it against."""

    step: np.ndarray
    epoch: np.ndarray  # the one that ends here, or 0
    picks: np.ndarray  # [pair, side, pointer]
    chances: np.ndarray  # [pair, side, review]
    affinity: np.ndarray  # [clip, user review, item review]


class Camera:
    """It only reads the network, and draws no random numbers, so training runs as it would without it."""

    def __init__(self, engine: Engine, planted: Planted | None = None) -> None:
        corpus = engine.corpus
        self.reviews = filmed(corpus)
        self.evidence = engine.index.evidence(corpus.pairs[self.reviews])
        self.shots: list[Shot] = []
        self._sizes = (self.evidence >= 0).sum(2)
        self._choosing = self._sizes > 1  # [pair, side]; a side with one review offers no choice
        self._on_topic = on_topic(corpus, self.reviews, self.evidence, planted) if planted else None
        self._batch = engine.batch(corpus.pairs[self.reviews])
        # A fuller map shows more, so the clips come from the fullest quarter.
        thinner = self._sizes.min(1)
        self._clipped = np.flatnonzero(thinner >= max(2, np.quantile(thinner, 0.75)))[:CLIPS]

    def take(self, engine: Engine, step: int, epoch: int = 0, is_kept: bool = False) -> None:
        """The pairs are run as the model predicts them. Only the kept model has likeness, and needs another batch."""
        network = engine.network
        batch = engine.batch(engine.corpus.pairs[self.reviews]) if is_kept else self._batch
        was_training = network.training
        network.eval()
        trace = engine.run(batch)
        network.train(was_training)
        tensors = trace.picks, trace.logits.softmax(2) * trace.mask, trace.affinities[self._clipped, 0]
        self.shots.append(Shot(np.array(step), np.array(epoch), *(tensor.cpu().numpy() for tensor in tensors)))

    def _beside_chance(self, shot: Shot, worth: np.ndarray, counted: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For each `counted` side, what the first pick is worth, and what a random one is."""
        picked = np.take_along_axis(worth, shot.picks[:, :, :1], 2)[..., 0]
        average = (worth * (self.evidence >= 0)).sum(2) / self._sizes.clip(1)
        return picked[counted], average[counted]

    def _frame(self, shot: Shot, relevance: np.ndarray | None, is_kept: bool) -> Frame:
        choosing = self._choosing
        settled = shot.picks[:, :, 0] == self.shots[-1].picks[:, :, 0]
        entropy = entr(shot.chances).sum(2)[choosing] / np.log(self._sizes[choosing])
        measures = {"settled": mean_or_none(settled[choosing]), "entropy": mean_or_none(entropy)}
        if relevance is not None and choosing.any():
            picked, by_chance = self._beside_chance(shot, relevance, choosing)
            measures["relevance"] = float(picked.mean())
            measures["relevance_by_chance"] = float(by_chance.mean())
            measures["relevance_margin"] = float(Z_95 * (picked - by_chance).std() / len(picked) ** 0.5)
        if self._on_topic is not None:
            picked, by_chance = self._beside_chance(shot, self._on_topic, choosing & self._on_topic.any(2))
            measures["hits"] = mean_or_none(picked)
            measures["hits_by_chance"] = mean_or_none(by_chance)
        return Frame(int(shot.step), int(shot.epoch) or None, is_kept, **measures)

    def frames(self, relevance: np.ndarray | None, has_ended: bool) -> list[Frame]:
        """Until training has ended, the latest frame stands in for the kept model."""
        last = self.shots[-1]
        return [self._frame(shot, relevance, has_ended and shot is last) for shot in self.shots]

    def clips(self, relevance: np.ndarray) -> Clips:
        pairs = self._clipped
        return Clips(
            review=self.reviews[pairs],
            evidence=self.evidence[pairs],
            relevance=(relevance * (self.evidence >= 0))[pairs].astype(np.float32),
            affinity=np.stack([shot.affinity for shot in self.shots], 1),
            chances=np.stack([shot.chances[pairs] for shot in self.shots], 1),
            picks=np.stack([shot.picks[pairs] for shot in self.shots], 1),
        )
