"""Themes as a person sees them."""

from mpcn.records import Record


class Theme(Record):
    name: str
    words: list[str]
    reviews: int
    quotes: list[str]


class Themes(Record):
    id: str
    name: str
    praised: list[Theme]
    criticised: list[Theme]
