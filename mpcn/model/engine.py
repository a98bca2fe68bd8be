"""A network joined to its corpus: pairs in, traces out."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch

from mpcn.config import Config
from mpcn.data import ITEM, USER
from mpcn.data.corpus import Corpus
from mpcn.data.evidence import EvidenceIndex
from mpcn.data.hashing import gumbel, mix
from mpcn.data.offsets import Offsets
from mpcn.data.tokenizer import Tokenizer
from mpcn.model.likeness import Profiles
from mpcn.model.network import Network
from mpcn.model.ranges import RangeModel
from mpcn.model.taste import TERMS, Taste
from mpcn.model.trace import Batch, Trace
from mpcn.ragged import Ragged

CHUNK = 1024  # pairs in a pass outside training


def chunks(count: int) -> Iterator[slice]:
    return (slice(first, first + CHUNK) for first in range(0, count, CHUNK))


@dataclass(frozen=True)
class Engine:
    """Nothing here changes after training, so every visitor can share one."""

    config: Config
    corpus: Corpus
    tokenizer: Tokenizer
    bias: Offsets
    index: EvidenceIndex
    network: Network
    profiles: tuple[Profiles, Profiles]  # by the side whose logits they serve: the items' first

    @classmethod
    def of(cls, tokenizer: Tokenizer, bias: Offsets, network: Network) -> "Engine":
        config, corpus = network.config, bias.corpus
        index = EvidenceIndex(corpus, config.max_reviews, config.split_seed)
        items, users = (Profiles(bias, side, network.idf.numpy()) for side in (ITEM, USER))
        return cls(config, corpus, tokenizer, bias, index, network, (items, users))

    @cached_property
    def taste(self) -> Taste | None:
        """None where no taste term has a weight."""
        weighted = self.network.taste_weight.any()
        return Taste(self.bias, self.network.embeddings, self.network.taste_centre.numpy()) if weighted else None

    def taste_terms(self, pairs: np.ndarray) -> np.ndarray:
        return self.taste.of_pairs(pairs) if self.taste else np.zeros((len(pairs), len(TERMS)), np.float32)

    @cached_property
    def likened(self) -> list[int]:
        """The sides on which likeness has a weight."""
        return self.network.likeness_weight.nonzero().flatten().tolist()

    def likeness(self, side: int, pairs: np.ndarray, evidence: np.ndarray) -> np.ndarray:
        """[pair, review], of one side's evidence."""
        profiles, partners = self.profiles[side], np.where(evidence >= 0, self.corpus.pairs[evidence, 1 - side], -1)
        return profiles.likeness(profiles.of_pairs(pairs), profiles.short, partners)

    def noise(self, pair_keys: np.ndarray, review_keys: np.ndarray, draw: int | np.ndarray) -> np.ndarray:
        """[pair, side, pointer, review]. Tied to each review's identity, so removing one leaves the rest alone."""
        streams = np.arange(2 * self.config.pointers).reshape(1, 2, -1, 1)
        keys = mix(self.config.seed, np.reshape(draw, (-1, 1, 1, 1)), pair_keys[:, None, None, None], streams)
        return gumbel(mix(keys, review_keys[:, :, None]))

    def offsets(self, totals: np.ndarray, counts: np.ndarray) -> np.ndarray:
        return (self.bias.shrink(totals, counts) * self.config.offsets).astype(np.float32)

    def batch(
        self, pairs: np.ndarray, evidence: np.ndarray | None = None, temperature: float | None = None, draw: int = 0
    ) -> Batch:
        """The batch that predicts these pairs; `evidence` replaces theirs."""
        evidence = self.index.evidence(pairs) if evidence is None else evidence
        temperature = self.config.temperature if temperature is None else temperature
        present, slots = evidence >= 0, np.zeros(evidence.shape, np.int64)
        distinct, places = np.unique(evidence[present], return_inverse=True)
        slots[present] = places + 1  # row 0 is the empty review
        tokens = self.corpus.tokens.take(distinct)
        if temperature > 0:
            noise = self.noise(self.corpus.pair_keys(pairs), self.corpus.keys[evidence], draw)
        else:
            noise = np.zeros((len(pairs), 2, self.config.pointers, evidence.shape[2]), np.float32)
        sums, likeness = self.bias.sums(pairs), np.zeros(evidence.shape, np.float32)
        for side in self.likened:
            likeness[:, side] = self.likeness(side, pairs, evidence[:, side])
        surprise = self.bias.residuals[evidence, [[USER], [ITEM]]] - self.bias.shrink(*sums)[..., None]
        return Batch(
            tokens=Ragged(tokens.values, np.append(0, tokens.starts)),
            slots=slots,
            offsets=self.offsets(*sums),
            taste=self.taste_terms(pairs),
            likeness=likeness,
            surprise=(surprise * present).astype(np.float32),
            noise=noise,
            temperature=np.full(len(pairs), temperature, np.float32),
        )

    @torch.no_grad()
    def run(self, batch: Batch) -> Trace:
        return self.network(batch)

    def traces(self, pairs: np.ndarray) -> Iterator[Trace]:
        return (self.run(self.batch(pairs[chunk])) for chunk in chunks(len(pairs)))

    def predict(self, pairs: np.ndarray) -> np.ndarray:
        return np.concatenate([np.zeros(0), *(trace.rating.cpu().numpy() for trace in self.traces(pairs))])

    def ranges(self, pairs: np.ndarray, ratings: np.ndarray) -> np.ndarray:
        """[pair, 2]: the 80% range around each pair's predicted rating."""
        return RangeModel.of_pairs(self.bias, pairs, ratings).ranges(self.network.calibration.double().numpy())
