"""The quality tables and the ablation: one study for each table and data set. Run it again to go on after a stop."""

import argparse
import copy
import os
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import pandas as pd

from benchmarks.peer import peer_runs
from benchmarks.series import series
from mpcn.config import RECIPES, Config
from mpcn.data import ITEM, USER
from mpcn.data.corpus import Planted
from mpcn.data.prepare import prepare
from mpcn.data.split import TEST
from mpcn.demo.generate import generate
from mpcn.guided.finish import finish, refitted
from mpcn.intervals import FEWEST_PAIRS, interval
from mpcn.reading.reviews import Reviews, read_reviews
from mpcn.report.behaviour import Picks
from mpcn.report.verdict import score_planted
from mpcn.research.study import Run, complete, conduct, training_runs
from mpcn.research.study_table import Figures, by_figure, figures, markdown
from mpcn.store.bundle import Bundle

SETS = {
    "IMDb": ("imdb_reviews.csv.gz", "time"),
    "Instruments": ("Musical_instruments_reviews.csv.zip", "time"),
    "TripAdvisor": ("tripadvisor_hotels.csv.gz", "random"),
    "TripAdvisor-time": ("tripadvisor_hotels.csv.gz", "time"),
    "Douban": ("douban_zh.csv.gz", "time"),
    "Filmweb": ("filmweb_pl.csv", "random"),
    "Planted": (None, "time"),
}
ABLATIONS: dict[str, Any] = {
    **dict.fromkeys(
        ("cosine", "typicality", "warm_start", "offsets", "likeness", "surprise", "taste", "refit", "review_sum"), False
    ),
    **{"guidance": 0, "word_guidance": 0, "replacement": True, "aggregation": "sum", "temperature": 1},
    "max_tokens": 300,
}


def carried(trained: Bundle) -> dict[str, Any]:
    """What likeness and surprise do: to the error, beside the same network finished without them, and to the picks."""
    engine = trained.engine
    corpus = engine.corpus
    reviews = trained.results.review
    plain = copy.deepcopy(engine.network)
    for weights in (plain.likeness_term.weight, plain.surprise_term.scale, plain.taste_term.weight):
        weights.zero_()
    switched_off = replace(engine.config, likeness=False, surprise=False)
    without = finish(refitted(replace(engine, network=plain, config=switched_off))).predict(corpus.pairs[reviews])
    errors = [(predicted - trained.truth) ** 2 for predicted in (trained.results.prediction, without)]
    found: dict[str, Any] = {"MSE minus that without carried stars": interval(errors[0] - errors[1])}
    picks = Picks(engine, reviews)
    of_item = series(corpus)
    same = (of_item[corpus.pairs[picks.evidence, ITEM]] == of_item[picks.pairs[:, ITEM], None, None]) & picks.real
    having = same[:, USER].any(1)
    if having.sum() >= FEWEST_PAIRS:
        found["First pointer takes the same series"] = picks.of_pick(same)[having, USER].mean().item()
        found["The same by chance"] = picks.by_chance(same)[having, USER].mean().item()
    return found


def detailed(planted: Planted | None, trained: Bundle) -> Figures:
    """A study's figures, and those that only the results page wants."""
    found, report = figures(trained), trained.report
    more: dict[str, Any] = {"Top word's attention over an even share": report.habits.word_peak}
    more |= carried(trained) if trained.engine.config.surprise else {}
    for side, relevance in report.relevance.items():
        more |= {f"Relevance, {side}'s side: {rule}": relevance.cosine[rule] for rule in ("pointer", "random", "tfidf")}
        more[f"Gain corrected for length, {side}'s side"] = relevance.over_unrelated
    for what, score in score_planted(trained.engine, planted).items() if planted else ():
        more |= {f"Planted {what} found": score.found, f"Planted {what} by chance": score.chance}
    values = found.values | {name: value for name, value in more.items() if value is not None}
    return msgspec.structs.replace(found, values=values)


def quality(reviews: Reviews, planted: Planted | None, split: str, seeds: int, recipe: str) -> list[Run]:
    return training_runs(
        reviews,
        {recipe: {"recipe": recipe, "split": split, "interest": False}},
        seeds,
        "cpu",
        partial(detailed, planted),
    )


def ablation(reviews: Reviews, planted: Planted | None, split: str, seeds: int) -> list[Run]:
    """The test reviews are dropped and the rest split again for each seed, so choices can rest on this."""
    corpus = prepare(reviews, Config(split=split)).corpus
    rows = np.flatnonzero(corpus.part != TEST)
    frame = pd.DataFrame(map(corpus.ids, rows.tolist()), columns=["user", "item"])
    inner = read_reviews(frame.assign(rating=corpus.rating[rows], text=corpus.texts(rows)))
    runs = []
    changes: dict[str, Any] = {"guided": {}} | {f"{name}={value}": {name: value} for name, value in ABLATIONS.items()}
    for seed in range(seeds):
        base = {"split": "random", "split_seed": seed + 1, "seed": seed, "interest": False}
        variants = {name: base | change for name, change in changes.items()}
        runs += training_runs(inner, variants, 1, "cpu", partial(detailed, planted))
    return runs


def beside_peer(reviews: Reviews, planted: Planted | None, split: str, seeds: int) -> list[Run]:
    """Surprise comes first, so that the default recipe's difference from it gets a paired interval."""
    return peer_runs(reviews, split, seeds) + quality(reviews, planted, split, seeds, "guided")


TABLES: dict[str, Callable[..., list[Run]]] = {
    **{recipe: partial(quality, recipe=recipe) for recipe in RECIPES if recipe != "guided"},
    "guided": beside_peer,
    "ablation": ablation,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    files = dict.fromkeys(file for file, _ in SETS.values() if file)
    parser.add_argument("folder", type=Path, help="holds " + ", ".join(files))
    parser.add_argument("--out", type=Path, required=True, help="keeps the runs; use a new one after a change of code")
    parser.add_argument("--only", nargs="+", choices=TABLES, default=list(TABLES))
    parser.add_argument("--sets", nargs="+", choices=SETS, default=list(SETS))
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    arguments = parser.parse_args()
    studies = {}
    for name in arguments.sets:
        file, split = SETS[name]
        source, planted = (arguments.folder / file, None) if file else generate()
        reviews = read_reviews(source)
        for table in arguments.only:
            runs = TABLES[table](reviews, planted, split, arguments.seeds)
            studies[arguments.out / table / name] = [replace(run, keeps_model=False) for run in runs]
    complete(studies, arguments.jobs, True)
    for folder, runs in studies.items():
        print(f"## {folder.parent.name}: {folder.name}\n\n{markdown(by_figure(conduct(runs, folder, progress=False)))}")


if __name__ == "__main__":
    main()
