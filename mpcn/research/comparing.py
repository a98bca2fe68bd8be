"""A model's held-out results, paired with another model's or another tool's, and its split for such tools."""

import warnings
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from mpcn.data import SIDES
from mpcn.data.split import ADDED
from mpcn.errors import MPCNError
from mpcn.interest.per_user import TOP, gains
from mpcn.intervals import FEWEST_PAIRS, Interval, interval
from mpcn.reading.options import ReadOptions
from mpcn.reading.people import quoted
from mpcn.reading.ratings import parse_ratings
from mpcn.reading.reviews import read_pairs
from mpcn.reading.texts import shorten
from mpcn.report.records import Problem, Versus
from mpcn.research import same_split
from mpcn.store.bundle import Bundle
from mpcn.store.table import RUNNABLE, write_csv
from mpcn.wording import counted


def _difference(gaps: np.ndarray) -> Interval:
    """A bootstrap of a few pairs is far too narrow, so there the interval spans the largest gap, both ways."""
    found = interval(gaps)
    most = float(np.abs(gaps).max())
    return found if len(gaps) >= FEWEST_PAIRS else Interval(found.mean, -most, most)


def paired_errors(truth: np.ndarray, ours: np.ndarray, theirs: np.ndarray) -> dict[str, Any]:
    first = (ours - truth) ** 2
    second = (theirs - truth) ** 2
    means = {"model_mse": float(first.mean()), "mse": float(second.mean())}
    gaps = {"mean_gap": float(np.abs(ours - theirs).mean()), "mse_difference": _difference(first - second)}
    return {"pairs": len(truth), **means, **gaps}


def paired_places(ours: np.ndarray, theirs: np.ndarray) -> dict[str, Any]:
    """Each held-out item's place, from 1; infinite where a list lacks it."""
    first = gains(ours)["ndcg"]
    second = gains(theirs)["ndcg"]
    means = {"model_ndcg": float(first.mean()), "ndcg": float(second.mean())}
    return {"cases": len(ours), **means, "ndcg_difference": _difference(first - second)}


PAIR = list(SIDES)
EXAMPLES = 3


def _held_out(trained: Bundle) -> pd.DataFrame:
    corpus = trained.engine.corpus
    results = trained.results
    table = pd.DataFrame(map(corpus.ids, results.review), columns=PAIR)
    place = 0 if results.place is None else results.place
    return table.assign(truth=trained.truth, ours=results.prediction, place=place)


def _times(trained: Bundle) -> np.ndarray:
    """Of the held-out reviews. One that an update replaced has lost the date that it had in the split."""
    corpus = trained.engine.corpus
    reviews = trained.results.review
    return np.where(corpus.tested_parts[reviews] == ADDED, np.nan, corpus.time[reviews])


def _problems(**kinds: tuple[pd.DataFrame, str]) -> dict[str, Problem]:
    """Each kind is given as its rows of ids, and a sentence."""
    found = {}
    for kind, (rows, text) in kinds.items():
        if examples := [" and ".join(quoted(id_, 40) for id_ in row) for row in rows[:EXAMPLES].to_numpy()]:
            found[kind] = Problem(len(rows), examples, text)
    return found


def with_model(ours: Bundle, theirs: Bundle, name: str) -> Versus:
    table = _held_out(ours).merge(_held_out(theirs), "left", PAIR, suffixes=("", "_other"))
    if ours.data.split.fingerprint != theirs.data.split.fingerprint or table["ours_other"].isna().all():
        raise MPCNError(
            f"This model and {name} have different data or splits, so their errors cannot be compared. "
            "Train both on the same file with the same --split and --split-seed."
        )
    both = table.dropna()
    missing = table[table["ours_other"].isna()]
    found = paired_errors(*both[["truth", "ours", "ours_other"]].to_numpy().T)
    places = both[["place", "place_other"]].to_numpy()
    places = places[places.min(1) > 0]
    if len(places):
        found |= paired_places(*places.T)
    gone = missing[PAIR], "Held-out pairs that were removed from that model are left out for both."
    return Versus(name, _problems(missing=gone), theirs.kind, **found)


