"""Choosing a review file on the page, and confirming how to read it."""

import re
import tempfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, fields, replace
from functools import partial
from pathlib import Path
from typing import Any

import streamlit as st

from mpcn import errors
from mpcn.api import Model
from mpcn.config import Config
from mpcn.data.prepare import prepare
from mpcn.data.summary import CatalogueReport
from mpcn.errors import MPCNError, asked_for, with_labels
from mpcn.reading.columns import lacking
from mpcn.reading.options import ReadOptions
from mpcn.reading.reviews import PICKED_ROLES, Reviews, no_reviews, preview, read_reviews
from mpcn.reading.variants import ATTRIBUTE, BETWEEN_VARIANTS, BORROWED, LISTING
from mpcn.store import download
from mpcn.ui import address, figures, show
from mpcn.ui.selection import kept
from mpcn.wording import short

OPTIONAL = ("time", "title")
NO_COLUMN = "(none)"
# Every reading option that has no picker of its own.
_PICKED = ("titles", "items", "catalogue_is", *(f"{role}_col" for role in PICKED_ROLES))
MORE = {option.name: option for option in fields(ReadOptions) if option.name not in _PICKED}
EXTENTS = {"whole": "Items that it lacks are withdrawn from every list.", "partial": "Items that it lacks stay."}


@dataclass(frozen=True)
class Source:
    name: str
    files: dict[str, Any]  # any of `reviews`, `titles` and `items`: each a path or an upload

    @property
    def keys(self) -> dict[str, str]:
        """By file, what tells it from any other choice."""
        return {name: str(getattr(file, "file_id", file)) for name, file in self.files.items()}

    @contextmanager
    def on_disk(self) -> Iterator[dict[str, Any]]:
        """An upload may hold columns that nobody should keep, so it is a file only while it is being read."""
        with tempfile.TemporaryDirectory(prefix="mpcn-") as folder:
            paths = {name: file if isinstance(file, Path) else Path(folder, name) for name, file in self.files.items()}
            try:
                for name, file in self.files.items():
                    if not isinstance(file, Path):
                        paths[name].write_bytes(file.getbuffer())
            except OSError as error:
                raise MPCNError(f"Could not write the upload to {folder}: {error.strerror}. Free space.") from error
            yield paths


def _uploaded() -> Source | None:
    left, right = st.columns(2)
    reviews = left.file_uploader("Reviews: CSV, TSV, JSON, JSON Lines, Parquet or xlsx; plain, gzipped or zipped")
    items = right.file_uploader("Catalogue (optional): item ids with titles, descriptions or other columns")
    files = {name: file for name, file in (("reviews", reviews), ("items", items)) if file}
    if reviews:
        return Source(reviews.name.split(".")[0], files)
    return Source("", files) if items and st.session_state.get("adding") else None


def _download(name: str) -> download.Download:
    bar = st.progress(0.0, "Connecting")

    def advance(filename: str, done: int, total: int) -> None:
        size = " of ".join(f"{count / 1024**2:.2f}" for count in (done, total) if count)
        bar.progress(done / total if total else 0.0, f"`{filename}` {size} MB")

    try:
        return download.download(name, progress=advance)
    finally:
        bar.empty()


def _fetched() -> Source | None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        labels = download.CATEGORIES
        name = st.selectbox("Category", list(labels), format_func=labels.__getitem__, width=420)
        wanted = st.button("Fetch", icon=":material/download:")
    if wanted:
        st.session_state.fetched = name, _download(name)
    fetched_name, fetched = st.session_state.get("fetched", (None, None))
    if fetched_name != name:
        return None
    for warning in fetched.warnings:
        show.notice(worded(warning), "warning")
    show.text(f"Offered for research. Please cite: {fetched.citation}", quiet=True)
    files = {"reviews": fetched.reviews} | ({"titles": fetched.titles} if fetched.titles else {})
    return Source(name.split("/")[1].replace("_", " "), files)


def choose_source() -> Source | None:
    st.session_state.controls = {}
    kinds = {"Upload a file": _uploaded, "Public Amazon reviews": _fetched}
    # Kept apart from the widget, which the browser rebuilds empty after it has been off the page.
    kind = st.session_state.get("source", "Upload a file")
    bound = address.bound("source", kind, lambda chosen: st.session_state.update(source=chosen or kind))
    show.switch("Source", {name: name for name in kinds}, bound)
    return kinds[kind]()


def _more_options(source: Source, adding: bool) -> dict[str, Any]:
    options: dict[str, Any] = {}
    with st.expander("Reading options", "option_asked" in st.session_state), st.container(horizontal=True):
        for name, option in MORE.items():
            # Keyed by the file: one file's code for "not rated" may be a rating in the next.
            file = source.keys.get(name.partition("_")[0] if name.startswith(("items", "titles")) else "reviews")
            if not file or (adding and name in ("split_col", "min_reviews")):
                continue
            label = errors.label(name)
            key = f"option_{name}_{hash(file)}"
            common: dict[str, Any] = {"key": key, "help": option.metadata["help"], "width": 190}
            if choices := option.metadata.get("choices"):
                options[name] = st.selectbox(label, choices, None, **common)
            elif isinstance(option.default, int):
                options[name] = st.number_input(label, 1, value=option.default, **common)
            else:
                options[name] = st.text_input(label, **common) or None
    if "items" in source.files:
        label = errors.label("catalogue_is")
        key = f"catalogue_is_{hash(source.keys['items'])}"
        extent = st.radio(label, list(EXTENTS), None, key=key, captions=list(EXTENTS.values()), horizontal=True)
        options["catalogue_is"] = extent
    return options


