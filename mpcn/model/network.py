"""The Multi-Pointer Co-Attention Network of Tay, Luu and Hui (KDD 2018).

This is the `paper` recipe. The default recipe runs the same pass, and guided/network.py holds what it changes.
A *head* is one set of co-attention weights: all pointers share one, unless each is given its own.
"""

from dataclasses import replace
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from mpcn.config import MOST_TEMPERATURE, Config
from mpcn.model.reviews import Reviews
from mpcn.model.steps import (
    Aggregate,
    CoAttention,
    FactorizationMachine,
    Gate,
    cells_of,
    hard_picks,
    mean_word_affinity,
    soft_picks,
)
from mpcn.model.trace import MASKED, Inputs, Pointers, Reading, Steps


class Blocks(NamedTuple):
    pointed: Tensor  # [..., side, width] the pointers' vectors, aggregated
    review_sum: Tensor  # [..., side, dim]; of width 0 without that option


class MPCN(nn.Module):
    def forward(self, inputs: Any, embeddings: Tensor | None = None) -> Steps:
        """`embeddings` stand in for the network's own, and the tokens of the `Inputs` are then rows of those."""
        reviews = Reviews(inputs, self.embeddings if embeddings is None else embeddings)

        # 1. Encode.     x = sum over k of e[k]                                     [review, dim]
        encoded = self.encode_reviews(reviews)

        # 2. Gate.       a = sigmoid(Wg x) + bg * tanh(Wu x + bu)                   [review, dim]
        gated = self.gate(encoded)

        # 3. Co-attend.  s[i,j] = F(a[i])^T M F(b[j])                               [pair, head, user i, item j]
        affinities = self.match_reviews(gated, reviews)

        # 4. Point.      pick = argmax over i of (max over j of s[i,j]) / T + g[i]  [pair, side, pointer]
        #                Each pointer has its own Gumbel noise g. The paper's T is 1, and tau shapes only the gradient.
        pointers = self.point_at_reviews(affinities, reviews, inputs)

        # 5. Read.       w[k,l] = F(e[k])^T Mw F(e[l])
        #                r = sum over k of softmax(mean over l of w[k,l]) e[k]      [pair, side, pointer, dim]
        reading = self.read_picks(pointers, reviews, inputs)

        # 6. Join.       z = [the user's r of every pointer; the item's]            [pair, feature]
        z = self.join(reading.pointed, self.sum_of_all(encoded, reviews))

        # 7. Predict.    w0 + w.z + sum over i<j of <v[i],v[j]> z[i] z[j]           [pair]
        stars = self.stars(self.dropout(z))  # not yet clipped: guided/network.py adds its terms first

        given = {"slots": reviews.slots, "mask": reviews.mask, **vars(pointers), **vars(reading)}
        return Steps(encoded=encoded, gated=gated, affinities=affinities, z=z, stars=stars, **given)

    def __init__(self, config: Config, vocabulary: int) -> None:
        super().__init__()
        self.config = config
        dim = config.dim
        later_heads = range(0 if config.shared_attention else config.pointers - 1)
        self.embeddings = nn.Parameter(torch.randn(vocabulary, dim) * 0.05)
        self.gate_layer = nn.Identity() if config.gate == "none" else Gate(dim, config.gate == "published")
        self.review_attention = self.new_review_attention()
        self.word_attention = self.new_word_attention()
        self.later_reviews = nn.ModuleList(self.new_review_attention() for _ in later_heads)
        self.later_words = nn.ModuleList(self.new_word_attention() for _ in later_heads)
        self.attention_dropout = nn.Dropout(config.attention_dropout)
        self.aggregate = Aggregate(config.aggregation, config.pointers, dim)
        self.dropout = nn.Dropout(config.dropout)
        side_width = self.aggregate.width + (dim if config.review_sum else 0)
        self.machine = FactorizationMachine(2 * side_width, config.factors)
        # The machine works in standard deviations from the training mean, so one recipe suits any rating scale.
        # The trainer sets both, so w0 in effect starts at that mean.
        self.mean = nn.Buffer(torch.zeros(()))
        self.spread = nn.Buffer(torch.ones(()))

    def new_review_attention(self) -> CoAttention:
        return CoAttention(self.config.dim)

    def new_word_attention(self) -> CoAttention:
        return CoAttention(self.config.dim)

    @property
    def review_heads(self) -> list[Any]:
        return [self.review_attention, *self.later_reviews]

    @property
    def word_heads(self) -> list[Any]:
        return [self.word_attention, *self.later_words]

    # 1. Encode

    def encode_reviews(self, reviews: Reviews) -> Tensor:
        return reviews.sums  # of each review's token embeddings

    # 2. Gate

    def gate(self, encoded: Tensor) -> Tensor:
        """On [review, dim]."""
        return self.gate_layer(encoded)

    # 3. Co-attend

    def match_reviews(self, gated: Tensor, reviews: Reviews) -> Tensor:
        """It is 0 where either review is padding."""
        affinities = []
        for head, layer in enumerate(self.review_heads):
            keys = self.attention_dropout(layer.keys(gated)) * reviews.has_text
            affinity = self.affinity(reviews.by_slot(keys), reviews.mask, head)
            affinities.append(affinity.masked_fill(~cells_of(reviews.mask), 0))
        return torch.stack(affinities, 1)

    def affinity(self, keys: Tensor, mask: Tensor, head: int) -> Tensor:
        """From F of each review, [pair, side, review, dim], to [pair, user review, item review].

        The published form has no use for `mask`, but a form that averages over a side does.
        """
        return self.review_heads[head](keys, mask)

    # 4. Point

    def point_at_reviews(self, affinities: Tensor, reviews: Reviews, inputs: Inputs) -> Pointers:
        mask = reviews.mask
        has_opposite = mask.any(2, keepdim=True).flip(1)  # without a review opposite, there is nothing to match
        pooled = [self.pool(affinity, mask).where(has_opposite, 0) for affinity in affinities.unbind(1)]
        match = torch.stack(pooled, 2).masked_fill(~mask[:, :, None], MASKED)
        prior = self.logit_prior(reviews, inputs)
        logits = match + prior[:, :, None]

        scores = self.noisy_scores(logits, reviews.tensor(inputs.noise), reviews.tensor(inputs.temperature))
        forced = None if inputs.forced is None else reviews.tensor(inputs.forced)
        picks, open_to = hard_picks(scores, mask, self.config.replacement, forced)
        soft = soft_picks(scores, open_to, self.config.tau)
        return Pointers(match=match, prior=prior, head_logits=logits, scores=scores, soft=soft, picks=picks)

    def pool(self, affinity: Tensor, mask: Tensor) -> Tensor:
        """From the affinity, 0 where padded, to [pair, side, review]. The caller masks the result."""
        real = affinity.masked_fill(~cells_of(mask), MASKED)
        return torch.stack([real.max(2).values, real.max(1).values], 1)

    def logit_prior(self, reviews: Reviews, inputs: Any) -> Tensor:
        """[pair, side, review]: what is added to each logit. The paper adds nothing."""
        return torch.zeros_like(reviews.mask, dtype=reviews.embeddings.dtype)

    def noisy_scores(self, logits: Tensor, noise: Tensor, temperature: Tensor) -> Tensor:
        """[pair, side, pointer, review]."""
        temperature = temperature[:, None, None, None]
        # The highest temperature stands for random picks, even where a subclass's `sample` ignores the noise.
        return torch.where(temperature < MOST_TEMPERATURE, self.sample(logits, noise, temperature), noise)

    def sample(self, logits: Tensor, noise: Tensor, temperature: Tensor) -> Tensor:
        """The scores of which a pointer takes the highest. All broadcast to [pair, side, pointer, review]."""
        noisy = temperature > 0
        return logits / torch.where(noisy, temperature, 1.0) + noise * noisy

    # 5. Read

    def read_picks(self, pointers: Pointers, reviews: Reviews, inputs: Inputs) -> Reading:
        reading = self.attend_to_words(pointers.picks, reviews)
        if inputs.uniform:
            even = reviews.mask / reviews.mask.sum(2, keepdim=True).clamp(min=1)
            mean_of_all = even[:, :, None] @ reviews.by_slot(reviews.sums / reviews.lengths)
            return replace(reading, pointed=mean_of_all.expand_as(reading.pointed))
        if pointers.soft.requires_grad and inputs.forced is None:
            return replace(reading, pointed=reading.pointed + self.straight_through(pointers.soft, reviews))
        return reading

    def straight_through(self, soft: Tensor, reviews: Reviews) -> Tensor:
        """The backward half of step 4: a zero that gives the soft picks a gradient.

        That gradient needs a vector for each review that was not read. Its mean embedding stands in, which is
        what even attention would give. This is an approximation, and it saves reading every review's words.
        """
        means = reviews.by_slot(reviews.sums.detach() / reviews.lengths)
        return (soft - soft.detach()) @ means

    def attend_to_words(self, picks: Tensor, reviews: Reviews) -> Reading:
        picked = reviews.picked(picks)
        places = torch.arange(max(1, picked.rows.lengths.max()), device=picks.device)
        mask = places < picked.lengths.view(*picks.shape, 1)
        used, words = picked.compact()  # so that F is worked out once for each distinct token
        embedded = reviews.embeddings.index_select(0, used)

        keys = self.attention_dropout(torch.stack([head.keys(embedded) for head in self.word_heads]))
        matrices = torch.stack([head.matrix for head in self.word_heads])
        logits = mean_word_affinity(keys, matrices, words, mask)
        attention = torch.softmax(logits, 3) * mask
        pointed = words.sum(embedded, attention.masked_select(mask)).view(*picks.shape, -1)
        return Reading(
            words=picked.rows,
            word_mask=mask,
            word_logits=logits,
            attention=attention,
            used=used,
            word_keys=keys,
            word_matrices=matrices,
            pointed=pointed,
        )

    # 6. Join

    def sum_of_all(self, encoded: Tensor, reviews: Reviews) -> Tensor | None:
        """[pair, side, dim]. It is not in the paper, but its authors' code adds it to each side."""
        if not self.config.review_sum:
            return None
        return (self.review_shares(reviews.mask)[:, :, None] @ reviews.by_slot(encoded)).squeeze(2)

    def review_shares(self, mask: Tensor) -> Tensor:
        """[pair, side, review]: each review's weight in that sum."""
        return mask.float()

    def join(self, pointed: Tensor, review_sum: Tensor | None) -> Tensor:
        """z = [user's pointed; user's review sum; item's pointed; item's review sum]."""
        sides = self.aggregate(pointed)
        if review_sum is not None:
            sides = torch.cat([sides, review_sum], -1)
        return sides.flatten(-2)

    def split(self, z: Tensor) -> Blocks:
        """The reverse: views into z, or into anything that has a number for each of its places."""
        sides = z.unflatten(-1, (2, -1))
        return Blocks(sides[..., : self.aggregate.width], sides[..., self.aggregate.width :])

    # 7. Predict

    def stars(self, z: Tensor) -> Tensor:
        return self.mean + self.spread * self.machine(z)
