"""From a review file, or a stored model's reviews, to a model with its report."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, fields, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from mpcn.config import Config
from mpcn.data import SIDES, USER
from mpcn.data.changes import Changes, Removed
from mpcn.data.corpus import Corpus, Planted
from mpcn.data.prepare import prepare
from mpcn.data.summary import notes
from mpcn.errors import MPCNError, flag, memory_guard
from mpcn.interest.forecast import fit_interest
from mpcn.interest.ranker import Ranker
from mpcn.model import custom
from mpcn.reading.cleaning import Ledger, drop_repeated_pairs
from mpcn.reading.options import ReadOptions
from mpcn.reading.people import one_spelling
from mpcn.reading.reviews import Reviews, read_reviews
from mpcn.report.behaviour import Similarities
from mpcn.report.learning import Camera, filmed
from mpcn.report.records import Frame
from mpcn.report.verdict import build_report, probed
from mpcn.store import folder, library
from mpcn.store.bundle import Bundle
from mpcn.store.files import MANIFEST, sole_writer
from mpcn.store.rebuilding import rebuild
from mpcn.store.removing import are_removed
from mpcn.training.loop import checkpoint_for, fit
from mpcn.training.processes import Work, choose_device, is_leader, join_group, second_process
from mpcn.training.progress import Listener, Progress, silent
from mpcn.training.trainer import Trainer


def config_of(stored: Bundle, reading: ReadOptions, given: dict[str, Any]) -> Config:
    """Its recipe and what was changed in that. A setting that is newer than the model takes today's default."""
    if options := [name for name, value in vars(reading).items() if value is not getattr(ReadOptions, name)]:
        raise MPCNError(
            f"{flag(options[0])} is for reading a file, and a model's reviews have been "
            "read. Leave it out. To change the reviews or the catalogue, run `mpcn update` first."
        )
    old = stored.engine.config
    usual = asdict(Config.of(recipe=old.recipe))
    changed = {name: value for name, value in asdict(old).items() if value != usual[name]}
    chosen = {name: value for name, value in changed.items() if name not in stored.unchosen}
    return Config.of(**{"recipe": old.recipe} | chosen | given)


def _ids(corpus: Corpus, pairs: np.ndarray) -> pd.DataFrame:
    ids = (np.array(index.ids, object)[rows] for index, rows in zip(corpus.id_indexes, pairs.T, strict=True))
    return pd.DataFrame(dict(zip(SIDES, ids, strict=True)), dtype="str")


def reviews_of(stored: Bundle, removed: Removed, keep_split: bool) -> Reviews:
    """With `keep_split`, a split that came from a column stays, and reviews from updates join its training part."""
    corpus = stored.engine.corpus
    table = _ids(corpus, corpus.pairs).assign(
        rating=corpus.rating, text=pd.Series(corpus.text, dtype="str"), time=corpus.time
    )
    if keep_split and stored.data.split.kind == "given":
        table["split"] = np.array(["train", "valid", "test", "train"])[corpus.tested_parts]
    users, items = corpus.id_indexes
    table = table[~are_removed(users, removed)[corpus.pairs[:, USER]]]
    # An update does not join two users whom the model has, though their addresses may differ only in letter case.
    table = drop_repeated_pairs(table.assign(user=one_spelling(table["user"], (), [])), Ledger())
    reviews = Reviews.of(table, stored.data, items.names, users.names, _ids(corpus, corpus.dropped), items.catalogue)
    return replace(reviews, shared_ids=users.shared_ids)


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


def settings_of(options: dict[str, Any]) -> tuple[ReadOptions, dict[str, Any]]:
    """The reading options, and the settings of the model."""
    reading = {field.name: options[field.name] for field in fields(ReadOptions) if field.name in options}
    return ReadOptions(**reading), {name: value for name, value in options.items() if name not in reading}


def _with_curves(listen: Listener, camera: Camera, alike: Work[list[Similarities]]) -> Listener:
    """A listener that also hears of the frames so far. Training does not wait for their relevance."""
    frames: list[Frame] = []

    def hear(progress: Progress) -> None:
        nonlocal frames
        if len(frames) < len(camera.shots):
            frames = camera.frames(None if alike.is_under_way else alike.result[1].to_own, False)
        listen(replace(progress, learning=frames))

    return hear


