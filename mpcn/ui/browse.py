"""The parts of the Browse page. The selection is in the link, so that Explain can step through it."""

from dataclasses import dataclass
from functools import partial
from itertools import starmap
from typing import Any

import pandas as pd
import streamlit as st
from markupsafe import Markup

from mpcn.data import ITEM
from mpcn.store.table import to_csv
from mpcn.ui import address, comparison, figures, selection, show, view
from mpcn.ui.selection import Selection, kept
from mpcn.view.plots import scatter
from mpcn.view.style import SIDE_COLOURS
from mpcn.wording import number, short

AXES = {
    "miss": "Error (stars)",
    "error": "Predicted minus true",
    "prediction": "Predicted rating",
    "truth": "True rating",
    "text": "Text adds (stars)",
    "pick_matters": "Random picks move (stars)",
    "entropy": "Entropy at T = 1 (bits)",
    "lead": "First pick's lead (logits)",
    "rank": "Rank by interest",
    "gap": "Gap to the other model",
}
SMALL_FIRST = ("lead", "rank")
PRESETS = {
    "Pointers matter most": ("text", "pick_matters"),
    "Most wrong": ("prediction", "miss"),
    "Picks flip first": ("entropy", "lead"),
    "Models disagree": ("prediction", "gap"),
}
ROWS = 100


def _axis(key: str, offered: list[str]) -> str:
    """An axis that this model lacks gives way to the default."""
    name = address.one_of(key, list(AXES)) if key in address.current() else None
    return name if name in offered else PRESETS["Pointers matter most"]["xy".index(key)]


@dataclass(frozen=True)
class Browsed:
    table: pd.DataFrame
    x: str
    y: str
    rows: pd.DataFrame  # the selection, in its order

    @classmethod
    def of(cls, chosen: Selection) -> "Browsed":
        table, link = chosen.model.overview.pairs, address.current()
        if (other := link.get("against")) and other != chosen.key:
            model = selection.open_model(other)
            theirs = kept("gaps", model, None, lambda: model.overview.pairs.set_index(["user", "item"])["prediction"])
            table = table.assign(
                gap=(table["prediction"] - table.join(theirs, ["user", "item"], rsuffix="2")["prediction2"]).abs()
            )
        axes = [name for name in AXES if name in table]
        x, y = (_axis(key, axes) for key in "xy")
        rows = table.dropna(subset=[x, y])
        if box := address.read("box", _box, None, "four numbers joined by _"):
            rows = rows[rows[x].between(*box[:2]) & rows[y].between(*box[2:])]
        if find := link.get("find"):
            names = rows[["user", "item", "user_name", "title"]]
            rows = rows[names.apply(lambda column: column.str.contains(find, case=False, regex=False)).any(axis=1)]
        sort = link.get("sort", "-" * (y not in SMALL_FIRST) + y)
        column = sort.lstrip("-") if sort.lstrip("-") in axes else y
        return cls(table, x, y, rows.sort_values(column, ascending=sort[:1] != "-", kind="stable"))

    def own(self, chosen: Selection) -> pd.Index:
        return self.table.index[self.table["user"].eq(chosen.user) & self.table["item"].eq(chosen.item)]

    def go_to(self, row: Any) -> None:
        """The axes go into the link too, which tells Explain that there is a selection."""
        address.update(user=self.table["user"][row], item=self.table["item"][row], x=self.x, y=self.y)


def first_run(chosen: Selection) -> Browsed:
    """Empty axes stand in meanwhile, so that the browser loads its charting library while the pairs are run."""
    with (place := st.empty()).container(), st.spinner("Running every pair"):
        kept("browsed", chosen.model, None, lambda: st.plotly_chart({"data": [{"x": []}]}, config={"staticPlot": True}))
        found = Browsed.of(chosen)
    place.empty()
    return found


def _box(text: str) -> list[float]:
    left, right, low, high = map(float, text.split("_"))
    return [*sorted((left, right)), *sorted((low, high))]


def controls(chosen: Selection, found: Browsed) -> None:
    def ask(preset: str | None) -> None:
        if preset:
            against = address.current().get("against") or (others[0] if PRESETS[preset][1] == "gap" else None)
            address.update(**dict(zip("xy", PRESETS[preset], strict=True)), box=None, sort=None, against=against)

    others, axes = comparison.comparable(chosen), [name for name in AXES if name in found.table]
    presets = [name for name, (_, y) in PRESETS.items() if y != "gap" or others]
    shown = next((name for name in presets if PRESETS[name] == (found.x, found.y)), None)
    st.pills("Question", presets, label_visibility="collapsed", **address.bound("preset", shown, ask))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        for key, name in (("x", "Across"), ("y", "Up")):
            bound = address.bound(key, getattr(found, key), partial(_change_axis, key))
            st.selectbox(name, axes, format_func=AXES.__getitem__, width=210, **bound)
        comparison.picker(chosen, optional=True)
        bound = address.bound(
            "find", address.current().get("find", ""), lambda text: address.update(find=text.strip() or None)
        )
        st.text_input("Search", placeholder="A user or an item", width=200, **bound)


