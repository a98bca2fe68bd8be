"""A whole test set at a glance: every pair's figures, and what temperature does to all of them."""

from collections import defaultdict
from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd

from mpcn.config import MOST_TEMPERATURE
from mpcn.data import SIDES
from mpcn.data.split import ADDED, TEST, TRAIN
from mpcn.explain.contributions import TEXT_KINDS
from mpcn.explain.output import Explainer
from mpcn.intervals import interval
from mpcn.records import plain
from mpcn.report.behaviour import RANDOM_DRAWS, Picks, Similarities, on_topic
from mpcn.report.methods import compare_methods
from mpcn.report.verdict import probed
from mpcn.research import probe
from mpcn.store.bundle import Bundle
from mpcn.store.rebuilding import rebuild

BROWSED = 2500  # pairs
SWEPT = 500  # pairs that are run at every temperature
TEMPERATURES = (0.0, 0.1, 0.2, 0.5, 1.0, 2.0, 5.0, 20.0, 100.0)
DRAWS = 2
CHANGES = {"squared_error": "mse_change", "relevance": "relevance_change"}


class Overview:
    """Each table is worked out on first use and kept. The pairs are those of the report, or a fixed sample of them."""

    def __init__(self, trained: Bundle) -> None:
        self._trained = trained
        self._engine = trained.engine
        self.available = len(trained.results.review)
        self._sweeps = dict[str, pd.DataFrame]()
        self._methods = dict[int, pd.DataFrame]()

    @cached_property
    def _reviews(self) -> np.ndarray:
        return probed(self._engine.corpus, self._trained.results.review, BROWSED)

    @cached_property
    def pairs(self) -> pd.DataFrame:
        """`prediction`, `truth`, `error`, `miss` and `rank` are as the report stored them. The rest is of today.

        `place` is the pair's place in the report's results.
        """
        corpus = self._engine.corpus
        results = self._trained.results
        rows = corpus.pairs[self._reviews]
        cold = self._engine.config.temperature
        random = [(MOST_TEMPERATURE, draw + 1) for draw in range(RANDOM_DRAWS)]
        found = probe.tabulate(self._trained, rows, self._trained.explainers["rating"], [(cold, 0), (1.0, 0), *random])
        own, warm, hot = (found[found["temperature"] == one].reset_index() for one in (cold, 1, MOST_TEMPERATURE))
        moves = hot["prediction"].to_numpy().reshape(len(rows), -1) - own[["prediction"]].to_numpy()
        table = own[[*SIDES, "lead"]].assign(
            place=pd.Index(results.review).get_indexer(self._reviews),
            prediction=own["test_prediction"],
            truth=own["test_truth"],
            error=own["test_error"],
            user_name=corpus.id_indexes[0].table["name"].take(rows[:, 0]).to_pylist(),
            title=corpus.id_indexes[1].table["name"].take(rows[:, 1]).to_pylist(),
            miss=own["test_error"].abs(),
            prediction_now=own["prediction"],
            truth_now=own["truth"],
            text=own[[f"part_{kind}" for kind in TEXT_KINDS]].sum(axis=1),
            pick_matters=np.abs(moves).mean(1),
            entropy=warm["entropy"],
        )
        if results.place is not None:
            table["rank"] = pd.Series(results.place, results.review).replace(0, np.nan)[self._reviews].to_numpy()
        return table

    @cached_property
    def _held_out(self) -> "Overview":
        """The same weights without the held-out reviews. A rating in use leaks a little into its own prediction."""
        corpus = self._engine.corpus
        tested = corpus.tested_parts
        parts = np.where(tested == ADDED, TRAIN, tested).astype(np.int8)
        parts[self._trained.results.review] = TEST  # an edited one counts as added, but is as much the answer as before
        return Overview(rebuild(self._trained, replace(corpus, part=parts), tested))

    @cached_property
    def _marks(self) -> dict[str, np.ndarray]:
        """Each [pair, side, review]: what it is worth to pick that review."""
        picks = Picks(self._engine, self._reviews[:SWEPT])
        planted = self._trained.planted
        marks = {"relevance": Similarities.of(self._engine.corpus, self._engine.config, picks.reviews)[0].to_own}
        if planted:
            right = on_topic(self._engine.corpus, picks.reviews, picks.evidence, planted)
            marks["right"] = np.where(right.any(2, keepdims=True), right, np.nan)
        return {name: np.where(picks.choice[..., None], values, np.nan) for name, values in marks.items()}

    def _of_picks(self, found: pd.DataFrame, rows: np.ndarray) -> dict[str, pd.Series]:
        corpus = self._engine.corpus
        places = np.repeat(np.arange(len(rows)), len(found) // len(rows))
        evidence = self._engine.index.evidence(rows)[places]
        values = defaultdict[str, dict](dict)
        for side, name in enumerate(SIDES):
            column = f"{name}_pick_1"
            if column in found:
                others = corpus.id_indexes[1 - side].rows(found[column].fillna(""))
                slots = (corpus.pairs[evidence[:, side], 1 - side] == others[:, None]).argmax(1)
                for mark, table in self._marks.items():
                    values[mark][name] = np.where(others >= 0, table[places, side, slots], np.nan)
        return {mark: pd.DataFrame(sides).mean(axis=1) for mark, sides in values.items()}

    def _measured(self, kind: Explainer, runs: list[tuple[float, int]]) -> pd.DataFrame:
        """A row for each temperature and pair, averaged over the draws."""
        rows = self._engine.corpus.pairs[self._reviews[:SWEPT]]
        found = probe.tabulate(self._trained, rows, kind, runs)
        found = found.assign(squared_error=found["error"] ** 2, **self._of_picks(found, rows))
        measures = ["picks_changed", "entropy", "squared_error", *self._marks]
        return found.groupby(["temperature", *SIDES])[measures].mean()

    def sweep(self, output: str = "rating") -> pd.DataFrame:
        """A row for each temperature and measure: the mean over pairs, and its 95% interval."""
        if not self._engine.corpus.holds_out:
            return self._held_out.sweep(output)
        kind = self._trained.explainer(output)
        if kind.about.name not in self._sweeps:
            by_pair = self._measured(kind, probe.runs_of(kind, TEMPERATURES, DRAWS))
            own = self._measured(kind, [(kind.temperature, 0)]).droplevel("temperature")
            # Their levels are the report's to give. A sample of its pairs, or an updated model, would give others.
            for level, change in CHANGES.items():
                by_pair[change] = by_pair.pop(level) - own[level].reindex(by_pair.index.droplevel(0)).to_numpy()
            self._sweeps[kind.about.name] = pd.DataFrame(
                {"temperature": temperature, "measure": measure, "pairs": len(values)} | plain(interval(values))
                for temperature, part in by_pair.groupby("temperature")
                for measure in by_pair
                if len(values := part[measure].dropna().to_numpy())
            )
        return self._sweeps[kind.about.name]

    def methods(self, pairs: int) -> pd.DataFrame:
        if pairs not in self._methods:
            reviews = probed(self._engine.corpus, self._trained.results.review, pairs)
            self._methods[pairs] = compare_methods(self._engine, reviews, self._trained.planted)
        return self._methods[pairs].copy()
