"""The seven steps in order: a batch in, a trace out."""

from dataclasses import replace
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from mpcn.config import MOST_TEMPERATURE, Config
from mpcn.model.packed import Packed
from mpcn.model.ranges import CALIBRATION
from mpcn.model.steps import Aggregate, FactorizationMachine, Gate, ReviewAttention, WordAttention, point, score_words
from mpcn.model.taste import TERMS
from mpcn.model.trace import MASKED, Batch, Trace

REPLACEABLE = ("gate", "affinity", "pool", "sample")


class Blocks(NamedTuple):
    pointed: Tensor  # [..., side, width] the pointers' vectors, aggregated
    review_sum: Tensor  # [..., side, dim]; of width 0 without that option


class Network(nn.Module):
    """To try another step, subclass this and override `gate`, `affinity`, `pool` or `sample`."""

    def __init__(self, config: Config, vocabulary: int) -> None:
        super().__init__()
        self.config = config
        dim = config.dim
        self.embeddings = nn.Parameter(torch.randn(vocabulary, dim) * 0.05)
        published = config.gate == "published"
        self.gate_layer = nn.Identity() if config.gate == "none" else Gate(dim, published, config.cosine)
        self.review_attention = ReviewAttention(dim, config.cosine, config.typicality)
        self.word_attention = WordAttention(dim, config.warm_start)
        later = range(0 if config.shared_attention else config.pointers - 1)
        self.later_reviews = nn.ModuleList(ReviewAttention(dim, config.cosine, config.typicality) for _ in later)
        self.later_words = nn.ModuleList(WordAttention(dim, config.warm_start) for _ in later)
        self.attention_dropout = nn.Dropout(config.attention_dropout)
        self.aggregate = Aggregate(config.aggregation, config.pointers, dim)
        self.dropout = nn.Dropout(config.dropout)
        self.machine = FactorizationMachine(2 * (self.aggregate.width + dim * config.review_sum), config.factors)
        # The machine works in standard deviations from the training mean, so one recipe suits any rating scale.
        self.mean = nn.Buffer(torch.zeros(()))
        self.spread = nn.Buffer(torch.ones(()))
        self.scale = nn.Buffer(torch.tensor([-torch.inf, torch.inf]))
        self.offset_weight = nn.Buffer(torch.ones(2))
        self.idf = nn.Buffer(torch.zeros(vocabulary))  # of the profiles behind likeness
        # Fitted after gradient descent. These first four are by side.
        self.likeness_spread = nn.Buffer(torch.ones(2))
        self.likeness_weight, self.carry_scale, self.carry_slope = (nn.Buffer(torch.zeros(2)) for _ in range(3))
        self.taste_weight = nn.Buffer(torch.zeros(len(TERMS)))
        self.taste_centre = nn.Buffer(torch.zeros(dim))
        self.calibration = nn.Buffer(torch.full((CALIBRATION,), torch.nan))  # of the 80% range
        # Means over training, from which contributions are measured.
        self.mean_pointed = nn.Buffer(torch.zeros(2, config.pointers, dim))
        self.mean_review_sum = nn.Buffer(torch.zeros(2, dim))

    @property
    def heads(self) -> tuple[list[Any], list[Any]]:
        """The review-level and the word-level weights: one of each, or one for every pointer."""
        return [self.review_attention, *self.later_reviews], [self.word_attention, *self.later_words]

    @property
    def replaced(self) -> list[str]:
        """The steps that a subclass has its own way of doing."""
        return [step for step in REPLACEABLE if getattr(type(self), step) is not getattr(Network, step)]

    def join(self, pointed: Tensor, review_sum: Tensor | None) -> Tensor:
        """z = [user's pointed; user's review sum; item's pointed; item's review sum]."""
        pointed = self.aggregate(pointed)
        return (pointed if review_sum is None else torch.cat([pointed, review_sum], -1)).flatten(-2)

    def split(self, z: Tensor) -> Blocks:
        """Views into z, or into anything that has a number for each of its places."""
        sides = z.unflatten(-1, (2, -1))
        return Blocks(sides[..., : self.aggregate.width], sides[..., self.aggregate.width :])

    def stars(self, z: Tensor) -> Tensor:
        return self.mean + self.spread * self.machine(z)

    def gate(self, encoded: Tensor) -> Tensor:
        """Step 2, on [review, dim]."""
        return self.gate_layer(encoded)

    def affinity(self, keys: Tensor, mask: Tensor, head: int) -> Tensor:
        """Step 3: from F of each review, [pair, side, review, dim], to [pair, user review, item review]."""
        return self.heads[0][head](keys, mask)

    def pool(self, affinity: Tensor, mask: Tensor) -> Tensor:
        """Step 4: from the affinity, 0 where padded, to [pair, side, review]. The caller masks the result."""
        real = affinity.masked_fill(~(mask[:, 0, :, None] & mask[:, 1, None, :]), MASKED)
        return torch.stack([real.max(2).values, real.max(1).values], 1)

    def sample(self, logits: Tensor, noise: Tensor, temperature: Tensor) -> Tensor:
        """Step 4: the scores of which a pointer takes the highest. All broadcast to [pair, side, pointer, review]."""
        noisy = temperature > 0
        return logits / torch.where(noisy, temperature, 1.0) + noise * noisy

    def choose(
        self, logits: Tensor, mask: Tensor, noise: Tensor, temperature: Tensor, forced: Tensor | None
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Each pointer's scores, its pick and its soft weights."""
        heat = temperature[:, None, None, None]
        # The highest temperature stands for random picks, even where a subclass's `sample` ignores the noise.
        scores = torch.where(heat < MOST_TEMPERATURE, self.sample(logits, noise, heat), noise)
        scores = scores.expand(len(mask), 2, self.config.pointers, -1)
        return scores, *point(scores, mask, self.config.tau, self.config.replacement, forced)

    def carry(self, logits: Tensor, picks: Tensor, surprise: Tensor, even: Tensor | None = None) -> Tensor:
        """[pair, side, review]: a weighted mean of the picked reviews' surprise, and of a 0 that weighs 1.

        So a review counts for more the higher its logit, and for nothing when nothing matches. With `even` shares,
        every review counts as the average one does.
        """
        weights = self.carry_scale[:, None] * (self.carry_slope[:, None] * logits).clamp(max=30).exp()
        if even is None:
            weights = weights * (picks[..., None] == torch.arange(logits.shape[2], device=picks.device)).any(2)
        else:
            weights = (weights * even).sum(2, keepdim=True) * even * picks.shape[2]
        return weights * surprise / (1 + weights.sum(2, keepdim=True))

    def forward(self, batch: Batch, embeddings: Tensor | None = None) -> Trace:
        """`embeddings` stand in for the network's own, and the batch's tokens are then rows of those."""
        config, table = self.config, self.embeddings if embeddings is None else embeddings
        reviews, (review_heads, word_heads) = Packed(batch.tokens, len(table), table.device), self.heads
        slots = reviews.tensor(batch.slots)
        mask = slots > 0

        def by_slot(rows: Tensor) -> Tensor:
            return rows.index_select(0, slots.flatten()).view(*slots.shape, -1)

        # 1. Encode, and 2. gate
        sums, lengths = reviews.sum(table), reviews.lengths.clamp(min=1)[:, None]
        encoded = sums * lengths.rsqrt() if config.cosine else sums
        gated = self.gate(encoded)

        # 3. Review co-attention
        written, real = (reviews.lengths > 0)[:, None], mask[:, 0, :, None] & mask[:, 1, None, :]
        keys = [by_slot(self.attention_dropout(head.keys(gated)) * written) for head in review_heads]
        affinities = [self.affinity(own, mask, head).masked_fill(~real, 0) for head, own in enumerate(keys)]

        # 4. Point. With no review opposite, there is nothing to match.
        opposite = mask.any(2, keepdim=True).flip(1)
        pooled = [self.pool(one, mask).where(opposite, 0).masked_fill(~mask, MASKED) for one in affinities]
        match = torch.stack(pooled, 2)
        likeness = (self.likeness_weight / self.likeness_spread)[:, None] * reviews.tensor(batch.likeness)
        logits, forced = match + likeness[:, :, None], None if batch.forced is None else reviews.tensor(batch.forced)
        noise, temperature = reviews.tensor(batch.noise), reviews.tensor(batch.temperature)
        scores, picks, soft = self.choose(logits, mask, noise, temperature, forced)

        # 5. Word co-attention. On an empty side every slot is the empty row, so the first stands in for -1.
        words = replace(reviews, rows=batch.tokens.take(slots.gather(2, picks.clamp(min=0)).cpu().numpy().ravel()))
        word_lengths = words.lengths.view(*picks.shape, 1)
        word_mask = torch.arange(max(1, words.rows.lengths.max()), device=slots.device) < word_lengths
        used, compact = words.compact()
        embedded = table.index_select(0, used)
        word_keys = self.attention_dropout(torch.stack([head.keys(embedded) for head in word_heads]))
        word_matrices = torch.stack([head.matrix for head in word_heads])
        word_logits = score_words(word_keys, word_matrices, compact, word_mask)
        attention = torch.softmax(word_logits, 3) * word_mask
        pointed = compact.sum(embedded, attention.masked_select(word_mask)).view(*picks.shape, -1)
        even = mask / mask.sum(2, keepdim=True).clamp(min=1)
        if batch.uniform:
            pointed = (even[:, :, None] @ by_slot(sums / lengths)).expand_as(pointed)
        elif soft.requires_grad and forced is None:
            # Straight-through: zero going forward, and the pointer's gradient flows through mean embeddings.
            pointed = pointed + (soft - soft.detach()) @ by_slot(sums.detach() / lengths)

        # 6. Many pointers
        shares = review_sum = None
        if config.review_sum:
            shares = even if config.cosine else mask.to(even.dtype)
            review_sum = (shares[:, :, None] @ by_slot(encoded)).squeeze(2)
        z = self.join(pointed, review_sum)

        # 7. Predict. The last three terms are not in the published model.
        offsets = self.offset_weight * reviews.tensor(batch.offsets)
        taste = self.taste_weight * reviews.tensor(batch.taste)
        carried = self.carry(logits[:, :, 0], picks, reviews.tensor(batch.surprise), even if batch.uniform else None)
        unclipped = self.stars(self.dropout(z)) + offsets.sum(1) + taste.sum(1) + carried.sum((1, 2))
        return Trace(
            slots=slots,
            mask=mask,
            encoded=encoded,
            gated=gated,
            affinities=torch.stack(affinities, 1),
            match=match,
            likeness=likeness,
            head_logits=logits,
            scores=scores,
            soft=soft,
            picks=picks,
            words=words.rows,
            word_mask=word_mask,
            word_logits=word_logits,
            attention=attention,
            used=used,
            word_keys=word_keys,
            word_matrices=word_matrices,
            pointed=pointed,
            review_shares=shares,
            z=z,
            offsets=offsets,
            taste=taste,
            carried=carried,
            unclipped=unclipped,
            rating=unclipped.clamp(*self.scale),
        )
