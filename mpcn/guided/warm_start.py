"""A start from which pointers can learn: embeddings made from TF-IDF, and steps that pass them on unscrambled."""

import math
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from mpcn.data.corpus import Corpus
from mpcn.data.prepare import sample
from mpcn.data.split import TRAIN
from mpcn.model.steps import CoAttention, Gate
from mpcn.ragged import Ragged
from mpcn.text.words import counts, tfidf

COUNTED_REVIEWS = 50_000
TONE_SHRINKAGE = 100  # a token seen in this many reviews is believed by half
TOPIC_SIZE = 0.3  # root mean square of an encoded review: within the gate's linear range
TONE_SIZE = 5.0
RANDOM_SHARE = 0.1  # of the random start stays, so that no two tokens begin alike
STARTING_SCALE = 5.0  # of a cosine, which alone spans too few logits for a pointer to prefer anything


@dataclass(frozen=True)
class Lexicon:
    idf: np.ndarray
    tone: np.ndarray  # how far above the mean, in standard deviations, reviews with this token rate
    counted: Ragged

    @classmethod
    def fit(cls, corpus: Corpus, vocabulary: int) -> "Lexicon":
        rows = sample(corpus.rows(TRAIN), corpus.keys, COUNTED_REVIEWS)
        tokens = corpus.tokens.take(rows)
        present = counts(tokens, vocabulary).sign()
        reviews = present.sum(0)
        share = (reviews + 1) / (len(rows) + 2)
        # Raw ratings: a residual would hold the other ratings of its user and item, and leak them into training.
        ratings = corpus.rating[rows]
        standard = (ratings - ratings.mean()) / max(ratings.std(), 1e-9)
        tone = (present.T @ standard) / (reviews + TONE_SHRINKAGE) * (1 - share)
        return cls(-np.log(share).astype(np.float32), tone.astype(np.float32), tokens)

    def embeddings(self, dim: int, seed: int) -> np.ndarray:
        """Summed over a review, they give its latent topics, and its tone in the last place."""
        from sklearn.utils.extmath import randomized_svd

        matrix = tfidf(self.counted, self.idf)
        _, _, topics = randomized_svd(matrix, min(dim - 1, *matrix.shape), n_iter=4, random_state=seed)
        start = np.zeros((len(self.idf), dim), np.float32)
        start[:, : len(topics)] = topics.T * self.idf[:, None]
        encoded = counts(self.counted, len(self.idf)) @ start / np.sqrt(np.maximum(self.counted.lengths, 1))[:, None]
        start *= TOPIC_SIZE / max(np.sqrt(np.mean(encoded**2)), 1e-9)
        start[:, -1] = self.tone * TONE_SIZE
        return start


def warm(embeddings: Tensor, start: np.ndarray) -> None:
    embeddings.data.mul_(RANDOM_SHARE).add_(torch.from_numpy(start))


def open_up(gate: Gate) -> None:
    """So that it starts by passing a review through."""
    nn.init.zeros_(gate.gate.weight)
    nn.init.eye_(gate.update.weight)
    nn.init.zeros_(gate.update.bias)


class ReviewAttention(CoAttention):
    """Step 3 with two changes, either of which may be off.

    With `cosine`, F is a residual layer scaled to length 1, so the affinity starts as the two reviews' cosine.
    With `typicality`, each review adds its mean similarity to the reviews of its own side.
    """

    def __init__(self, dim: int, cosine: bool, typicality: bool) -> None:
        self.cosine = cosine
        super().__init__(dim)
        if cosine:
            nn.init.normal_(self.layer.weight, std=0.01)
            nn.init.zeros_(self.layer.bias)
            self.log_scale = nn.Parameter(torch.tensor(math.log(STARTING_SCALE)))
        self.typicality = nn.Parameter(torch.full((2,), 0.5)) if typicality else None

    def starting_matrix(self, dim: int) -> Tensor:
        return torch.eye(dim) if self.cosine else super().starting_matrix(dim)

    def keys(self, x: Tensor) -> Tensor:
        if not self.cosine:
            return super().keys(x)
        keys = x + super().keys(x)
        return keys * torch.rsqrt((keys * keys).sum(-1, keepdim=True) + 1e-12)

    def forward(self, keys: Tensor, mask: Tensor) -> Tensor:
        scale = self.log_scale.exp() if self.cosine else 1.0
        user, item = keys.unbind(1)
        affinity = user @ (scale * self.matrix) @ item.mT
        if self.typicality is None:
            return affinity
        mean_key = keys.sum(2, keepdim=True) / mask.sum(2).clamp(min=1)[..., None, None]
        typical = (mean_key @ keys.mT).squeeze(2) * (scale * self.typicality[:, None])  # [pair, side, review]
        return affinity + typical[:, 0, :, None] + typical[:, 1, None, :]


class WordAttention(CoAttention):
    """Step 5's F as a residual layer, so that two words start as alike as their embeddings are."""

    def __init__(self, dim: int) -> None:
        super().__init__(dim)
        nn.init.eye_(self.matrix)

    def keys(self, x: Tensor) -> Tensor:
        return x + super().keys(x)
