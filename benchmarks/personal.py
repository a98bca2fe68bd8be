"""The personal order on the per-user split, beside tuned baselines, for a file's users and for each half of them."""

import argparse
from dataclasses import replace
from pathlib import Path

from mpcn.config import Config
from mpcn.data.hashing import text_keys
from mpcn.data.prepare import prepare
from mpcn.data.split import TEST
from mpcn.interest.cuts import Cutter
from mpcn.interest.fitting import fit_ranker
from mpcn.interest.per_user import ranking
from mpcn.reading.reviews import Reviews, read_reviews


def measure(name: str, reviews: Reviews) -> None:
    corpus = prepare(reviews, Config()).corpus
    found, _ = ranking(fit_ranker(corpus, Cutter(corpus, Config())), corpus.rows(TEST))
    print(f"{name}: personal has {found.ndcg['personal'] / found.ndcg['ease']:.2f} times EASE")
    print("  " + ", ".join(f"{ranker} {value:.4f}" for ranker, value in found.ndcg.items()), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path, help="dated reviews")
    parser.add_argument("--users", nargs="+", choices=["all", "0", "1"], default=["all"], help="0 and 1 are the halves")
    arguments = parser.parse_args()
    reviews = read_reviews(arguments.file)
    half = text_keys(reviews.table["user"]) % 2
    for name in arguments.users:
        measure(name, reviews if name == "all" else replace(reviews, table=reviews.table[half == int(name)]))


if __name__ == "__main__":
    main()
