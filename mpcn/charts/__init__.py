"""Numbers in, figures out. The app and the exports draw the same figures."""
