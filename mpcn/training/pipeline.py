"""From a review file to a model with its report."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from mpcn.config import Config
from mpcn.data.changes import Changes
from mpcn.data.describe import notes
from mpcn.data.prepare import prepare
from mpcn.errors import MPCNError, memory_guard
from mpcn.interest.fitting import fit_ranker
from mpcn.interest.words import Reader
from mpcn.reading import ReadOptions, Reviews, read_reviews
from mpcn.report.build import build_report
from mpcn.store import folder
from mpcn.store.bundle import Bundle
from mpcn.store.files import sole_writer
from mpcn.training.checkpoint import checkpoint_for
from mpcn.training.loop import fit, fit_final
from mpcn.training.parallel import choose_device, is_leader, join_group
from mpcn.training.progress import Listener, Progress, silent
from mpcn.training.trainer import Trainer


@contextmanager
def _claim(out: Path | None) -> Iterator[None]:
    """Find out now, not after an hour of training, whether the model can be written, and keep other runs out."""
    if out is None or not is_leader():
        yield
        return
    folder.check_destination(out)
    with sole_writer(out):
        yield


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
        prepared = prepare(source if isinstance(source, Reviews) else read_reviews(source, options), config)
        for note in notes(prepared.report):
            listen(Progress(note))
        listen(Progress(f"Preparing to train on {len(prepared.corpus):,} reviews"))
        with join_group(chosen) as group, group.own_random_numbers():
            tested, history = fit(Trainer(prepared, config, group), listen, checkpoint, resume)
            engine, whole = tested.engine, None
            if final:
                listen(Progress("Training again, on every review", history=history))
                whole = fit_final(prepared, tested, history, group, listen)
        ranker, reader = None, Reader()
        if config.interest:
            listen(Progress("Learning what people review next", history=history))
            ranker = fit_ranker(engine.corpus, config, reader)
        listen(Progress("Testing the model for its report", history=history))
        trained = Bundle(engine, prepared.report, history, *build_report(engine, ranker, reader), ranker=ranker)
        if whole:
            ranker = fit_ranker(whole.corpus, config, reader) if ranker else None
            trained = replace(
                trained, engine=whole, ranker=ranker, changes=Changes(final=True), split=engine.corpus.part
            )
        if ranker:  # the reader holds every text
            trained = replace(trained, ranker=replace(ranker, words=replace(ranker.words, reader=None)))
        if out and checkpoint and is_leader():
            folder.save(trained, out)
            checkpoint.unlink(missing_ok=True)
    return trained
