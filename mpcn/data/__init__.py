"""Reviews as the model sees them: split, tokenized and indexed."""
