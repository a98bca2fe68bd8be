"""What plain counting says about each token, from the training reviews alone."""

from dataclasses import dataclass

import numpy as np

from mpcn.data.corpus import Corpus
from mpcn.data.prepare import sample
from mpcn.data.split import TRAIN
from mpcn.ragged import Ragged
from mpcn.text.tfidf import counts, tfidf

COUNTED_REVIEWS = 50_000
TONE_SHRINKAGE = 100  # a token seen in this many reviews is believed by half
TOPIC_SIZE = 0.3  # root mean square of an encoded review: within the gate's linear range
TONE_SIZE = 5.0


@dataclass(frozen=True)
class Lexicon:
    idf: np.ndarray
    tone: np.ndarray  # how far above the mean, in standard deviations, reviews with this token rate
    counted: Ragged

    @classmethod
    def fit(cls, corpus: Corpus, vocabulary: int) -> "Lexicon":
        rows = sample(corpus.rows(TRAIN), corpus.keys, COUNTED_REVIEWS)
        tokens, ratings = corpus.tokens.take(rows), corpus.rating[rows]
        present = counts(tokens, vocabulary).sign()
        reviews = present.sum(0)
        share = (reviews + 1) / (len(rows) + 2)
        # Raw ratings: a residual would hold the other ratings of its user and item, and leak them into training.
        standard = (ratings - ratings.mean()) / max(ratings.std(), 1e-9)
        tone = (present.T @ standard) / (reviews + TONE_SHRINKAGE) * (1 - share)
        return cls(-np.log(share).astype(np.float32), tone.astype(np.float32), tokens)

    def embeddings(self, dim: int, seed: int) -> np.ndarray:
        """Starting embeddings: summed over a review they give its latent topics, and its tone in the last place."""
        from sklearn.utils.extmath import randomized_svd

        matrix = tfidf(self.counted, self.idf)
        _, _, topics = randomized_svd(matrix, min(dim - 1, *matrix.shape), n_iter=4, random_state=seed)
        start = np.zeros((len(self.idf), dim), np.float32)
        start[:, : len(topics)] = topics.T * self.idf[:, None]
        sums = counts(self.counted, len(self.idf)) @ start / np.sqrt(np.maximum(self.counted.lengths, 1))[:, None]
        start *= TOPIC_SIZE / max(np.sqrt(np.mean(sums**2)), 1e-9)
        start[:, -1] = self.tone * TONE_SIZE
        return start
