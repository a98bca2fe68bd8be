"""What every page has: navigation, the pickers, and one way to show a fault."""

from pathlib import Path
from typing import Any

import streamlit as st

from mpcn import view
from mpcn.errors import MPCNError
from mpcn.store import library
from mpcn.ui import address, pickers, show

# By what people come to do: file name and URL path, title, icon.
PAGES = {
    "Explain a pair": (
        ("explain", "Explain", "visibility"),
        ("what_if", "What if", "edit_note"),
        ("temperature", "Temperature", "thermostat"),
        ("how_it_works", "How it works", "school"),
    ),
    "Find": (
        ("browse", "Browse", "scatter_plot"),
        ("recommend", "Recommend", "recommend"),
        ("item", "Item", "thumbs_up_down"),
    ),
    "Check and train": (("report", "Model report", "fact_check"), ("your_data", "Your data", "upload")),
}
_STYLE = view.STYLE + Path(__file__).with_name("style.css").read_text("utf-8")


def _page(name: str, title: str, icon: str) -> Any:
    file = show.page_file(name)
    return st.Page(file, title=title, icon=f":material/{icon}:", url_path=name, default=name == "explain")


def run() -> None:
    # Before the navigation, which would otherwise fetch the page's Material icon from Google as the tab's icon.
    st.set_page_config(page_icon=str(library.app_folder() / "assets" / "icon.svg"), layout="wide")
    hidden = "your_data" if library.read_only() else None
    pages = {group: [_page(*one) for one in listed if one[0] != hidden] for group, listed in PAGES.items()}
    page = st.navigation(pages, expanded=True)
    st.set_page_config(page_title=f"{page.title} · MPCN Explorer")
    st.html(f"<style>{_STYLE}</style>")
    address.arrive()
    try:
        with st.sidebar:
            pickers.sidebar(with_pair=page.url_path != "browse")  # which draws them with its preview
        page.run()
    except MPCNError as error:
        show.notice(error.with_flags, "error")
        if st.button("Start from an example"):
            address.reset()
            st.rerun()
