"""The ranking figures in plain words. Each answer is "yes", "no" or "unclear", by a fixed rule."""

from mpcn.report.intervals import signed_ends
from mpcn.report.ranking_tables import BASELINES
from mpcn.report.records import Answer, InterestVerdict, Ranking
from mpcn.report.verdict import FEWEST_PAIRS
from mpcn.wording import percent

_OPENINGS = {"yes": "Yes.", "no": "No.", "unclear": "Not clearly."}


def _leads(ranking: Ranking, other: str) -> str:
    gap = ranking.difference["ndcg"][other]
    if ranking.cases < FEWEST_PAIRS:
        return "unclear"
    return "yes" if gap.low > 0 else "no" if gap.high <= 0 else "unclear"


def _answer(ranking: Ranking, question: str, other: str, figures: str, more: str = "") -> Answer:
    answer, gap = _leads(ranking, other), signed_ends(ranking.difference["ndcg"][other])
    said = figures.format(f"{ranking.ndcg['model']:.3f}", f"{ranking.ndcg[other]:.3f}")
    return Answer(
        question, answer, "{} {} (a lead of {}, 95% interval {} to {}).{}".format(_OPENINGS[answer], said, *gap, more)
    )


def interest_verdict(ranking: Ranking) -> InterestVerdict:
    best = max(ranking.baselines, key=ranking.ndcg.__getitem__)
    beats = _answer(
        ranking,
        "Does its list beat the best baseline?",
        best,
        f"Its NDCG@10 is {{}}, against {{}} for the best baseline, {BASELINES[best]}",
    )
    latest = _leads(ranking, "latest_reviews") == "yes"
    depends = _answer(
        ranking,
        "Does the list depend on the pick?",
        "random_pointers",
        "NDCG@10 is {} with its own pointers and {} with random ones",
        f" Always taking the latest reviews {'is worse too' if latest else 'is not clearly worse'} "
        f"({ranking.ndcg['latest_reviews']:.3f}). Of these users, {percent(ranking.with_choice)} have more reviews "
        "than there are pointers.",
    )
    text = _answer(
        ranking, "Does text improve the list?", "text_off", "NDCG@10 is {} with the text match and {} without"
    )
    useful = _leads(ranking, "random") == "yes"
    if not useful:
        headline = "Do not rely on this list: on held-out reviews it is not clearly better than a random order."
    else:
        picks = "better than random picks" if depends.answer == "yes" else "about as well as random picks"
        picks += " (though not clearly better than the latest reviews)" * (depends.answer == "yes" and not latest)
        words = "improves" if text.answer == "yes" else "does not clearly improve"
        headline = f"On held-out reviews, the interest pointers rank {picks}, and the text match {words} the list."
    return InterestVerdict(useful and depends.answer == "yes", headline, beats, depends, text)
