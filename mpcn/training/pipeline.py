"""From a review file to a model with its report."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import fields, replace
from functools import partial
from pathlib import Path
from typing import Any

import torch

from mpcn.config import Config
from mpcn.data.changes import Changes
from mpcn.data.describe import notes
from mpcn.data.prepare import Prepared, prepare
from mpcn.data.removed import Removed
from mpcn.errors import MPCNError, memory_guard
from mpcn.reading import ReadOptions, Reviews, read_reviews
from mpcn.report.build import build_report
from mpcn.store import folder, library
from mpcn.store.bundle import Bundle
from mpcn.store.files import MANIFEST, sole_writer
from mpcn.training import afresh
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


def settings_of(options: dict[str, Any]) -> tuple[ReadOptions, dict[str, Any]]:
    """The reading options, and the settings of the model."""
    reading = {field.name: options[field.name] for field in fields(ReadOptions) if field.name in options}
    return ReadOptions(**reading), {name: value for name, value in options.items() if name not in reading}


def train(
    source: Any,
    options: dict[str, Any],
    out: Path | None = None,
    resume: bool = False,
    device: str = "auto",
    listen: Listener = silent,
    final: bool = False,
) -> Bundle:
    """`source` is a file, a DataFrame, reviews that have been read, or a model to train afresh.

    With `out`, each epoch is checkpointed beside that folder and the model is saved in it.
    """
    if resume and out is None:
        raise MPCNError("There is nothing to resume without an output folder. Give the same `out` as before.")
    reading, settings = settings_of(options)
    config, chosen, out = Config.of(**settings), choose_device(device), out.resolve() if out else None
    checkpoint = checkpoint_for(out) if out else None
    with _claim(out), memory_guard():
        listen(Progress("Reading the reviews"))
        # Training over a model must not bring back the users who were removed from it.
        inherited: dict[str, Any] = {"removed": folder.removed_from(out) if out else Removed()}
        if isinstance(source, str | Path) and (library.folder_of(source) / MANIFEST).exists():
            source = folder.load(library.folder_of(source))
        if isinstance(source, Bundle):
            inherited = {"removed": inherited["removed"].joined(source.removed), "mode": source.mode}
            config, final = afresh.config_of(source, reading, settings), final or not len(source.engine.corpus.judged)
            source = afresh.reviews_of(source, inherited["removed"], keep_split="split" not in settings)
        if not isinstance(source, Reviews):
            source = read_reviews(source, reading, skip_users=inherited["removed"].holds)
        with aside(config.interest and len(source.table) in WORTH_A_PROCESS) as start:
            prepared = prepare(source, config)
            del source
            interest = start(partial(fit_interest, prepared.corpus, config, final))
            for note in [*notes(prepared.report), f"Preparing to train on {len(prepared.corpus):,} reviews"]:
                listen(Progress(note))
            trained = replace(_with_network(prepared, config, chosen, listen, checkpoint, resume, final), **inherited)
            if config.interest:
                listen(Progress("Learning what people review next", history=trained.history))
            if fitted := interest():
                trained = fitted.joined_to(trained)
        if out and checkpoint and is_leader():
            folder.save(trained, out)
            checkpoint.unlink(missing_ok=True)
    return trained
