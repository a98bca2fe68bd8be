"""A new network, and one step of gradient descent on it."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import torch
from joblib.externals.loky import ProcessPoolExecutor
from torch import Tensor, nn
from torch.nn.parallel import DistributedDataParallel
from torch.optim.adam import adam

from mpcn.config import Config
from mpcn.data.prepare import Prepared
from mpcn.data.split import TRAIN
from mpcn.guided import custom
from mpcn.guided.engine import Engine
from mpcn.guided.guidance import Guidance
from mpcn.guided.network import Batch, Network, Trace
from mpcn.guided.offsets import Offsets
from mpcn.guided.warm_start import Lexicon, warm
from mpcn.report.records import Epoch
from mpcn.training.processes import ProcessGroup
from mpcn.training.second_process import Work

WARM_RATE = 0.1  # warm embeddings learn slowly, or they would memorise the training ratings
ADAM: dict[str, Any] = {"beta1": 0.9, "beta2": 0.999, "eps": 1e-8, "amsgrad": False, "maximize": False, "fused": True}


class _Loss(nn.Module):
    """DistributedDataParallel awaits a gradient through all that its module returns, so that is the loss alone."""

    def __init__(self, network: Network, loss: Callable[[np.ndarray, Batch], Tensor]) -> None:
        super().__init__()
        self.network = network
        self.loss = loss

    def forward(self, reviews: np.ndarray, batch: Batch) -> Tensor:
        return self.loss(reviews, batch)


class Share(NamedTuple):
    """One process's part of a step's pairs."""

    reviews: np.ndarray
    batch: Batch
    weight: float  # so that the gradient, averaged over the processes, is that of all the step's pairs


def _new_network(kind: type[Network], config: Config, bias: Offsets, lexicon: Lexicon) -> Network:
    corpus = bias.corpus
    network = kind(config, len(lexicon.idf))
    network.mean.fill_(bias.mean)
    network.spread.fill_(corpus.rating[corpus.rows(TRAIN)].std())
    network.scale.copy_(torch.tensor(corpus.scale))
    network.likeness_term.idf.copy_(torch.from_numpy(lexicon.idf))
    return network


class Start:
    """What the words say before any training. With a `pool`, its slow part is under way in the second process."""

    def __init__(self, prepared: Prepared, config: Config, pool: ProcessPoolExecutor | None = None) -> None:
        self.lexicon = Lexicon.fit(prepared.corpus, len(prepared.tokenizer))
        embeddings = partial(self.lexicon.embeddings, config.dim, config.seed)
        self.embeddings = Work(embeddings, pool) if config.warm_start else None


class Trainer:
    def __init__(
        self,
        prepared: Prepared,
        config: Config,
        group: ProcessGroup,
        kind: type[Network] = Network,
        start: Start | None = None,
    ) -> None:
        corpus = prepared.corpus
        self.group = group
        self.reviews = corpus.rows(TRAIN)
        self.history: list[Epoch] = []
        self.best: dict[str, Tensor] = {}  # the weights of the best epoch

        group.seed(config.seed)
        bias = Offsets.tuned(corpus)
        start = start or Start(prepared, config)
        network = _new_network(kind, config, bias, start.lexicon)
        self.engine = Engine.of(prepared.tokenizer, bias, network)
        is_guided = config.guidance or config.word_guidance
        self.guidance = Guidance(self.engine.index, config, start.lexicon) if is_guided else None
        if start.embeddings:
            warm(network.embeddings, start.embeddings.result)
        if kind is not Network:
            custom.check(self.engine)
        network.to(group.device)
        self.forward: Callable[[Batch], Trace] = network
        self.shared_loss: DistributedDataParallel | None = None
        if group.size > 1:
            may_leave_some = kind is not Network  # a subclass need not use every parameter
            self.shared_loss = DistributedDataParallel(
                _Loss(network, self._loss), find_unused_parameters=may_leave_some
            )
        # Adam's steps and its two moments. Its class would import torch's compiler, which takes seconds.
        self.moments = {
            name: {"step": one.new_zeros(()), "mean": torch.zeros_like(one), "square": torch.zeros_like(one)}
            for name, one in network.named_parameters()
        }

    def batches(self, epoch: int) -> list[np.ndarray]:
        """A function of the seed and the epoch alone, which is what lets a run resume exactly."""
        config = self.engine.config
        order = np.random.default_rng([config.seed, epoch]).permutation(self.reviews)
        return np.array_split(order, math.ceil(len(order) / config.batch_size))

    def _loss(self, reviews: np.ndarray, batch: Batch) -> Tensor:
        trace = self.forward(batch)
        ratings = torch.from_numpy(self.engine.corpus.rating[reviews]).to(trace.unclipped)
        loss = ((trace.unclipped - ratings) / self.engine.network.spread).square().mean()
        return loss + self.guidance.loss(reviews, trace) if self.guidance else loss

    def share_of(self, reviews: np.ndarray, epoch: int) -> Share:
        """It reads no weight that training moves, so it can be made during the step before."""
        own = reviews[self.group.rank :: self.group.size]
        weight = len(own) * self.group.size / len(reviews)
        if not len(own):  # every process must join in, or the others would wait for ever
            own = reviews[:1]
        batch = self.engine.batch(self.engine.corpus.pairs[own], temperature=1.0, draw=epoch)
        _ = batch.tokens.by_value  # the backward pass will want it
        return Share(own, batch, weight)

    def step(self, share: Share) -> None:
        loss = (self.shared_loss or self._loss)(share.reviews, share.batch)
        network = self.engine.network
        config = self.engine.config
        network.zero_grad()
        (loss * share.weight).backward()
        if config.clip_norm:
            torch.nn.utils.clip_grad_norm_(network.parameters(), config.clip_norm)
        for name, weights in network.named_parameters():
            if weights.grad is not None:
                self._move(weights, weights.grad, self.moments[name])

    def _move(self, weights: Tensor, gradient: Tensor, moments: dict[str, Tensor]) -> None:
        config = self.engine.config
        rate = config.learning_rate
        if config.warm_start and weights is self.engine.network.embeddings:
            rate *= WARM_RATE
        mean = moments["mean"]
        square = moments["square"]
        step = moments["step"]
        adam([weights.data], [gradient], [mean], [square], [], [step], lr=rate, weight_decay=config.l2, **ADAM)
