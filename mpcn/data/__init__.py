"""Reviews as the model sees them: split, tokenized and indexed."""

USER = 0
ITEM = 1
SIDES = ("user", "item")
