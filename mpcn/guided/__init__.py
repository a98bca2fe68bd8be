"""What we add to the published network. Each addition has one file, with its fit, its term and its contributions.

    warm_start  embeddings that start from TF-IDF, and steps that pass them through
    guidance    a loss that tells pointers and word attention what to look for
    offsets     how generous the user is, and how well the item is rated
    likeness    in a review's logit: how alike the two items, or the two users, are
    surprise    a picked review carries its stars
    taste       what a side's other ratings say of this particular partner
    refit       the last step, fitted again by ridge regression
    ranges      the 80% range

network.py adds their terms to the published pass, engine.py assembles its batches, and finish.py runs the fits.
"""
