"""A model as plain parts, for sending it to another process. Nothing here is ever written into a model folder."""

from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np
import torch

from mpcn.config import Config
from mpcn.data.corpus import Corpus
from mpcn.data.tokenizer import Tokenizer
from mpcn.guided.engine import Engine
from mpcn.guided.network import Network
from mpcn.guided.offsets import Offsets
from mpcn.interest.ranker import Ranker
from mpcn.store.bundle import Bundle

_last_opened: dict[str, Bundle] = {}  # by its identity; at most one


def _weights_of(network: Network) -> dict[str, np.ndarray]:
    """As arrays, since multiprocessing would keep a file open for each tensor that it sends."""
    return {name: tensor.numpy() for name, tensor in network.state_dict().items()}


@dataclass(frozen=True)
class Parcel:
    """What a folder would hold, and nothing that the model has worked out since."""

    identity: str
    corpus: Corpus
    tokenizer: bytes
    shrinkage: tuple[float, float]
    kind: type[Network]
    config: Config
    weights: dict[str, np.ndarray]
    ranker: tuple[Any, ...] | None
    records: dict[str, Any]  # the bundle's other fields

    @classmethod
    def of(cls, bundle: Bundle) -> "Parcel":
        engine = bundle.engine
        ranker = bundle.ranker
        others = [field.name for field in fields(bundle) if field.name not in ("engine", "ranker")]
        return cls(
            identity=bundle.identity,
            corpus=replace(engine.corpus),
            tokenizer=engine.tokenizer.proto,
            shrinkage=tuple(engine.bias.shrinkage),
            kind=type(engine.network),
            config=engine.config,
            weights=_weights_of(engine.network),
            ranker=(ranker.words, ranker.item_text, ranker.formula) if ranker else None,
            records={name: getattr(bundle, name) for name in others},
        )

    def opened(self) -> Bundle:
        tokenizer = Tokenizer(self.tokenizer)
        with torch.random.fork_rng(devices=[]):
            network = self.kind(self.config, len(tokenizer)).eval()
        network.load_state_dict({name: torch.tensor(array) for name, array in self.weights.items()})
        engine = Engine.of(tokenizer, Offsets.fit(self.corpus, self.shrinkage), network)
        ranker = Ranker(engine.index, *self.ranker) if self.ranker else None
        return Bundle(engine=engine, ranker=ranker, **self.records)

    def shared(self) -> Bundle:
        """Opened once, however often it arrives: a worker gets it with each task, and its caller with each answer."""
        known = _last_opened.get(self.identity)
        if known and self._has_weights_of(known):
            return known
        bundle = self.opened()
        vars(bundle)["identity"] = self.identity  # so that it is known again when it is sent back
        _last_opened.clear()
        _last_opened[self.identity] = bundle
        return bundle

    def _has_weights_of(self, bundle: Bundle) -> bool:
        """The network is the one part of a model that its user can change."""
        theirs = _weights_of(bundle.engine.network)
        return all(np.array_equal(array, theirs[name], equal_nan=True) for name, array in self.weights.items())
