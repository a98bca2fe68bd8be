"""MPCN the plain way, equation by equation, on a network's own weights: the reference for the packed one."""

from types import SimpleNamespace

import numpy as np
import torch
from torch import einsum, relu, sigmoid, tanh

from mpcn.model.trace import MASKED


def masked_softmax(scores, mask):
    return torch.softmax(scores.masked_fill(~mask, MASKED), -1) * mask


def dense_forward(network, batch, surrogate=False):
    """Axes: b pair, s side, r/i/j review, p pointer, k/l token, d/e dim.

    The pointer's gradient goes word by word, as published, or with `surrogate` through mean embeddings.
    """
    config = network.config
    table = torch.from_numpy(batch.tokens.head(np.arange(len(batch.tokens)), config.max_tokens))
    ids = table[torch.from_numpy(batch.slots)]
    is_token = ids >= 0
    mask = is_token.any(3)
    e = torch.nn.functional.embedding(ids.clamp(min=0), network.embeddings) * is_token[..., None]
    n = is_token.sum(3, keepdim=True).clamp(min=1)

    # 1. Encode
    sums = e.sum(3)
    x = sums / n.sqrt() if config.cosine else sums

    # 2. Gate
    a, gate = x, network.gate_layer
    if config.gate == "published":
        a = sigmoid(x @ gate.gate.weight.T) + gate.gate_bias * tanh(x @ gate.update.weight.T + gate.update.bias)
    if config.gate == "usual":
        a = sigmoid(x @ gate.gate.weight.T + gate.gate_bias) * tanh(x @ gate.update.weight.T + gate.update.bias)

    # 3. Review co-attention
    review_heads, word_heads = network.review_heads, network.word_heads
    real = mask[:, 0, :, None] & mask[:, 1, None, :]
    affinities = []
    for reviews in review_heads:
        f = relu(reviews.layer(a))
        if config.cosine:
            f = (a + f) / ((a + f).square().sum(3, keepdim=True) + 1e-12).sqrt()
        f = network.attention_dropout(f)
        s = einsum("bid,de,bje->bij", f[:, 0], reviews.matrix, f[:, 1])
        if config.typicality:
            t = einsum("bsid,bsjd,bsj->bsi", f, f, mask.float()) / mask.sum(2, keepdim=True).clamp(min=1)
            s = s + reviews.typicality[0] * t[:, 0, :, None] + reviews.typicality[1] * t[:, 1, None, :]
        affinities.append((s * reviews.log_scale.exp() if config.cosine else s) * real)

    # 4. Point
    head_logits = []
    for s in affinities:
        best = s.masked_fill(~real, MASKED)
        logits = torch.stack([best.max(2).values, best.max(1).values], 1)
        logits = torch.where(real.any(2).any(1)[:, None, None], logits, 0.0)
        likeness = torch.from_numpy(batch.likeness) / network.likeness_term.spread[:, None]
        head_logits.append((logits + network.likeness_term.weight[:, None] * likeness).masked_fill(~mask, MASKED))
    temperature = torch.from_numpy(batch.temperature)[:, None, None]
    free, scores, soft, hard = mask, [], [], []
    for p in range(config.pointers):
        logits, g = head_logits[0 if config.shared_attention else p], torch.from_numpy(batch.noise[:, :, p])
        scores.append(torch.where(temperature > 0, logits / (temperature + (temperature == 0)) + g, logits))
        soft.append(masked_softmax(scores[p] / config.tau, free))
        hard.append(torch.eye(mask.shape[2])[scores[p].masked_fill(~free, MASKED).argmax(2)] * mask)
        if not config.replacement:
            free = free & (hard[p] == 0)
            free = torch.where(free.any(2, keepdim=True), free, mask)
    scores, soft, hard = (torch.stack(one, 2) for one in (scores, soft, hard))
    picked = einsum("bspr,bsrld->bspld", hard if surrogate else hard + (soft - soft.detach()), e)
    is_word = einsum("bspr,bsrl->bspl", hard, is_token.float()) > 0

    # 5. Word co-attention
    w = []
    for words, own, real_words in zip(
        word_heads, *(one.chunk(len(word_heads), 2) for one in (picked, is_word)), strict=True
    ):
        fw = network.attention_dropout(relu(words.layer(own)) + own * config.warm_start) * real_words[..., None]
        w.append(einsum("bpkd,de,bple->bpkl", fw[:, 0], words.matrix, fw[:, 1]))
    w = torch.cat(w, 1)
    lengths = is_word.sum(3, keepdim=True).clamp(min=1)
    word_logits = torch.stack([w.sum(3) / lengths[:, 1], w.sum(2) / lengths[:, 0]], 1).masked_fill(~is_word, MASKED)
    attention = masked_softmax(word_logits, is_word)
    pointed = einsum("bspl,bspld->bspd", attention, picked)
    if surrogate:
        pointed = pointed + einsum("bspr,bsrd->bspd", soft - soft.detach(), (sums / n).detach())

    # 6. Many pointers
    sides = pointed.sum(2) if config.aggregation == "sum" else pointed.flatten(2)
    if config.aggregation == "neural":
        sides = relu(network.aggregate.layer(sides))
    if config.review_sum:
        review_sum = x.sum(2) / (mask.sum(2, keepdim=True).clamp(min=1) if config.cosine else 1)
        sides = torch.cat([sides, review_sum], 2)
    z = sides.flatten(1)

    # 7. Predict
    machine, kept = network.machine, network.dropout(z)
    pairs = einsum("bi,ij,bj->b", kept, (machine.factors @ machine.factors.T).triu(1), kept)
    offsets = network.offset_term.weight * torch.from_numpy(batch.offsets)
    unclipped = network.mean + network.spread * (machine.intercept + kept @ machine.linear + pairs) + offsets.sum(1)
    unclipped = unclipped + torch.from_numpy(batch.taste) @ network.taste_term.weight
    g = (
        network.surprise_term.scale[:, None]
        * (network.surprise_term.slope[:, None] * head_logits[0]).exp()
        * hard.amax(2)
    )
    unclipped = unclipped + ((g * torch.from_numpy(batch.surprise)).sum(2) / (1 + g.sum(2))).sum(1)

    picks = torch.where(mask.any(2, keepdim=True), hard.argmax(3), -1)
    return SimpleNamespace(
        mask=mask, encoded=x, gated=a, affinities=torch.stack(affinities, 1),
        head_logits=torch.stack(head_logits, 2), scores=scores, soft=soft, picks=picks,
        words=batch.tokens.take(np.take_along_axis(batch.slots, picks.numpy(), 2).ravel()),
        word_mask=is_word, word_affinity=w, word_logits=word_logits, attention=attention, pointed=pointed,
        z=z, offsets=offsets, unclipped=unclipped,
        rating=unclipped.clamp(*network.scale),
    )  # fmt: skip
