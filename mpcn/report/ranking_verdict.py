"""The ranking figures in plain words. Each answer is "yes", "no" or "unclear", by a fixed rule."""

from mpcn.report.intervals import FEWEST_PAIRS, signed_ends
from mpcn.report.ranking_tables import BASELINES
from mpcn.report.records import Answer, Forecast, InterestVerdict, Ranking
from mpcn.wording import percent

_OPENINGS = {"yes": "Yes.", "no": "No.", "unclear": "Not clearly."}
_BY_PICKS = {
    "yes": "its pointers beat both random picks and the latest reviews",
    "unclear": "its pointers do not clearly beat both random picks and the latest reviews",
    "no": "its pointers do no better than simpler picks",
}


def interest_verdict(ranking: Ranking, forecast: Forecast | None) -> InterestVerdict:
    """It rests on the forecast, where there is one."""
    found = forecast or ranking
    leads, cases = (forecast.lead, forecast.users) if forecast else (ranking.difference["ndcg"], ranking.cases)
    ndcg = found.ndcg

    def beats(other: str) -> str:
        if cases < FEWEST_PAIRS or leads[other].low <= 0 < leads[other].high:
            return "unclear"
        return "yes" if leads[other].low > 0 else "no"

    def answer(question: str, other: str, figures: str, more: str = "") -> Answer:
        said = figures.format(f"{ndcg['model']:.3f}", f"{ndcg[other]:.3f}")
        if cases < FEWEST_PAIRS:
            return Answer(question, "unclear", f"Too few lists to tell ({cases}). {said}.")
        gap = "a lead of {}, 95% interval {} to {}".format(*signed_ends(leads[other]))
        return Answer(question, beats(other), f"{_OPENINGS[beats(other)]} {said} ({gap}).{more}")

    best = max(found.baselines, key=ndcg.__getitem__)
    baseline = answer(
        "Does its list beat the best baseline?", best, f"Its NDCG@10 is {{}}, against {{}} for {BASELINES[best]}"
    )
    picks = {"random_pointers": "random picks", "latest_reviews": "the latest reviews"}
    simpler = min(picks, key=lambda name: leads[name].low)
    (other,) = picks.keys() - {simpler}
    gain = ndcg["model"] / max(ndcg[simpler], ndcg[other], 1e-9) - 1
    depends = answer(
        "Does the list depend on the pick?",
        simpler,
        f"NDCG@10 is {{}} with its own pointers and {{}} with {picks[simpler]}",
        f" With {picks[other]} it is {ndcg[other]:.3f}. So choosing adds {percent(gain) if gain > 0 else 'nothing'}, "
        f"and {percent(found.with_choice)} of these users have more reviews than there are pointers.",
    )
    text = answer("Does text improve the list?", "text_off", "NDCG@10 is {} with text and {} without")
    where, useful = "As a forecast" if forecast else "On held-out reviews (no forecast)", beats("random") == "yes"
    standing = {"yes": "beats", "unclear": "does not clearly beat", "no": "loses to"}[baseline.answer]
    joint = "and" if (baseline.answer == "yes") == (depends.answer == "yes") else "but"
    headline = f"{where}, the list {standing} the best baseline, {joint} {_BY_PICKS[depends.answer]}."
    if cases < FEWEST_PAIRS:
        headline = f"Too few lists were tested to judge them: {cases}, and {FEWEST_PAIRS} are needed."
    elif not useful:
        headline = f"Do not rely on this list: {where.lower()} it is not clearly better than a random order."
    return InterestVerdict(useful and depends.answer == "yes", headline, baseline, depends, text)
