"""The rating's report, made when training ends, and its verdicts: "yes", "no" or "unclear", by fixed rules."""

from collections.abc import Callable
from operator import call
from typing import Any

import numpy as np
from msgspec.structs import asdict

from mpcn.data import SIDES
from mpcn.data.corpus import Corpus, Planted
from mpcn.data.hashing import mix
from mpcn.data.split import PART_NAMES
from mpcn.explain.parts import noticeable
from mpcn.guided.engine import Engine
from mpcn.intervals import FEWEST_PAIRS, Answer, Interval, mean_or_none, signed_ends
from mpcn.report.accuracy import accuracy, judge
from mpcn.report.behaviour import Picks, Similarities, erased_reviews, habits, on_topic, relevance, replaced_pointers
from mpcn.report.records import Faithfulness, Measures, PlantedScore, Relevance, Report, Results, Verdict
from mpcn.threads import in_two_threads
from mpcn.wording import percent

PROBED_PAIRS = 2000  # errors use every held-out pair; the slower tests use this many
SLIGHT_GAIN = 0.05
RELEVANT = 1.05  # times a random pick


def _span(found: Interval) -> str:
    return "{}, 95% interval {} to {}".format(*signed_ends(found))


def _baseline(report: Measures) -> Answer:
    gap = report.mse_difference["bias"]
    mse = report.mse
    answer = "unclear"
    opening = "Not clearly: the gap could be chance."
    if report.pairs < FEWEST_PAIRS:
        opening = f"Too few held-out pairs to tell ({report.pairs})."
    elif gap.high < 0:
        gain = 1 - mse["model"] / mse["bias"]
        answer = "yes"
        opening = f"{'Yes' if gain >= SLIGHT_GAIN else 'Slightly'}: by {gain:.1%}."
    elif gap.low > 0:
        answer = "no"
        opening = "No, it is worse."
    text = f"{opening} Its MSE is {mse['model']:.3f}, against {mse['bias']:.3f} for a baseline that reads no text"
    text += f" ({_span(gap)})." if report.pairs >= FEWEST_PAIRS else "."
    return Answer("Does it beat the baseline?", answer, text)


def _dependence(report: Measures, scale: tuple[float, float]) -> Answer:
    random = report.faithfulness.pointers["random"]
    change = random.mse_change
    matters = random.shift >= noticeable(scale)
    effect = "worse" if change.low > 0 else "better" if change.high < 0 else "not clearly different"
    text = f"{'Yes' if matters else 'Hardly'}. Random pointers move a rating by {random.shift:.2f} stars on average"
    if report.pairs < FEWEST_PAIRS:
        text += ". There are too few pairs to tell what they do to the error."
    else:
        text += f", and make the error {effect} (MSE {_span(change)})."
    return Answer("Does the rating depend on the pick?", "yes" if matters else "no", text)


def times_random(found: Relevance) -> float | None:
    """The pick's relevance as a multiple of a random pick's, where there are pairs enough to tell."""
    chance = found.cosine["random"]
    if found.sides < FEWEST_PAIRS or not chance:
        return None
    return (found.cosine["pointer"] or 0) / chance


def _relevance(report: Measures) -> Answer:
    question = "Is the pick more relevant than chance?"
    ratios = {}
    gaining = []
    better = []
    for side, found in report.relevance.items():
        ratio = times_random(found)
        if ratio is None:
            continue
        ratios[side] = ratio
        if found.over_random and found.over_random.low > 0 and ratio >= RELEVANT:
            gaining.append(side)
            if found.over_unrelated and found.over_unrelated.low > 0:
                better.append(side)
    if not ratios:
        return Answer(question, "unclear", "Too few held-out pairs have several reviews to choose from.")
    if len(better) == 2:
        answer = "yes"
        opening = "Yes"
    elif better:
        answer = "unclear"
        opening = f"Clearly so only on the {better[0]}'s side"
    elif gaining:
        answer = "unclear"
        opening = "Not clearly: the picks may just be long, since they match unrelated reviews too"
    elif max(ratios.values()) >= RELEVANT:
        answer = "unclear"
        opening = "Not clearly: the gap could be chance"
    else:
        answer = "no"
        opening = "No"
    measured = " and ".join(f"{ratio:.2f} times a random pick's on the {side}'s side" for side, ratio in ratios.items())
    text = f"{opening}. The pick's similarity to the review that the user went on to write is {measured}."
    return Answer(question, answer, text)


