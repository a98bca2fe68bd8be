"""The network's steps, each with a sentence, its formula and the values that its picture shows."""

from dataclasses import replace
from typing import Any

from torch import Tensor

from mpcn.config import Config
from mpcn.data import ITEM, SIDES, USER
from mpcn.explain.output import Output, draws_step
from mpcn.explain.parts import Step
from mpcn.guided.network import Network, Trace

SHOWN_TOKENS = 8
_GATES = {"published": "a = σ(Wg x) + bg ⊙ tanh(Wu x + bu)", "usual": "a = σ(Wg x + bg) ⊙ tanh(Wu x + bu)"}
_GATED = "A learned gate turns each of those numbers up or down."
_CARRIED = "So is each picked review's surprise u, its stars less what the offsets expected, weighted by its logit."
_REPLACEABLE = {"gate": "Gate", "affinity": "Co-attention", "pool": "Co-attention", "sample": "Gumbel draw"}
_AGGREGATIONS = {"sum": "added up", "concat": "laid end to end", "neural": "passed through one layer together"}


def _said(*sentences: tuple[str, object] | str) -> str:
    """Each is a sentence, or one with the condition under which it is said."""
    conditional = ((one, True) if isinstance(one, str) else one for one in sentences)
    return " ".join(sentence for sentence, holds in conditional if holds)


def _of_picks(table: Tensor, trace: Trace, pointer: int) -> list[Any]:
    """For each side, the row of `table` that belongs to this pointer's pick."""
    picks = trace.picks[0, :, pointer].tolist()
    return [table[trace.slots[0, side, pick]].numpy() if pick >= 0 else [] for side, pick in enumerate(picks)]


def _reading(rating: Output, trace: Trace, pointer: int) -> list[Step]:
    """On the user's pointed review, or on the item's if the user has none."""
    config = rating.config
    engine = rating.scenario.engine
    side = USER if rating.picks[USER, pointer] >= 0 else ITEM
    row = trace.slots[0, side, rating.picks[side, pointer]]
    tokens = trace.pointed_tokens(0, side, pointer)
    vectors = engine.network.embeddings.detach()[tokens].numpy()
    if config.cosine:
        vectors = vectors / max(len(tokens), 1) ** 0.5
    summed: list[tuple[str, Any]] = list(zip(engine.tokenizer.pieces(tokens[:SHOWN_TOKENS]), vectors, strict=False))
    if len(tokens) > SHOWN_TOKENS:
        summed.append((f"{len(tokens) - SHOWN_TOKENS} more", vectors[SHOWN_TOKENS:].sum(0)))
    encoded = trace.encoded[row].numpy()
    return [
        Step(
            "Tokens",
            f"Each token is a vector of {config.dim} learned numbers, and a review is the sum of these vectors. "
            f"This is the {SIDES[side]}'s pointed review.",
            "x = Σₖ eₖ / √n" if config.cosine else "x = Σₖ eₖ",
            "vectors",
            [*summed, ("Their sum, x", encoded)],
            _of_picks(trace.encoded, trace, pointer),
        ),
        Step(
            "Gate",
            _GATED if config.gate in _GATES else "This model has no gate.",
            _GATES.get(config.gate, "a = x"),
            "vectors",
            [("Before, x", encoded), ("After, a", trace.gated[row].numpy())],
            _of_picks(trace.gated, trace, pointer),
        ),
    ]


def _co_attention(network: Network) -> Step:
    config = network.config
    has_likeness = bool(network.likeness_term.sides)
    sentence = _said(
        "Every review a by the user is scored against every review b of the item, through a small network F and a "
        "learned matrix M. A review's match is its best score.",
        ("Each pointer has its own F and M.", not config.shared_attention),
        ("The terms t favour a review that is typical of its own side.", config.typicality),
        ("Its logit adds how alike its item and this item are, or its author and this user.", has_likeness),
    )
    affinity = "F(aᵢ)ᵀ M F(bⱼ) + tᵢ + tⱼ" if config.typicality else "F(aᵢ)ᵀ M F(bⱼ)"
    if config.cosine:
        affinity = f"c ({affinity})"
    logit = "maxⱼ sᵢⱼ + β likenessᵢ" if has_likeness else "maxⱼ sᵢⱼ"
    return Step("Co-attention", sentence, f"sᵢⱼ = {affinity}\nlogitᵢ = {logit}", "map")


def _tau(config: Config) -> Step:
    return Step(
        "Tau",
        "A hard pick has no gradient, so training learns through soft weights. Tau sharpens or flattens them, but "
        f"cannot change which is largest. This model was trained at tau {config.tau:g}.",
        "soft = softmax(score / τ)\nin training, score = logit + g",
        "tau",
    )


_WORDS = Step(
    "Word attention",
    "The words of the two picked reviews are scored against each other. A word's attention comes from its mean "
    "score, and the review becomes the attention-weighted sum of its embeddings.",
    "α = softmaxₖ(meanₗ F(eₖ)ᵀ Mw F(eₗ))\nr = Σₖ αₖ eₖ",
    "words",
)


def _sum(network: Network, trace: Trace) -> Step:
    config = network.config
    carries = bool(network.surprise_term.sides)
    beside = ", beside a summary of all that side's reviews" if config.review_sum else ""
    sentence = _said(
        f"Each pointer gives one such vector a side, and these are {_AGGREGATIONS[config.aggregation]}{beside}.",
        "A factorization machine turns them into stars.",
        ("The offsets and any taste terms, which come from other ratings, are added.", config.offsets),
        (_CARRIED, carries),
    )
    formula = "f(z) = w₀ + wᵀz + Σᵢ<ⱼ ⟨vᵢ, vⱼ⟩ zᵢ zⱼ"
    if carries:
        formula += "\n+ Σₚ gₚ uₚ / (1 + Σₚ gₚ), g ∝ exp(k logit)"
    read = [
        (f"{name.title()}, pointer {pointer + 1}", vector)
        for side, name in enumerate(SIDES)
        for pointer, vector in enumerate(trace.pointed[0, side].numpy())
    ]
    return Step("Sum", sentence, formula, "sum", read)


def _as_this_network_does_it(step: Step, network: Network) -> Step:
    own = [f"{type(network).__name__}.{name}" for name in network.replaced if _REPLACEABLE[name] == step.name]
    if not own:
        return step
    sentence = "This network does this step in its own way, so the published formula does not hold."
    picture = "" if step.picture == "draws" else step.picture  # those are of Gumbel noise
    return replace(step, sentence=sentence, formula=", ".join(own), picture=picture)


def steps(rating: Output, trace: Trace, pointer: int) -> list[Step]:
    network = rating.scenario.engine.network
    published = [
        *_reading(rating, trace, pointer),
        _co_attention(network),
        draws_step(rating),
        _tau(rating.config),
        _WORDS,
        _sum(network, trace),
    ]
    return [_as_this_network_does_it(step, network) for step in published]
