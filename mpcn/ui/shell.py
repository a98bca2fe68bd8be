"""What every page has: navigation, the choice of model, and one way to show a fault."""

from contextlib import suppress
from pathlib import Path
from typing import Any

import streamlit as st

from mpcn import view
from mpcn.errors import MPCNError
from mpcn.store import library
from mpcn.ui import address, pickers, selection, show
from mpcn.ui.view import complete_address

# By menu, each page's file name and URL path, and its title. Those of no menu stand in the bar itself.
PAGES = {
    "": {
        "explain": "Explain",
        "temperature": "Temperature",
        "what_if": "What if",
        "compare": "Compare",
        "browse": "Browse",
        "how_it_works": "How it works",
    },
    "Lists": {"recommend": "Recommend", "item": "Item"},
    "Model": {"report": "Model report", "your_data": "Your data"},
}
EXPLORERS = ("", "temperature", "compare", "how_it_works")  # their scripts keep the address themselves
FILLING = ("", "temperature")  # their pictures fill the window
_STYLE = view.STYLE + Path(__file__).with_name("style.css").read_text("utf-8")


def _pages(titles: dict[str, str]) -> list[Any]:
    return [
        st.Page(show.page_file(name), title=title, url_path=name, default=name == "explain")
        for name, title in titles.items()
        if not (name == "your_data" and library.read_only())
    ]


def _model_opens() -> bool:
    try:
        selection.open_model(selection.model_key())
    except MPCNError:
        return False
    return True


def run() -> None:
    address.arrive()
    assets = library.app_folder() / "assets"
    st.set_page_config(page_icon=str(assets / "icon.svg"), layout="wide")
    page = st.navigation({menu: _pages(titles) for menu, titles in PAGES.items()}, position="top")
    st.set_page_config(page_title=f"{page.title} · MPCN Explorer")
    foot = ":root { --foot: 0; }" if page.url_path in FILLING else ""
    st.html(f"<style>{_STYLE}{foot}</style>")
    with st.container(key="top_bar"):
        pickers.model_picker()
        with suppress(MPCNError):  # the page says why
            selection.current()
        if page.url_path not in EXPLORERS:
            complete_address()
    try:
        page.run()
    except MPCNError as error:
        show.notice(error.with_flags, "error")
        if st.button("Start from an example"):
            address.reset(keep_model=_model_opens())
            st.rerun()