def train(
    source: Any,
    options: dict[str, Any],
    out: Path | None = None,
    resume: bool = False,
    device: str = "auto",
    listen: Listener = silent,
    final: bool = False,
    planted: Planted | None = None,
) -> Bundle:
    """`source` is a file, a DataFrame, reviews that have been read, or a model to train afresh.

    In the end every review is evidence, unless a split or a published recipe asks for an experiment without `final`.
    With `out`, each epoch is checkpointed beside that folder and the model is saved in it. The `planted` truth of
    generated reviews only scores the frames.
    """
    if resume and out is None:
        raise MPCNError("There is nothing to resume without an output folder. Give the same `out` as before.")
    reading, settings = settings_of(options)
    kinds = custom.classes(settings.pop("network", None))
    config, chosen, out = Config.of(**settings), choose_device(device), out.resolve() if out else None
    checkpoint, experiment = checkpoint_for(out) if out else None, "split" in settings
    with _claim(out), memory_guard():
        listen(Progress("Reading the reviews"))
        # Training over a model must not bring back the users who were removed from it.
        inherited: dict[str, Any] = {"removed": folder.removed_from(out) if out else Removed()}
        if isinstance(source, str | Path) and (library.folder_of(source) / MANIFEST).exists():
            source = folder.load(library.folder_of(source), kinds, afresh=True)
        if isinstance(source, Bundle):
            inherited = {"removed": inherited["removed"].joined(source.removed), "mode": source.mode}
            config, kinds = config_of(source, reading, settings), kinds or [type(source.engine.network)]
            # An older model held its reviews out whatever was asked for.
            experiment |= source.engine.corpus.holds_out and not source.unchosen
            # A model that uses every review goes on doing so, unless a new split or recipe asks for an experiment.
            is_changed = "split" in settings or config.recipe != source.engine.config.recipe
            final |= not (source.engine.corpus.holds_out or is_changed)
            source = reviews_of(source, inherited["removed"], keep_split="split" not in settings)
        if not isinstance(source, Reviews):
            source = read_reviews(source, reading, skip_users=inherited["removed"].holds)
        final |= not (experiment or "split" in source.table or config.split != "time" or config.recipe != "guided")
        with second_process(config.interest and len(source.table) in WORTH_A_PROCESS) as pool:
            prepared = prepare(source, config)
            del source
            corpus = prepared.corpus
            alike = Work(partial(Similarities.of, corpus, config, probed(corpus), filmed(corpus)), pool)
            interest = Work(partial(fit_interest, corpus, config, final), pool)
            for note in [*notes(prepared.report), f"Preparing to train on {len(prepared.corpus):,} reviews"]:
                listen(Progress(note))
            with join_group(chosen) as group, group.own_random_numbers():
                trainer = Trainer(prepared, config, group, *kinds[-1:])
                camera = Camera(trainer.engine, planted)
                engine, history = fit(trainer, camera, _with_curves(listen, camera, alike), checkpoint, resume)
                del trainer
            listen(Progress("Testing the model for its report", history=history))
            of_tested, of_filmed = alike.result
            film: dict[str, Any] = {
                "learning": camera.frames(of_filmed.to_own, True),
                "clips": camera.clips(of_filmed.to_own),
            }
            report, results = build_report(engine, of_tested)
            trained = Bundle(engine, prepared.report, history, report, results, **film, **inherited)
            del engine  # its profiles would otherwise stay in memory beside those of interest
            if final:
                whole = prepared.corpus.all_in_training()
                trained = rebuild(replace(trained, changes=Changes(final)), whole, prepared.corpus.part)
            if config.interest:
                listen(Progress("Learning what people review next", history=history))
                fitted = interest.result
                ranker = Ranker(trained.engine.index, *fitted.parts)
                results = replace(trained.results, place=fitted.place)
                trained = replace(trained, ranker=ranker, list_report=fitted.report, results=results)
        if out and checkpoint and is_leader():
            folder.save(trained, out)
            checkpoint.unlink(missing_ok=True)
    return trained
