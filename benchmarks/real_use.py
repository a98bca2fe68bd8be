"""What using every review gains on each user's last review, and what an update costs in processor time."""

import argparse
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import mpcn
from benchmarks.scale import seconds
from mpcn.config import Config
from mpcn.data.prepare import prepare
from mpcn.data.split import TEST
from mpcn.interest.per_user import gains
from mpcn.interest.ranker import places
from mpcn.reading.reviews import read_reviews


def last_and_earlier(file: Path) -> tuple[pd.DataFrame, pd.DataFrame]:
    corpus = prepare(read_reviews(file), Config()).corpus
    rows = np.arange(len(corpus))
    frame = pd.DataFrame(map(corpus.ids, rows.tolist()), columns=["user", "item"])
    frame = frame.assign(rating=corpus.rating, text=corpus.texts(rows), time=pd.to_datetime(corpus.time, unit="s"))
    return frame[corpus.part == TEST], frame[corpus.part != TEST]


def figures(model: mpcn.Model, last: pd.DataFrame) -> str:
    engine, ranker = model._engine, model._bundle.ranker
    assert ranker
    pairs = np.stack(
        [id_index.rows(last[side]) for id_index, side in zip(engine.corpus.id_indexes, last, strict=False)], 1
    )
    known = (pairs >= 0).all(1)
    pairs, truth = pairs[known], last["rating"].to_numpy()[known]
    users, items = pairs.T
    before = np.array([ranker.personal.scores(history) for history in ranker.histories(users)])
    for scores, user in zip(before, users, strict=True):
        scores[engine.corpus.items_reviewed(user)] = -np.inf
    ndcg = gains(places(before, items))["ndcg"].mean()
    ratings = engine.predict(pairs)
    low, high = engine.ranges(pairs, ratings).T
    error, inside = np.mean((ratings - truth) ** 2), np.mean((low <= truth) & (truth <= high))
    return f"MSE {error:.3f}, personal NDCG@10 {ndcg:.3f}, {inside:.0%} in range, {len(pairs):,} reviews"


def measure(file: Path, folder: Path) -> None:
    last, earlier = last_and_earlier(file)
    for name, final in (("held out", False), ("default", True)):
        model = mpcn.train(earlier, out=folder / name, split="time", final=final, progress=False)
        print(f"{name}: {figures(model, last)}", flush=True)
    update = partial(mpcn.update, folder / "default", progress=False)
    print(f"adding {len(last):,} reviews: {seconds(partial(update, last, out=folder / 'updated')):.0f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path, help="dated reviews")
    with tempfile.TemporaryDirectory() as folder:
        measure(parser.parse_args().file, Path(folder))


if __name__ == "__main__":
    main()
