"""The report on lists: its records, its tables and its verdicts."""

import numpy as np

from mpcn.intervals import FEWEST_PAIRS, Answer, Interval, interval, signed_ends, span
from mpcn.records import Record
from mpcn.wording import counted, listed, percent


class Variety(Record):
    """Of some users' top tens."""

    users: int
    coverage: float  # the share of all items that appear in any
    commonest: float  # the share of all places that the ten commonest items hold


class Ranking(Record):
    """The dicts are by ranker: the model, the model with one thing replaced, and the baselines."""

    cases: int
    items: int
    ndcg: dict[str, float]
    hr: dict[str, float]
    mrr: dict[str, float]
    difference: dict[str, dict[str, Interval]]  # by metric, then ranker: the model's minus that one's
    baselines: dict[str, str]  # the settings that validation chose
    skipped: list[str]  # baselines for which the catalogue is too large
    variety: Variety
    with_choice: float  # the share of cases whose user has more reviews than there are pointers
    changed: str = "model"  # the score that each change is made to, and whose lead over it is given


class Forecast(Record):
    """Lists made on `start`, against the reviews up to `end`. The dicts are by ranker, as in a `Ranking`."""

    start: str
    end: str
    users: int
    items: int
    ndcg: dict[str, float]
    ndcg_liked: dict[str, float | None]  # with only the liked reviews as targets
    coverage: dict[str, float]  # the share of the items that are in any list
    lead: dict[str, Interval]  # the model's NDCG minus that one's
    baselines: dict[str, str]  # the settings that the past chose
    skipped: list[str]
    with_choice: float
    changed: str = "model"


class InterestVerdict(Record):
    meaningful: bool
    headline: str
    beats_baseline: Answer
    depends_on_pick: Answer
    text_matters: Answer


class ListReport(Record):
    ranking: Ranking
    interest_verdict: InterestVerdict
    forecast: Forecast | None  # None without dates

    @property
    def caveat(self) -> str:
        """A report is stored, but lists are always made by the current rules. Only these rules test this score."""
        is_current = self.ranking.changed == "personal_score"
        return "" if is_current else "The tests of the lists are from an earlier release, whose rules differed."


BASELINES = {
    "recent_popularity": "Recent popularity",
    "ease_recent": "EASE with recent popularity",
    "ease": "EASE",
    "item_knn": "Item-kNN",
    "tfidf": "TF-IDF profiles",
    "trending": "Popularity at the time",
    "popularity": "Popularity",
    "random": "Random order",
}
CHANGES = {
    "random_pointers": "Pointers pick at random",
    "latest_reviews": "Pointers take the latest reviews",
    "text_off": "Text off: no text match or similar items",
    "similar_off": "Similar items off",
    "coreview_off": "Co-reviews off",
    "timing_off": "Timing off",
    "rating_off": "Rating off",
}
RANKERS = {"model": "This model's list", "interest": "By interest", "personal": "By personal"} | BASELINES
SCORES = {"interest_score": "The interest score alone", "personal_score": "The personal score alone"}
SIMPLER = {"random_pointers": "random picks", "latest_reviews": "the latest reviews"}  # than pointing
METRICS = {"ndcg": "NDCG@10", "hr": "HR@10", "mrr": "MRR"}


def leads(gains: dict[str, np.ndarray], changed: str) -> dict[str, Interval]:
    """The model's lead over each ranker; and over each change, that of the order which was `changed`."""
    return {
        name: interval(gains[changed if name in CHANGES else "model"] - values)
        for name, values in gains.items()
        if name != "model"
    }


def leads_in(found: Ranking | Forecast) -> tuple[dict[str, Interval], int]:
    """In NDCG, with the number of lists that they rest on."""
    return (found.lead, found.users) if isinstance(found, Forecast) else (found.difference["ndcg"], found.cases)


def pure_order(report: ListReport, order: str) -> str:
    """How interest or the personal order does at its own job. Empty for a report that did not measure it."""
    ahead = report.forecast if order == "interest" else None
    found = ahead or report.ranking
    if order not in found.ndcg:
        return ""
    best = max(found.baselines, key=found.ndcg.__getitem__)
    where = "As a forecast" if ahead else "On held-out reviews"
    return f"{where}, its NDCG@10 is {found.ndcg[order]:.3f}, and the best baseline's is {found.ndcg[best]:.3f}."


def _figures(found: Ranking | Forecast, name: str, has_lead: bool = True) -> dict[str, str]:
    gaps, cases = leads_in(found)
    lead = span(gaps.get(name), cases) if has_lead else ""
    if isinstance(found, Ranking):
        figures = {label: f"{getattr(found, metric)[name]:.4f}" for metric, label in METRICS.items()}
        return figures | {"Lead in NDCG@10 (95% interval)": lead}
    liked = found.ndcg_liked[name]
    return {
        "NDCG@10": f"{found.ndcg[name]:.4f}",
        "Lead (95% interval)": lead,
        "On liked reviews": "–" if liked is None else f"{liked:.4f}",
        "Items listed": percent(found.coverage[name]),
    }


