"""Lists as a forecast: at each cut, fit afresh on the past and score the next tenth, beside implicit's ALS."""

import argparse
from itertools import product
from pathlib import Path

import numpy as np
from scipy.sparse import csr_matrix

from mpcn.config import Config
from mpcn.data.prepare import assemble
from mpcn.data.split import TRAIN
from mpcn.interest.cuts import Cut, Cutter, folds
from mpcn.interest.forecast import TUNING_USERS, baseline_lists, ndcg, summed_up, trial_at
from mpcn.reading.reviews import read_reviews

SETS = {
    "IMDb": "imdb_reviews.csv.gz",
    "TripAdvisor": "tripadvisor_hotels.csv.gz",
    "Douban": "douban_zh.csv.gz",
    "Instruments": "Musical_instruments_reviews.csv.zip",
}


def als(cut: Cut, factors: int, penalty: float, confidence: float) -> float:
    from implicit.cpu.als import AlternatingLeastSquares

    corpus = cut.ranker.index.corpus
    pairs = corpus.pairs[corpus.rows(TRAIN)]
    seen = csr_matrix((np.ones(len(pairs), np.float32), tuple(pairs.T)), tuple(map(len, corpus.id_indexes)))
    model = AlternatingLeastSquares(factors, penalty, confidence, random_state=0)
    model.fit(seen, show_progress=False)
    return float(ndcg(cut, baseline_lists(cut, lambda users: model.user_factors[users] @ model.item_factors.T)).mean())


def tuned_als(cut: Cut, cutter: Cutter) -> float:
    corpus = cut.ranker.index.corpus
    earlier = cutter.cut(corpus, *next(folds(np.where(corpus.part == TRAIN, corpus.time, np.inf))), TUNING_USERS)
    assert earlier
    return als(cut, *max(product((8, 32), (1.0, 10.0, 50.0), (1.0, 10.0)), key=lambda one: als(earlier, *one)))


def measure(name: str, file: Path, shares: list[float], peer: bool) -> None:
    corpus = assemble(read_reviews(file))[0]
    cutter = Cutter(corpus, Config())
    rows = []
    liked = []
    scored = []
    for share in shares:
        found = trial_at(corpus, cutter, share)
        assert found
        cut, trial, figures = found
        scored.append(trial)
        rows.append(dict(figures.ndcg))
        liked.append(figures.ndcg_liked)
        rows[-1] |= {"als": tuned_als(cut, cutter)} if peer else {}
    mean = {ranker: np.mean([row[ranker] for row in rows]) for ranker in rows[0]}
    best = max(figures.baselines, key=mean.__getitem__)
    on_liked = {ranker: np.mean([row[ranker] or 0 for row in liked]) for ranker in liked[0]}
    leads = summed_up(scored, 0, 1, {}).lead
    print(f"{name}: interest has {mean['interest'] / mean[best]:.2f} times {best}")
    print("  on liked reviews: " + ", ".join(f"{ranker} {value:.4f}" for ranker, value in on_liked.items()))
    ratio = on_liked["model"] / max(on_liked[ranker] for ranker in figures.baselines)
    print(f"  there the default list has {ratio:.2f} times the best baseline")
    print("  " + ", ".join(f"{ranker} {value:.4f}" for ranker, value in mean.items()))
    for other in (best, "latest_reviews", "random_pointers", "text_off"):
        lead = leads[other]
        print(f"  lead over {other}, by user: {lead.mean:+.4f} ({lead.low:+.4f}, {lead.high:+.4f})", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds " + ", ".join(SETS.values()))
    parser.add_argument("--cuts", type=float, nargs="+", default=[0.7, 0.8, 0.9], help="make choices at 0.6 or earlier")
    parser.add_argument("--sets", nargs="+", choices=SETS, default=list(SETS))
    parser.add_argument("--peer", action=argparse.BooleanOptionalAction, default=True)
    arguments = parser.parse_args()
    for name in arguments.sets:
        measure(name, arguments.folder / SETS[name], arguments.cuts, arguments.peer)


if __name__ == "__main__":
    main()
