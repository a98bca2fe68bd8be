"""What one run contributes to a study."""

import numpy as np

from mpcn.records import Record
from mpcn.report.intervals import FEWEST_PAIRS, Interval
from mpcn.report.ranking import gains
from mpcn.report.ranking_tables import BASELINES
from mpcn.store.bundle import Bundle


class Figures(Record):
    values: dict[str, float | Interval]  # an interval is a paired difference over the held-out reviews
    split: str = ""  # its fingerprint: only runs that share it can be paired
    by_case: dict[str, list[float]] = {}  # noqa: RUF012 (msgspec copies it)


def figures(trained: Bundle) -> Figures:
    report, results = trained.report, trained.results
    replaced, relevant = report.faithfulness.pointers["random"], report.relevance
    by_case = {"MSE": (results.prediction - trained.engine.corpus.rating[results.review]) ** 2}
    values: dict[str, float | Interval | None] = {
        "MSE": report.mse["model"],
        "MSE of the bias baseline": report.mse["bias"],
        "MSE of the mean": report.mse["mean"],
        "MSE over the bias baseline's": report.mse["model"] / report.mse["bias"] if report.mse["bias"] else None,
        "MSE minus the bias baseline's": report.mse_difference["bias"],
        "MAE": report.mae["model"],
        "MSE added by random pointers": replaced.mse_change,
        "Stars moved by random pointers": replaced.shift,
        **{
            f"Relevance over a random pick's, {side}'s side": pointer / random
            for side, found in relevant.items()
            if (pointer := found.cosine["pointer"]) and (random := found.cosine["random"])
        },
    }
    for name, label in {"model": "80% range", "constant": "Range of one width"}.items() if report.ranges else ():
        found = (report.ranges or {})[name]
        values |= {f"{label}: coverage": found.coverage, f"{label}: width": found.width}
    if (ranking := report.ranking) and results.place is not None:
        by_case["NDCG@10"] = gains(results.place[results.place > 0])["ndcg"]
        others = {name: label for name, label in BASELINES.items() if name in ranking.ndcg}
        others |= {"random_pointers": "random pointers", "text_off": "text off"}
        values |= {
            "NDCG@10": ranking.ndcg["model"],
            **{f"NDCG@10 by {label}": ranking.ndcg[name] for name, label in others.items()},
            **{f"NDCG@10 lead over {label}": ranking.difference["ndcg"][name] for name, label in others.items()},
            "HR@10": ranking.hr["model"],
            "Share of items in any top ten": ranking.variety.coverage,
            "Share of places held by the ten commonest items": ranking.variety.commonest,
        }
    if ahead := report.forecast:
        others = {name: label for name, label in BASELINES.items() if name in ahead.ndcg}
        values |= {"Forecast NDCG@10": ahead.ndcg["model"]}
        values |= {f"Forecast NDCG@10 lead over {label}": ahead.lead[name] for name, label in others.items()}
    # Too few reviews or lists give an interval that is far too narrow, so such a difference is left out.
    cases = {"MSE": report.pairs, "NDCG": ranking.cases if ranking else 0, "Forecast": ahead.users if ahead else 0}
    few = tuple(kind for kind, count in cases.items() if count < FEWEST_PAIRS)
    values = {
        name: value for name, value in values.items() if not (isinstance(value, Interval) and name.startswith(few))
    }
    return Figures(
        {name: value for name, value in values.items() if value is not None},
        trained.data.split.fingerprint,
        {name: np.round(each, 7).tolist() for name, each in by_case.items() if len(each) >= FEWEST_PAIRS},
    )
