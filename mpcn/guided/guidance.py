"""Targets for pointers and word attention, from the review that the user really wrote. It is never an input."""

import numpy as np
import torch
from scipy.sparse import vstack
from torch import Tensor

from mpcn.config import Config
from mpcn.data.evidence import EvidenceIndex
from mpcn.data.split import TRAIN
from mpcn.guided.warm_start import Lexicon
from mpcn.model.trace import Steps
from mpcn.ragged import chunks, row_dots
from mpcn.text.words import tfidf

SHARPNESS = 4  # a review twice as similar gets 16 times the share of the target


def _shares(weights: Tensor) -> Tensor:
    return weights / weights.sum(-1, keepdim=True).clamp(min=1e-30)


def _cross_entropy(logits: Tensor, weights: Tensor) -> Tensor:
    """The mean over rows. A row with no weight adds nothing."""
    return -(_shares(weights) * torch.log_softmax(logits, -1)).sum(-1).mean()


class Guidance:
    def __init__(self, index: EvidenceIndex, config: Config, lexicon: Lexicon) -> None:
        corpus = index.corpus
        self.config = config
        self.telling = lexicon.tone**2  # [token]
        rows = np.arange(len(corpus))
        self.tfidf = vstack([tfidf(corpus.tokens.take(rows[chunk]), lexicon.idf) for chunk in chunks(len(rows))], "csr")
        # [review, side, place]: each training review's cosine with each review of its pair's evidence.
        self.similarity = np.zeros((len(corpus), 2, config.max_reviews), np.float16)
        train = corpus.rows(TRAIN)
        for chunk in chunks(len(train)):
            reviews = train[chunk]
            self.similarity[reviews] = self._cosines(reviews, index.evidence(corpus.pairs[reviews]))

    def _cosines(self, reviews: np.ndarray, evidence: np.ndarray) -> np.ndarray:
        real = evidence >= 0
        cosines = np.zeros(evidence.shape, np.float32)
        cosines[real] = row_dots(self.tfidf[evidence[real]], np.nonzero(real)[0], self.tfidf[reviews])
        return cosines

    def _pointer_loss(self, reviews: np.ndarray, steps: Steps) -> Tensor:
        """Point at the evidence that is most like what this user wrote about this item."""
        targets = torch.from_numpy(self.similarity[reviews]).to(steps.head_logits) ** SHARPNESS
        return _cross_entropy(steps.head_logits, targets[:, :, None])

    def _word_loss(self, reviews: np.ndarray, steps: Steps) -> Tensor:
        """Attend half to words that carry a tone, and half to words that this user went on to use."""
        tokens = steps.words.values
        mask = steps.word_mask.cpu().numpy()
        pair_of_token = np.repeat(np.arange(len(reviews)), steps.words.lengths.reshape(len(reviews), -1).sum(1))
        toned, used = halves = np.zeros((2, *mask.shape), np.float32)
        toned[mask] = self.telling[tokens]
        used[mask] = self.tfidf[reviews].toarray().take(pair_of_token * self.tfidf.shape[1] + tokens) ** 2
        return _cross_entropy(steps.word_logits, _shares(torch.from_numpy(halves).to(steps.attention)).sum(0))

    def loss(self, reviews: np.ndarray, steps: Steps) -> Tensor:
        of_pointers = self.config.guidance * self._pointer_loss(reviews, steps)
        return of_pointers + self.config.word_guidance * self._word_loss(reviews, steps)
