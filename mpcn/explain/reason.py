"""The reason for a rating. Every claim in it is a row of the rating's waterfall."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from mpcn.data import ITEM, USER
from mpcn.data.corpus import liked_rating, low_rating
from mpcn.data.review import Review
from mpcn.explain.contributions import by_words
from mpcn.explain.parts import LONGEST, PointedReview, Quote, Reason, noticeable
from mpcn.explain.scenario import Scenario
from mpcn.guided.contribution import Contribution, total
from mpcn.guided.surprise import by_stars
from mpcn.guided.taste import SLOPE, TERMS
from mpcn.text.sentences import sentences
from mpcn.text.words import words_of
from mpcn.wording import listed as in_words

Picks = Sequence[PointedReview]  # what each pointer chose on one side


class Voice(NamedTuple):
    opening: str
    you: str
    your: str
    s: str  # the ending of a verb


YOU = Voice("You would probably give it about {rating:.1f}★", "you", "your", "")
THEY = Voice("Predicted {rating:.2f}★ out of {top:g}", "this user", "this user's", "s")

_LEANINGS = {
    "item_offset": ("others rate it above average", "others rate it below average"),
    "user_offset": ("{you} tend{s} to rate generously", "{you} tend{s} to rate strictly"),
    TERMS[0]: ("it fits the taste that {your} ratings show", "it goes against the taste that {your} ratings show"),
    TERMS[1]: ("it suits people who write like {you}", "it does not suit people who write like {you}"),
    TERMS[SLOPE]: (
        "the way that {you} follow{s} others' ratings favours it",
        "the way that {you} follow{s} others' ratings works against it",
    ),
    "text": ("the words of the reviews favour it", "the words of the reviews count against it"),
}
FEWEST_WORDS = 10  # "Works great" tells nobody anything, so a shorter sentence counts for less
MUCH_ALIKE = 2.5  # standard deviations of likeness; below this, what two items share is everyday words
WEIGHED_TOKENS = 6
NAMED_WORDS = 2
WELL_BEYOND = 1 / 8  # of the scale
SECOND = 0.2  # of all the moves, for a second cause to be named


def _quotes(picks: Picks) -> list[tuple[Quote, float]]:
    """Each sentence that was read, with the stars that would go with it if the pointers stayed where they are."""
    found = []
    for position, review in {pick.position: pick for pick in picks}.items():
        same = [pick for pick in picks if pick.position == position]
        stars = np.array([[word.value for word in pick.words] for pick in same]).T  # [word, pointer]
        attention = np.array([[word.attention for word in pick.words] for pick in same]).T
        ends = np.cumsum([len(word.space) + len(word.text) for word in review.words])
        for start, end in sentences(review.text) or [(0, len(review.text))]:
            inside = (ends > start) & (ends <= end)
            if inside.any():
                # Without it, the rest of the review would share its attention.
                rest = stars[~inside].sum(0) / attention[~inside].sum(0).clip(1e-9)
                pull = float(np.sum(stars.sum(0) - rest))
                fullness = min(1, inside.sum() / FEWEST_WORDS)
                found.append((Quote(review, start, end), pull * fullness))
    return found


def _best_quote(picks: Picks, direction: float) -> Quote | None:
    """The sentence that pulls hardest that way, if any does."""
    quote, pull = max(_quotes(picks), key=lambda found: found[1] * direction, default=(None, 0.0))
    return quote if pull * direction > 0 else None


def _moving(rows: list[Contribution], picks: Picks, side: int, direction: float, least: float) -> Picks:
    """The picks that noticeably move the rating that way, both by their words and in all."""
    moving = {
        row.place_on(side)
        for row in rows
        if row.kind == "pointed_review" and min(row.value * direction, by_words([row]) * direction) >= least
    }
    return [pick for pick in picks if pick.position in moving]


def _shared_words(scenario: Scenario, place: int) -> list[str]:
    """What makes the item of this review by the user like this item: whole words, as its reviewers spell them."""
    engine = scenario.engine
    read = scenario.sides[USER].read
    profiles = engine.profiles[ITEM]
    weights = (profiles.of_reviews(read, np.array([place])) * profiles.of_pairs(scenario.evidence)).toarray()[0]
    heaviest = np.argsort(-weights)[: min(WEIGHED_TOKENS, np.count_nonzero(weights > 0))]

    # A token may be only a piece of a word, so it is looked for in both items' reviews.
    (reviews,) = engine.index.of_side(ITEM, read.pairs[[place], ITEM])
    there = {word.lower() for text in engine.corpus.texts(reviews[reviews >= 0]) for word in words_of(text)}
    here = Counter(word for review in scenario.sides[ITEM].evidence for word in words_of(review.text))
    spellings = {word.lower(): word for word, _ in reversed(here.most_common())}
    whole = [piece for piece in engine.tokenizer.pieces(heaviest) if piece in spellings and piece in there]
    named = dict.fromkeys(spellings[piece] for piece in whole if len(piece.encode()) > 2)
    return list(named)[:NAMED_WORDS]


class Carrier(NamedTuple):
    """The picked review whose stars move the rating most."""

    move: float = 0.0
    clause: str = ""
    review: Review | None = None  # if it is the user's
    is_liked: bool = False


def _carrier(scenario: Scenario, rows: list[Contribution], voice: Voice) -> Carrier:
    """It is empty unless those stars are a real cause."""
    low, high = scenario.engine.corpus.scale
    row = max(rows, key=lambda row: abs(by_stars(row)))
    move = by_stars(row)
    # Its own words, or another pick, may pull the other way, and then its stars explain nothing.
    that_way = np.sign(move) * np.array([move, row.value, total(rows, "pointed_review")])
    if that_way.min() < noticeable((low, high)):
        return Carrier()

    side, place = row.review_at()
    review = scenario.sides[side].evidence[place]
    batch = scenario.batch(0)
    way = "above" if move > 0 else "below"
    if abs(batch.surprise[0, side, place]) >= WELL_BEYOND * (high - low):
        way = f"well {way}"
    gave = f"{review.rating:g}★, {way} what we expected"
    is_liked = review.rating >= liked_rating((low, high))
    if side == ITEM:
        return Carrier(move, f"one reviewer gave it {gave}", None, is_liked)

    what = review.label if review.item else f"something that {voice.you} described"
    clause = f"{voice.you} gave {what} {gave}"
    spread = scenario.engine.network.likeness_term.spread[side].item()
    alike = batch.likeness[0, side, place] >= MUCH_ALIKE * spread
    shared = _shared_words(scenario, place) if alike else []
    if shared:
        clause += f", and reviews of both mention {in_words([f'“{word}”' for word in shared])}"
    return Carrier(move, clause, review, is_liked)


def _with_quotes(
    reason: Reason, scenario: Scenario, rows: list[Contribution], picks: Sequence[Picks], listed: bool
) -> Reason:
    """For a reason that names the words. Often no single review moves the rating enough to be quoted."""
    scale = scenario.engine.corpus.scale
    direction = np.sign(by_words(rows))
    quotable = [_moving(rows, own, side, direction, noticeable(scale)) for side, own in enumerate(picks)]
    if listed:
        quotable = [[pick for pick in own if pick.rating >= low_rating(scale)] for own in quotable]
    theirs = _best_quote(quotable[ITEM], direction)
    if not theirs:
        return reason
    # The user's quote comes from a review that was read beside the item's.
    paired = {one.position for one, other in zip(*picks, strict=True) if other.text == theirs.review.text}
    ours = _best_quote([pick for pick in quotable[USER] if pick.position in paired], direction)
    return replace(reason, user_quote=ours, item_quote=theirs)


def _causes(moves: dict[str, float], carried: float, least: float) -> list[str]:
    """The largest move, and the second if it outweighs the carried stars or is a fair share of all."""
    large = [kind for kind in moves if abs(moves[kind]) >= least]
    large.sort(key=lambda kind: -abs(moves[kind]))
    least_second = abs(carried) or SECOND * sum(map(abs, moves.values()))
    if len(large) > 1 and abs(moves[large[1]]) >= least_second:
        return large[:2]
    return large[:1]


def _clause(kind: str, move: float, voice: Voice) -> str:
    raises, lowers = _LEANINGS[kind]
    return (lowers if move < 0 else raises).format(**voice._asdict())


def rating_reason(
    scenario: Scenario,
    rows: list[Contribution],
    picks: Sequence[Picks],
    rating: float,
    listed: bool = False,
    voice: Voice = YOU,
) -> Reason:
    """A `listed` reason is one sentence, and never names a low or lukewarm rating."""
    scale = scenario.engine.corpus.scale
    opening = voice.opening.format(rating=rating, top=scale[1])
    moves = {row.kind: row.value for row in rows if row.kind in _LEANINGS}
    if all(picks):  # an empty side moves the rating too, but that is nothing that a review says
        moves["text"] = by_words(rows)
    carrier = _carrier(scenario, rows, voice)
    speaks_for_it = carrier.move > 0 and carrier.is_liked
    named = carrier.clause if speaks_for_it or not listed else ""
    causes = _causes(moves, carrier.move, noticeable(scale))
    said = [_clause(kind, moves[kind], voice) for kind in causes]

    largest = moves[causes[0]] if causes else 0.0
    if named and abs(carrier.move) >= abs(largest):
        text = f"{opening}: {named}."
        if causes and not listed:
            joining = "Also," if carrier.move * largest > 0 else "But"
            text += f" {joining} {said[0]}."
        return Reason(text, "pointed_review", carrier.review)
    if not causes:
        lacking = "nothing sets it apart" if all(picks) else "there are too few reviews to set it apart"
        return Reason(f"{opening}: {lacking}.")

    joining = ", and " if largest * moves[causes[-1]] > 0 else ", though "
    if len(joining.join(said)) > LONGEST - len(YOU.opening):  # whoever is told, the same causes are named
        causes = causes[:1]
        said = said[:1]
    text = f"{opening}: {joining.join(said)}."
    because = "pointed_review" if causes[0] == "text" else causes[0]
    if "text" not in causes:
        if named and not listed:
            return Reason(f"{text} {named[0].upper()}{named[1:]}.", because, carrier.review)
        return Reason(text, because)

    reason = _with_quotes(Reason(text, because), scenario, rows, picks, listed)
    quote = reason.item_quote
    if not quote or listed:
        return reason
    if voice is THEY:  # the picture marks the quote in its review
        return replace(reason, text=f"{text} The underlined words pull that way most.")
    return replace(reason, text=f"{text} One reviewer, who gave it {quote.review.rating:g}★, says “{quote.text}”")
