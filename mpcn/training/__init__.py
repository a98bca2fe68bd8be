"""Fitting a model to a corpus, and changing its reviews afterwards."""
