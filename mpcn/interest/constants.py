"""The numbers in an interest score that are chosen and not learned."""

from mpcn.records import Record


class Constants(Record):
    """A model saves its own, so changing a default here changes only the models that are trained afterwards."""

    later_pointer: float = 0.7  # each pointer's weight beside the one before it
    averaged_items: int = 2000  # about this many stand for "an average item"
    # Added to an item's number of reviews, so that a handful proves little.
    few_read: float = 3
    few_linked: float = 3
    few_timed: float = 10
    few_rated: float = 5
    few_recent: float = 0.3

    same_age: float = 86_400  # in seconds: reviews of one day are equally old
    half_lives: tuple[float, ...] = (7, 30, 365)  # in days, of the counts of recent reviews
    profile_words: int = 200  # of an item that the user reviewed, so many are held against other items
    description: float = 1.5  # an item's description counts as this many of its reviews

    window: int = 20  # two reviews by one author are linked if at most this many places apart
    linking_reviews: int = 1000  # of an item, the latest; this bounds the work for a bestseller
    earlier: float = 0.7  # a link to what the author reviewed before, beside one to what came after
    undated: float = 0.25  # the weight of a link that lacks a date
    # A link's weight is divided by each of these to the given power.
    places_apart: float = 0.5
    days_apart: float = 0.15
    author_reviews: float = 0.25
    source_reviews: float = 0.5
    target_reviews: float = 0.25

    periods: int = 100  # of timing; each holds as many reviews
    reach: float = 2.0  # in periods
    before: float = 0.1  # the weight of the periods before a date, beside those after it
