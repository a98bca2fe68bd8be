"""Epochs, early stopping and checkpoints."""

from dataclasses import replace
from pathlib import Path

import torch

from mpcn.errors import MPCNError
from mpcn.model.engine import Engine
from mpcn.report.records import (
    Epoch,
)
from mpcn.training import checkpoint
from mpcn.training.finish import finish
from mpcn.training.progress import Listener, Progress
from mpcn.training.trainer import Trainer


def _best_epoch(history: list[Epoch]) -> int:
    return min(history, key=lambda epoch: epoch.valid_mse).epoch if history else 0


def fit(trainer: Trainer, listen: Listener, path: Path | None, resume: bool) -> tuple[Engine, list[Epoch]]:
    """The model of the best epoch, on the CPU, and every epoch's errors. `path` is the checkpoint."""
    engine, team, config = trainer.engine, trainer.team, trainer.engine.config
    run = checkpoint.Run(engine, trainer.optimizer)
    if resume and path and path.exists():
        checkpoint.restore(path, run)
        listen(Progress(f"Resuming after epoch {len(run.history)}"))
    elif resume:
        listen(Progress("No epoch had finished, so training starts from the beginning"))

    while len(run.history) < min(config.epochs, _best_epoch(run.history) + config.patience):
        epoch = len(run.history) + 1
        torch.manual_seed(hash((config.seed, epoch, team.rank)) % 2**63)
        batches = trainer.batches(epoch)
        for step, reviews in enumerate(batches, (epoch - 1) * len(batches) + 1):
            trainer.step(reviews, epoch)
            listen(Progress(f"Epoch {epoch}", step, config.epochs * len(batches), run.history))
        if not all(weights.isfinite().all() for weights in engine.network.parameters()):
            raise MPCNError(f"Training diverged in epoch {epoch}. Lower --learning-rate.")
        finished, train_mse, valid_mse = finish(engine)
        run.history.append(Epoch(epoch, train_mse, team.agree(valid_mse)))
        if _best_epoch(run.history) == epoch:
            run.best = finished.network.state_dict()
        if path and team.rank == 0:
            checkpoint.write(path, run)

    # A new engine, without what this one derived from the weights in training.
    engine.network.cpu().eval().load_state_dict(run.best)
    return replace(engine), run.history
