"""Reasons: a random sample to read, whether the review that one names really counts, and what lists cost."""

import argparse
from functools import partial
from pathlib import Path

import numpy as np

import mpcn
from benchmarks.scale import seconds
from mpcn.explain.parts import Entry

LISTED_USERS = 10_000


def drawn(model: mpcn.Model, by: str, count: int, seed: int) -> list[tuple[str, Entry]]:
    """Each is a random place in a random user's top ten."""
    rng = np.random.default_rng(seed)
    return [(user, model.shortlist(user, 10, (), by)[rng.integers(10)]) for user in rng.choice(model.users, count)]


def needed(model: mpcn.Model, by: str, count: int) -> None:
    lowered = []
    for user, entry in drawn(model, by, count, 0):
        if review := entry.reason.review:
            edit = mpcn.Edit(user, str(review.item), remove=True)
            lowered.append(model.explain(user, entry.item, edits=[edit], output=by).outputs[by].score < entry.score)
    print(f"{by}: {len(lowered)} of {count} name a review; leaving it out lowers the score in {sum(lowered)}")


def cost(folder: Path) -> None:
    """Each on a model that was just opened, so that neither finds anything remembered."""
    users = mpcn.load(folder).users[:LISTED_USERS]
    lists = mpcn.load(folder).recommend_all(users, progress=False)
    rounds = [
        (
            seconds(partial(mpcn.load(folder).recommend_all, users, progress=False)),
            seconds(partial(mpcn.load(folder).predict, lists)),
        )
        for _ in range(3)
    ]
    listing, rating = np.median(rounds, 0)
    print(f"lists: {1000 * listing / len(users):.1f} ms a user, {listing / rating:.1f} times predicting their ratings")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument(
        "--read", type=int, metavar="SEED", help="print 20 random reasons of each order, and no figures"
    )
    arguments = parser.parse_args()
    model = mpcn.load(arguments.model)
    for by in ("interest", "personal"):
        if arguments.read is None:
            needed(model, by, 300)
        else:
            print(
                by,
                *(f"{entry.title}: {entry.reason.text}" for _, entry in drawn(model, by, 20, arguments.read)),
                sep="\n  ",
            )
    if arguments.read is None:
        cost(arguments.model)


if __name__ == "__main__":
    main()
