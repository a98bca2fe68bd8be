"""The ranking figures as labelled rows, for the terminal and the page alike."""

from mpcn.report.intervals import signed_ends
from mpcn.report.records import Ranking
from mpcn.wording import counted, listed, percent

BASELINES = {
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
    "text_off": "Text match off",
    "coreview_off": "Co-reviews off",
    "timing_off": "Timing off",
    "rating_off": "Predicted rating off",
}
METRICS = {"ndcg": "NDCG@10", "hr": "HR@10", "mrr": "MRR"}


def _row(ranking: Ranking, name: str, metric: str) -> dict[str, str]:
    gap = ranking.difference[metric].get(name)
    return {label: f"{getattr(ranking, one)[name]:.4f}" for one, label in METRICS.items()} | {
        f"Model's lead in {METRICS[metric]} (95% interval)": "{} ({} to {})".format(*signed_ends(gap)) if gap else ""
    }


def baselines(ranking: Ranking, metric: str = "ndcg") -> list[dict[str, str]]:
    return [
        {"Ranked by": label, **_row(ranking, name, metric), "Tuned to": ranking.baselines.get(name, "")}
        for name, label in ({"model": "This model's interest"} | BASELINES).items()
        if name in ranking.ndcg
    ]


def changes(ranking: Ranking, metric: str = "ndcg") -> list[dict[str, str]]:
    return [{"One change to the model": label, **_row(ranking, name, metric)} for name, label in CHANGES.items()]


def heading(ranking: Ranking, part: str) -> str:
    reviews = counted(ranking.cases, f"{part} review")
    return f"For each of {reviews}, how high its item ranks among all that its user had not reviewed"


def remarks(ranking: Ranking) -> list[str]:
    variety, skipped = ranking.variety, listed([BASELINES[name] for name in ranking.skipped])
    return [
        f"The top tens of {counted(variety.users, 'user')} hold {percent(variety.coverage)} of all items, and the ten "
        f"commonest items fill {percent(variety.commonest)} of their places.",
        *[f"{skipped} were skipped: a table of {ranking.items:,} by {ranking.items:,} items is too large."]
        * bool(skipped),
    ]
