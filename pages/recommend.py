"""The best items that this user has not reviewed, with reasons."""

import pandas as pd
import streamlit as st

from mpcn.charts.style import short
from mpcn.charts.waterfall import gap
from mpcn.data.sides import ITEM, USER
from mpcn.explain.difference import difference
from mpcn.explain.waterfall import signed
from mpcn.export.table import to_csv
from mpcn.ui import address, figures, panels, selection, show, what_if

chosen = selection.current()
heading = st.container()
written = what_if.Draft(chosen, new_user=True).edits
as_new_user = bool(written) and st.toggle(
    "For the new user from *What if*", st.session_state.get("mode") == "Be a new user"
)
user, reviews = (None, written) if as_new_user else (chosen.user, [])
with heading:
    name = show.name(USER, "New user" if user is None else chosen.model.catalogue.name(USER, user))
    show.title(show.html("What should {} try next?", name), generated=chosen.model.planted is not None)
    show.text(f"The quotes come from the first pointer's reviews. {panels.trust(chosen)}", quiet=True)

found = chosen.recommend(user, reviews)
if not found:
    st.info("This user has reviewed every item. Choose another user.")
    st.stop()

listed, why = address.tabs("Top items", "Why A above B?")
if listed.open:
    with listed:
        if sum(one.rating == chosen.model.scale[1] for one in found) > 1:
            st.caption("Items at the top of the scale are ordered by their rating before clipping.")
        for rank, one in enumerate(found, 1):
            with st.container(horizontal=True, vertical_alignment="center", wrap=False):
                show.put(
                    show.html(
                        "<b>{}. <bdi>{}</bdi></b> · predicted <b>{:.2f}</b> · text {}",
                        rank,
                        short(one.title, 90),
                        one.rating,
                        signed(one.text_stars),
                    )
                )
                if st.button("Explain", key=f"explain_{rank}", icon=":material/arrow_forward:", type="tertiary"):
                    address.update(item=one.item)
                    st.session_state.mode = "Be a new user" if as_new_user else "Edit this pair"
                    st.switch_page(
                        show.page_file("what_if" if as_new_user else "explain"), query_params=address.current()
                    )
            quotes = ((USER, "This user wrote", one.user_quote), (ITEM, "A review of it says", one.item_quote))
            show.put(show.grid(show.card("", quote, side, lead) for side, lead, quote in quotes if quote))
        st.download_button(
            "CSV",
            to_csv(pd.DataFrame(found)),
            "recommendations.csv",
            "text/csv",
            icon=":material/download:",
            on_click="ignore",
        )
if why.open:
    with why:
        titles = {one.item: f"{rank}. {short(one.title, 60)}" for rank, one in enumerate(found, 1)}
        items = [
            column.selectbox(letter, list(titles), index, titles.__getitem__)
            for column, letter, index in zip(st.columns(2), "AB", (0, len(found) - 1), strict=True)
        ]
        first, second = (chosen.model.explain(user, item, edits=reviews) for item in items)
        rows = difference(first, second)
        largest = max(rows, key=lambda row: abs(row.stars))
        show.answer(
            {
                "A less B": signed(round(first.rating, 2) - round(second.rating, 2)),
                "A": f"{first.rating:.2f}",
                "B": f"{second.rating:.2f}",
            },
            f"Each row is A's contribution less B's. The largest is “{largest.label}”, at {signed(largest.stars)}.",
        )
        figures.chart(gap(rows, first.scale, (f"B: {titles[items[1]]}", second.rating), f"A: {titles[items[0]]}"))
