"""Ways to put a model's test pairs into groups. A group holds places in the report's results."""

from collections import Counter, defaultdict
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from mpcn.data import ITEM, USER, filters
from mpcn.data.split import ADDED, TRAIN
from mpcn.errors import MPCNError
from mpcn.reading.columns import find
from mpcn.reading.texts import amount, decimal_mark, folded
from mpcn.store.bundle import Bundle
from mpcn.wording import listed

Groups = dict[str, np.ndarray]  # by name, in the order in which to show them

TITLES = {
    "user_reviews": "The user's number of reviews",
    "item_reviews": "The item's number of reviews",
    "user_length": "The length of the user's reviews (characters)",
    "item_length": "The length of the item's reviews (characters)",
    "item_age": "The item's age (days since its first review)",
    "rating": "The true rating",
}
NO_VALUE = "(none)"
RANGES = 4
MOST_UNCUT = 11  # distinct numbers, so that each rating from 0 to 10 has a group of its own
DAY = 86_400  # seconds


def _written(number: float) -> str:
    return f"{number:.10g}"


def _range_names(numbers: pd.Series) -> pd.Series:
    """Each number's range, in ascending order. The ranges hold about as many numbers each."""
    numbers = numbers.sort_values(kind="stable")
    if numbers.nunique() <= MOST_UNCUT:
        return numbers.map(_written)
    tops = numbers.quantile(np.arange(1, RANGES) / RANGES, interpolation="lower")
    by_range = numbers.groupby(np.searchsorted(tops, numbers))
    lowest = by_range.transform("min").map(_written)
    highest = by_range.transform("max").map(_written)
    return lowest.where(lowest == highest, lowest + " to " + highest)


def _grouped(names: pd.Series) -> Groups:
    """`names` is indexed by place, and a place may come several times."""
    return {str(name): np.unique(rows.index) for name, rows in names.groupby(names.to_numpy(), sort=False)}


def _by_cells(cells: pd.Series) -> Groups:
    """From each pair's cell of a catalogue column. Numbers are cut into ranges if they have one unit."""
    of_cell = {cell: filters.parts_of(cell) for cell in cells.unique()}
    values = cells.map(of_cell).explode().dropna()
    mark = decimal_mark(values.unique())
    amounts = {value: amount(value, mark) for value in values.unique()}
    numbers = {value: float(found.number) for value, found in amounts.items() if found}
    units = {found.unit.strip() for found in amounts.values() if found} - {""}
    is_number = values.isin(list(numbers)).to_numpy()
    if len(units) > 1 or is_number.sum() <= len(values) / 2:
        return _by_text(values)
    return _grouped(_range_names(values[is_number].map(numbers))) | _by_text(values[~is_number])


def _by_text(values: pd.Series) -> Groups:
    """The largest group first. Spellings that a filter takes for the same go by the commonest of them."""
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    for value, count in values.value_counts().items():
        spellings[folded(str(value))][str(value)] = count
    name_of = {value: counts.most_common(1)[0][0] for counts in spellings.values() for value in counts}
    groups = _grouped(values.map(name_of))
    return dict(sorted(groups.items(), key=lambda group: (-len(group[1]), group[0])))


class Facets:
    """A user's or an item's reviews are those that the model could read when it was tested."""

    def __init__(self, trained: Bundle) -> None:
        self._corpus = trained.engine.corpus
        self._reviews = trained.results.review
        self._pairs = self._corpus.pairs[self._reviews]
        self._truth = trained.truth
        self._groups: dict[str, Groups] = {}

    @cached_property
    def columns(self) -> dict[str, str]:
        """The catalogue's, by the name of their facet. One that is called as one of ours gets a prefix."""
        attributes = self._corpus.id_indexes[ITEM].attributes
        return {f"catalogue_{name}" if find(name, list(TITLES)) else name: name for name in attributes}

    @cached_property
    def titles(self) -> dict[str, str]:
        """Of every facet that this model has, by name."""
        is_dated = not np.isnan(self._corpus.time[self._reviews]).all()
        ours = {name: title for name, title in TITLES.items() if is_dated or name != "item_age"}
        return ours | self.columns

    def named(self, by: str) -> str:
        name = find(str(by), list(self.titles))
        if name is None:
            offered = listed(list(map(repr, self.titles)), "or")
            hint = "" if self.columns else " To group by a catalogue's columns, give --items to train or update."
            raise MPCNError(f"This model's pairs cannot be grouped by {by!r}. --by takes {offered}.{hint}")
        return name

    def groups(self, by: str) -> Groups:
        """Every pair is in at least one."""
        name = self.named(by)
        if name not in self._groups:
            self._groups[name] = self._with_the_rest(self._with_a_value(name))
        return self._groups[name]

    def _with_a_value(self, name: str) -> Groups:
        if name in self.columns:
            cells = self._corpus.id_indexes[ITEM].attribute(self.columns[name])
            return _by_cells(cells.take(self._pairs[:, ITEM]).reset_index(drop=True).astype(object))
        measures = {
            "user_reviews": lambda: self._counts(USER),
            "item_reviews": lambda: self._counts(ITEM),
            "user_length": lambda: self._lengths(USER),
            "item_length": lambda: self._lengths(ITEM),
            "item_age": self._ages,
            "rating": lambda: self._truth,
        }
        return _grouped(_range_names(pd.Series(measures[name](), dtype=float).dropna()))

    def _with_the_rest(self, groups: Groups) -> Groups:
        is_left = np.ones(len(self._reviews), bool)
        for name, places in groups.items():
            if name != NO_VALUE:
                is_left[places] = False
        return groups | {NO_VALUE: np.flatnonzero(is_left)} if is_left.any() else groups

    @cached_property
    def _training(self) -> np.ndarray:
        return np.flatnonzero(self._corpus.tested_parts == TRAIN)

    def _counts(self, side: int) -> np.ndarray:
        owners = self._corpus.pairs[self._training, side]
        return np.bincount(owners, minlength=len(self._corpus.id_indexes[side]))[self._pairs[:, side]]

    def _lengths(self, side: int) -> np.ndarray:
        lengths = pd.Series(pc.utf8_length(self._corpus.text).to_numpy()[self._training])
        means = lengths.groupby(self._corpus.pairs[self._training, side]).mean()
        return means.round().reindex(self._pairs[:, side]).to_numpy()

    def _ages(self) -> np.ndarray:
        """On the day of the test review."""
        corpus = self._corpus
        known = corpus.tested_parts != ADDED
        known[self._reviews] = True
        firsts = pd.Series(corpus.time[known]).groupby(corpus.pairs[known, ITEM]).min()
        return (corpus.time[self._reviews] - firsts[self._pairs[:, ITEM]].to_numpy()) // DAY
