"""From a review file to a model with its report."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import torch

from mpcn.config import Config
from mpcn.data.changes import Changes
from mpcn.data.describe import notes
from mpcn.data.prepare import Prepared, prepare
from mpcn.errors import MPCNError, memory_guard
from mpcn.reading import ReadOptions, Reviews, read_reviews
from mpcn.report.build import build_report
from mpcn.store import folder
from mpcn.store.bundle import Bundle
from mpcn.store.files import sole_writer
from mpcn.training.aside import aside
from mpcn.training.checkpoint import checkpoint_for
from mpcn.training.interest import fit_interest
from mpcn.training.loop import fit, fit_final
from mpcn.training.parallel import choose_device, is_leader, join_group
from mpcn.training.progress import Listener, Progress, silent
from mpcn.training.trainer import Trainer

WORTH_A_PROCESS = range(5_000, 300_000)  # reviews; fewer are done before one starts, and more would need its memory


@contextmanager
def _claim(out: Path | None) -> Iterator[None]:
    """Find out now, not after an hour of training, whether the model can be written, and keep other runs out."""
    if out is None or not is_leader():
        yield
        return
    folder.check_destination(out)
    with sole_writer(out):
        yield


def _with_network(
    prepared: Prepared,
    config: Config,
    device: torch.device,
    listen: Listener,
    path: Path | None,
    resume: bool,
    final: bool,
) -> Bundle:
    with join_group(device) as group, group.own_random_numbers():
        tested, history = fit(Trainer(prepared, config, group), listen, path, resume)
        engine = tested.engine
        if final:
            listen(Progress("Training again, on every review", history=history))
            engine = fit_final(prepared, tested, history, group, listen)
    listen(Progress("Testing the model for its report", history=history))
    split = prepared.corpus.part if final else None
    return Bundle(engine, prepared.report, history, *build_report(tested.engine), changes=Changes(final), split=split)


def train(
    source: Any,
    options: ReadOptions,
    config: Config,
    out: Path | None = None,
    resume: bool = False,
    device: str = "auto",
    listen: Listener = silent,
    final: bool = False,
) -> Bundle:
    """With `out`, each epoch is checkpointed beside that folder and the model is saved in it."""
    if resume and out is None:
        raise MPCNError("There is nothing to resume without an output folder. Give the same `out` as before.")
    chosen, out = choose_device(device), out.resolve() if out else None
    checkpoint = checkpoint_for(out) if out else None
    with _claim(out), memory_guard():
        listen(Progress("Reading the reviews"))
        reviews = source if isinstance(source, Reviews) else read_reviews(source, options)
        with aside(config.interest and len(reviews.table) in WORTH_A_PROCESS) as start:
            prepared = prepare(reviews, config)
            del reviews
            interest = start(partial(fit_interest, prepared.corpus, config, final))
            for note in [*notes(prepared.report), f"Preparing to train on {len(prepared.corpus):,} reviews"]:
                listen(Progress(note))
            trained = _with_network(prepared, config, chosen, listen, checkpoint, resume, final)
            if config.interest:
                listen(Progress("Learning what people review next", history=trained.history))
            if fitted := interest():
                trained = fitted.joined_to(trained)
        if out and checkpoint and is_leader():
            folder.save(trained, out)
            checkpoint.unlink(missing_ok=True)
    return trained
