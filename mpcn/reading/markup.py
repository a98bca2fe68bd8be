"""The HTML that scraping leaves in a text. The result is plain text, and is never shown as HTML."""

import html
import re
from html.entities import html5

# html.parser would take "a <b and c> d" or "<sigh>" for a tag, so only the tags that sites put in reviews are named.
_ATTRIBUTES = r"""(?:\s+[\w:-]+=(?:"[^"<>]*"|'[^'<>]*'|[^\s"'<>]+))*\s*/?>"""
_BREAK = re.compile(rf"</?(?:br|p|div|ul|ol|li|blockquote){_ATTRIBUTES}", re.IGNORECASE)
_INLINE = re.compile(rf"</?(?:a|b|i|u|em|strong|span|font|input){_ATTRIBUTES}", re.IGNORECASE)
_ENTITY = re.compile(r"&(?:amp;)*(#[0-9]{1,7};|#[xX][0-9a-fA-F]{1,6};|[A-Za-z][A-Za-z0-9]{1,31};)")


def plain_text(text: str) -> str:
    # Tags go first: an escaped tag is one that the author typed.
    if "<" in text:
        text = _INLINE.sub("", _BREAK.sub("\n", text))
    return decode_entities(text)


def decode_entities(text: str) -> str:
    """Only whole entities, since html.unescape alone turns "Cut&copy" into "Cut©". Amazon escapes some twice."""
    return _ENTITY.sub(_decoded, text) if "&" in text else text


def _decoded(entity: re.Match[str]) -> str:
    name = entity[1]
    return html.unescape(f"&{name}") if name.startswith("#") or name in html5 else f"&{name}"
