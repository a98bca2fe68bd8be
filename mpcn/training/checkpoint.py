"""The state after a finished epoch, in one safetensors file."""

import json
from dataclasses import asdict, dataclass, field
from hashlib import sha256
from pathlib import Path
from typing import Any

import msgspec
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor
from torch.optim import Optimizer

from mpcn.errors import MPCNError, flag
from mpcn.model.engine import Engine
from mpcn.records import plain
from mpcn.report.records import Epoch
from mpcn.store.files import replacing


@dataclass
class Run:
    """All that training changes."""

    engine: Engine
    optimizer: Optimizer
    history: list[Epoch] = field(default_factory=list)
    best: dict[str, Tensor] = field(default_factory=dict)


def checkpoint_for(out: Path) -> Path:
    return out.with_name(f".{out.name}.checkpoint")


def _data_digest(engine: Engine) -> str:
    corpus = engine.corpus
    digest = sha256(corpus.fingerprint().encode() + engine.tokenizer.proto)
    for array in (corpus.time, corpus.tokens.values, corpus.tokens.starts):
        digest.update(array.tobytes())
    return digest.hexdigest()


def write(path: Path, run: Run) -> None:
    groups = {"network": run.engine.network.state_dict(), "best": run.best, **run.optimizer.state_dict()["state"]}
    tensors = {f"{group}/{name}": value.cpu() for group, state in groups.items() for name, value in state.items()}
    about = {"config": asdict(run.engine.config), "data": _data_digest(run.engine), "history": plain(run.history)}
    with replacing(path, new_mode=0o600) as partial:
        partial.write_bytes(save(tensors, {"about": json.dumps(about)}))


def restore(path: Path, run: Run) -> None:
    groups: dict[Any, dict[str, Tensor]] = {}
    try:
        with safe_open(path, "pt") as file:
            about = json.loads(file.metadata()["about"])
            for key in file.keys():  # noqa: SIM118 (not a dict)
                group, name = key.split("/")
                groups.setdefault(group, {})[name] = file.get_tensor(key).clone()
    except SafetensorError as error:
        raise MPCNError(f"The checkpoint {path} is damaged. Train again without --resume.") from error
    was = about["config"]
    changed = [name for name, value in asdict(run.engine.config).items() if was.get(name) != value]
    if changed:
        earlier = ", ".join(f"{flag(name)} {was.get(name)}" for name in changed)
        raise MPCNError(f"Cannot resume: the settings changed. That run had {earlier}. Use those, or drop --resume.")
    if about["data"] != _data_digest(run.engine):
        raise MPCNError("Cannot resume: the data changed. Use the same file and reading options, or drop --resume.")
    run.engine.network.load_state_dict(groups.pop("network"))
    run.best, run.history = groups.pop("best"), msgspec.convert(about["history"], list[Epoch])
    moments = {int(index): state for index, state in groups.items()}
    run.optimizer.load_state_dict(run.optimizer.state_dict() | {"state": moments})
