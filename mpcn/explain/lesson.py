"""The network's steps, each with a sentence, its formula and the values that its picture shows."""

from dataclasses import replace
from typing import Any

from torch import Tensor

from mpcn.data import SIDES
from mpcn.explain.output import Output, draws_step
from mpcn.explain.parts import Step
from mpcn.model.trace import Trace

SHOWN_TOKENS = 8
_GATES = {"published": "a = σ(Wg x) + bg ⊙ tanh(Wu x + bu)", "usual": "a = σ(Wg x + bg) ⊙ tanh(Wu x + bu)"}
_GATED = "A learned gate turns each of those numbers up or down."
CARRIED = " So is each picked review's surprise u, its stars less what the offsets expected, weighted by its logit."
_REPLACEABLE = {"gate": "Gate", "affinity": "Co-attention", "pool": "Co-attention", "sample": "Gumbel draw"}
_AGGREGATIONS = {"sum": "added up", "concat": "laid end to end", "neural": "passed through one layer together"}


def _reading(rating: Output, trace: Trace, pointer: int) -> list[Step]:
    """On the user's pointed review, or on the item's if the user has none."""
    config, engine = rating.config, rating.scenario.engine
    side = int(rating.picks[0, pointer] < 0)
    tokens, row = trace.pointed_tokens(0, side, pointer), trace.slots[0, side, rating.picks[side, pointer]]
    vectors = engine.network.embeddings.detach()[tokens].numpy() / (max(len(tokens), 1) ** 0.5 if config.cosine else 1)
    summed: list[tuple[str, Any]] = list(zip(engine.tokenizer.pieces(tokens[:SHOWN_TOKENS]), vectors, strict=False))
    summed += [(f"{len(tokens) - SHOWN_TOKENS} more", vectors[SHOWN_TOKENS:].sum(0))] * (len(tokens) > SHOWN_TOKENS)
    encoded = "Their sum, x", trace.encoded[row].numpy()
    gate = _GATED if config.gate in _GATES else "This model has no gate."
    gated = [("Before, x", encoded[1]), ("After, a", trace.gated[row].numpy())]
    picked = [trace.slots[0, at, pick] if pick >= 0 else None for at, pick in enumerate(rating.picks[:, pointer])]

    def of_picks(table: Tensor) -> list[Any]:
        return [[] if slot is None else table[slot].numpy() for slot in picked]

    return [
        Step(
            "Tokens",
            f"Each token is a vector of {config.dim} learned numbers, and a review is the sum of these vectors. "
            f"This is the {SIDES[side]}'s pointed review.",
            "x = Σₖ eₖ" + " / √n" * config.cosine,
            "vectors",
            [*summed, encoded],
            of_picks(trace.encoded),
        ),
        Step("Gate", gate, _GATES.get(config.gate, "a = x"), "vectors", gated, of_picks(trace.gated)),
    ]


def steps(rating: Output, trace: Trace, pointer: int) -> list[Step]:
    config = rating.config
    match = "F(aᵢ)ᵀ M F(bⱼ)" + " + tᵢ + tⱼ" * config.typicality
    read = [
        (f"{name.title()}, pointer {at + 1}", one)
        for side, name in enumerate(SIDES)
        for at, one in enumerate(trace.pointed[0, side].numpy())
    ]
    engine, network = rating.scenario.engine, rating.scenario.engine.network
    carries = bool(network.carry_scale.any())
    found = [
        *_reading(rating, trace, pointer),
        Step(
            "Co-attention",
            "Every review a by the user is scored against every review b of the item, through a small network F and a "
            "learned matrix M. A review's match is its best score."
            + " Each pointer has its own F and M." * (not config.shared_attention)
            + " The terms t favour a review that is typical of its own side." * config.typicality
            + " Its logit adds how alike its item and this item are, or its author and this user."
            * bool(engine.likened),
            (f"sᵢⱼ = c ({match})" if config.cosine else f"sᵢⱼ = {match}")
            + "\nlogitᵢ = maxⱼ sᵢⱼ"
            + " + β likenessᵢ" * bool(engine.likened),
            "map",
        ),
        draws_step(rating),
        Step(
            "Tau",
            "A hard pick has no gradient, so training learns through soft weights. Tau sharpens or flattens them, but "
            f"cannot change which is largest. This model was trained at tau {config.tau:g}.",
            "soft = softmax(score / τ)\nin training, score = logit + g",
            "tau",
        ),
        Step(
            "Word attention",
            "The words of the two picked reviews are scored against each other. A word's attention comes from its mean "
            "score, and the review becomes the attention-weighted sum of its embeddings.",
            "α = softmaxₖ(meanₗ F(eₖ)ᵀ Mw F(eₗ))\nr = Σₖ αₖ eₖ",
            "words",
        ),
        Step(
            "Sum",
            f"Each pointer gives one such vector a side, and these are {_AGGREGATIONS[config.aggregation]}"
            + ", beside a summary of all that side's reviews" * config.review_sum
            + ". A factorization machine turns them into stars."
            + " The offsets and any taste terms, which come from other ratings, are added." * config.offsets
            + CARRIED * carries,
            "f(z) = w₀ + wᵀz + Σᵢ<ⱼ ⟨vᵢ, vⱼ⟩ zᵢ zⱼ" + "\n+ Σₚ gₚ uₚ / (1 + Σₚ gₚ), g ∝ exp(k logit)" * carries,
            "sum",
            read,
        ),
    ]
    for place, step in enumerate(found):
        if own := [f"{type(network).__name__}.{name}" for name in network.replaced if _REPLACEABLE[name] == step.name]:
            sentence = "This network does this step in its own way, so the published formula does not hold."
            found[place] = replace(
                step, sentence=sentence, formula=", ".join(own), picture=step.picture.replace("draws", "")
            )
    return found
