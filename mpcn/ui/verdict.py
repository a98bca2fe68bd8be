"""The report's verdict on each output, and the figures behind the one on interest."""

import re
from collections.abc import Iterator
from itertools import starmap
from typing import Any, NamedTuple

import streamlit as st
from markupsafe import Markup

from mpcn.api import Model
from mpcn.explain.parts import noticeable
from mpcn.interest import report
from mpcn.intervals import FEWEST_PAIRS, Interval, answers, span
from mpcn.report import tables
from mpcn.report.methods import PAIRS
from mpcn.report.records import Relevance, Report
from mpcn.report.verdict import RELEVANT, times_random
from mpcn.store.table import to_csv
from mpcn.ui import figures, show
from mpcn.view import plots as charts
from mpcn.view.style import NEUTRAL

_ANSWER = '<details class="mpcn-notice mpcn-{}"><summary>{} <b>{}</b>{}</summary><div>{}</div></details>'
_MEASURE = '<span class="mpcn-measure"><span>{}</span><span class="mpcn-interval">{}</span><span>{}</span></span>'
_MARKS = '<i style="left: {:.1%}; width: {:.1%}{}"></i><b style="left: {:.1%}"></b>'
_RESTS_ON = "**What does the list rest on?** Each row changes one thing, without fitting again."
_METRICS = "HR@10 is how often the item is in the top ten, and MRR is the mean of 1 / rank."
_TERMS = (
    "Held-out reviews were kept out of training, and every figure here is measured on them.",
    "A pointer is the part of the model that picks one review to read closely. That review is its pick.",
    "A pick's gain is how much more it resembles the held-out review than a random pick does. A long review resembles "
    "any other, so the gain must also hold once it is corrected for length.",
    "MSE is the mean squared error of the predicted rating, so lower is better. The baseline that reads no text is the "
    "average rating plus an offset for the user and one for the item.",
    "Interest and the personal order take turns in a list. NDCG@10 measures a list: it is 1 if the items that the "
    "user really reviewed next come first, less for lower places, and 0 if none is in the top ten.",
    "A forecast fits interest again on the reviews before one date, and scores its lists on those after it.",
)


class Measure(NamedTuple):
    label: str
    unit: str
    gap: Interval | None  # above 0 is good
    cases: int
    written: str = ""  # if not as its interval


def _relevance_measures(side: str, found: Relevance) -> Iterator[Measure]:
    """A side passes when all of these lie to the right of the line."""
    yield Measure(f"Gain on the {side}'s side", "cosine", found.over_random, found.sides)
    if found.over_unrelated:
        yield Measure("…corrected for length", "cosine", found.over_unrelated, found.sides)
    ratio = times_random(found)
    if ratio is not None and ratio < RELEVANT and found.over_random and found.over_random.low > 0:
        # The gain is sure, but too small to count, which its own bar cannot show.
        short_by = max((ratio - 1) / (RELEVANT - 1), 0) - 1
        written = f"{ratio:.3f}; the line is at {RELEVANT:.2f}"
        yield Measure("Times a random pick's", "times", Interval(short_by, short_by, short_by), found.sides, written)


def _rating_measures(found: Report, least: float) -> dict[str, list[Measure]]:
    """By the field of the verdict that they bear on. Each answer is drawn with all that it rests on."""
    saved = {name: Interval(-gap.mean, -gap.high, -gap.low) for name, gap in found.mse_difference.items()}
    random = found.faithfulness.pointers["random"]

    def moved(label: str, stars: float) -> Measure:
        return Measure(
            label, "stars", Interval(*[stars / least - 1] * 3), found.pairs, f"{stars:.2f}; the line is at {least:.2f}"
        )

    return {
        "beats_baseline": [Measure("MSE saved over the baseline", "MSE", saved["bias"], found.pairs)],
        "depends_on_pick": [
            moved("Stars moved by random picks", random.shift),
            Measure("MSE saved over random picks", "MSE", random.mse_change, found.probed_pairs),
        ],
        "relevant_pick": [one for side, own in found.relevance.items() for one in _relevance_measures(side, own)],
        "text_matters": [
            moved("Stars from text, typically", found.text.median_stars),
            Measure("MSE saved by text and picks", "MSE", saved.get("without_text"), found.pairs),
        ],
    }


