"""A network joined to its corpus: pairs in, traces out."""

import copy
import os
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import torch
from torch import nn

from mpcn.config import Config
from mpcn.data import ITEM, USER
from mpcn.data.corpus import Corpus
from mpcn.data.evidence import Corrections, Evidence, EvidenceIndex
from mpcn.data.hashing import gumbel, mix
from mpcn.data.tokenizer import Tokenizer
from mpcn.guided.likeness import Profiles
from mpcn.guided.network import Batch, Network, Trace
from mpcn.guided.offsets import Offsets, Sums
from mpcn.guided.ranges import Difficulty
from mpcn.guided.surprise import surprises
from mpcn.guided.taste import TERMS, Taste
from mpcn.ragged import chunks

# A forked process lacks its parent's threads, and torch would wait for them for ever.
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=lambda: torch.set_num_threads(1))


@dataclass(frozen=True)
class Engine:
    """It never changes, so every visitor can share one. A fit gives a new engine, with a network of its own.

    The one exception is the trainer's, whose network moves at every step. That one has no taste terms, and nothing
    else that an engine works out and keeps depends on a trained weight.
    """

    config: Config
    corpus: Corpus
    tokenizer: Tokenizer
    bias: Offsets
    index: EvidenceIndex
    network: Network
    profiles: tuple[Profiles, Profiles]  # of the users, and of the items

    @classmethod
    def of(cls, tokenizer: Tokenizer, bias: Offsets, network: Network) -> "Engine":
        config = network.config
        corpus = bias.corpus
        index = EvidenceIndex(corpus, config.max_reviews, config.split_seed)
        idf = network.likeness_term.idf.cpu().numpy()
        profiles = Profiles(bias, USER, idf), Profiles(bias, ITEM, idf)
        return cls(config, corpus, tokenizer, bias, index, network, profiles)

    def with_terms(self, **terms: nn.Module) -> "Engine":
        """With these parts of the network replaced, by their names in it."""
        network = copy.deepcopy(self.network)
        for name, term in terms.items():
            network.set_submodule(name, term, strict=True)
        return replace(self, network=network)

    @cached_property
    def taste(self) -> Taste | None:
        """None where no taste term has a weight."""
        term = self.network.taste_term
        return Taste(self.bias, self.network.embeddings, term.centre.numpy()) if term.weighted else None

    def taste_terms(self, pairs: np.ndarray, corrections: tuple[Corrections, ...] | None = None) -> np.ndarray:
        return self.taste.terms(pairs, corrections) if self.taste else np.zeros((len(pairs), len(TERMS)), np.float32)

    def likeness(self, evidence: Evidence, sums: Sums, sides: list[int]) -> np.ndarray:
        """[pair, side, review], and 0 on any other side. The user's reviews are compared by their items' profiles."""
        found = np.zeros(evidence.slots.shape, np.float32)
        for side in sides:
            found[:, side] = self.profiles[1 - side].likeness(evidence, sums)
        return found

    def noise(self, evidence: Evidence, draw: int | np.ndarray) -> np.ndarray:
        """[pair, side, pointer, review], or for many draws of a single pair, [draw, ...].

        It is tied to each review's identity, so removing one leaves the rest alone.
        """
        draws = np.reshape(draw, (-1, 1, 1, 1))
        pairs = self.corpus.pair_keys(evidence.pairs)[:, None, None, None]
        pointers = np.arange(2 * self.config.pointers).reshape(1, 2, -1, 1)
        reviews = evidence.reviews.keys[evidence.slots][:, :, None]
        return gumbel(mix(mix(self.config.seed, draws, pairs, pointers), reviews))

    def assemble(self, evidence: Evidence, temperature: float | None = None, draw: int = 0) -> Batch:
        """Every batch is made here. Without a `temperature`, it has the model's own. `draw` seeds the noise."""
        temperature = self.config.temperature if temperature is None else temperature
        count, _, width = evidence.slots.shape
        sums = self.bias.sums(evidence.pairs, evidence.corrections)  # of each side's ratings, less the pair's own
        no_noise = np.zeros((count, 2, self.config.pointers, width), np.float32)
        return Batch(
            tokens=evidence.reviews.tokens,
            slots=evidence.slots,
            noise=self.noise(evidence, draw) if temperature > 0 else no_noise,
            temperature=np.full(count, temperature, np.float32),
            offsets=self.offsets(sums),
            taste=self.taste_terms(evidence.pairs, evidence.corrections),
            likeness=self.likeness(evidence, sums, self.network.likeness_term.sides),
            surprise=surprises(self.bias, evidence, sums),
        )

    def offsets(self, sums: Sums) -> np.ndarray:
        return sums.offsets.astype(np.float32) if self.config.offsets else np.zeros(sums.offsets.shape, np.float32)

    def batch(self, pairs: np.ndarray, temperature: float | None = None, draw: int = 0) -> Batch:
        """Of pairs as they are stored."""
        return self.assemble(Evidence.of(self.index, pairs), temperature, draw)

    def redrawn(self, batch: Batch, evidence: Evidence, temperature: float, draw: int) -> Batch:
        """The batch of this evidence at another temperature and draw."""
        noise = self.noise(evidence, draw) if temperature > 0 else batch.noise
        return replace(batch, noise=noise, temperature=np.full(len(noise), temperature, np.float32))

    @torch.no_grad()
    def run(self, batch: Batch) -> Trace:
        return self.network(batch)

    def traces(self, pairs: np.ndarray) -> Iterator[Trace]:
        return (self.run(self.batch(pairs[chunk])) for chunk in chunks(len(pairs)))

    def predict(self, pairs: np.ndarray) -> np.ndarray:
        return np.concatenate([np.zeros(0), *(trace.rating.cpu().numpy() for trace in self.traces(pairs))])

    def ranges(
        self, pairs: np.ndarray, ratings: np.ndarray, corrections: tuple[Corrections, ...] | None = None
    ) -> np.ndarray:
        """[pair, 2]: the 80% range around each pair's predicted rating."""
        return self.network.range_widths.around(Difficulty.of(self.bias, pairs, ratings, corrections))
