"""The report's numbers as labelled rows, for the terminal and the page alike."""

from collections.abc import Iterable, Mapping, Sequence
from math import isnan
from typing import Any, NamedTuple

from mpcn.intervals import FEWEST_PAIRS, TOO_FEW, Interval, span
from mpcn.report.methods import LABELS
from mpcn.report.records import Report, Versus
from mpcn.wording import number, short, signed

Row = dict[str, str]

PREDICTORS = {
    "model": "This model",
    "without_text": "This model, text switched off",
    "bias": "Bias baseline",
    "mean": "Mean baseline",
}
RULES = {
    "pointer": "First pointer",
    "random": "Random pick",
    "latest": "Latest review",
    "longest": "Longest review",
    "tfidf": "Best TF-IDF match",
    "oracle": "Best possible",
}
CHANCE_NOTE = "About one interval in twenty misses zero by chance alone, so a single one is no finding."
THIRDS = {"least": "The third of pairs with fewest reviews", "most": "The third with most"}


def _table(columns: Sequence[str], rows: Iterable[Sequence[str]]) -> list[Row]:
    return [dict(zip(columns, row, strict=True)) for row in rows]


def errors(report: Report) -> list[Row]:
    return [
        {
            "Predictor": label,
            **{metric.upper(): number(getattr(report, metric)[name]) for metric in ("mse", "rmse", "mae")},
            "Model's MSE minus this (95% interval)": span(report.mse_difference.get(name), report.pairs),
            "Model's MAE minus this (95% interval)": span(report.mae_difference.get(name), report.pairs),
        }
        for name, label in PREDICTORS.items()
    ]


class GroupCells(NamedTuple):
    pairs: str
    mse: str
    baseline: str
    difference: str
    signed_error: str
    picks: str


def group_cells(group: Mapping[str, Any]) -> GroupCells:
    """`group` is a row of `Model.errors`."""
    is_stored = not isnan(group["picks_add"])
    return GroupCells(
        pairs=f"{group['pairs']:,}",
        mse=number(group["mse"]),
        baseline=number(group["baseline"]),
        difference=span(Interval(group["difference"], group["low"], group["high"]), group["pairs"]),
        signed_error=signed(group["signed_error"]),
        picks=f"{signed(group['picks_add'])}, size {group['picks_size']:.2f}" if is_stored else "not stored",
    )


def groups(found: Iterable[Mapping[str, Any]]) -> list[Row]:
    columns = "Group", "Pairs", "MSE", "Bias baseline", "Difference (95%)", "Too high by", "Picks add"
    return _table(columns, ((short(group["group"], 60), *group_cells(group)) for group in found))


def ranges(report: Report) -> list[Row]:
    labels = {"model": "This model's", "constant": "One width for all pairs"}
    rows = []
    for name, found in (report.ranges or {}).items():
        row = {"80% range": labels[name], "True ratings inside": f"{found.coverage:.1%}"}
        row |= {"Mean width (stars)": f"{found.width:.2f}", "Interval score": f"{found.score:.3f}"}
        for third, (inside, width) in found.by_evidence.items():
            row[THIRDS[third]] = f"{inside:.0%} inside, {width:.2f} wide"
        rows.append(row)
    return rows


def replaced_pointers(report: Report) -> list[Row]:
    labels = {"random": "Random picks", "uniform": "No choice: all reviews and words count equally"}
    found = report.faithfulness.pointers
    pairs = report.probed_pairs
    rows = [(labels[name], number(one.shift), span(one.mse_change, pairs)) for name, one in found.items()]
    return _table(("Pointers replaced by", "Mean change in rating (stars)", "Change in MSE (95% interval)"), rows)


def erasure(report: Report) -> list[Row]:
    """The last number of each test is the direction in which a faithful model differs from the control."""
    reviews = report.faithfulness.reviews
    tests = [
        ("Delete the pointed reviews (comprehensiveness)", reviews.comprehensiveness, 1),
        ("Keep only the pointed reviews (sufficiency)", reviews.sufficiency, -1),
    ]
    rows = []
    pairs = report.probed_pairs
    for label, found, sign in tests:
        better = _better(found.difference, sign, pairs, ("yes", "no", "no"))
        rows.append((label, number(found.chosen), number(found.random), span(found.difference, pairs), better))
    columns = "What the model chose", "The same number at random", "Difference (95% interval)", "Better than random"
    return _table(("Test", *columns), rows)


