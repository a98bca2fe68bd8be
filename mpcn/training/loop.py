"""Epochs, early stopping and checkpoints."""

import copy
import json
from contextlib import suppress
from dataclasses import asdict
from hashlib import sha256
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor

from mpcn.data.prepare import sample
from mpcn.data.split import VALID
from mpcn.errors import MPCNError, flag
from mpcn.model import custom
from mpcn.model.engine import Engine
from mpcn.records import plain
from mpcn.report.learning import Camera, Shot
from mpcn.report.records import Epoch
from mpcn.report.verdict import SLIGHT_GAIN
from mpcn.store.files import replacing
from mpcn.training.carry import with_carried_stars
from mpcn.training.finish import LEAST_GAIN, SAMPLED_PAIRS, Refitted, finish, refitted
from mpcn.training.progress import Listener, Progress
from mpcn.training.trainer import Trainer


class UnusableCheckpoint(MPCNError):
    """It is damaged, or was made with other data or settings."""


def checkpoint_for(out: Path) -> Path:
    return out.with_name(f".{out.name}.checkpoint")


def _settings(engine: Engine) -> dict[str, Any]:
    return asdict(engine.config) | {"network": custom.name_of(type(engine.network))}


def _data_digest(engine: Engine) -> str:
    corpus = engine.corpus
    digest = sha256(corpus.fingerprint().encode() + engine.tokenizer.proto)
    for array in (corpus.time, corpus.tokens.values, corpus.tokens.starts):
        digest.update(array.tobytes())
    return digest.hexdigest()


def write(path: Path, trainer: Trainer, camera: Camera) -> None:
    engine = trainer.engine
    groups = {"network": engine.network.state_dict(), "best": trainer.best, **trainer.moments}
    by_field = zip(Shot._fields, zip(*camera.shots, strict=True), strict=True)
    groups["shots"] = {name: torch.from_numpy(np.stack(arrays)) for name, arrays in by_field}
    tensors = {f"{group}/{name}": value.cpu() for group, state in groups.items() for name, value in state.items()}
    about = {"config": _settings(engine), "data": _data_digest(engine), "history": plain(trainer.history)}
    with replacing(path, new_mode=0o600) as partial:
        partial.write_bytes(save(tensors, {"about": json.dumps(about)}))


def restore(path: Path, trainer: Trainer, camera: Camera) -> None:
    groups: dict[str, dict[str, Tensor]] = {}
    try:
        with safe_open(path, "pt") as file:
            about = json.loads(file.metadata()["about"])
            for key in file.keys():  # noqa: SIM118 (not a dict)
                group, name = key.split("/")
                groups.setdefault(group, {})[name] = file.get_tensor(key).clone()
    except SafetensorError as error:
        raise UnusableCheckpoint(f"The checkpoint {path} is damaged. Train again without --resume.") from error
    was = about["config"]
    changed = [name for name, value in _settings(trainer.engine).items() if was.get(name) != value]
    if changed:
        earlier = ", ".join(f"{flag(name)} {was.get(name)}" for name in changed)
        raise UnusableCheckpoint(
            f"Cannot resume: the settings changed. That run had {earlier}. Use those, or drop --resume."
        )
    if about["data"] != _data_digest(trainer.engine):
        raise UnusableCheckpoint(
            "Cannot resume: the data changed. Use the same file and reading options, or drop --resume."
        )
    trainer.engine.network.load_state_dict(groups.pop("network"))
    trainer.best, trainer.history[:] = groups.pop("best"), msgspec.convert(about["history"], list[Epoch])
    if "shots" in groups:
        camera.shots = list(map(Shot, *(groups["shots"][name].numpy() for name in Shot._fields)))
    for name, moments in trainer.moments.items():
        moments.update({kind: value.to(trainer.group.device) for kind, value in groups[name].items()})


DIVERGED = 1e6  # a weight; long before one is infinite, its products are


def _best_epoch(history: list[Epoch]) -> int:
    return min(history, key=lambda epoch: epoch.valid_mse).epoch if history else 0


def _done(engine: Engine, history: list[Epoch]) -> bool:
    """Where the network hardly beats the offsets, later epochs only memorise, so one without a clear gain is enough."""
    config, corpus, errors = engine.config, engine.corpus, [epoch.valid_mse for epoch in history]
    if config.patience or not 1 < len(history) < config.epochs:
        return len(history) >= min(config.epochs, _best_epoch(history) + (config.patience or 1))
    valid = sample(corpus.rows(VALID), corpus.keys, SAMPLED_PAIRS)
    baseline = np.mean((engine.bias.predict(corpus.pairs[valid]) - corpus.rating[valid]) ** 2)
    if min(errors) < (1 - SLIGHT_GAIN) * baseline:
        return len(history) >= _best_epoch(history) + 2
    return errors[-1] > (1 - LEAST_GAIN) * min(errors[:-1])


def _epoch(trainer: Trainer, camera: Camera, listen: Listener) -> Refitted:
    """One more pass over the training reviews."""
    engine, history, epoch = trainer.engine, trainer.history, len(trainer.history) + 1
    trainer.group.seed(hash((engine.config.seed, epoch, trainer.group.rank)) % 2**63)
    batches = trainer.batches(epoch)
    for step, reviews in enumerate(batches, (epoch - 1) * len(batches) + 1):
        trainer.step(reviews, epoch)
        if step == epoch * len(batches):
            camera.take(engine, step, epoch)
        elif step.bit_count() == 1:  # most is learned early, so the frames come at doubling steps
            camera.take(engine, step)
        listen(Progress(f"Epoch {epoch}", step, engine.config.epochs * len(batches), history))
    with suppress(torch.linalg.LinAlgError):  # finite weights can still be too large to fit the last step on
        if all(weights.abs().max() < DIVERGED for weights in engine.network.parameters()):
            return refitted(engine)
    raise MPCNError(f"Training diverged in epoch {epoch}. Lower --learning-rate.")


def fit(
    trainer: Trainer, camera: Camera, listen: Listener, path: Path | None, resume: bool
) -> tuple[Engine, list[Epoch]]:
    """The model of the best epoch, on the CPU, and every epoch's errors. `path` is the checkpoint."""
    engine, group, history = trainer.engine, trainer.group, trainer.history
    camera.take(engine, 0)
    if resume and path and path.exists():
        restore(path, trainer, camera)
        listen(Progress(f"Resuming after epoch {len(history)}"))
    elif resume:
        listen(Progress("No epoch had finished, so training starts from the beginning"))

    best = None
    while not _done(engine, history):
        train_mse, valid_mse = (latest := _epoch(trainer, camera, listen)).errors
        history.append(Epoch(len(history) + 1, train_mse, group.agree(valid_mse)))
        if _best_epoch(history) == len(history):
            best, trainer.best = latest, copy.deepcopy(engine.network.state_dict())
        if path and group.rank == 0:
            write(path, trainer, camera)

    trainer.guidance = None  # its TF-IDF of every review would otherwise stay in memory beside the profiles
    if best is None:  # it came before the run was resumed
        engine.network.load_state_dict(trainer.best)
    kept = finish(with_carried_stars(best or refitted(engine)))
    camera.take(kept, int(camera.shots[-1].step), _best_epoch(history), is_kept=True)
    return kept, history
