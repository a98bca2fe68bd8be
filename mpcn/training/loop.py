"""Epochs, and when to stop them."""

import copy
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np

from mpcn.data.prepare import sample
from mpcn.data.split import VALID
from mpcn.errors import MPCNError
from mpcn.guided.engine import Engine
from mpcn.guided.finish import SAMPLED_PAIRS, Refitted, finish, refitted
from mpcn.intervals import LEAST_GAIN
from mpcn.report.learning import Camera
from mpcn.report.records import Epoch
from mpcn.report.verdict import SLIGHT_GAIN
from mpcn.threads import one_ahead
from mpcn.training.checkpoint import Checkpoint
from mpcn.training.progress import Listener, Progress
from mpcn.training.trainer import Trainer

DIVERGED = 1e6  # a weight; long before one is infinite, its products are
USUAL_PATIENCE = 2  # epochs, where text clearly helps


def _best_epoch(history: list[Epoch]) -> int:
    return min(history, key=lambda epoch: epoch.valid_mse).epoch


def _beats_the_baseline(engine: Engine, valid_mse: float) -> bool:
    corpus = engine.corpus
    valid = sample(corpus.rows(VALID), corpus.keys, SAMPLED_PAIRS)
    baseline = np.mean((engine.bias.predict(corpus.pairs[valid]) - corpus.rating[valid]) ** 2)
    return bool(valid_mse < (1 - SLIGHT_GAIN) * baseline)


def _done(engine: Engine, history: list[Epoch]) -> bool:
    config = engine.config
    if len(history) >= config.epochs:
        return True
    if len(history) < 2:
        return False
    since_best = len(history) - _best_epoch(history)
    if config.patience:
        return since_best >= config.patience
    errors = [epoch.valid_mse for epoch in history]
    if _beats_the_baseline(engine, min(errors)):
        return since_best >= USUAL_PATIENCE
    # Where the network hardly beats the offsets, later epochs only memorise, so one without a clear gain is enough.
    return errors[-1] > (1 - LEAST_GAIN) * min(errors[:-1])


def _epoch(trainer: Trainer, camera: Camera, listen: Listener) -> Refitted:
    """One more pass over the training reviews."""
    engine = trainer.engine
    config = trainer.engine.config
    epoch = len(trainer.history) + 1
    trainer.group.seed(hash((config.seed, epoch, trainer.group.rank)) % 2**63)
    batches = trainer.batches(epoch)
    last_step = epoch * len(batches)
    shares = one_ahead(partial(trainer.share_of, epoch=epoch), batches)
    for step, share in enumerate(shares, last_step - len(batches) + 1):
        trainer.step(share)
        if step == last_step:
            camera.take(engine, step, epoch)
        elif step.bit_count() == 1:  # most is learned early, so the frames come at doubling steps
            camera.take(engine, step)
        listen(Progress(f"Epoch {epoch}", step, config.epochs * len(batches), trainer.history))
    with suppress(np.linalg.LinAlgError):  # finite weights can still be too large to fit the last step on
        if all(weights.abs().max() < DIVERGED for weights in engine.network.parameters()):
            return refitted(engine)
    raise MPCNError(f"Training diverged in epoch {epoch}. Lower --learning-rate.")


def fit(trainer: Trainer, camera: Camera, listen: Listener, path: Path | None, resume: bool) -> Engine:
    """The model of the best epoch, on the CPU. `path` is the checkpoint."""
    engine = trainer.engine
    history = trainer.history
    checkpoint = Checkpoint(path, trainer, camera) if path else None
    camera.take(engine, 0)
    if resume and checkpoint and checkpoint.path.exists():
        checkpoint.restore()
        listen(Progress(f"Resuming after epoch {len(history)}"))
    elif resume:
        listen(Progress("No epoch had finished, so training starts from the beginning"))

    best = None
    while not _done(engine, history):
        latest = _epoch(trainer, camera, listen)
        history.append(Epoch(len(history) + 1, latest.train_mse, trainer.group.agree(latest.valid_mse)))
        if _best_epoch(history) == len(history):
            best = latest
            trainer.best = copy.deepcopy(engine.network.state_dict())
        if checkpoint and trainer.group.rank == 0:
            checkpoint.write()

    trainer.guidance = None  # its TF-IDF of every review would otherwise stay in memory beside the profiles
    if best is None:  # it came before the run was resumed
        engine.network.load_state_dict(trainer.best)
        best = refitted(engine)
    kept = finish(best)
    camera.take(kept, int(camera.shots[-1].step), _best_epoch(history), is_kept=True)
    return kept
