"""The ranking figures as labelled rows, for the terminal and the page alike."""

from mpcn.report.intervals import span
from mpcn.report.records import Forecast, Ranking
from mpcn.wording import counted, listed, percent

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
    "personal": "Personal: what is new and topical off",
    "random_pointers": "Pointers pick at random",
    "latest_reviews": "Pointers take the latest reviews",
    "text_off": "Text off: no text match or similar items",
    "similar_off": "Similar items off",
    "coreview_off": "Co-reviews off",
    "timing_off": "Timing off",
    "rating_off": "Rating off",
}
RANKERS = {"model": "This model's interest"} | BASELINES
METRICS = {"ndcg": "NDCG@10", "hr": "HR@10", "mrr": "MRR"}


def _row(ranking: Ranking, name: str, metric: str) -> dict[str, str]:
    gap = ranking.difference[metric].get(name)
    return {label: f"{getattr(ranking, one)[name]:.4f}" for one, label in METRICS.items()} | {
        f"Model's lead in {METRICS[metric]} (95% interval)": span(gap, ranking.cases)
    }


def baselines(ranking: Ranking, metric: str = "ndcg") -> list[dict[str, str]]:
    return [
        {"Ranked by": label, **_row(ranking, name, metric), "Tuned to": ranking.baselines.get(name, "")}
        for name, label in RANKERS.items()
        if name in ranking.ndcg
    ]


def changes(ranking: Ranking, metric: str = "ndcg") -> list[dict[str, str]]:
    return [
        {"One change to the model": label, **_row(ranking, name, metric)}
        for name, label in CHANGES.items()
        if name in ranking.ndcg
    ]


def heading(ranking: Ranking, part: str) -> str:
    reviews = counted(ranking.cases, f"{part} review")
    return f"Per-user split, not a forecast: the rank of each of {reviews} among the items new to its user"


def remarks(ranking: Ranking) -> list[str]:
    variety, skipped = ranking.variety, listed([BASELINES[name] for name in ranking.skipped])
    return [
        f"The top tens of {counted(variety.users, 'user')} hold {percent(variety.coverage)} of all items, and the ten "
        f"commonest items fill {percent(variety.commonest)} of their places.",
        *[f"{skipped} were skipped: a table of {ranking.items:,} by {ranking.items:,} items is too large."]
        * bool(skipped),
    ]


def forecast_heading(found: Forecast) -> str:
    lists, span = counted(found.users, "list"), f"from {found.start} to {found.end}"
    return f"Forecast: {lists}, each made without seeing the reviews that it is scored on, {span}"


def forecast(found: Forecast, labels: dict[str, str] = RANKERS) -> list[dict[str, str]]:
    return [
        {
            "Ranked by": label,
            "NDCG@10": f"{found.ndcg[name]:.4f}",
            "Model's lead (95% interval)": span(found.lead.get(name), found.users),
            "On liked reviews": "–" if (liked := found.ndcg_liked[name]) is None else f"{liked:.4f}",
            "Items listed": percent(found.coverage[name]),
        }
        | ({"Tuned to": found.baselines.get(name, "")} if labels is RANKERS else {})
        for name, label in labels.items()
        if name in found.ndcg
    ]