def _numbers(cells: pd.Series) -> pd.Series:
    """A prediction such as 4,125 has decimals, and a rank such as 1,250 does not."""
    typed = cells if str(cells.name).strip().lower() == "rank" else cells.str.replace(",", ".")
    numbers = pd.Series(parse_ratings(typed, ".", {}, {}, thumbs=False), cells.index)
    bad = cells[~(numbers.abs() < 1e100)]
    if len(bad):
        raise MPCNError(
            f"Data row {bad.index[0] + 1:,} has {shorten(bad.iloc[0], 40)!r} as its {cells.name}, which is not a "
            f"number (rows like it: {len(bad):,}). Fix or remove those rows."
        )
    return numbers


def _predictions(trained: Bundle, table: pd.DataFrame) -> dict[str, Any]:
    repeated = table.duplicated(PAIR)
    low, high = trained.engine.corpus.scale
    held = _held_out(trained)
    given = table[~repeated]
    joined = held.merge(given, "left", PAIR)
    both = joined.dropna()
    unknown = given.merge(held, "left", PAIR).query("truth.isna()")
    if both.empty:
        raise MPCNError(f"None of its pairs is a {trained.report.part} pair of this model. `mpcn split` lists those.")
    if len(both) < min(len(held), len(given)) / 2:
        raise MPCNError(
            f"Only {len(both):,} of its {len(given):,} pairs are among this model's {len(held):,} "
            f"{trained.report.part} pairs, so it seems to come from another split, and its tool may have been trained "
            "on these pairs. Train that tool on the file from `mpcn split`."
        )
    same_split.check_period(_times(trained), joined["prediction"].notna().to_numpy())
    problems = _problems(
        missing=(joined[joined["prediction"].isna()][PAIR], "Held-out pairs that it lacks are left out for both."),
        repeated=(table[repeated][PAIR], "Where it repeats a pair, only the first prediction counts."),
        unknown=(unknown[PAIR], f"Pairs that are not among the {trained.report.part} pairs are ignored."),
        off_scale=(
            both[~both["prediction"].between(low, high)][PAIR],
            f"Predictions outside {low:g} to {high:g} count as they are, though this model clips its own.",
        ),
    )
    return {"problems": problems, **paired_errors(*both[["truth", "ours", "prediction"]].to_numpy().T)}


def _among(rows: Any, others: Any) -> np.ndarray:
    """Whether each row of one table is a row of the other."""
    ours, theirs = (pd.MultiIndex.from_frame(pd.DataFrame(table)) for table in (rows, others))
    return ours.isin(theirs)


