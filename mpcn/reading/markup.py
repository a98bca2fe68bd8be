"""The words of a product's description, which a shop keeps as a piece of a web page."""

import re
from html.parser import HTMLParser

_BLOCKS = (
    "address article aside blockquote body br caption center dd details div dl dt fieldset figcaption figure footer "
    "form h1 h2 h3 h4 h5 h6 head header hr html legend li main nav ol option p pre section summary table tbody tfoot "
    "thead tr ul"
)
_SPACED = "td th img button input select"
_INLINE = (
    "a abbr area b bdi bdo big cite code col colgroup del em embed font i ins kbd label link map mark meta nobr "
    "picture q s samp small source span strike strong sub sup time track tt u var wbr"
)
_UNSEEN = "script style title template svg iframe noscript object video audio canvas xml"
# What stands in the text for each tag.
_GAPS = (
    dict.fromkeys(_BLOCKS.split(), "\n")
    | dict.fromkeys(_SPACED.split(), " ")
    | dict.fromkeys(f"{_INLINE} {_UNSEEN}".split(), "")
)
# A plain description may say "fits <S and >XL", which a parser would take for a tag.
_SURELY_HTML = re.compile(r"(?i)</[a-z][\w:-]*\s*>|<(?:br|hr|p|li)\s*/?>|<[a-z]\w*\s+[\w:-]+=|<!--")
_FILE_NAME = re.compile(r"(?i)\.(?:jpe?g|png|gif|webp|svg|avif)\b")


class _Words(HTMLParser):
    def __init__(self, source: str) -> None:
        super().__init__()
        self.pieces: list[str] = []
        self.unseen: list[str] = []  # the open elements whose content a browser does not show as text
        self.closed = set(re.findall(r"</([\w:-]+)", source.lower()))

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag in _UNSEEN.split() and tag in self.closed:
            self.unseen.append(tag)
        is_typed = tag not in _GAPS and tag not in self.closed and ":" not in tag  # such as <sigh>
        self.handle_data(str(self.get_starttag_text()) if is_typed else _GAPS.get(tag, ""))
        caption = dict(attrs).get("alt") or ""
        if tag == "img" and not _FILE_NAME.search(caption):
            self.handle_data(f"{caption} ")

    def handle_endtag(self, tag: str) -> None:
        if tag in self.unseen:
            self.unseen.remove(tag)
        self.handle_data(_GAPS.get(tag, ""))

    def handle_data(self, data: str) -> None:
        if not self.unseen:
            self.pieces.append(data)


def without_html(text: str) -> str:
    """Each heading, paragraph and table row is a line, and an image is its `alt`. Entities stay as they are written."""
    if not _SURELY_HTML.search(text):
        return text
    parser = _Words(text)
    # The parser would read "Cut&copy" as "Cut©", and older Pythons stop at the "<![if" that Word writes.
    parser.feed(re.sub(r"<!\[", "<!-[", text.replace("&", "&amp;")))
    parser.close()
    lines = (" ".join(line.split()) for line in "".join(parser.pieces).replace("&nbsp;", " ").splitlines())
    return "\n".join(filter(None, lines))
