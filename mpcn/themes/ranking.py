"""Which terms become themes, in what order, and with which quotes."""

from dataclasses import dataclass

import numpy as np

from mpcn.themes.mentions import Passage
from mpcn.themes.terms import Term, Terms

LISTED = 5
QUOTES = 3
FEWEST_REVIEWS = 2  # of an item, each is by another author
OUTNUMBERED = 5


@dataclass(frozen=True)
class Choice:
    name: str
    term: Term
    places: np.ndarray  # where it is judged this way
    quoted: list[int]  # places


def _clearest(passage: Passage, places: np.ndarray) -> np.ndarray:
    """One place for each review."""
    places = places[np.argsort(-passage.clarity[places], kind="stable")]
    return places[np.unique(passage.review[places], return_index=True)[1]]


def _quotable(passage: Passage, place: int) -> float:
    """A short, whole statement is more surely about its theme."""
    sentence = passage.sentence(place)
    broken = sentence[0].islower() + (sentence[-1] in ",;:-–—?？")
    return passage.clarity[place] - max(0, len(sentence) - 90) / 700 - 0.1 * broken - 0.08 * (len(sentence) < 25)


def _strength(passage: Passage, term: Term, places: np.ndarray, stance: int) -> float:
    clarity, opposed = passage.clarity[_clearest(passage, places)], passage.count(term.places, -stance)
    if len(clarity) < FEWEST_REVIEWS or opposed > OUTNUMBERED * len(clarity) or not passage.direct[places].any():
        return 0.0
    # An opinion in few of a word's uses is more often about something else in the sentence.
    judged = len(clarity) / passage.count(term.places)
    return term.weight * clarity.sum() * (judged * len(clarity) / (len(clarity) + opposed)) ** 0.3


def choose(passage: Passage, terms: Terms, stance: int) -> list[Choice]:
    """Strongest first. A sentence supports only one theme's place in the list, or "bass" would follow "treble"."""
    sentence = passage.stream.owner
    judged = [(term, term.places[passage.stance[term.places] == stance]) for term in terms.all]
    ranked = [(_strength(passage, term, places, stance), term, places) for term, places in judged if len(places)]
    chosen: list[Choice] = []
    claimed = np.zeros(len(passage.spans), bool)
    for strength, term, places in sorted(ranked, key=lambda one: -one[0]):
        if not strength or len(chosen) == LISTED:
            break
        fresh, name = places[~claimed[sentence[places]]], terms.name(term)
        repeats = any(set(name.lower().split()) & set(one.name.lower().split()) for one in chosen)
        if repeats or 2 * len(fresh) < len(places) or not _strength(passage, term, fresh, stance):
            continue
        claimed[sentence[places]] = True
        best = sorted(_clearest(passage, fresh).tolist(), key=lambda place: -_quotable(passage, place))
        different: dict[str, int] = {}
        for place in best:
            different.setdefault(passage.sentence(place), place)
        chosen.append(Choice(name, term, places, list(different.values())[:QUOTES]))
    return chosen
