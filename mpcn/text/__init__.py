"""Words, stems, sentences and TF-IDF, for any language. Nothing here knows of reviews or models."""
