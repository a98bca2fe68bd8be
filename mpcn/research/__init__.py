"""Many pairs or many models at once, as tables."""
