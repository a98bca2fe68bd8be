"""Train on small cuts of real files, and score the reviews of the same items that each cut left out."""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd

import mpcn
from mpcn.data import ITEM, SIDES
from mpcn.reading.reviews import read_reviews

FILES = {
    "IMDb": "imdb_reviews.csv.gz",
    "TripAdvisor": "tripadvisor_hotels.csv.gz",
    "Instruments": "Musical_instruments_reviews.csv.zip",
    "Douban": "douban_zh.csv.gz",
    "Filmweb": "filmweb_pl.csv",
    "Gift Cards": "Gift_Cards_5.json.gz",
}
SHAPES = ((10, 15), (12, 25), (18, 20), (20, 10), (25, 20), (30, 25))  # items, and reviews of each
SHRINKAGE = 5  # in reviews, of the plain item means


def cut(table: pd.DataFrame, items: int, each: int, seed: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A small file, and the other reviews of its items. An item with few reviews gives two thirds of them."""
    counts = table["item"].value_counts()
    enough = max(items, int((counts >= 1.5 * each).sum()))
    chosen = counts.head(enough).sample(items, random_state=seed).index
    rows = table[table["item"].isin(chosen)].sample(frac=1, random_state=seed)
    place = rows.groupby("item").cumcount()
    taken = place < np.minimum(each, rows["item"].map(counts) * 2 // 3)
    return rows[taken], rows[~taken]


def errors(small: pd.DataFrame, others: pd.DataFrame) -> dict[str, float]:
    """The model's squared error on the other reviews, over that of two baselines."""
    engine = mpcn.train(small, interest=False, progress=False)._engine
    pairs = engine.corpus.pairs_of(others)
    mean = small["rating"].mean()
    by_item = (small["rating"] - mean).groupby(small[SIDES[ITEM]])
    item_means = mean + others["item"].map(by_item.sum() / (by_item.size() + SHRINKAGE))

    def mse(predicted: np.ndarray) -> float:
        return float(np.mean((predicted - others["rating"].to_numpy()) ** 2))

    error = mse(engine.predict(pairs))
    return {
        "over the bias baseline": error / mse(engine.bias.predict(pairs)),
        "over shrunk item means": error / mse(item_means.to_numpy()),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds " + ", ".join(FILES.values()))
    parser.add_argument("--seed", type=int, default=0, help="of the cuts; use another to make a choice")
    arguments = parser.parse_args()
    rows = []
    for name, file in FILES.items():
        table = read_reviews(arguments.folder / file).table[["user", "item", "rating", "text", "time"]]
        for place, (items, each) in enumerate(SHAPES):
            small, others = cut(table, items, each, arguments.seed * len(SHAPES) + place)
            rows.append({"data": name, "rows": len(small), **errors(small, others)})
            print(rows[-1], flush=True)
    ratios = pd.DataFrame(rows).drop(columns="rows")
    print(ratios.groupby("data", sort=False).agg(["mean", "max"]).round(3))


if __name__ == "__main__":
    main()
