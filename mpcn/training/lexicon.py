"""What plain counting says about each token, from the training reviews alone."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from mpcn.data.corpus import Corpus
from mpcn.data.prepare import sample
from mpcn.data.ragged import Ragged
from mpcn.data.split import TRAIN

COUNTED_REVIEWS = 50_000
TONE_SHRINKAGE = 100  # a token seen in this many reviews is believed by half
TOPIC_SIZE = 0.3  # root mean square of an encoded review: within the gate's linear range
TONE_SIZE = 5.0


def _counts(tokens: Ragged, vocabulary: int) -> csr_array:
    entries = np.ones(len(tokens.values), np.float32), tokens.values.astype(np.int32), tokens.starts.astype(np.int32)
    counts = csr_array(entries, shape=(len(tokens), vocabulary))
    counts.sum_duplicates()
    return counts


@dataclass(frozen=True)
class Lexicon:
    idf: np.ndarray
    tone: np.ndarray  # how far above the mean, in standard deviations, reviews with this token rate
    counted: Ragged

    @classmethod
    def fit(cls, corpus: Corpus, vocabulary: int) -> "Lexicon":
        rows = sample(corpus.rows(TRAIN), corpus.keys, COUNTED_REVIEWS)
        tokens, ratings = corpus.tokens.take(rows), corpus.rating[rows]
        present = _counts(tokens, vocabulary).sign()
        reviews = present.sum(0)
        share = (reviews + 1) / (len(rows) + 2)
        # Raw ratings: a residual would hold the other ratings of its user and item, and leak them into training.
        standard = (ratings - ratings.mean()) / max(ratings.std(), 1e-9)
        tone = (present.T @ standard) / (reviews + TONE_SHRINKAGE) * (1 - share)
        return cls(-np.log(share).astype(np.float32), tone.astype(np.float32), tokens)

    def tfidf(self, tokens: Ragged) -> csr_array:
        """[review, token] sublinear TF-IDF, each row of length 1."""
        matrix = _counts(tokens, len(self.idf))
        matrix.data = (1 + np.log(matrix.data)) * self.idf[matrix.indices]
        matrix.data /= np.repeat(np.sqrt(matrix.power(2).sum(1)), np.diff(matrix.indptr))
        return matrix

    def embeddings(self, dim: int, seed: int) -> np.ndarray:
        """Starting embeddings: summed over a review they give its latent topics, and its tone in the last place."""
        from sklearn.utils.extmath import randomized_svd

        matrix = self.tfidf(self.counted)
        _, _, topics = randomized_svd(matrix, min(dim - 1, *matrix.shape), n_iter=4, random_state=seed)
        start = np.zeros((len(self.idf), dim), np.float32)
        start[:, : len(topics)] = topics.T * self.idf[:, None]
        sums = _counts(self.counted, len(self.idf)) @ start / np.sqrt(np.maximum(self.counted.lengths, 1))[:, None]
        start *= TOPIC_SIZE / max(np.sqrt(np.mean(sums**2)), 1e-9)
        start[:, -1] = self.tone * TONE_SIZE
        return start