def _change_axis(key: str, name: str) -> None:
    address.update(**{key: name}, box=None, sort=None)


def dots(chosen: Selection, found: Browsed) -> None:
    def selected(what: dict[str, Any]) -> None:
        if what["box"]:
            address.update(box="_".join(f"{edge:.5g}" for key in "xy" for edge in what["box"][0][key]))

    drawn, link = found.table.dropna(subset=[found.x, found.y]), address.current()
    asked = found.x, found.y, *map(link.get, ("box", "find", "against"))
    figure = kept("dots", chosen.model, asked, partial(scatter, drawn, found.x, found.y, AXES, found.rows.index))
    # A new key for each box and each pair of axes, or the chart would keep its own last selection.
    key = str(abs(hash(asked[:3])))
    figures.plot(figure, on_select=selected, key=key)
    # Marked by a style, since drawing thousands of dots again would take half a second.
    place = max(drawn.index.get_indexer(found.own(chosen)), default=-1) + 1
    data = {"chart": f"plot_{figure.name}{key}", "marked": int(place), "colour": SIDE_COLOURS[ITEM]}
    show.mount("clicks", "clicks", data, clicked=lambda: found.go_to(int(st.session_state.clicks["clicked"][0])))


def table(chosen: Selection, found: Browsed) -> None:
    columns, own = list(dict.fromkeys([found.y, found.x, "prediction", "truth"])), set(found.own(chosen))
    heads = show.joined(show.html('<th><button value="{}">{} ↕</button></th>', name, AXES[name]) for name in columns)

    def line(row: int, one: dict[str, Any]) -> Markup:
        values = (number(one[name], "g" if name in ("rank", "truth") else "z.2f") for name in columns)
        cells = show.joined(show.html("<td>{}</td>", value) for value in values)
        template = '<tr aria-current="{}"><td><button value="{}"><bdi>{}</bdi> and <bdi>{}</bdi></button></td>{}</tr>'
        return show.html(
            template, str(row in own).lower(), row, short(one["user_name"], 30), short(one["title"], 50), cells
        )

    body = show.joined(starmap(line, found.rows[:ROWS].to_dict("index").items()))
    template = '<div class="mpcn-table mpcn-pairs"><table><thead><tr><th>Pair</th>{}</tr></thead>{}</table></div>'

    def press(value: str) -> None:
        if value in AXES:
            address.update(sort="-" * (not found.rows[value].is_monotonic_decreasing) + value)
        else:
            found.go_to(int(value))

    show.choice("pairs", show.html(template, heads, body), press)


def summary(found: Browsed) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        listed = f"; the first {ROWS} are listed" * (len(found.rows) > ROWS)
        st.markdown(f"**{len(found.rows):,}** selected{listed}.", width="content")
        if "box" in address.current():
            st.button("Clear the box", on_click=address.update, kwargs={"box": None})
        st.download_button(
            "CSV", lambda: to_csv(found.rows), "pairs.csv", "text/csv", icon=":material/download:", on_click="ignore"
        )
        st.caption("The file holds these users' ids, names and ratings.")


def preview(chosen: Selection, found: Browsed) -> None:
    """Of the chosen pair if it is selected, and otherwise of the first that is."""
    row = next(iter(found.own(chosen).intersection(found.rows.index)), found.rows.index[0])
    user, item = found.table.loc[row, ["user", "item"]]
    explanation = kept("previewed", chosen.model, (user, item), lambda: chosen.model.explain(user, item))
    with st.container(horizontal=True, vertical_alignment="center"):
        if st.button("Open in Explain", icon=":material/arrow_forward:", type="primary"):
            found.go_to(row)
            address.update(output=None)
            st.switch_page(show.page_file("explain"), query_params=address.current())
        show.put(show.html("{} and {}", *(show.name(side, explanation.scenario.name(side)) for side in (0, 1))))
    view.part("map", explanation, explanation.outputs["rating"], 0)


def stepper(chosen: Selection) -> None:
    """On Explain, for a pair of the selection that the link holds."""
    if "y" not in address.current():
        return
    rows = (found := Browsed.of(chosen)).rows.index
    for place in map(rows.get_loc, found.own(chosen).intersection(rows)):
        with st.container(horizontal=True, vertical_alignment="center"):
            for label, to in (("← Previous", place - 1), ("Next →", place + 1)):
                go = partial(found.go_to, rows[to % len(rows)])
                st.button(label, on_click=go, disabled=not 0 <= to < len(rows), type="tertiary")
            st.caption(f"Pair {place + 1:,} of the {len(rows):,} selected on *Browse*")
