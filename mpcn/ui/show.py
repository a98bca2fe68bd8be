"""Text and our own elements on the page. Streamlit's elements read Markdown, so users' text comes through here."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from mimetypes import guess_type
from pathlib import Path
from typing import Any

import streamlit as st
from markupsafe import Markup
from streamlit.runtime import Runtime

from mpcn import view
from mpcn.store import library
from mpcn.view.style import NEUTRAL, SIDE_COLOURS
from mpcn.wording import short

UNLABELLED: dict[str, Any] = {"label_visibility": "collapsed"}  # only a screen reader is given the label


def _source(name: str) -> str:
    return (Path(__file__).parent / "scripts" / f"{name}.js").read_text("utf-8")


@cache
def view_script() -> str:
    """The module that load_view.js fetches."""
    return view.SCRIPT + view.unlinked(_source("server") + _source("view"))


@cache
def _registered(name: str, server: object) -> Callable[..., Any]:
    """Register a component once for each server, as Streamlit advises."""
    return st.components.v2.component(name, html="<div></div>", js=_source(name), isolate_styles=False)


def mount(name: str, key: str, data: dict[str, Any], **heard: Callable[[], None] | None) -> Any:
    """`heard` names what the script may send, each with a callback or None."""
    callbacks = {f"on_{event}_change": callback or (lambda: None) for event, callback in heard.items()}
    return _registered(name, id(Runtime.instance()) if Runtime.exists() else None)(key=key, data=data, **callbacks)


def page_file(name: str) -> Path:
    return library.app_folder() / "pages" / f"{name}.py"


def html(template: str, *values: object) -> Markup:
    """Fill a template of ours. Values are escaped, unless they came from here."""
    return Markup(template).format(*values)


def joined(parts: Iterable[Markup]) -> Markup:
    return Markup().join(parts)


def put(content: Markup) -> None:
    st.html(html('<div class="mpcn">{}</div>', content))


def choice(
    key: str, content: Markup, press: Callable[[str], None] | None = None, now: Sequence[str] = ()
) -> str | None:
    """The value of the button in `content` that was just pressed. Table rows with a value in `now` are marked."""
    heard = (lambda: press(st.session_state[key]["pressed"])) if press else None
    return mount("choice", key, {"html": str(content), "now": now}, pressed=heard).pressed


def switch(label: str, labels: Mapping[Any, str], bound: dict[str, Any]) -> None:
    """A row of choices, of which one is always taken."""
    named = labels.__getitem__
    st.segmented_control(label, list(labels), format_func=named, required=True, **UNLABELLED, **bound)


def download(label: str, content: bytes | str | Callable[[], str], file: str) -> None:
    st.download_button(label, content, file, guess_type(file)[0], icon=":material/download:", on_click="ignore")


def text(content: str, quiet: bool = False) -> None:
    put(html('<div class="{}">{}</div>', "mpcn-quiet" if quiet else "", content))


def _more(heading: str, *paragraphs: str) -> Markup:
    """Method notes that open from the end of a line."""
    body = joined(html("<div>{}</div>", paragraph) for paragraph in paragraphs)
    return html('<details class="mpcn-help"><summary>{}</summary>{}</details>', heading, body)


def help_text(lead: str, heading: str, *paragraphs: str) -> None:
    put(html('<div class="mpcn-quiet">{} {}</div>', lead, _more(heading, *paragraphs)))


def notice(content: str, kind: str = "info") -> None:
    role = "alert" if kind == "error" else "note"
    put(html('<div class="mpcn-notice mpcn-{}" role="{}">{}</div>', kind, role, content))


def name(side: int, content: str) -> Markup:
    underline = '<bdi style="border-bottom: 3px solid {}" title="{}">{}</bdi>'
    return html(underline, SIDE_COLOURS[side], content[:300], short(content, 48))


def title(content: Markup | str, generated: bool = False) -> None:
    tag = html('<span class="mpcn-tag">Demo: generated reviews</span>') if generated else ""
    put(html('<div class="mpcn-title"><h1>{}</h1>{}</div>', content, tag))


def answer(sentence: str = "", asides: Sequence[str] = (), more: Sequence[str] = ()) -> None:
    """What stands under a page's heading, as on Explain. `more` is a heading and the paragraphs that it opens."""
    template = '<div class="mpcn-answer" aria-live="polite"><p>{}</p><div>{} {}</div></div>'
    put(html(template, sentence, " ".join(asides), _more(*more) if more else ""))


def stage(number: int, title: str, line: str) -> None:
    """The heading of a stage of the picture."""
    header = html(
        '<header><span class="number">{}</span><h2>{}</h2><p class="line">{}</p></header>', number, title, line
    )
    put(html('<div class="mpcn-view"><div class="stage">{}</div></div>', header))


def card(heading: str, body: str, side: int | None = None, detail: str = "") -> Markup:
    template = (
        '<div class="mpcn-card" style="border-color: {}"><b><bdi>{}</bdi></b> <span class="mpcn-quiet">{}</span>'
        '<p dir="auto" tabindex="0">{}</p></div>'
    )
    return html(template, NEUTRAL if side is None else SIDE_COLOURS[side], heading, detail, body)


def grid(cells: Iterable[Markup], least: int = 300) -> Markup:
    return html('<div class="mpcn-grid" style="--least: {}px">{}</div>', least, joined(cells))


def table(rows: Sequence[Mapping[str, object]], about: str, wraps: bool = True) -> None:
    """Unless it `wraps`, each row is one line, and a wide table scrolls."""
    if not rows:
        return
    head = joined(html("<th>{}</th>", column) for column in rows[0])
    cells = (joined(html("<td><bdi>{}</bdi></td>", cell) for cell in row.values()) for row in rows)
    body = joined(html("<tr>{}</tr>", row) for row in cells)
    content = html('<table aria-label="{}"><thead><tr>{}</tr></thead><tbody>{}</tbody></table>', about, head, body)
    put(html('<div class="mpcn-table{}" tabindex="0">{}</div>', "" if wraps else " mpcn-unwrapped", content))
