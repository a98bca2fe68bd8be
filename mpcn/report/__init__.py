"""Whether a model is any good, and whether its explanations can be trusted."""
