"""From 10,000 reviews to 1,000,000: preparing, an epoch, memory, opening, explaining and ranking, in processor time."""

import argparse
import multiprocessing
import resource
import statistics
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import torch

import mpcn
from benchmarks.corpora import write_corpus
from mpcn.training import pipeline
from mpcn.training.progress import Progress

SIZES = (10_000, 100_000, 1_000_000)


def seconds(call: Callable[[], Any]) -> float:
    start = time.process_time()
    call()
    return time.process_time() - start


def train(file: Path, out: Path) -> str:
    torch.set_num_threads(1)  # so that all the work, and all its memory, is in this process
    marks = {"start": time.process_time()}

    def listen(progress: Progress) -> None:
        marks.setdefault(progress.stage.split()[0], time.process_time())

    pipeline.train(file, {"epochs": 1}, out, listen=listen)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    return (
        f"prepare {marks['Epoch'] - marks['start']:.1f} s, epoch {marks['Testing'] - marks['Epoch']:.1f} s, "
        f"the rating's report {marks['Learning'] - marks['Testing']:.1f} s, "
        f"interest and saving {time.process_time() - marks['Learning']:.1f} s, peak {peak:.2f} GB"
    )


def explaining(folders: dict[int, Path]) -> None:
    """The models take turns, so that a slow moment of the machine falls on all alike."""
    models = {size: mpcn.load(folder) for size, folder in folders.items()}
    for label, item in (("a pair", None), ("a pair with the most reviewed item", "i0")):
        times: dict[int, list[float]] = {size: [] for size in models}
        for turn in range(200):
            for size, model in models.items():
                corpus = model._engine.corpus
                user, own = corpus.ids(corpus.judged[turn * len(corpus.judged) // 200])
                times[size].append(seconds(model.explain(user, item or own).to_dict))
        print(
            f"explaining {label}:", {size: f"{1000 * statistics.median(spent):.1f} ms" for size, spent in times.items()}
        )
    print("opening:", {size: f"{seconds(partial(mpcn.load, folder)):.2f} s" for size, folder in folders.items()})


def ranking(folder: Path) -> None:
    model = mpcn.load(folder)
    first = seconds(partial(model.recommend, model.users[0]))
    users = model.users[:: len(model.users) // 7]
    # In turns, as above.
    times = [[seconds(partial(model.recommend, user, by=by)) for by in ("mixed", "rating")] for user in users]
    interest, rating = map(statistics.median, zip(*times, strict=True))
    print(f"a top ten of {len(model.items):,}: {interest:.2f} s ({first:.1f} s at first), by rating {rating:.2f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="for the corpora and models, about 2 GB")
    folder = parser.parse_args().folder
    folder.mkdir(parents=True, exist_ok=True)
    models = {size: folder / f"model-{size}" for size in SIZES}
    # A fresh process for each task, so that each peak of memory is its own.
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), max_tasks_per_child=1) as pool:
        for size, model in models.items():
            file = folder / f"reviews-{size}.csv"
            if not file.exists():
                pool.submit(write_corpus, file, size).result()
            print(f"{size:,} reviews: {pool.submit(train, file, model).result()}", flush=True)
    explaining(models)
    for model in models.values():
        ranking(model)


if __name__ == "__main__":
    main()
