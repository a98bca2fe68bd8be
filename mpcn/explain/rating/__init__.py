"""The first output: the rating that the published network predicts."""
