"""How a shop's file spreads one product over several rows."""

import re

import pandas as pd

from mpcn.reading.columns import fold

# Folded names of columns.
_PRODUCT = re.compile(r"(url)?handle|itemgroupid|parent(id|sku|asin)")
_OWN_IDS = ("id", "sku", "variantsku", "asin")
_OF_A_PRODUCT = re.compile(r"(product)?(status|type|category)|published\w*|tags|vendor|brand|option\dname")
_OF_A_VARIANT = re.compile(r"^variant|price|sku|barcode|inventory|stock|availab|quantity|^option\dvalue|^size|^colou?r")
_OF_AN_IMAGE = re.compile(r"image|media")


def product_column(names: list[str]) -> str | None:
    """The column that says which product a row is a variant of."""
    return next((name for name in names if _PRODUCT.fullmatch(fold(name))), None)


def with_product_ids(cells: pd.DataFrame) -> pd.DataFrame:
    """A product without variants has no group, as in a Merchant feed, so its own id stands there."""
    product = product_column(list(cells))
    own = next((name for wanted in _OWN_IDS for name in cells if fold(name) == wanted), None)
    if product is None or own is None or cells[product].eq("").all():
        return cells
    return cells.assign(**{product: cells[product].mask(cells[product].eq(""), cells[own])})


def as_variants(cells: pd.DataFrame, products: pd.Series, key: str, texts: list[str]) -> pd.DataFrame:
    """A row for each variant, with what its product's first row says for them all.

    `key` is the column of the `products`, and `texts` are those of the title and the description.
    """
    later = products.duplicated() & products.ne("")
    if not later.any():
        return cells
    filled = cells.ne("")
    # Shopify writes a product's columns once. In a feed that repeats the title, any other blank cell is just blank.
    once = [name for name in cells if not filled[name][later].any()]
    shared = {*texts, *(name for name in cells if _OF_A_PRODUCT.fullmatch(fold(name)))}
    if set(texts) <= set(once):
        shared |= {name for name in once if not _OF_A_VARIANT.search(fold(name))}
    inherited = {name: cells[name].where(filled[name]).groupby(products).transform("first") for name in shared}
    inheriting = products.ne("")
    whole = {name: cells[name].mask(~filled[name] & inheriting, inherited[name].fillna("")) for name in shared}
    # A row that only adds a picture is no variant. Its blanks would meet a condition such as stock!=out.
    telling = [name for name in cells if name not in (key, *texts) and not _OF_AN_IMAGE.search(fold(name))]
    return cells.assign(**whole)[~later | filled[telling].any(axis=1)]