def worded(message: str, controls: Collection[str] = ()) -> str:
    """Flags become the labels of these controls. A sentence about any other flag is for the command line, and goes."""
    shown = list(map(errors.flag, controls))
    sentences = re.split(r"(?<=\.) (?=[A-Z])", message)
    flags = (re.findall(r"(?<=\s)--[a-z-]+", re.sub(r"(?<!\w)'.*?'(?!\w)", "", one)) for one in sentences[1:])
    fitting = [one for one, named in zip(sentences[1:], flags, strict=True) if set(named) <= set(shown)]
    return with_labels(" ".join([sentences[0], *fitting]))


def refuse(error: MPCNError) -> None:
    """Shows the message, with Reading options open if it asks for one of them."""
    controls = st.session_state.get("controls", ())
    asked = asked_for(error, MORE.keys() & controls)
    if asked and "option_asked" not in st.session_state:
        st.session_state.option_asked = True
        st.session_state.refused = error  # a click's error would not come again
        st.rerun()
    show.notice(worded(error.with_flags, controls) + (" (See Reading options, above.)" if asked else ""), "error")


def _preview(source: Source, options: dict[str, Any], model: Model | None) -> Any:
    target = model.catalogue.update_target if model else None
    with st.spinner("Reading the top of the file"), source.on_disk() as paths:
        return preview(paths["reviews"], ReadOptions(**options), target)


def confirm_columns(source: Source, model: Model | None) -> dict[str, Any] | None:
    """The reading options, or None until every needed column is chosen. `model` is the one to update."""
    options = _more_options(source, bool(model))
    st.session_state.controls = options  # a live view of what has been drawn, for `refuse`
    if "reviews" not in source.files:
        return options
    top = kept("top", model, (source.keys, dict(options)), partial(_preview, source, options, model))
    rows = [{name: short(str(cell), 60) for name, cell in row.items()} for row in top.head.head(4).to_dict("records")]
    show.table(rows, "The first rows of the file", wraps=False)
    with st.container(horizontal=True):
        for role, guess in top.guess.items():
            offered = list(
                dict.fromkeys([*([NO_COLUMN] if role in OPTIONAL else []), *top.columns, *filter(None, [guess])])
            )
            column = st.selectbox(
                errors.label(f"{role}_col"),
                offered,
                offered.index(guess) if guess else 0 if role in OPTIONAL else None,
                key=f"column_{role}_{hash((source.keys['reviews'], guess, *top.columns))}",
                accept_new_options=role == "text",  # for several, joined by commas
                placeholder="Choose",
                width=140,
            )
            # "none" overrules a guess. With nothing guessed, a catalogue's titles still count.
            options[f"{role}_col"] = column if column != NO_COLUMN else "none" if guess else None
    if missing := [role for role in PICKED_ROLES if role not in OPTIONAL and not options[f"{role}_col"]]:
        st.info(f"Choose the column for: {', '.join(missing)}. {lacking(missing, may_be_there=True)}")
        return None
    return options


def _taken(found: Reviews) -> list[dict[str, str]]:
    """The first items of the catalogue, as they were read."""
    if found.catalogue is None:
        return []
    rows = found.catalogue.drop(columns=[LISTING, BORROWED], errors="ignore").head(4).iloc[:, :8]
    rows = rows.replace(f"[\n{BETWEEN_VARIANTS}]", " | ", regex=True)
    return [
        {"id": id_, "title": short(found.listed_titles.get(id_, ""), 60)}
        | {name.removeprefix(ATTRIBUTE): short(cell, 60) for name, cell in row.items()}
        for id_, row in rows.iterrows()
    ]


def inspect(source: Source, options: dict[str, Any], model: Model | None) -> None:
    """What training would take from the files, or what an update of `model` would take from the catalogue."""

    def read() -> tuple[Any, list[dict[str, str]]]:
        with st.spinner("Reading the whole file"), source.on_disk() as paths:
            reviews = paths.pop("reviews", None)
            reading = ReadOptions(**options | paths)
            if not model:
                found = read_reviews(reviews, reading)
                return prepare(found, Config.of()).report, _taken(found)
            # A file that lacks items is shown, so that the person can say whether it is whole.
            target = replace(model.catalogue.update_target, in_catalogue=())
            found = read_reviews(reviews, reading, target) if reviews else no_reviews(reading, target)
            return CatalogueReport(**found.report["catalogue"]), _taken(found)

    if not model or "items" in source.files:
        report, taken = kept("inspected", model, (source.keys, options), read)
        st.subheader("What the file holds", anchor=False)
        if model:
            show.text(f"Catalogue: {report.summary}.")
        else:
            figures.data(report)
        if taken:
            show.text("The first items of the catalogue, as they were read:", quiet=True)
        show.table(taken, "The first items of the catalogue")
