"""Many pairs at once, as tidy tables."""

from collections.abc import Iterable, Sequence
from itertools import compress, product
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import entr, softmax

from mpcn.config import MOST_DRAWS, check_count, checked_temperatures
from mpcn.data import ITEM, SIDES, USER
from mpcn.errors import MPCNError
from mpcn.explain.output import Explainer
from mpcn.explain.parts import Probed
from mpcn.explain.rating import METHODS, rating_of
from mpcn.explain.scenario import Scenario
from mpcn.reading.files import in_pandas
from mpcn.reading.reviews import read_pairs
from mpcn.store.bundle import Bundle
from mpcn.streams import bar


def rows_of(trained: Bundle, pairs: Any) -> np.ndarray:
    """[pair, side], from a file, a DataFrame or (user, item) tuples. None is the pairs that the report judged."""
    corpus = trained.engine.corpus
    if pairs is None:
        return corpus.pairs[trained.results.review]
    pairs = in_pandas(pairs)
    if isinstance(pairs, Iterable) and not isinstance(pairs, str | pd.DataFrame):
        listed = list(pairs)
        if not all(np.ndim(pair) == 1 and len(pair) == 2 for pair in listed):
            raise MPCNError("Give the pairs as a file, a DataFrame, or a list such as [(user, item)].")
        pairs = pd.DataFrame(listed, columns=list(SIDES))
    table = read_pairs(pairs)
    rows = corpus.pairs_of(table)
    for place, side in np.argwhere(rows < 0)[:1]:
        corpus.known(side, table.iloc[place, side])  # says which id it is
    return rows


def _entropy(found: Probed) -> np.ndarray:
    """Of the first pointer, in bits, averaged over the sides that have a review to pick."""
    real = np.isfinite(found.logits).any(2)
    chances = softmax(np.where(real[..., None], found.logits, 0) / (found.temperature or 1), axis=2)
    bits = entr(chances).sum(-1) / np.log(2)
    return (bits * real).sum(1) / real.sum(1).clip(1) * bool(found.temperature)


def _columns(found: Probed, own: np.ndarray) -> dict[str, np.ndarray]:
    """`own` is the picks at the model's own temperature."""
    real = found.picks >= 0
    changed = real & (found.picks[..., None] != own[:, :, None]).all(3)
    best = np.sort(np.pad(found.logits, ((0, 0), (0, 0), (0, 1)), constant_values=-np.inf), 2)[..., -2:]
    leads = np.where(np.isfinite(best[..., 0]), best[..., 1] - np.nan_to_num(best[..., 0]), np.nan)
    return {
        "place": found.places,
        "temperature": np.full(len(real), found.temperature),
        "draw": np.full(len(real), found.draw),
        "prediction": found.scores,
        "picks_changed": changed.sum((1, 2)) / real.sum((1, 2)).clip(1),
        "entropy": _entropy(found),
        "lead": np.fmin.reduce(leads, 1),
        "picks": found.picks,
    }


def runs_of(kind: Explainer, temperatures: Sequence[float] | None, draws: int) -> list[tuple[float, int]]:
    given = kind.temperature if temperatures is None else temperatures
    heat = checked_temperatures(np.atleast_1d(np.array(given, object)), "--temperatures")
    check_count(draws, "--draws", 1, MOST_DRAWS)
    return list(product(heat, range(draws)))


def _as_tested(trained: Bundle, reviews: np.ndarray) -> pd.DataFrame:
    """What the report stored. Since then the model may have taken in the review, and its rating may have changed."""
    results = trained.results
    stored = pd.DataFrame({"test_prediction": results.prediction, "test_truth": trained.truth}, results.review)
    stored["test_error"] = stored["test_prediction"] - stored["test_truth"]
    return stored.reindex(reviews).reset_index(drop=True)


def tabulate(
    trained: Bundle, pairs: np.ndarray, kind: Explainer, runs: list[tuple[float, int]], progress: bool = False
) -> pd.DataFrame:
    """`runs` are (temperature, draw)."""
    engine = trained.engine
    corpus = trained.engine.corpus
    own = (kind.temperature, 0)
    asked = dict.fromkeys(runs)
    columns = []
    parts = []
    own_picks = np.zeros((0, 0, 0))
    with bar("Probing", len(pairs) * len(asked), "pair", progress, delay=1) as shown:
        for found in kind.probe(pairs, list({own: None} | asked)):
            run = (found.temperature, found.draw)
            own_picks = found.picks if run == own else own_picks
            if run in asked:
                columns.append(_columns(found, own_picks))
                parts.append(pd.DataFrame(found.parts, dtype=float))
                shown.update(len(found.places))
    table = {name: np.concatenate([each[name] for each in columns]) for name in columns[0]}
    places = table.pop("place")
    picks = table.pop("picks")
    ids = [np.array([*index.ids, None], object) for index in corpus.id_indexes]
    evidence = engine.index.evidence(pairs)
    reviews = corpus.find(pairs)[places]
    truth = np.where((reviews >= 0) & (kind.about.unit == "stars"), corpus.rating[reviews], np.nan)
    picked = {}
    for side, pointer in np.ndindex(picks.shape[1:]):
        slots = picks[:, side, pointer]
        others = corpus.pairs[evidence[places, side, slots], 1 - side]
        picked[f"{SIDES[side]}_pick_{pointer + 1}"] = ids[1 - side][np.where(slots < 0, -1, others)]
    whom = {name: ids[side][pairs[places, side]] for side, name in enumerate(SIDES)}
    frame = pd.DataFrame(whom | table | picked).astype({"prediction": float, "entropy": float, "lead": float})
    if kind.about.unit == "stars" and "sample" in engine.network.replaced:  # the softmax does not give its chances
        frame["entropy"] = np.nan
    frame.insert(5, "truth", truth)
    frame.insert(6, "error", frame["prediction"] - truth)
    if kind.about.unit == "stars":
        frame = frame.join(_as_tested(trained, reviews))
    frame = frame.join(pd.concat(parts, ignore_index=True).fillna(0).add_prefix("part_"))
    return frame.iloc[np.lexsort((table["draw"], table["temperature"], places))].reset_index(drop=True)


def attributions(trained: Bundle, pairs: np.ndarray, methods: Sequence[str] | None, progress: bool) -> pd.DataFrame:
    engine = trained.engine
    rows = list[list[Any]]()
    methods = METHODS if methods is None else [methods] if isinstance(methods, str) else list(methods)
    with bar("Attributing", len(pairs), "pair", progress, delay=1) as shown:
        for user, item in pairs:
            ids = engine.corpus.id_indexes[USER].ids[user], engine.corpus.id_indexes[ITEM].ids[item]
            rating = rating_of(Scenario(engine, *ids))
            values = [iter(rating.attribution(method).tolist()) for method in methods]
            for at, (side, place) in enumerate(rating.held.places):
                review = rating.evidence(side)[place]
                for position, word in enumerate(compress(rating.held.words, rating.held.owner == at)):
                    rows.append([*ids, SIDES[side], review.user, review.item, position, word, *map(next, values)])
            shown.update()
    return pd.DataFrame(rows, columns=[*SIDES, "side", "review_user", "review_item", "position", "word", *methods])