def _list_measures(lists: report.ListReport) -> dict[str, list[Measure]]:
    found = lists.forecast or lists.ranking
    leads, cases = report.leads_in(found)
    best = max(found.baselines, key=found.ndcg.__getitem__)
    rivals = {
        "beats_baseline": {best: report.BASELINES[best]},
        "depends_on_pick": report.SIMPLER,
        "text_matters": {"text_off": "no text"},
    }
    return {
        field: [Measure(f"NDCG@10 over {label}", "NDCG", leads.get(name), cases) for name, label in named.items()]
        for field, named in rivals.items()
    }


def _answers(verdict: Any, measures: dict[str, list[Measure]]) -> Iterator[Markup]:
    """Each opens to its sentences. Measures of one unit share a scale, with 0 a quarter of the way along."""
    drawn = [(unit, gap) for own in measures.values() for _, unit, gap, *_ in own if gap]

    def picture(label: str, unit: str, gap: Interval | None, cases: int, written: str) -> Markup:
        marks = Markup()
        if gap and cases >= FEWEST_PAIRS:
            width = 4.2 * max(max(one.high / 3, -one.low) for own, one in drawn if own == unit) or 1
            if unit in ("stars", "times"):  # those tracks start at no effect, so a near miss looks like one
                width = max(width, 4)
            # A bar may cross the line by less than a pixel, and still decide the answer.
            colour = f"; background: {NEUTRAL}" if gap.low <= 0 <= gap.high else ""
            bar = 0.25 + gap.low / width, (gap.high - gap.low) / width, colour
            marks = show.html(_MARKS, *bar, 0.25 + gap.mean / width)
        return show.html(_MEASURE, label, marks, written or span(gap, cases))

    for field, one in answers(verdict).items():
        opening = re.split("[.:,(]", one.text)[0]
        pictures = show.joined(starmap(picture, measures.get(field, [])))
        yield show.html(_ANSWER, one.answer, one.question, opening, pictures, one.text)


def verdicts(model: Model) -> None:
    columns = []
    lists = _list_measures(model.list_report) if model.list_report else {}
    rating = _rating_measures(model.report, noticeable(model.scale))
    for name, found in model.verdicts.items():
        drawn = show.joined(_answers(found, rating if name == "rating" else lists))
        template = '<div class="mpcn-terms"><div><b>{}.</b> {}</div>{}</div>'
        columns.append(show.html(template, "Rating" if name == "rating" else "Lists", found.headline, drawn))
    show.put(show.grid(columns, 380))
    lead = "A dot is the gain, and its bar the 95% interval. A grey bar crosses the line, so it could be chance."
    show.help_text(f"{lead} Open an answer to read it in full.", "What the terms mean", *_TERMS)


def ranking(model: Model) -> None:
    lists = model.list_report
    if not lists:
        st.info("This model has no interest output, so its lists were not tested. Train it again to get one.")
        return
    ahead = lists.forecast
    if not ahead:
        show.text(" ".join(model.notes), quiet=True)
    else:
        st.markdown(f"**{report.forecast_heading(ahead)}.**")
        figures.plot(charts.forecast(ahead))
        st.caption(
            "Where a baseline's whiskers (a paired 95% interval) cross the dotted line, the gap could be chance."
            if ahead.users >= FEWEST_PAIRS
            else "There are too few lists to say whether any gap is more than chance."
        )
        show.table(report.table(ahead), "The forecast beside the baselines")
        st.markdown(_RESTS_ON)
        show.table(report.table(ahead, report.CHANGES), "The forecast with one thing changed")
        st.caption("That test fitted interest afresh, on earlier reviews alone. The model's own was fitted separately:")
        show.text(" ".join(model.notes), quiet=True)
    with st.expander(report.heading(lists.ranking, model.report.part), not ahead):
        show.table(report.table(lists.ranking), "Ranking beside the baselines")
        st.markdown(_RESTS_ON)
        show.table(report.table(lists.ranking, report.CHANGES), "Ranking with one thing changed")
        st.caption(" ".join([_METRICS, *report.remarks(lists.ranking)]))


def methods(model: Model) -> None:
    st.markdown("**Is attention an explanation here?**")
    pairs = st.number_input("Pairs", 1, None, PAIRS, 20, "%d", "method_pairs", width=140, persist_state="session")
    with st.spinner("Scoring words by five methods"):
        found = model.compare_attributions(pairs)
    show.notice(found.attrs["verdict"])
    figures.grid(charts.methods(found))
    show.table(tables.methods(found), "Five ways to score words")
    st.caption(
        f"On {found.attrs['pairs']:,} pairs, by the model as it is now, with pointers held. "
        "Occlusion is a deletion, so this test favours it."
    )
    show.download("CSV", to_csv(found), "attention.csv")
