"""Targets for pointers and word attention, from the review that the user really wrote. Never an input."""

from dataclasses import dataclass

import numpy as np
import torch
from scipy.sparse import vstack
from torch import Tensor

from mpcn.data.corpus import Corpus
from mpcn.data.prepare import sample
from mpcn.data.split import TRAIN
from mpcn.model.engine import Engine, chunks
from mpcn.model.trace import Trace
from mpcn.ragged import Ragged
from mpcn.text.words import counts, tfidf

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


SHARPNESS = 4  # a review twice as similar gets 16 times the share of the target


def _shares(weights: Tensor) -> Tensor:
    return weights / weights.sum(-1, keepdim=True).clamp(min=1e-30)


def _cross_entropy(logits: Tensor, weights: Tensor) -> Tensor:
    """The mean over rows. A row with no weight adds nothing."""
    return -(_shares(weights) * torch.log_softmax(logits, -1)).sum(-1).mean()


class Guidance:
    def __init__(self, engine: Engine, lexicon: Lexicon) -> None:
        corpus = engine.corpus
        self.config, self.telling = engine.config, lexicon.tone**2
        rows, train = np.arange(len(corpus)), corpus.rows(TRAIN)
        self.tfidf = vstack([tfidf(corpus.tokens.take(rows[chunk]), lexicon.idf) for chunk in chunks(len(rows))], "csr")
        self.similarity = np.zeros((len(corpus), 2, engine.config.max_reviews), np.float16)
        for reviews in (train[chunk] for chunk in chunks(len(train))):
            self.similarity[reviews] = self._cosines(reviews, engine.index.evidence(corpus.pairs[reviews]))

    def _cosines(self, reviews: np.ndarray, evidence: np.ndarray) -> np.ndarray:
        real = evidence >= 0
        others = self.tfidf[evidence[real]]
        owners = np.repeat(np.nonzero(real)[0], np.diff(others.indptr))
        others.data *= self._weights(reviews, owners, others.indices)
        cosines = np.zeros(evidence.shape, np.float32)
        cosines[real] = others.sum(1)
        return cosines

    def _weights(self, reviews: np.ndarray, owners: np.ndarray, tokens: np.ndarray) -> np.ndarray:
        """The TF-IDF of each token in its owner's review."""
        return self.tfidf[reviews].toarray().take(owners * self.tfidf.shape[1] + tokens)

    def loss(self, reviews: np.ndarray, trace: Trace) -> Tensor:
        # Point at the evidence most like what this user wrote about this item.
        targets = torch.from_numpy(self.similarity[reviews]).to(trace.head_logits) ** SHARPNESS
        pointers = _cross_entropy(trace.head_logits, targets[:, :, None])
        # Attend half to words that carry a tone, and half to words that this user went on to use.
        tokens, mask = trace.words.values, trace.word_mask.cpu().numpy()
        owners = np.repeat(np.arange(len(reviews)), trace.words.lengths.reshape(len(reviews), -1).sum(1))
        halves = np.zeros((2, *mask.shape), np.float32)
        halves[0][mask], halves[1][mask] = self.telling[tokens], self._weights(reviews, owners, tokens) ** 2
        words = _cross_entropy(trace.word_logits, _shares(torch.from_numpy(halves).to(trace.attention)).sum(0))
        return self.config.guidance * pointers + self.config.word_guidance * words
