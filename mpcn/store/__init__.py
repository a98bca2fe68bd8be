"""What is on disk: the model folder, its migrations, safe writes, the list of models and public data."""