def _text(report: Measures, scale: tuple[float, float]) -> Answer:
    found = report.text
    matters = found.median_stars >= noticeable(scale)
    text = (
        f"{'Yes' if matters else 'Hardly'}. Text moves a typical rating by {found.median_stars:.2f} stars, and "
        f"accounts for {percent(found.share)} of how far predictions lie from the average."
    )
    return Answer("Does text matter to a typical prediction?", "yes" if matters else "no", text)


def verdict(report: Measures, scale: tuple[float, float]) -> Verdict:
    answers = _baseline(report), _dependence(report, scale), _relevance(report), _text(report, scale)
    _, depends, relevant, _ = (one.answer for one in answers)
    picks = {
        "yes": "pick relevant reviews",
        "unclear": "do not clearly pick relevant reviews on both sides",
        "no": "pick reviews that are no more relevant than random ones",
    }[relevant]
    helps = report.faithfulness.pointers["random"].mse_change.low > 0
    meaningful = depends == relevant == "yes" and helps
    if meaningful:
        advice = "The rating's pointers are meaningful"
        effect = "and random picks predict worse"
    elif depends == "yes":
        advice = "Read the rating's pointers with care"
        effect = "but random picks predict about as well" if relevant == "yes" else "yet the rating depends on them"
    else:
        advice = "Do not read the rating's pointers as reasons"
        effect = f"{'but' if relevant == 'yes' else 'and'} the picks hardly move the rating"
    headline = f"{advice}: on held-out reviews they {picks}, {effect}."
    return Verdict(meaningful, headline, *answers)


def advice(found: Verdict) -> str:
    """The headline in a few plain words, for the picture."""
    if found.meaningful:
        return "This model's picks are meaningful: in tests, random picks predict worse."
    if found.depends_on_pick.answer != "yes":
        return "⚠ Do not read this model's picks as reasons: in tests, they hardly move a rating."
    if found.relevant_pick.answer == "yes":
        return "⚠ Read this model's picks with care: in tests, random picks predict about as well."
    return "⚠ Read this model's picks with care: in tests, they are not clearly more relevant than random ones."


def probed(corpus: Corpus, judged: np.ndarray | None = None, most: int = PROBED_PAIRS) -> np.ndarray:
    """Shuffled, so that any first part is a fair sample too."""
    judged = corpus.judged if judged is None else judged
    return judged[np.argsort(mix(3, corpus.keys[judged]))[:most]]


def build_report(engine: Engine, alike: Similarities | None = None) -> tuple[Report, Results]:
    """`alike` is of the probed reviews, if it has been worked out already."""
    corpus = engine.corpus
    results = judge(engine)
    sample = probed(corpus)
    picks = Picks(engine, sample)
    tests: dict[str, Callable[[], Any]] = {
        "habits": lambda: habits(picks),
        "faithfulness": lambda: Faithfulness(replaced_pointers(engine, sample), erased_reviews(engine, sample)),
        "accuracy": lambda: accuracy(engine, results),
        "relevance": lambda: relevance(picks, alike),
    }
    found = dict(zip(tests, in_two_threads(call, tests.values()), strict=True))
    errors = asdict(found.pop("accuracy"))
    measures = Measures(part=PART_NAMES[corpus.part[sample[0]]], probed_pairs=len(sample), **errors, **found)
    return Report(**asdict(measures), verdict=verdict(measures, corpus.scale)), results


def score_planted(engine: Engine, planted: Planted) -> dict[str, PlantedScore]:
    """How often the first pointer finds the deciding aspect, where a review of it exists, and a planted word."""
    picks = Picks(engine, probed(engine.corpus))
    right = on_topic(engine.corpus, picks.reviews, picks.evidence, planted)
    counted = right.any(2) & picks.choice
    found = picks.of_pick(right)
    chance = picks.by_chance(right)
    marked = []
    for text, spans, ratios in picks.words():
        marked.append((np.isin([text[span.start : span.end].lower() for span in spans], planted.words), ratios))
    hits = {name: (found[counted[:, side], side], chance[counted[:, side], side]) for side, name in enumerate(SIDES)}
    hits["word"] = [marks[ratios.argmax()] for marks, ratios in marked], [marks.mean() for marks, _ in marked]
    return {name: PlantedScore(*map(mean_or_none, both)) for name, both in hits.items()}
