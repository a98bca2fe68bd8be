"""The errors of groups of test pairs: their picture on Model report, and the group that a link names."""

import numpy as np
import streamlit as st

from mpcn.api import Model
from mpcn.intervals import FEWEST_PAIRS
from mpcn.report.tables import CHANCE_NOTE
from mpcn.store.table import to_csv
from mpcn.ui import address, filters, show
from mpcn.ui.link import BROWSING, Link
from mpcn.view.groups import group_bars
from mpcn.wording import counted

MOST_DRAWN = 25  # groups


def _titles(model: Model) -> dict[str, str]:
    """A catalogue column that this server hides from filters is hidden here too."""
    facets = model.groups.facets
    hidden = set(model.catalogue.columns) - set(filters.offered(model))
    return {name: title for name, title in facets.titles.items() if facets.columns.get(name) not in hidden}


def members(model: Model, link: Link) -> np.ndarray | None:
    """The places in the results of the link's group. None if it names none that this model has."""
    if link.get("group_by") not in _titles(model):
        return None
    return model.groups.facets.groups(link["group_by"]).get(link.get("group", ""))


def title(model: Model, link: Link) -> str:
    return f"{_titles(model)[link['group_by']]}: {link['group']}"


def picture(model: Model) -> None:
    titles = _titles(model)
    by = address.one_of("group_by", list(titles))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        bound = address.bound("group_by", by)
        st.selectbox(
            "Does it treat some group worse? Group by", list(titles), format_func=titles.__getitem__, width=400, **bound
        )
        table = model.errors(by)
        show.download("CSV", to_csv(table.round(6)), "errors.csv")
    if table.empty:
        show.notice("Updates have removed every test pair, so there are no groups.")
        return

    show.text(table.attrs["verdict"])
    by_claim = table.sort_values(["stands_out", "pairs"], ascending=False, kind="stable")
    drawn = by_claim[:MOST_DRAWN].sort_index().to_dict("records")
    pressed = show.choice("groups", group_bars(model.groups.of("All pairs"), drawn))
    if pressed is not None:
        group = {"group_by": by, "group": drawn[int(pressed)]["group"], "x": "prediction", "y": "miss"}
        link = {key: value for key, value in address.current().items() if key not in (*BROWSING, "user", "item", "tab")}
        st.switch_page(show.page_file("browse"), query_params=link | group)

    left_out = len(table) - len(drawn)
    more = f" The CSV has {counted(left_out, 'smaller group')} more." if left_out else ""
    show.help_text(
        f"Click a group to browse its pairs. {CHANCE_NOTE}{more}",
        "How the groups are made and tested",
        "Every figure was stored while the pair's review was held out. Counts and lengths are of training reviews. "
        "Numbers are cut into quarters, and an item with several values counts in each.",
        "A group is marked as differing only if its MSE lies further from the other pairs' than any group's does in "
        f"95% of shuffles of the errors. A group of under {FEWEST_PAIRS} pairs is not tested.",
        "What the picks add is the picked reviews' part of the sum: its mean, and then its mean size.",
    )
