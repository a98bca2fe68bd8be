"""The quality table and the ablation, as Markdown. Each figure is a mean over three seeds."""

import argparse
import multiprocessing
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import surprise
import torch

from mpcn.config import RECIPES, Config
from mpcn.data.planted import Planted
from mpcn.data.prepare import Prepared, prepare
from mpcn.data.split import TEST, TRAIN, VALID
from mpcn.demo.generate import generate
from mpcn.reading import read_reviews
from mpcn.report import behaviour, faithfulness
from mpcn.report.accuracy import judge
from mpcn.report.build import probed, score_planted
from mpcn.report.intervals import interval
from mpcn.training.loop import fit
from mpcn.training.parallel import Team
from mpcn.training.progress import silent
from mpcn.training.trainer import Trainer

SEEDS = (0, 1, 2)
SETS = {
    "Instruments": ("Musical_instruments_reviews.csv.zip", "time"),
    "TripAdvisor": ("tripadvisor_hotels.csv.gz", "random"),
    "Filmweb": ("filmweb_pl.csv", "random"),
    "Planted": (None, "time"),
}
ABLATIONS: dict[str, Any] = {
    **dict.fromkeys(("cosine", "typicality", "warm_start", "offsets", "taste", "refit", "review_sum"), False),
    **{"guidance": 0, "word_guidance": 0, "replacement": True, "aggregation": "sum", "temperature": 1},
}
Figures = dict[str, Any]


@cache
def load(
    folder: Path, name: str, inner_seed: int | None, max_tokens: int = Config.max_tokens
) -> tuple[Prepared, Planted | None]:
    """With `inner_seed`, the test reviews are dropped and the rest split again: safe to base choices on."""
    file, split = SETS[name]
    source, planted = (folder / file, None) if file else generate()
    prepared = prepare(read_reviews(source), Config(split=split, max_tokens=max_tokens))
    if inner_seed is not None:
        corpus = prepared.corpus
        rows = np.flatnonzero(corpus.part != TEST)
        frame = pd.DataFrame(map(corpus.ids, rows.tolist()), columns=["user", "item"])
        frame = frame.assign(rating=corpus.rating[rows], text=corpus.texts(rows))
        prepared = prepare(read_reviews(frame), Config(split="random", split_seed=inner_seed, max_tokens=max_tokens))
    return prepared, planted


def network(folder: Path, name: str, seed: int, settings: dict[str, Any], inner: bool) -> Figures:
    torch.set_num_threads(1)
    config = Config.of(seed=seed, **settings)
    prepared, planted = load(folder, name, seed + 1 if inner else None, config.max_tokens)
    trainer = Trainer(prepared, config, Team(torch.device("cpu")))
    engine, _ = fit(trainer, silent, None, False)
    results, truth = judge(engine), engine.corpus.rating[engine.corpus.judged]
    errors, bias = (results.prediction - truth) ** 2, (results.baseline - truth) ** 2
    found: Figures = {"mse": errors.mean(), "bias": bias.mean(), "over bias": errors.mean() / bias.mean()}
    picks = behaviour.Picks(engine, probed(engine))
    if name == "Instruments" or not inner:
        for side, relevance in behaviour.relevance(picks).items():
            found |= {f"{side} {rule}": relevance.cosine[rule] for rule in ("pointer", "random", "tfidf")}
            found[f"{side} over random"] = found[f"{side} pointer"] / found[f"{side} random"]
            found[f"{side} specific gain"] = relevance.over_unrelated and relevance.over_unrelated.mean
    for what, score in score_planted(engine, planted).items() if planted else ():
        found |= {f"planted {what}": score.found, f"planted {what} chance": score.chance}
    if not inner:
        replaced = faithfulness.pointer_effects(engine, engine.corpus.judged)
        found |= {"mean": np.mean((engine.bias.mean - truth) ** 2), "word peak": behaviour.habits(picks).word_peak}
        found |= {"random shift": replaced["random shift"].mean()}
        found |= {"less bias (95%)": errors - bias, "random pointers (95%)": replaced["random error"]}
    return found


