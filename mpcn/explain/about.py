"""How pages, charts and exports speak of an output."""

from dataclasses import dataclass

from mpcn.wording import signed


@dataclass(frozen=True, kw_only=True)
class About:
    name: str  # in links, arguments and exports
    prefix: str  # of its figures' and tables' names
    noun: str  # its score, in a sentence
    title: str  # its score, at the end of a waterfall
    headline: str  # over the large number
    unit: str
    axis: str
    signed: bool  # its score is measured from 0
    cell: str  # what a cell of its map holds
    switch: str  # its label among the outputs
    question: str  # with a place for the user's name and one for the item's
    introduction: str  # Markdown
    pointing: str  # what one pointer picks
    map_key: str
    shadings: dict[str, str]  # what its words can be shaded by, with labels; the first is known for every cell
    order: str  # what a list by it means
    shelf: str  # a name for that list
    parts: tuple[str, ...]  # every name that the parts of its entries may have
    of: str | None = None  # the output that this is a variant of; a variant orders lists, and has no page
    relaxed: bool = False  # its pointers were trained through a softmax at tau

    def written(self, score: float) -> str:
        return signed(score) if self.signed else f"{score:.2f}"

    def listed(self, score: float, rating: float) -> str:
        """The numbers of an entry in a list. A score in stars is the rating itself."""
        return f"{self.name} {self.written(score)} · " * (self.unit != "stars") + f"predicted {rating:.2f}★"
