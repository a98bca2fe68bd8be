"""The parts of the Browse page. The selection is in the link, so that Explain can step through it."""

from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import starmap
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st
from markupsafe import Markup

from mpcn.api import Model
from mpcn.data import ITEM, SIDES
from mpcn.errors import MPCNError
from mpcn.report import tables
from mpcn.store.table import to_csv
from mpcn.ui import address, comparison, figures, groups, selection, show, view
from mpcn.ui.selection import Selection, kept
from mpcn.view.plots import scatter
from mpcn.view.style import SIDE_COLOURS
from mpcn.wording import number, short

AXES = {
    "miss": "Error in the test (stars)",
    "error": "Too high in the test by",
    "prediction": "Predicted in the test",
    "truth": "Rated in the test",
    "prediction_now": "Predicted now",
    "truth_now": "Rated now",
    "text": "Reviews add (stars)",
    "pick_matters": "Random picks move (stars)",
    "entropy": "Entropy at T = 1 (bits)",
    "lead": "First pick's lead (logits)",
    "rank": "Rank in the test",
    "gap": "Gap to the other model",
}
# These are from when the review was held out. The others are of the model as it is, like all of Explain.
TESTED = ("miss", "error", "prediction", "truth", "rank", "gap")
SMALL_FIRST = ("lead", "rank")
PRESETS = {
    "Pointers matter most": ("text", "pick_matters"),
    "Most wrong": ("prediction", "miss"),
    "Picks flip first": ("entropy", "lead"),
    "Models disagree": ("prediction", "gap"),
}
ROWS = 100
FIRST_AXES = dict(zip("xy", PRESETS["Pointers matter most"], strict=True))
NAMES = ["user", "item", "user_name", "title"]


def _asked_for(model: Model, link: dict[str, Any]) -> np.ndarray | None:
    """The test pairs of the link's group that match its search. None if it has neither."""
    members = groups.members(model, link)
    if not link.get("find"):
        return members
    found = model.catalogue.tested_pairs(link["find"])
    return found if members is None else np.intersect1d(members, found)


def _sorted(rows: pd.DataFrame, sort: str, y: str) -> pd.DataFrame:
    """`sort` is an axis, with a minus for the largest first. By default, what is notable on `y` comes first."""
    name = sort.lstrip("-")
    if name in AXES and name in rows:
        return rows.sort_values(name, ascending=not sort.startswith("-"), kind="stable")
    return rows.sort_values(y, ascending=y in SMALL_FIRST, kind="stable")


@dataclass(frozen=True)
class Browsed:
    chosen: Selection
    table: pd.DataFrame
    x: str
    y: str
    box: str | None
    rows: pd.DataFrame  # the selected dots, in their order
    places: np.ndarray | None  # in the results, of every selected test pair, with a dot or not; None if all are

    @classmethod
    def of(cls, chosen: Selection, **changes: str | None) -> "Browsed":
        table = chosen.model.overview.pairs
        link = address.current() | changes
        other = link.get("against")
        if other and other != chosen.key:
            model = selection.open_model(other)
            theirs = kept("gaps", model, None, lambda: model.overview.pairs.set_index(["user", "item"])["prediction"])
            joined = table.join(theirs.rename("theirs"), ["user", "item"])
            table = table.assign(gap=(joined["prediction"] - joined["theirs"]).abs())
        axes = [name for name in AXES if name in table]
        asked = [changes.get(key) or address.one_of(key, [first, *AXES]) for key, first in FIRST_AXES.items()]
        x, y = (name if name in axes else first for name, first in zip(asked, FIRST_AXES.values(), strict=True))
        # A box belongs to the axes that it was drawn on, so it goes when one of them does.
        box = link.get("box") if [x, y] == asked else None
        rows = table.dropna(subset=[x, y])
        places = _asked_for(chosen.model, link)
        if places is not None:
            rows = rows[rows["place"].isin(places)]
        if box:
            left, right, low, high = _edges(box)
            rows = rows[rows[x].between(left, right) & rows[y].between(low, high)]
            places = rows["place"].to_numpy()
        return cls(chosen, table, x, y, box, _sorted(rows, link.get("sort") or "", y), places)

    @cached_property
    def own(self) -> pd.Index:
        """The chosen pair's row, if it has one."""
        return self.table.index[self.table["user"].eq(self.chosen.user) & self.table["item"].eq(self.chosen.item)]

    @property
    def columns(self) -> list[str]:
        """The axes, and the two ratings of the same moment."""
        tested = self.x in TESTED or self.y in TESTED
        ratings = ("prediction", "truth") if tested else ("prediction_now", "truth_now")
        return list(dict.fromkeys([self.y, self.x, *ratings]))

    def go_to(self, row: Any, **changes: str | None) -> None:
        """The axes go into the link too, which tells Explain that there is a selection."""
        pair = {} if row is None else {side: self.table.at[row, side] for side in SIDES}
        address.update(**changes | pair | {"x": self.x, "y": self.y, "box": self.box})

    def select(self, **changes: str | None) -> None:
        """Change the selection, and choose its first pair."""
        try:
            found = self.of(self.chosen, **{"x": self.x, "y": self.y, "box": self.box} | changes)
            found.go_to(next(iter(found.rows.index), None), **changes)
        except MPCNError:
            address.update(**changes)  # the page will say what is wrong