def table(found: Ranking | Forecast, labels: dict[str, str] = RANKERS) -> list[dict[str, str]]:
    """A row for each of the `RANKERS`, or of the `CHANGES`."""
    rows = labels if labels is RANKERS else {found.changed: "No change"} | labels
    return [
        {"Ranked by": label, **_figures(found, name), "Tuned to": found.baselines.get(name, "")}
        if labels is RANKERS
        else {f"One change to: {(RANKERS | SCORES)[found.changed]}": label, **_figures(found, name, name in CHANGES)}
        for name, label in rows.items()
        if name in found.ndcg
    ]


def heading(ranking: Ranking, part: str) -> str:
    reviews = counted(ranking.cases, f"{part} review")
    return f"Per-user split, not a forecast: the rank of each of {reviews} among the items new to its user"


def remarks(ranking: Ranking) -> list[str]:
    variety = ranking.variety
    skipped = listed([BASELINES[name] for name in ranking.skipped])
    return [
        f"The top tens of {counted(variety.users, 'user')} hold {percent(variety.coverage)} of all items, and the ten "
        f"commonest items fill {percent(variety.commonest)} of their places.",
        *(
            [f"{skipped} were skipped: a table of {ranking.items:,} by {ranking.items:,} items is too large."]
            if skipped
            else []
        ),
    ]


def forecast_heading(found: Forecast) -> str:
    lists = counted(found.users, "list")
    span = f"from {found.start} to {found.end}"
    return f"Forecast: {lists}, each made without seeing the reviews that it is scored on, {span}"


_OPENINGS = {"yes": "Yes.", "no": "No.", "unclear": "Not clearly."}
_BY_PICKS = {
    "yes": "its pointers beat both random picks and the latest reviews",
    "unclear": "its pointers do not clearly beat both random picks and the latest reviews",
    "no": "its pointers do no better than simpler picks",
}


def interest_verdict(ranking: Ranking, forecast: Forecast | None) -> InterestVerdict:
    """It rests on the forecast, where there is one."""
    found = forecast or ranking
    leads, cases = leads_in(found)
    ndcg = found.ndcg

    def beats(other: str) -> str:
        if cases < FEWEST_PAIRS or leads[other].low <= 0 < leads[other].high:
            return "unclear"
        return "yes" if leads[other].low > 0 else "no"

    def answer(question: str, other: str, figures: str, more: str = "") -> Answer:
        said = figures.format(f"{ndcg[found.changed if other in CHANGES else 'model']:.3f}", f"{ndcg[other]:.3f}")
        if cases < FEWEST_PAIRS:
            return Answer(question, "unclear", f"Too few lists to tell ({cases}). {said}.")
        gap = "a lead of {}, 95% interval {} to {}".format(*signed_ends(leads[other]))
        return Answer(question, beats(other), f"{_OPENINGS[beats(other)]} {said} ({gap}).{more}")

    best = max(found.baselines, key=ndcg.__getitem__)
    baseline = answer(
        "Does its list beat the best baseline?",
        best,
        f"Its NDCG@10 is {{}}, against {{}} for {BASELINES[best]}",
        f" The list by interest has {ndcg['interest']:.3f}." if "interest" in ndcg else "",
    )
    alone = (
        "NDCG@10" if found.changed == "model" else f"NDCG@10 by the {found.changed.removesuffix('_score')} score alone"
    )
    simpler = min(SIMPLER, key=lambda name: leads[name].low)
    (other,) = SIMPLER.keys() - {simpler}
    gain = ndcg[found.changed] / max(ndcg[simpler], ndcg[other], 1e-9) - 1
    depends = answer(
        "Does the list depend on the pick?",
        simpler,
        f"{alone} is {{}} with its own pointers and {{}} with {SIMPLER[simpler]}",
        f" With {SIMPLER[other]} it is {ndcg[other]:.3f}. So choosing adds {percent(gain) if gain > 0 else 'nothing'}, "
        f"and {percent(found.with_choice)} of these users have more reviews than there are pointers.",
    )
    text = answer("Does text improve the list?", "text_off", alone + " is {} with text and {} without")
    where = "As a forecast" if forecast else "On held-out reviews (no forecast)"
    useful = beats("random") == "yes"
    standing = {"yes": "beats", "unclear": "does not clearly beat", "no": "loses to"}[baseline.answer]
    joint = "and" if (baseline.answer == "yes") == (depends.answer == "yes") else "but"
    headline = f"{where}, the list {standing} the best baseline, {joint} {_BY_PICKS[depends.answer]}."
    if cases < FEWEST_PAIRS:
        headline = f"Too few lists were tested to judge them: {cases}, and {FEWEST_PAIRS} are needed."
    elif not useful:
        headline = f"Do not rely on this list: {where.lower()} it is not clearly better than a random order."
    return InterestVerdict(useful and depends.answer == "yes", headline, baseline, depends, text)
