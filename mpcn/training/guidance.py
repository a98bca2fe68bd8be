"""Targets for pointers and word attention, from the review that the user really wrote. Never an input."""

import numpy as np
import torch
from scipy.sparse import vstack
from torch import Tensor

from mpcn.data.split import TRAIN
from mpcn.model.engine import Engine, chunks
from mpcn.model.trace import Trace
from mpcn.text.tfidf import tfidf
from mpcn.training.lexicon import Lexicon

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
        everything = np.arange(len(corpus))
        self.tfidf = vstack(
            [tfidf(corpus.tokens.take(everything[part]), lexicon.idf) for part in chunks(len(corpus))], "csr"
        )
        self.similarity = np.zeros((len(corpus), 2, engine.config.max_reviews), np.float16)
        train = corpus.rows(TRAIN)
        for chunk in chunks(len(train)):
            self.similarity[train[chunk]] = self._cosines(
                train[chunk], engine.index.evidence(corpus.pairs[train[chunk]])
            )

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

    def _pointer_loss(self, reviews: np.ndarray, trace: Trace) -> Tensor:
        """Point at the evidence most like what this user wrote about this item."""
        targets = torch.from_numpy(self.similarity[reviews]).to(trace.head_logits) ** SHARPNESS
        return _cross_entropy(trace.head_logits, targets[:, :, None])

    def _word_loss(self, reviews: np.ndarray, trace: Trace) -> Tensor:
        """Attend half to words that carry a tone, and half to words that this user went on to use."""
        tokens = trace.words.values
        owners = np.repeat(np.arange(len(reviews)), trace.words.lengths.reshape(len(reviews), -1).sum(1))
        halves = np.zeros((2, *trace.word_mask.shape), np.float32)
        mask = trace.word_mask.cpu().numpy()
        halves[0][mask], halves[1][mask] = self.telling[tokens], self._weights(reviews, owners, tokens) ** 2
        return _cross_entropy(trace.word_logits, _shares(torch.from_numpy(halves).to(trace.attention)).sum(0))

    def loss(self, reviews: np.ndarray, trace: Trace) -> Tensor:
        pointers, words = self._pointer_loss(reviews, trace), self._word_loss(reviews, trace)
        return self.config.guidance * pointers + self.config.word_guidance * words