def first_run(chosen: Selection) -> Browsed:
    """Empty axes stand in meanwhile, so that the browser loads its charting library while the pairs are run."""
    place = st.empty()
    with place.container(), st.spinner("Running every pair"):
        kept("browsed", chosen.model, None, lambda: st.plotly_chart({"data": [{"x": []}]}, config={"staticPlot": True}))
        found = Browsed.of(chosen)
    place.empty()
    if groups.members(chosen.model, address.current()) is None:
        address.pass_over("group")
    if "y" in st.query_params and "user" not in st.query_params:  # a link to a question alone
        found.select()
        st.rerun()
    return found


def _edges(box: str) -> list[float]:
    try:
        left, right, low, high = map(float, box.split("_"))
    except ValueError:
        raise MPCNError(f"This link's box is {box!r}, but it must be four numbers joined by _. Fix the link.") from None
    return [*sorted((left, right)), *sorted((low, high))]


def controls(chosen: Selection, found: Browsed) -> None:
    def ask(preset: str | None) -> None:
        if preset:
            against = address.current().get("against") or (others[0] if PRESETS[preset][1] == "gap" else None)
            found.select(**dict(zip("xy", PRESETS[preset], strict=True)), box=None, sort=None, against=against)

    def turn(key: str, name: str) -> None:
        found.select(**{key: name}, box=None, sort=None)

    def compare(other: str | None) -> None:
        found.select(against=other, box=None if "gap" in (found.x, found.y) else found.box)

    others = comparison.comparable(chosen)
    axes = [name for name in AXES if name in found.table]
    presets = [name for name, (_, y) in PRESETS.items() if y != "gap" or others]
    shown = next((name for name in presets if PRESETS[name] == (found.x, found.y)), None)
    with st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall", key="browse_controls"):
        st.pills("Question", presets, wrap=True, **show.UNLABELLED, **address.bound("preset", shown, ask))
        for key, name in (("x", "Across"), ("y", "Up")):
            bound = address.bound(key, getattr(found, key), partial(turn, key))
            st.selectbox(name, axes, format_func=AXES.__getitem__, width=195, **bound)
        comparison.picker(chosen, optional=True, write=compare, width=180)
        bound = address.bound(
            "find", address.current().get("find", ""), lambda text: found.select(find=text.strip() or None)
        )
        st.text_input("Search", placeholder="A user or an item", width=140, **bound)


def dots(chosen: Selection, found: Browsed) -> str:
    """The key of their chart."""

    def selected(what: dict[str, Any]) -> None:
        if what["box"]:
            found.select(box="_".join(f"{edge:.5g}" for key in "xy" for edge in what["box"][0][key]))

    drawn = found.table.dropna(subset=[found.x, found.y])
    link = address.current()
    asked = found.x, found.y, found.box, *(link.get(key) for key in ("find", "against", "group_by", "group"))
    figure = kept("dots", chosen.model, asked, partial(scatter, drawn, found.x, found.y, AXES, found.rows.index))
    # A new key for each box and each pair of axes, or the chart would keep its own last selection.
    key = str(abs(hash(asked[:3])))
    figures.plot(figure, on_select=selected, key=key)
    return f"plot_{figure.name}{key}"


@st.fragment
def chosen_pair(found: Browsed, chart: str) -> None:
    """All that changes with the pair, so that a click draws neither the controls nor thousands of dots again."""
    if not selection.is_open(found.chosen):
        st.rerun()
    found = replace(found, chosen=selection.current())
    place = max(found.table.dropna(subset=[found.x, found.y]).index.get_indexer(found.own), default=-1) + 1
    data = {"chart": chart, "marked": int(place), "colour": SIDE_COLOURS[ITEM]}
    show.mount("clicks", "clicks", data, clicked=lambda: found.go_to(int(st.session_state.clicks["clicked"][0])))
    if len(found.rows) or len(found.own):
        preview(found)
        table(found)


