"""The HTML and BBCode that scraping leaves in a text. The result is plain text, and is never shown as HTML."""

import html
import re
from html.entities import html5

# html.parser would take "a <b and c> d" or "<sigh>" for a tag, so only the tags that sites put in reviews are named.
_ATTRIBUTES = r"""(?:\s+[\w:-]+=(?:"[^"<>]*"|'[^'<>]*'|[^\s"'<>]+))*\s*/?>"""
_BREAK = re.compile(rf"</?(?:br|p|div|ul|ol|li|blockquote){_ATTRIBUTES}", re.IGNORECASE)
_INLINE = re.compile(rf"</?(?:a|b|i|u|em|strong|span|font|input){_ATTRIBUTES}", re.IGNORECASE)
_BB_INLINE = ("b", "i", "u", "s", "url", "color", "size", "strike", "spoiler", "noparse", "img")
_BB_NAMES = "|".join((*_BB_INLINE, r"h\d", "o?list", r"\*", "quote", "code", "hr", "table", "t[rdh]"))
_BB_TAG = re.compile(rf"\[/?({_BB_NAMES})(?:=[^\[\]\n]*)?\]", re.IGNORECASE)
_BB_CLOSING = re.compile(rf"\[/({_BB_NAMES})\]")
_ENTITY = re.compile(r"&(?:amp;)*(#[0-9]{1,7};|#[xX][0-9a-fA-F]{1,6};|[A-Za-z][A-Za-z0-9]{1,31};)")


def plain_text(text: str) -> str:
    # Tags go first: an escaped tag is one that the author typed.
    if "<" in text:
        text = _INLINE.sub("", _BREAK.sub("\n", text))
    # Without a closing tag, "[spoiler]" is a word that the author typed.
    if closed := "[/" in text and set(_BB_CLOSING.findall(text.lower())):
        text = re.sub(r"\s*\n\s*", "\n", _BB_TAG.sub(lambda tag: _without(tag, closed), text))
    return decode_entities(text)


def _without(tag: re.Match[str], closed: set[str]) -> str:
    name = tag[1].lower()
    return tag[0] if name not in closed and name not in ("*", "hr") else "" if name in _BB_INLINE else "\n"


def decode_entities(text: str) -> str:
    """Only whole entities, since html.unescape alone turns "Cut&copy" into "Cut©". Amazon escapes some twice."""
    return _ENTITY.sub(_decoded, text) if "&" in text else text


def _decoded(entity: re.Match[str]) -> str:
    name = entity[1]
    return html.unescape(f"&{name}") if name.startswith("#") or name in html5 else f"&{name}"
