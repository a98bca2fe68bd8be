"""The truth behind a generated corpus. It is for scoring: training never reads it."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Planted:
    interests: dict[str, list[str]]  # user -> the aspects that they care about
    qualities: dict[str, dict[str, float]]  # item -> aspect -> stars above or below par
    words: list[str]  # aspect and opinion words, lower case

    def aspects(self, user: str, item: str) -> list[str]:
        """What decides this pair's rating. A pair with a review has exactly one such aspect, the review's topic."""
        return [aspect for aspect in self.interests.get(user, []) if aspect in self.qualities.get(item, {})]