def _listed(found: Browsed) -> Markup:
    columns = found.columns
    heads = show.joined(show.html('<th><button value="{}">{} ↕</button></th>', name, AXES[name]) for name in columns)

    def line(row: int, one: dict[str, Any]) -> Markup:
        values = (number(one[name], "g" if name in ("rank", "truth", "truth_now") else "z.2f") for name in columns)
        cells = show.joined(show.html("<td>{}</td>", value) for value in values)
        template = '<tr><td><button value="{}"><bdi>{}</bdi> and <bdi>{}</bdi></button></td>{}</tr>'
        return show.html(template, row, short(one["user_name"], 30), short(one["title"], 50), cells)

    body = show.joined(starmap(line, found.rows[:ROWS].to_dict("index").items()))
    template = '<div class="mpcn-table mpcn-pairs"><table><thead><tr><th>Pair</th>{}</tr></thead>{}</table></div>'
    return show.html(template, heads, body)


def table(found: Browsed) -> None:
    def press(value: str) -> None:
        if value in AXES:
            is_largest_first = found.rows[value].is_monotonic_decreasing
            found.select(sort=value if is_largest_first else f"-{value}")
            st.rerun()
        found.go_to(int(value))

    show.choice("pairs", kept("listed", found.rows, None, partial(_listed, found)), press, list(map(str, found.own)))


def summary(found: Browsed) -> None:
    def csv() -> str:
        """The table's columns come first, under the same headings."""
        others = [name for name in AXES if name in found.rows and name not in found.columns]
        return to_csv(found.rows[NAMES + found.columns + others].rename(columns=AXES))

    link = address.current()
    in_a_group = groups.members(found.chosen.model, link) is not None
    if in_a_group:
        show.text(groups.title(found.chosen.model, link))
    with st.container(horizontal=True, vertical_alignment="center"):
        listed = f"; the first {ROWS} are listed" if len(found.rows) > ROWS else ""
        st.markdown(f"**{len(found.rows):,}** selected{listed}.", width="content")
        if found.box:
            st.button("Clear the box", on_click=address.update, kwargs={"box": None})
        if in_a_group:
            st.button("Clear the group", on_click=address.update, kwargs={"group": None})
        show.download("CSV", csv, "pairs.csv")
        st.caption("The file holds these users' ids, names and ratings.")


def errors(found: Browsed) -> None:
    """Of the selection beside all pairs."""
    model = found.chosen.model
    sets = [kept("all_errors", model, None, lambda: model.groups.of("All pairs"))]
    if found.places is not None and len(found.places):
        sets.insert(0, model.groups.of("Selected", found.places))
    show.table(tables.groups(sets), "The errors of the selected pairs beside those of all")
    if found.places is not None and len(found.places) > len(found.rows):
        st.caption("The selected figures are of every test pair that fits, though only some have a dot.")
    if found.box and {found.x, found.y} & {"miss", "error", "truth", "truth_now"}:
        st.caption("A box that is drawn on an error or a rating chooses its own figures, so they prove nothing.")


def preview(found: Browsed) -> None:
    """Of the chosen pair if it is on the chart, and otherwise of the first that is selected."""
    chosen = found.chosen
    row = [*found.own, *found.rows.index[:1]][0]
    user, item = (found.table.at[row, side] for side in SIDES)
    explanation = kept("previewed", chosen.model, (user, item), lambda: chosen.model.explain(user, item))
    with st.container(horizontal=True, vertical_alignment="center"):
        if st.button("Open in Explain", icon=":material/arrow_forward:", type="primary"):
            found.go_to(row, output=None)
            st.switch_page(show.page_file("explain"), query_params=address.current())
        show.put(show.html("{} and {}", *(show.name(side, explanation.scenario.name(side)) for side in (0, 1))))
    view.first_map(explanation)


def stepper(chosen: Selection) -> None:
    """Above Explain, for a pair of the selection that the link holds."""
    if "y" not in address.current():
        return
    try:
        found = Browsed.of(chosen)
    except MPCNError:
        return  # that selection does not apply, and Browse will say why
    rows = found.rows.index
    for place in map(rows.get_loc, found.own.intersection(rows)):
        with st.container(horizontal=True, vertical_alignment="center"):
            for label, to in (("← Previous", place - 1), ("Next →", place + 1)):
                go = partial(found.go_to, rows[to % len(rows)])
                st.button(label, on_click=go, disabled=not 0 <= to < len(rows), type="tertiary")
            st.caption(f"Pair {place + 1:,} of the {len(rows):,} selected on *Browse*")
