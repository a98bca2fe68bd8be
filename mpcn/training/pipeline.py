"""From a review file, or a stored model's reviews, to a model with its report."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import torch
from joblib.externals.loky import ProcessPoolExecutor

from mpcn.data.changes import Changes
from mpcn.data.corpus import Planted
from mpcn.data.prepare import Prepared, prepare
from mpcn.data.removed import Removed
from mpcn.data.summary import notes
from mpcn.errors import MPCNError, memory_guard
from mpcn.interest.forecast import Fitted, fit_interest
from mpcn.interest.ranker import Ranker
from mpcn.report.behaviour import Similarities
from mpcn.report.learning import Camera, filmed
from mpcn.report.records import Frame
from mpcn.report.verdict import build_report, probed
from mpcn.store import folder
from mpcn.store.bundle import Bundle
from mpcn.store.files import sole_writer
from mpcn.store.rebuilding import rebuild
from mpcn.training.checkpoint import checkpoint_for
from mpcn.training.loop import fit
from mpcn.training.plan import Plan, Request
from mpcn.training.processes import choose_device, is_leader, join_group
from mpcn.training.progress import Listener, Progress, silent
from mpcn.training.second_process import Work, second_process
from mpcn.training.trainer import Start, Trainer

WORTH_A_PROCESS = range(5_000, 300_000)  # reviews; fewer are done before one starts, and more would need its memory

Alike = Work[list[Similarities]]  # of the report's pairs, and of the filmed ones


@contextmanager
def _claim(out: Path | None) -> Iterator[None]:
    """Find out now, not after an hour of training, whether the model can be written, and keep other runs out."""
    if out is None or not is_leader():
        yield
        return
    folder.check_destination(out)
    with sole_writer(out):
        yield


def _with_curves(listen: Listener, camera: Camera, alike: Alike) -> Listener:
    """A listener that also hears of the frames so far. Training does not wait for their relevance."""
    frames: list[Frame] = []

    def hear(progress: Progress) -> None:
        nonlocal frames
        if len(frames) < len(camera.shots):
            frames = camera.frames(None if alike.is_under_way else alike.result[1].to_own, has_ended=False)
        listen(replace(progress, learning=frames))

    return hear


class _Begun(NamedTuple):
    """Work that needs no network. The second process takes it in this order."""

    start: Start
    alike: Alike
    interest: Work[Fitted]

    @classmethod
    def of(cls, prepared: Prepared, plan: Plan, pool: ProcessPoolExecutor | None) -> "_Begun":
        corpus = prepared.corpus
        config = plan.config
        return cls(
            Start(prepared, config, pool),
            Work(partial(Similarities.of, corpus, config, probed(corpus), filmed(corpus)), pool),
            Work(partial(fit_interest, corpus, config, plan.final), pool),
        )


class _Run(NamedTuple):
    device: torch.device
    listen: Listener
    checkpoint: Path | None
    resume: bool
    planted: Planted | None


def _rating_model(prepared: Prepared, plan: Plan, begun: _Begun, run: _Run) -> Bundle:
    """Trained and tested with its held-out reviews out."""
    with join_group(run.device) as group, group.own_random_numbers():
        trainer = Trainer(prepared, plan.config, group, plan.network, begun.start)
        camera = Camera(trainer.engine, run.planted)
        engine = fit(trainer, camera, _with_curves(run.listen, camera, begun.alike), run.checkpoint, run.resume)
    run.listen(Progress("Testing the model for its report", history=trainer.history))
    of_tested, of_filmed = begun.alike.result
    report, results = build_report(engine, of_tested)
    return Bundle(
        engine=engine,
        data=prepared.report,
        history=trainer.history,
        report=report,
        results=results,
        learning=camera.frames(of_filmed.to_own, has_ended=True),
        clips=camera.clips(of_filmed.to_own),
        removed=plan.removed,
        mode=plan.mode,
    )


def _using_every_review(trained: Bundle) -> Bundle:
    corpus = trained.engine.corpus
    return rebuild(replace(trained, changes=Changes(final=True)), corpus.all_in_training(), corpus.part)


def _with_interest(trained: Bundle, fitted: Fitted) -> Bundle:
    ranker = Ranker(trained.engine.index, *fitted.parts)
    results = replace(trained.results, place=fitted.place)
    return replace(trained, ranker=ranker, list_report=fitted.report, results=results)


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
    request = Request(options, final)
    out = out.resolve() if out else None
    checkpoint = checkpoint_for(out) if out else None
    run = _Run(choose_device(device), listen, checkpoint, resume, planted)

    with _claim(out), memory_guard():
        listen(Progress("Reading the reviews"))
        # Training over a model must not bring back the users who were removed from it.
        reviews, plan = request.planned(source, folder.removed_from(out) if out else Removed())
        config = plan.config
        with second_process(config.interest and len(reviews.table) in WORTH_A_PROCESS) as pool:
            prepared = prepare(reviews, config)
            del source, reviews  # the corpus has its own copy of every text
            begun = _Begun.of(prepared, plan, pool)
            for note in [*notes(prepared.report), f"Preparing to train on {len(prepared.corpus):,} reviews"]:
                listen(Progress(note))

            trained = _rating_model(prepared, plan, begun, run)
            if plan.final:
                trained = _using_every_review(trained)
            if config.interest:
                listen(Progress("Learning what people review next", history=trained.history))
                trained = _with_interest(trained, begun.interest.result)

        if out and checkpoint and is_leader():
            folder.save(trained, out)
            checkpoint.unlink(missing_ok=True)
    return trained
