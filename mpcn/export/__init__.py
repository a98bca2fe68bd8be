"""Explanations as files."""