def factorization(folder: Path, name: str, seed: int, algorithm: str) -> Figures:
    """Surprise's SVD or SVD++, with its rank and penalty chosen on validation."""
    corpus = load(folder, name, None)[0].corpus
    train = corpus.rows(TRAIN)
    frame = pd.DataFrame(corpus.pairs[train]).assign(rating=corpus.rating[train])
    ratings = surprise.Dataset.load_from_df(frame, surprise.Reader(rating_scale=corpus.scale)).build_full_trainset()

    def mse(model: Any, part: int) -> float:
        rows = corpus.rows(part)
        return float(np.mean(([model.predict(*pair).est for pair in corpus.pairs[rows]] - corpus.rating[rows]) ** 2))

    models = (
        getattr(surprise, algorithm)(n_factors=rank, reg_all=penalty, random_state=seed).fit(ratings)
        for rank in (5, 20)
        for penalty in (0.02, 0.1, 0.3)
    )
    return {"mse": mse(min(models, key=lambda model: mse(model, VALID)), TEST)}


def _cell(values: list[Any]) -> str:
    """Per-pair differences are averaged over the seeds first, and then get their interval."""
    mean = np.mean(values, 0)
    return "{0.mean:+.4f} ({0.low:+.4f} to {0.high:+.4f})".format(interval(mean)) if np.ndim(mean) else f"{mean:.3f}"


def tabulate(pool: ProcessPoolExecutor, rows: dict[str, tuple], folder: Path, task: Callable[..., Figures]) -> dict:
    """{row: {data set: {figure: text}}}; each row gives the task's last arguments."""
    jobs = {
        row: {name: [pool.submit(task, folder, name, seed, *more) for seed in SEEDS] for name in SETS}
        for row, more in rows.items()
    }
    return {
        row: {
            name: {key: _cell([run.result()[key] for run in runs]) for key in runs[0].result()}
            for name, runs in sets.items()
        }
        for row, sets in jobs.items()
    }


def markdown(header: list[str], rows: list[list[str]]) -> None:
    print(*("| " + " | ".join(row) + " |" for row in (header, ["---"] * len(header), *rows)), "", sep="\n", flush=True)


def quality_table(pool: ProcessPoolExecutor, folder: Path) -> None:
    found = tabulate(pool, {recipe: ({"recipe": recipe}, False) for recipe in RECIPES}, folder, network)
    found |= tabulate(pool, {"SVD": ("SVD",), "SVD++": ("SVDpp",)}, folder, factorization)
    rows = [
        [f"{row}: {key}", *(sets[name].get(key, "") for name in SETS)]
        for row, sets in found.items()
        for key in sets["Planted"]
    ]
    markdown(["Test", *SETS], rows)


def ablation_table(pool: ProcessPoolExecutor, folder: Path) -> None:
    variants: Figures = {"guided": {}} | {f"{name} = {value}": {name: value} for name, value in ABLATIONS.items()}
    found = tabulate(pool, {row: (settings, True) for row, settings in variants.items()}, folder, network)
    columns = [(name, "over bias") for name in SETS] + [
        ("Instruments", f"{side} over random") for side in ("user", "item")
    ]
    columns += [("Planted", f"planted {what}") for what in ("user", "item", "word")]
    rows = [[row, *(sets[name][key] for name, key in columns)] for row, sets in found.items()]
    markdown(["Inner splits", *(f"{name}: {key}" for name, key in columns)], rows)


def main() -> None:
    tables = {"quality": quality_table, "ablation": ablation_table}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds " + ", ".join(file for file, _ in SETS.values() if file))
    parser.add_argument("--only", choices=tables)
    arguments = parser.parse_args()
    with ProcessPoolExecutor(mp_context=multiprocessing.get_context("spawn")) as pool:
        for name in [arguments.only] if arguments.only else tables:
            tables[name](pool, arguments.folder)


if __name__ == "__main__":
    main()
