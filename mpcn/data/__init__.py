"""Reviews as the model sees them: split, tokenized and indexed."""

USER, ITEM = 0, 1
SIDES = ("user", "item")
