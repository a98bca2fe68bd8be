"""Change the reviews of a trained model, without training: adding and removing both end in rebuild."""