def _lists(trained: Bundle, table: pd.DataFrame) -> dict[str, Any]:
    """By the model's own rule: a held-out item competes with all that its user had not reviewed."""
    held = _held_out(trained)
    cases = held.query("place > 0")
    if cases.empty:
        raise MPCNError("It holds ranked lists, but this model's lists were never tested. Train with --interest.")
    table = table.sort_values("rank", kind="stable")
    repeated = table.duplicated(PAIR)
    listed = cases["user"].isin(table["user"])
    given = table[~repeated]
    if not listed.any():
        raise MPCNError(f"None of its users has a {trained.report.part} review here. `mpcn split` lists those.")
    corpus = trained.engine.corpus
    both = cases[listed]
    pairs = corpus.pairs_of(given)
    tested = both.assign(review=trained.results.review[both.index], time=_times(trained)[both.index])
    same_split.check_lists(trained, given, pairs, tested)
    same_split.check_period(_times(trained)[cases.index], listed.to_numpy())
    reviewed = _among(pairs, np.concatenate([corpus.pairs[corpus.tested_parts != ADDED], corpus.dropped]))
    own = both.merge(given, "left", PAIR)["rank"].to_numpy()
    competitors = both.assign(case=range(len(both)), own=own).merge(given[~reviewed], on="user", suffixes=("_own", ""))
    competitors = competitors[competitors["item"] != competitors["item_own"]]
    every, before, tied = (
        np.bincount(competitors["case"][rows], minlength=len(both))
        for rows in (slice(None), competitors["rank"] < competitors["own"], competitors["rank"] == competitors["own"])
    )
    # A tie never favours the held-out item, as in the model's own places.
    places = np.where(np.isnan(own), np.inf, before + (tied + 1) // 2 + 1)
    users, items = pairs.T
    skipped = given[reviewed & ~_among(given[PAIR], held[PAIR])]
    problems = _problems(
        missing=(cases[~listed][PAIR], "Held-out reviews whose user has no list are left out for both."),
        repeated=(table[repeated][PAIR], "Where a list repeats an item, only its best rank counts."),
        unknown=(given[users < 0][["user"]].drop_duplicates(), "Lists of users unknown to this model are ignored."),
        unknown_items=(given[items < 0][["item"]].drop_duplicates(), "Items unknown to this model keep their ranks."),
        reviewed=(skipped[PAIR], "Other items that the user reviewed are skipped, as for this model."),
        short=(
            both[np.isnan(own) & (every < TOP)][["user"]],
            f"Lists with under {TOP} items left and no hit count as misses. Give longer lists.",
        ),
    )
    return {"problems": problems, **paired_places(both["place"].to_numpy(), places)}


def with_outside(trained: Bundle, source: str | Path | pd.DataFrame, name: str, options: ReadOptions) -> Versus:
    """With a rank column it holds lists, and otherwise predicted ratings."""
    try:
        table = read_pairs(source, options, keep_columns=True)
        named = {column.strip().lower(): column for column in table.columns}
        for column, measure in (("rank", _lists), ("prediction", _predictions)):
            if column in named:
                return Versus(name, **measure(trained, table[PAIR].assign(**{column: _numbers(table[named[column]])})))
        raise MPCNError("It needs the columns user,item,prediction for ratings, or user,rank,item for lists.")
    except MPCNError as error:
        raise MPCNError(f"Cannot compare with {name}. {error.with_flags}") from error


def split_table(trained: Bundle) -> pd.DataFrame:
    corpus = trained.engine.corpus
    parts = trained.engine.corpus.tested_parts
    rows = np.flatnonzero(parts != ADDED)
    if later := len(corpus) - len(rows):
        warnings.warn(f"Left out, as no part of the split: {counted(later, 'review')} from updates.", stacklevel=3)
    if lost := trained.data.rows_kept - len(rows):
        warnings.warn(
            f"Updates have removed or replaced {counted(lost, 'review')} of the split, so this is no longer quite the "
            "data that the model was tested on, and its fingerprint differs.",
            stacklevel=3,
        )
    ids = {
        name: np.array(corpus.id_indexes[side].ids, object)[corpus.pairs[rows, side]] for side, name in enumerate(SIDES)
    }
    return pd.DataFrame(ids).assign(
        rating=corpus.rating[rows],
        text=pd.Series(corpus.text.take(rows), dtype="str"),
        time=pd.to_datetime(corpus.time[rows], unit="s").round("us"),
        split=np.array(["train", "valid", "test"])[parts[rows]],
    )


def write_split(table: pd.DataFrame, path: Path) -> None:
    """Ids stay exact, unlike in other exports, since the other tool's answers must come back under them."""
    ids = pd.concat([table[side] for side in SIDES]).astype(object)
    risky = ids[ids.str.contains(RUNNABLE)]
    if len(risky):
        warnings.warn(
            f"Some ids, such as {risky.iloc[0]!r}, begin as a formula does. They are written exactly, so import them "
            "as text if you open this file in a spreadsheet.",
            stacklevel=3,
        )
    table = table.assign(time=table["time"].map(pd.Timestamp.isoformat, na_action="ignore").astype(object))
    write_csv(path, list(table), table.itertuples(index=False), exact=SIDES)
