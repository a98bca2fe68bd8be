"""Which IMDb films belong to one series. The list is model-labelled, from the titles alone."""

import re

import numpy as np

from mpcn.data import ITEM
from mpcn.data.corpus import Corpus

# Series are separated by |, and the patterns of one series by ;
SERIES = """
Bourne|Harry Potter|Lord of the Rings;The Hobbit|Star Wars|Star Trek|The Matrix|Terminator|Toy Story|Shrek|
Pirates of the Caribbean|Mission: Impossible|Indiana Jones;Raiders of the Lost Ark|Die Hard|Back to the Future|
Jurassic|X-Men;X2:;Wolverine|Spider-Man|Batman;The Dark Knight|Iron Man|Captain America|Avengers|^Thor|
Guardians of the Galaxy|Ant-Man|Deadpool|Hunger Games|Twilight|Transformers|Godfather|Kill Bill|^Alien|
^Rocky;^Creed|Rambo;First Blood|John Wick|Men in Black|Ocean's|Planet of the Apes|Mad Max|
Fast & Furious;Fast and the Furious;Fast Five;Furious 7;2 Fast|Ice Age|Kung Fu Panda|Train Your Dragon|
Despicable Me|Madagascar|Hangover|^Saw|^Scream|Resident Evil|Underworld|^Blade(?! Runner)|Blade Runner|
Sherlock Holmes|Expendables|^Taken|Narnia|Maze Runner|Kingsman|Conjuring|Insidious|Final Destination|
Lethal Weapon|Austin Powers|Rush Hour|American Pie|Hellboy|Incredibles|^Frozen|Jump Street|Ghostbusters|
The Mummy|Fantastic Beasts|Before Sunrise;Before Sunset;Before Midnight|Kick-Ass|Zombieland|Jumanji|Home Alone|
Bad Boys|Casino Royale;Quantum of Solace;Skyfall;Spectre;GoldenEye;Die Another Day;Goldfinger
"""


def series(corpus: Corpus) -> np.ndarray:
    """[item]: its series, or NaN, which equals nothing."""
    patterns = [re.compile(one.replace(";", "|")) for one in SERIES.replace("\n", "").split("|")]
    titles = corpus.id_indexes[ITEM].table["name"].to_pylist()
    return np.array([next((at for at, one in enumerate(patterns) if one.search(title)), np.nan) for title in titles])