def methods(table: Any) -> list[Row]:
    def ends(row: dict[str, float], name: str) -> str:
        mean, low, high = (row[name + end] for end in ("", "_low", "_high"))
        return "" if isnan(mean) else number(mean) + (f" ({number(low)} to {number(high)})" if not isnan(low) else "")

    columns = {
        "moved": "Stars moved",
        "over_random": "More than random words",
        "agreement_occlusion": "Agreement with occlusion",
    }
    return [
        {"Top fifth deleted, by": LABELS[row["method"]]}
        | {label: ends(row, name) for name, label in columns.items()}
        | ({"Top word is planted": f"{row['planted']:.0%}"} if "planted" in row else {})
        for row in table.to_dict("records")
    ]


def relevance(report: Report) -> list[Row]:
    sides = {f"{side.title()}'s side": found for side, found in report.relevance.items()}
    rows = [
        {"Pick": label, **{side: number(found.cosine[rule]) for side, found in sides.items()}}
        for rule, label in RULES.items()
    ]
    for key, label in (("over_random", "gain over random"), ("over_unrelated", "gain, corrected for length")):
        gains = {side: span(getattr(found, key), found.sides) or "–" for side, found in sides.items()}
        rows.append({"Pick": f"First pointer's {label} (95% interval)", **gains})
    counts = {side: f"{found.sides:,} ({found.skipped:,})" for side, found in sides.items()}
    return [*rows, {"Pick": "Pairs counted (and skipped, with one review or none)", **counts}]


def habits(report: Report) -> list[Row]:
    found = report.habits
    relevant = report.relevance
    shares = {
        "Two pointers take the same review by the user": found.repeats["user"],
        "Two pointers take the same review of the item": found.repeats["item"],
        "All unique: every pointer takes another cell of the map": found.all_unique,
        "One repeated: two take the same cell, and the others differ": found.one_repeated,
        "All the same: every pointer takes the same cell": found.all_same,
        "One to many: pointers share a review on one side and differ on the other": found.one_with_many,
        "The user's pointer moves when the item changes": found.moves_with_item,
        "Length percentile of the user's pick (50% is no bias)": relevant["user"].length_percentile,
        "Length percentile of the item's pick (50% is no bias)": relevant["item"].length_percentile,
        "Word attention is almost even": found.almost_even,
    }
    peak = "The top word's attention, as a multiple of an even share (median)", number(found.word_peak, ".1f") + "×"
    return _table(("Habit", "Measured"), [*((label, number(share, ".0%")) for label, share in shares.items()), peak])


def planted(report: Report) -> list[Row]:
    labels = {
        "user": "The user's pointed review is about the deciding aspect",
        "item": "The item's pointed review is about the deciding aspect",
        "word": "The top-attended word is an aspect or opinion word",
    }
    scores = report.planted or {}
    rows = [(labels[name], number(one.found, ".1%"), number(one.chance, ".1%")) for name, one in scores.items()]
    return _table(("First pointer", "Model", "Chance"), rows)


def _better(gap: Interval, sign: int, cases: int, words: tuple[str, str, str]) -> str:
    """`sign` is 1 where higher is better, and `words` are for better, unclear and worse."""
    if cases < FEWEST_PAIRS:
        return TOO_FEW
    return words[1 if gap.low <= 0 <= gap.high else 0 if gap.mean * sign > 0 else 2]


def comparisons(found: list[Versus]) -> list[Row]:
    rows = []
    for one in found:
        errors = "MSE", -1, one.pairs, one.model_mse, one.mse, one.mse_difference
        lists = "NDCG@10", 1, one.cases, one.model_ndcg, one.ndcg, one.ndcg_difference
        for figure, sign, count, ours, theirs, gap in (errors, lists):
            if gap and count:
                numbers = f"{count:,}", number(ours, ".4f"), number(theirs, ".4f"), span(gap, count)
                better = _better(gap, sign, count, ("this model", "unclear", "the other"))
                rows.append((one.name, figure, *numbers, better))
    return _table(("Against", "Figure", "Reviews", "This model", "The other", "Difference (95%)", "Better"), rows)


def problems(found: list[Versus]) -> list[str]:
    return [
        f"{one.name}: {problem.text} Count: {problem.count:,}, such as {'; '.join(problem.examples)}."
        for one in found
        for problem in one.problems.values()
    ]
