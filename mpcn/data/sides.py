"""The two parties to a review."""

USER, ITEM = 0, 1
SIDES = ("user", "item")
