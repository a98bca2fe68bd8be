"""The default lists of a model: their variety, what one costs, whether reasons are true, and its similar items."""

import argparse
from functools import partial
from pathlib import Path

import numpy as np

import mpcn
from benchmarks.scale import seconds
from benchmarks.series import series
from mpcn.explain.parts import Entry

LISTED_USERS = 10_000
SINGLE_CALLS = 200


def drawn(model: mpcn.Model, count: int, seed: int) -> list[tuple[str, Entry]]:
    """Each is a random place in a random user's top ten."""
    rng = np.random.default_rng(seed)
    return [(user, model.shortlist(user, 10, (), "mixed")[rng.integers(10)]) for user in rng.choice(model.users, count)]


def needed(model: mpcn.Model, count: int) -> None:
    lowered = []
    for user, entry in drawn(model, count, 0):
        if review := entry.reason.review:
            edit = mpcn.Edit(user, str(review.item), remove=True)
            without = model.explain(user, entry.item, edits=[edit], output=entry.by)
            lowered.append(without.outputs[entry.by].score < entry.score)
    print(f"{len(lowered)} of {count} reasons name a review; leaving it out lowers the score in {sum(lowered)}")


def lists(folder: Path) -> None:
    """The single calls are on a model that has made one list, as in a server that is running."""
    model = mpcn.load(folder)
    made = []
    users = model.users[:LISTED_USERS]
    each = seconds(lambda: made.append(model.recommend_all(users, progress=False))) / len(users)
    (table,) = made
    model = mpcn.load(folder)
    assert table is not None
    print(f"the ten commonest items hold {table['item'].value_counts(normalize=True).head(10).sum():.0%} of places")
    firsts = table.loc[table["rank"] == 1, "item"].value_counts(normalize=True)
    print(f"the commonest first entry is first for {firsts.iloc[0]:.0%} of users")
    model.recommend(users[0])
    some = np.random.default_rng(0).choice(users, SINGLE_CALLS)
    one = np.mean([seconds(partial(model.recommend, user)) for user in some])
    items = table.groupby("user")["item"].agg(list)
    ratings = np.mean([seconds(partial(model.predict, user, items[user])) for user in some])
    print(f"a list takes {1000 * each:.1f} ms among all, and {1000 * one:.1f} ms alone")
    print(f"alone, that is {one / ratings:.1f} times its ten ratings")


def similar(model: mpcn.Model) -> None:
    of_item = dict(zip(model.items, series(model._engine.corpus), strict=True))
    nearest = {item: model.similar(item, 1) for item in model.items}
    print(f"{sum(not found for found in nearest.values())} of {len(nearest)} items have no similar item")
    if films := [item for item, own in of_item.items() if sum(own == other for other in of_item.values()) > 1]:
        same = [of_item[item] == of_item[found.item] for item in films for found in nearest[item]]
        print(f"the most similar film is of the same series for {sum(same)} of {len(films)} that are in one")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("--read", type=int, metavar="SEED", help="print 20 random reasons, and no figures")
    arguments = parser.parse_args()
    model = mpcn.load(arguments.model)
    if arguments.read is not None:
        print(*(f"{entry.title}: {entry.reason.text}" for _, entry in drawn(model, 20, arguments.read)), sep="\n")
        return
    needed(model, 300)
    lists(arguments.model)
    similar(model)


if __name__ == "__main__":
    main()
