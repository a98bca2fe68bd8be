"""A run's state after an epoch, from which it can be resumed exactly."""

import json
from dataclasses import asdict
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor

from mpcn.errors import MPCNError, flag
from mpcn.guided import custom
from mpcn.records import plain
from mpcn.report.learning import Camera, Shot
from mpcn.report.records import Epoch
from mpcn.store.files import replacing
from mpcn.store.weights import for_a_file, for_a_network
from mpcn.training.trainer import Trainer

Groups = dict[str, dict[str, Tensor]]


class UnusableCheckpoint(MPCNError):
    """It is damaged, or was made with other data or settings."""


def checkpoint_for(out: Path) -> Path:
    return out.with_name(f".{out.name}.checkpoint")


class Checkpoint:
    def __init__(self, path: Path, trainer: Trainer, camera: Camera) -> None:
        self.path = path
        self._trainer = trainer
        self._camera = camera

    @property
    def _settings(self) -> dict[str, Any]:
        engine = self._trainer.engine
        return asdict(engine.config) | {"network": custom.name_of(type(engine.network))}

    @cached_property
    def _data_digest(self) -> str:
        engine = self._trainer.engine
        corpus = engine.corpus
        digest = sha256(corpus.fingerprint().encode() + engine.tokenizer.proto)
        for array in (corpus.time, corpus.tokens.values, corpus.tokens.starts):
            digest.update(array.tobytes())
        return digest.hexdigest()

    def write(self) -> None:
        trainer = self._trainer
        shots = {name: np.stack([getattr(shot, name) for shot in self._camera.shots]) for name in Shot._fields}
        groups: Groups = {
            "network": for_a_file(trainer.engine.network.state_dict()),
            "best": for_a_file(trainer.best),
            "shots": {name: torch.from_numpy(arrays) for name, arrays in shots.items()},
            **trainer.moments,
        }
        tensors = {f"{group}/{name}": value.cpu() for group, state in groups.items() for name, value in state.items()}
        about = {"config": self._settings, "data": self._data_digest, "history": plain(trainer.history)}
        with replacing(self.path, new_mode=0o600) as partial:
            partial.write_bytes(save(tensors, {"about": json.dumps(about)}))

    def _read(self) -> tuple[dict[str, Any], Groups]:
        groups: Groups = {}
        try:
            with safe_open(self.path, "pt") as file:
                for key in file.keys():  # noqa: SIM118 (not a dict)
                    group, name = key.split("/")
                    groups.setdefault(group, {})[name] = file.get_tensor(key).clone()
                return json.loads(file.metadata()["about"]), groups
        except SafetensorError as error:
            raise UnusableCheckpoint(f"The checkpoint {self.path} is damaged. Train again without --resume.") from error

    def _check(self, about: dict[str, Any]) -> None:
        was = about["config"]
        changed = [name for name, value in self._settings.items() if was.get(name) != value]
        if changed:
            earlier = ", ".join(f"{flag(name)} {was.get(name)}" for name in changed)
            raise UnusableCheckpoint(
                f"Cannot resume: the settings changed. That run had {earlier}. Use those, or drop --resume."
            )
        if about["data"] != self._data_digest:
            raise UnusableCheckpoint(
                "Cannot resume: the data changed. Use the same file and reading options, or drop --resume."
            )

    def restore(self) -> None:
        about, groups = self._read()
        self._check(about)
        trainer = self._trainer
        trainer.engine.network.load_state_dict(for_a_network(groups["network"]))
        trainer.best = for_a_network(groups["best"])
        trainer.history[:] = msgspec.convert(about["history"], list[Epoch])
        for name, moments in trainer.moments.items():
            moments.update({kind: value.to(trainer.group.device) for kind, value in groups[name].items()})
        if "shots" in groups:
            self._camera.shots = list(map(Shot, *(groups["shots"][name].numpy() for name in Shot._fields)))
