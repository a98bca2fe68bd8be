"""Forms of one word, by Snowball's stemmers."""

from collections.abc import Sequence

import Stemmer


def stems(words: Sequence[str], language: str) -> list[str]:
    return Stemmer.Stemmer(language, 0).stemWords(words)


def stemmer_for(common_words: Sequence[str]) -> str:
    """Review files do not name their language. Its stemmer is the one that finds most forms of the same words."""
    return min(Stemmer.algorithms(), key=lambda language: len(set(stems(common_words, language))))
