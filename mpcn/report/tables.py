"""The report's numbers as labelled rows, for the terminal and the page alike."""

from mpcn.report.intervals import Interval, signed_ends
from mpcn.report.records import Comparison, Report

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


def _number(value: float | None, form: str = "z.3f") -> str:
    return "–" if value is None else format(value, form)


def _span(found: Interval | None) -> str:
    return "{} ({} to {})".format(*signed_ends(found)) if found else ""


def errors(report: Report) -> list[Row]:
    return [
        {
            "Predictor": label,
            **{metric.upper(): _number(getattr(report, metric)[name]) for metric in ("mse", "rmse", "mae")},
            "Model's MSE less this (95%)": _span(report.mse_difference.get(name)),
            "Model's MAE less this (95%)": _span(report.mae_difference.get(name)),
        }
        for name, label in PREDICTORS.items()
    ]


def ranges(report: Report) -> list[Row]:
    labels = {"model": "This model's", "constant": "One width for all"}
    return [
        {
            "80% range": labels[name],
            "True ratings inside": f"{found.coverage:.1%}",
            "Mean width (stars)": f"{found.width:.2f}",
            "Interval score": f"{found.score:.3f}",
            **{
                f"Third with {third} evidence": f"{inside:.0%} inside, {width:.2f} wide"
                for third, (inside, width) in found.by_evidence.items()
            },
        }
        for name, found in (report.ranges or {}).items()
    ]


def replaced_pointers(report: Report) -> list[Row]:
    labels = {"random": "Random picks", "uniform": "Uniform: all reviews and words alike"}
    return [
        {
            "Pointers replaced by": labels[name],
            "Rating moves (stars)": _number(found.shift),
            "MSE changes (95%)": _span(found.mse_change),
        }
        for name, found in report.faithfulness.pointers.items()
    ]


def erasure(report: Report) -> list[Row]:
    """The last number of each test is the direction in which a faithful model differs from the control."""
    reviews, words = report.faithfulness.reviews, report.faithfulness.words
    tests = [
        ("Delete the pointed reviews (comprehensiveness)", reviews.comprehensiveness, 1),
        ("Keep only the pointed reviews (sufficiency)", reviews.sufficiency, -1),
    ]
    if words:
        tests += [
            ("Delete the top-attended words (comprehensiveness)", words.comprehensiveness, 1),
            ("Keep only the top-attended words (sufficiency)", words.sufficiency, -1),
            ("Attention against leave-one-word-out (Spearman)", words.rank_agreement, 1),
        ]
    return [
        {
            "Test": label,
            "Model's choice": _number(found.chosen),
            "Random control": _number(found.random),
            "Difference (95%)": _span(found.difference),
            "Beats the control": "yes" if min(sign * found.difference.low, sign * found.difference.high) > 0 else "no",
        }
        for label, found, sign in tests
    ]


def relevance(report: Report) -> list[Row]:
    sides = {f"{side.title()}'s side": found for side, found in report.relevance.items()}
    rows = [
        {"Pick": label, **{side: _number(found.cosine[rule]) for side, found in sides.items()}}
        for rule, label in RULES.items()
    ]
    for key, label in (("over_random", "gain over random"), ("over_unrelated", "specific gain")):
        gains = {side: _span(getattr(found, key)) or "–" for side, found in sides.items()}
        rows.append({"Pick": f"First pointer's {label} (95%)", **gains})
    counts = {side: f"{found.sides:,} ({found.skipped:,})" for side, found in sides.items()}
    return [*rows, {"Pick": "Sides counted (skipped: no choice)", **counts}]


def habits(report: Report) -> list[Row]:
    found, relevant = report.habits, report.relevance
    shares = {
        "Pointers repeat a review of the user's": found.repeats["user"],
        "Pointers repeat a review of the item's": found.repeats["item"],
        "One review is paired with several": found.one_with_many,
        "The user's pointer moves when the item changes": found.moves_with_item,
        "Length percentile of the user's pick (50% is no bias)": relevant["user"].length_percentile,
        "Length percentile of the item's pick (50% is no bias)": relevant["item"].length_percentile,
        "Word attention is almost even": found.almost_even,
    }
    rows = [{"Habit": label, "Measured": _number(share, ".0%")} for label, share in shares.items()]
    return [
        *rows,
        {"Habit": "Top word's attention over uniform (median)", "Measured": _number(found.word_peak, ".1f") + "×"},
    ]


def planted(report: Report) -> list[Row]:
    labels = {
        "user": "The user's pointed review is about the deciding aspect",
        "item": "The item's pointed review is about the deciding aspect",
        "word": "The top-attended word is an aspect or opinion word",
    }
    return [
        {
            "First pointer": labels[name],
            "Model": _number(score.found, ".1%"),
            "Chance": _number(score.chance, ".1%"),
        }
        for name, score in (report.planted or {}).items()
    ]


def comparison(found: Comparison) -> str:
    ours, theirs = found.mse
    return (
        f"MSE {ours:.3f} against {theirs:.3f} on the same pairs: a difference of {_span(found.mse_difference)}, "
        f"with its 95% interval. Their predictions lie {found.mean_gap:.2f} stars apart on average."
    )
