"""The model's steps, each with its formula, a plain sentence and one pair's live numbers."""

import numpy as np
from torch import Tensor

from mpcn.data.sides import ITEM, SIDES, USER
from mpcn.explain.output import Output
from mpcn.explain.parts import Step
from mpcn.model.trace import Batch, Trace
from mpcn.wording import counted, percent

_GATES = {
    "published": r"a = \sigma(W_g x) + b_g \odot \tanh(W_u x + b_u)",
    "usual": r"a = \sigma(W_g x + b_g) \odot \tanh(W_u x + b_u)",
    "none": "a = x",
}
_AGGREGATIONS = {
    "sum": (r"u = \textstyle\sum_p r_p", "added up"),
    "concat": (r"u = [r_1; \dots; r_P]", "laid end to end"),
    "neural": (r"u = \mathrm{ReLU}(W [r_1; \dots; r_P] + b)", "laid end to end and passed through one layer"),
}


def _vector(values: Tensor) -> str:
    return f"[{', '.join(f'{value:z.2f}' for value in values[:4].tolist())}, …] ({len(values)} numbers)"


def _reading(rating: Output, batch: Batch, trace: Trace, pointer: int) -> list[Step]:
    config = rating.config
    picks = {side: pick for side, pick in enumerate(rating.pointers[pointer].reviews) if pick}
    rows = {side: batch.slots[0, side, pick.position] for side, pick in picks.items()}
    return [
        Step(
            "Reviews",
            f"{len(rating.evidence(USER))} by the user, {len(rating.evidence(ITEM))} of the item",
            "Each review is cut into tokens, and their embeddings are added up into one vector.",
            r"x = \tfrac{1}{\sqrt{n}} \textstyle\sum_k e_k" if config.cosine else r"x = \textstyle\sum_k e_k",
            [
                f"The {SIDES[side]}'s pointed review has {counted(len(batch.tokens[row]), 'token')}: x = "
                f"{_vector(trace.encoded[row])}"
                for side, row in rows.items()
            ],
        ),
        Step(
            "Gate",
            f"{config.dim} numbers a review",
            "A learned gate turns each number of that vector up or down."
            if config.gate != "none"
            else "This model has no gate.",
            _GATES[config.gate],
            [f"The {SIDES[side]}'s review becomes {_vector(trace.gated[row])}" for side, row in rows.items()],
        ),
    ]


def _pointing(rating: Output, pointer: int) -> list[Step]:
    config, affinity = rating.config, rating.affinity
    picks = {side: pick for side, pick in enumerate(rating.pointers[pointer].reviews) if pick}
    places = {side: f"{('row', 'column')[side]} {pick.position + 1}" for side, pick in picks.items()}
    peaks = {side: max(pick.words, key=lambda word: word.times_uniform or 0) for side, pick in picks.items()}
    match = r"F(a_i)^\top M F(b_j)" + r" + t_i + t_j" * config.typicality
    return [
        Step(
            "Affinity",
            "a {} × {} map".format(*affinity.shape),
            "Every review a by the user is scored against every review b of the item, through a small network F and "
            "a learned matrix M."
            + " Each pointer has its own F and M, here and for words." * (not config.shared_attention)
            + " F has length 1, so this is a cosine, times a learned scale c." * config.cosine
            + " The terms t favour a review that is typical of its own side." * config.typicality,
            rf"s_{{ij}} = c\,({match})" if config.cosine else f"s_{{ij}} = {match}",
            [f"The lowest score is {affinity.min():.2f} and the highest {affinity.max():.2f}."]
            if affinity.size
            else [],
        ),
        Step(
            "Pointer",
            ", ".join(places.values()),
            "A review's logit is its best score. Each side's pointer takes the largest, after Gumbel noise g scaled by "
            f"the sampling temperature T (here {rating.temperature:g}). In training the gradient flows through a "
            "softmax of the same scores: tau sharpens that softmax, but cannot change which score is largest."
            + " A later pointer cannot take a review that is already taken."
            * (not config.replacement),
            r"\text{pick} = \arg\max_i\, (\max_j s_{ij} + T g_i) \quad "
            r"\text{soft} = \mathrm{softmax}\big((\max_j s_{ij} + g_i) / \tau\big)",
            [
                f"The {SIDES[side]}'s side takes {places[side]}: logit "
                f"{rating.logits(side)[pick.position]:.2f}, noise "
                f"{rating.noise(side, pointer)[pick.position]:+z.2f}; the mean logit is "
                f"{np.mean(rating.logits(side)):.2f}."
                for side, pick in picks.items()
            ],
        ),
        Step(
            "Words",
            ", ".join(word.text[:14] for word in peaks.values()),
            "The words of the two picked reviews are scored against each other. A word's attention comes from its mean "
            "score, and the review becomes the attention-weighted sum of its embeddings.",
            r"\alpha = \mathrm{softmax}_k\big(\mathrm{mean}_l\, F(e_k)^\top M_w F(e_l)\big) \quad "
            r"r = \textstyle\sum_k \alpha_k e_k",
            [
                f"In the {SIDES[side]}'s review “{word.text}” gets {percent(word.attention or 0)}, "
                f"{word.times_uniform:.1f} times an even share."
                for side, word in peaks.items()
            ],
        ),
    ]


def _predicting(rating: Output, trace: Trace) -> list[Step]:
    config = rating.config
    formula, how = _AGGREGATIONS[config.aggregation]
    offsets = rating.total("user_offset", "item_offset")
    taste, has_taste = trace.taste.sum().item(), rating.scenario.engine.taste is not None
    return [
        Step(
            "Aggregation",
            f"{counted(config.pointers, 'pointer')}, {trace.z.shape[1]} numbers",
            f"Each pointer gives one vector a side, and these are {how}."
            + " A summary x̄ of all that side's reviews joins them." * config.review_sum,
            formula
            + (
                r" \quad z = [u_\text{user}; \bar x_\text{user}; u_\text{item}; \bar x_\text{item}]"
                if config.review_sum
                else r" \quad z = [u_\text{user}; u_\text{item}]"
            ),
            [f"z = {_vector(trace.z[0])}"],
        ),
        Step(
            "Factorization machine",
            f"rating {rating.score:.2f}",
            "A weight for each number, and one for each pair of numbers, turn z into stars."
            + " The user's and the item's offsets, which come from their other ratings, are added." * config.offsets
            + " So are the taste terms, which weigh those ratings by how well they fit this pair." * has_taste,
            r"f(z) = w_0 + w^\top z + \textstyle\sum_{i<j} \langle v_i, v_j \rangle z_i z_j",
            [
                "f(z) = "
                f"{trace.unclipped.item() - offsets - taste:.2f}{f', offsets {offsets:+z.2f}' * config.offsets}"
                f"{f', taste {taste:+z.2f}' * has_taste}; within the "
                f"scale of {rating.scale[0]:g} to {rating.scale[1]:g} that is {rating.score:.2f}."
            ],
        ),
    ]


def steps(rating: Output, batch: Batch, trace: Trace, pointer: int) -> list[Step]:
    return _reading(rating, batch, trace, pointer) + _pointing(rating, pointer) + _predicting(rating, trace)
