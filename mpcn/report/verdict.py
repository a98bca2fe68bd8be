"""The report in plain words. Each answer is "yes", "no" or "unclear", by a fixed rule."""

from mpcn.explain.waterfall import noticeable
from mpcn.report.intervals import Interval, signed_ends
from mpcn.report.records import Answer, Measures, Verdict
from mpcn.wording import percent

FEWEST_PAIRS = 30  # below this a bootstrap interval is too rough to say yes on
SLIGHT_GAIN = 0.05
RELEVANT = 1.05  # times a random pick


def _span(found: Interval) -> str:
    return "{}, 95% interval {} to {}".format(*signed_ends(found))


def _above_zero(found: Interval | None) -> bool:
    return found is not None and found.low > 0


def _baseline(report: Measures) -> Answer:
    gap, mse = report.mse_difference["bias"], report.mse
    answer, opening = "unclear", "Not clearly: the gap could be chance."
    if report.pairs < FEWEST_PAIRS:
        opening = f"Too few held-out pairs to tell ({report.pairs})."
    elif gap.high < 0:
        gain = 1 - mse["model"] / mse["bias"]
        answer, opening = "yes", f"{'Yes' if gain >= SLIGHT_GAIN else 'Slightly'}: by {gain:.1%}."
    elif gap.low > 0:
        answer, opening = "no", "No, it is worse."
    text = f"{opening} Its MSE is {mse['model']:.3f}, against {mse['bias']:.3f} for a baseline that reads no text"
    return Answer("Does it beat the baseline?", answer, f"{text} ({_span(gap)}).")


def _dependence(report: Measures, scale: tuple[float, float]) -> Answer:
    random = report.faithfulness.pointers["random"]
    change, matters = random.mse_change, random.shift >= noticeable(scale)
    effect = "worse" if change.low > 0 else "better" if change.high < 0 else "not clearly different"
    text = (
        f"{'Yes' if matters else 'Hardly'}. Random pointers move a rating by {random.shift:.2f} stars on average, "
        f"and make the error {effect} (MSE {_span(change)})."
    )
    return Answer("Does the rating depend on the pick?", "yes" if matters else "no", text)


def _relevance(report: Measures) -> Answer:
    question, ratios = "Is the pick more relevant than chance?", {}
    gaining, better = [], []
    for side, found in report.relevance.items():
        if found.sides >= FEWEST_PAIRS and (chance := found.cosine["random"]):
            ratios[side] = ratio = (found.cosine["pointer"] or 0) / chance
            if _above_zero(found.over_random) and ratio >= RELEVANT:
                gaining.append(side)
                better += [side] * _above_zero(found.over_unrelated)
    if not ratios:
        return Answer(question, "unclear", "Too few sides offer a choice of reviews with words to compare.")
    if len(better) == 2:
        answer, opening = "yes", "Yes"
    elif better:
        answer, opening = "unclear", f"Clearly so only on the {better[0]}'s side"
    elif gaining:
        answer, opening = "unclear", "Not clearly: the picks gain about as much on unrelated reviews, as long ones do"
    elif max(ratios.values()) >= RELEVANT:
        answer, opening = "unclear", "Not clearly: the gap could be chance"
    else:
        answer, opening = "no", "No"
    measured = " and ".join(f"{ratio:.2f} times on the {side}'s side" for side, ratio in ratios.items())
    text = f"{opening}. Its likeness to the review really written, over a random pick's: {measured}."
    return Answer(question, answer, text)


def _text(report: Measures, scale: tuple[float, float]) -> Answer:
    found = report.text
    matters = found.median_stars >= noticeable(scale)
    text = (
        f"{'Yes' if matters else 'Hardly'}. Text moves a typical rating by {found.median_stars:.2f} stars, and "
        f"makes {percent(found.share)} of all movement away from the average."
    )
    return Answer("Does text matter to a typical prediction?", "yes" if matters else "no", text)


def verdict(report: Measures, scale: tuple[float, float]) -> Verdict:
    answers = {
        "beats_baseline": _baseline(report),
        "depends_on_pick": _dependence(report, scale),
        "relevant_pick": _relevance(report),
        "text_matters": _text(report, scale),
    }
    depends, relevant = (answers[name].answer for name in ("depends_on_pick", "relevant_pick"))
    likeness = {
        "yes": "relevant",
        "unclear": "not clearly relevant on both sides",
        "no": "about as relevant as chance, or less",
    }[relevant]
    helps = report.faithfulness.pointers["random"].mse_change.low > 0
    meaningful = depends == relevant == "yes" and helps
    if meaningful:
        advice, found = "This model's pointers are meaningful", "relevant, and random ones predict worse"
    elif depends == relevant == "yes":
        advice, found = "Read this model's pointers with care", "relevant, but random ones predict about as well"
    elif depends == "yes":
        advice, found = "Read this model's pointers with care", f"{likeness}, though the rating depends on them"
    else:
        advice, found = "Do not read this model's pointers as reasons", f"{likeness}; they hardly move the rating"
    headline = f"{advice}: across held-out pairs their picks are {found}."
    return Verdict(meaningful, headline, **answers)
