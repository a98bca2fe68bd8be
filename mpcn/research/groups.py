"""The error on some of a model's test pairs, from what was stored while their reviews were held out."""

from math import nan
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from mpcn.intervals import FEWEST_PAIRS, TOO_FEW, interval
from mpcn.ragged import starts_of
from mpcn.research.facets import Facets, Groups
from mpcn.store.bundle import Bundle
from mpcn.wording import counted, short

COLUMNS = ["group", "pairs", "mse", "baseline", "difference", "low", "high", "signed_error", "picks_add", "picks_size"]
SHUFFLES = 400
FALSE_ALARMS = 0.05  # how often any group at all is said to stand out, when none differs


def standing_out(losses: np.ndarray, groups: list[np.ndarray]) -> np.ndarray:
    """[group]: whether its mean loss lies further from the others' than any group's does when the losses are shuffled.

    This is Westfall and Young's max-T test. It allows for the number of groups, for their overlap and for skew.
    """
    sizes = np.array(list(map(len, groups)))
    members = csr_array((np.ones(sizes.sum()), np.concatenate(groups), starts_of(sizes)), (len(groups), len(losses)))
    centred = losses - losses.mean()
    spread = np.sqrt(sizes * (1 - sizes / len(losses)))  # of a group's sum by chance, but for a common factor

    def distances(values: np.ndarray) -> np.ndarray:
        return np.abs(members @ values) / spread

    rng = np.random.default_rng(0)
    by_chance = [distances(rng.permutation(centred)).max() for _ in range(SHUFFLES)]
    return distances(centred) > np.quantile(by_chance, 1 - FALSE_ALARMS)


class GroupErrors:
    def __init__(self, trained: Bundle) -> None:
        self.facets = Facets(trained)
        results = trained.results
        self._errors = results.prediction - trained.truth
        self._losses = self._errors**2
        self._baseline_losses = (results.baseline - trained.truth) ** 2
        self._picks = results.picks
        self._tables: dict[str, pd.DataFrame] = {}

    def of(self, name: str, places: np.ndarray | None = None) -> dict[str, Any]:
        """One row of the table, for these places in the results or for all. It needs at least one."""
        places = np.arange(len(self._losses)) if places is None else np.sort(places)
        differences = self._losses[places] - self._baseline_losses[places]
        is_enough = len(places) >= FEWEST_PAIRS
        gap = interval(differences) if is_enough else None
        return {
            "group": name,
            "pairs": len(places),
            "mse": self._losses[places].mean(),
            "baseline": self._baseline_losses[places].mean(),
            "difference": differences.mean(),
            "low": gap.low if gap else nan,
            "high": gap.high if gap else nan,
            "signed_error": self._errors[places].mean(),
            "picks_add": self._picks[places].mean(),
            "picks_size": np.abs(self._picks[places]).mean(),
            "note": "" if is_enough else TOO_FEW,
        }

    def table(self, by: str) -> pd.DataFrame:
        """A row for each group. `attrs["verdict"]` says what may be concluded from them."""
        name = self.facets.named(by)
        if name not in self._tables:
            groups = self.facets.groups(name)
            table = pd.DataFrame([self.of(*group) for group in groups.items()], columns=[*COLUMNS, "note"])
            tested = self._testable(groups)
            table["stands_out"] = table["group"].isin(self._standing_out(tested))
            table.attrs = {"by": name, "verdict": self._verdict(name, table, tested)}
            self._tables[name] = table
        return self._tables[name].copy()

    def _testable(self, groups: Groups) -> Groups:
        """Those with pairs enough inside them, and outside them."""
        most = len(self._losses) - FEWEST_PAIRS
        return {name: places for name, places in groups.items() if FEWEST_PAIRS <= len(places) <= most}

    def _standing_out(self, groups: Groups) -> list[str]:
        if not groups:
            return []
        found = standing_out(self._losses, list(groups.values()))
        return [name for name, stands_out in zip(groups, found, strict=True) if stands_out]

    def _verdict(self, by: str, table: pd.DataFrame, tested: Groups) -> str:
        if not tested:
            return f"No group has {FEWEST_PAIRS} pairs both inside it and outside it, so there are too few to compare."
        found = table[table["stands_out"]]
        if found.empty:
            return f"No group's error differs from the rest by more than chance gives among {len(tested):,} groups."

        distance = (found["mse"] - self._losses.mean()).abs()
        furthest = found.loc[distance.idxmax()]
        outside = np.delete(np.arange(len(self._losses)), tested[furthest["group"]])
        verb = "differs" if len(found) == 1 else "differ"
        verdict = (
            f"{len(found):,} of {counted(len(tested), 'group')} {verb} from the rest by more than chance. "
            f"“{short(furthest['group'], 40)}” differs most, with an MSE of {furthest['mse']:.3f} against "
            f"{self._losses[outside].mean():.3f} on the other pairs. "
            f"The baseline has {furthest['baseline']:.3f} against {self._baseline_losses[outside].mean():.3f}."
        )
        if by == "rating":
            verdict += " Any predictor errs most on the rarest and most extreme ratings."
        return verdict
