"""Epochs, early stopping and checkpoints."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch

from mpcn.data.offsets import Offsets
from mpcn.data.prepare import Prepared, sample
from mpcn.data.split import VALID
from mpcn.errors import MPCNError
from mpcn.model.engine import Engine
from mpcn.report.records import Epoch
from mpcn.report.verdict import SLIGHT_GAIN
from mpcn.training import checkpoint
from mpcn.training.finish import SAMPLED_PAIRS, Finished, finish
from mpcn.training.parallel import ProcessGroup
from mpcn.training.progress import Listener, Progress
from mpcn.training.trainer import Trainer

DIVERGED = 1e6  # a weight; long before one is infinite, its products are


def _best_epoch(history: list[Epoch]) -> int:
    return min(history, key=lambda epoch: epoch.valid_mse).epoch if history else 0


def _patience(engine: Engine, history: list[Epoch]) -> int:
    """Where the network hardly beats the offsets, later epochs only memorise, so one without a gain is enough."""
    if engine.config.patience or not history:
        return engine.config.patience or 1
    corpus = engine.corpus
    valid = sample(corpus.rows(VALID), corpus.keys, SAMPLED_PAIRS)
    baseline = np.mean((engine.bias.predict(corpus.pairs[valid]) - corpus.rating[valid]) ** 2)
    return 2 if min(epoch.valid_mse for epoch in history) < (1 - SLIGHT_GAIN) * baseline else 1


def _epoch(trainer: Trainer, epoch: int, epochs: int, stage: Progress, listen: Listener) -> None:
    trainer.group.seed(hash((trainer.engine.config.seed, epoch, trainer.group.rank)) % 2**63)
    batches = trainer.batches(epoch)
    for step, reviews in enumerate(batches, (epoch - 1) * len(batches) + 1):
        trainer.step(reviews, epoch)
        listen(replace(stage, step=step, steps=epochs * len(batches)))


def _finish(engine: Engine, epoch: int, like: Finished | None = None) -> tuple[Finished, float, float]:
    """Weights that are finite can still be too large to fit the last step on."""
    with suppress(torch.linalg.LinAlgError):
        if all(weights.abs().max() < DIVERGED for weights in engine.network.parameters()):
            return finish(engine, like)
    raise MPCNError(f"Training diverged in epoch {epoch}. Lower --learning-rate.")


def fit(trainer: Trainer, listen: Listener, path: Path | None, resume: bool) -> tuple[Finished, list[Epoch]]:
    """The model of the best epoch, on the CPU, and every epoch's errors. `path` is the checkpoint."""
    engine, group, config = trainer.engine, trainer.group, trainer.engine.config
    run = checkpoint.Run(engine, trainer.optimizer)
    if resume and path and path.exists():
        checkpoint.restore(path, run)
        listen(Progress(f"Resuming after epoch {len(run.history)}"))
    elif resume:
        listen(Progress("No epoch had finished, so training starts from the beginning"))

    while len(run.history) < min(config.epochs, _best_epoch(run.history) + _patience(engine, run.history)):
        epoch = len(run.history) + 1
        _epoch(trainer, epoch, config.epochs, Progress(f"Epoch {epoch}", history=run.history), listen)
        finished, train_mse, valid_mse = _finish(engine, epoch)
        run.history.append(Epoch(epoch, train_mse, group.agree(valid_mse)))
        if _best_epoch(run.history) == epoch:
            run.best = finished.engine.network.state_dict() | {"choice": finished.choice}
        if path and group.rank == 0:
            checkpoint.write(path, run)

    # A new engine, without what this one derived from the weights in training.
    choice = run.best.pop("choice")
    engine.network.cpu().eval().load_state_dict(run.best)
    return Finished(replace(engine), choice), run.history


def fit_final(
    prepared: Prepared, tested: Finished, history: list[Epoch], group: ProcessGroup, listen: Listener
) -> Engine:
    """A new network on every review. Nothing is left to validate on, so every choice is the tested model's."""
    corpus, epochs = prepared.corpus.all_in_training(), _best_epoch(history)
    bias = Offsets.fit(corpus, tuple(tested.engine.bias.shrinkage))
    trainer = Trainer(replace(prepared, corpus=corpus), tested.engine.config, group, bias)
    for epoch in range(1, epochs + 1):
        _epoch(trainer, epoch, epochs, Progress(f"Final fit, epoch {epoch}", history=history), listen)
    return _finish(trainer.engine, epochs, tested)[0].engine
