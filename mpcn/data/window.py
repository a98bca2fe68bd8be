"""The catalogue's columns that a shop shows in its window, and so may be offered to strangers."""

import re

from mpcn.data import filters
from mpcn.data.corpus import IdIndex
from mpcn.reading.columns import fold

# Folded names. Any other column may be the shop's own business, such as a supplier, a note or the number in stock.
_SHOWN = re.compile(
    r"(variant|product|item|main|sub|googleproduct|googleshopping(googleproduct)?)?("
    r"(sale|regular|retail|list|compareat)?price(range|level|usd|eur|gbp)?|currency|(on)?sale"
    r"|brand|vendor|manufacturer|publisher|author|artist|director|cast|designer"
    r"|categor(y|ies)|type|department|collections?|tags?|genres?|cuisines?|style|format|platform|language|year"
    r"|option\d(name|value)|sizes?|colou?rs?|material|pattern|gender|agegroup|condition|weight|length|width|height"
    r"|city|state|region|country|neighbou?rhood|stars"
    r")"
)
_STOCK = re.compile(r"availability|available|(in)?stock(status)?")


def shown_columns(items: IdIndex) -> list[str]:
    """Whether an item is in stock is shown, but not how many are."""

    def is_shown(name: str) -> bool:
        if _STOCK.fullmatch(fold(name)):
            return not any(re.search(r"[2-9]|[1-9]\d", value) for value in filters.values(items, name))
        return bool(_SHOWN.fullmatch(fold(name)))

    return list(filter(is_shown, items.attributes))
