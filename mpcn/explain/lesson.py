"""The step that every output's lesson has."""

from mpcn.explain.output import Output
from mpcn.explain.parts import Step


def draws_step(output: Output) -> Step:
    return Step(
        "Gumbel draw",
        "A pointer adds random noise g, times the sampling temperature T, to each logit and takes the largest. At "
        "T = 1, as here, each review wins as often as the softmax says. This pair is scored at T = "
        f"{output.temperature:g}."
        + " A later pointer cannot take a review that is already taken."
        * (not output.replacement),
        "pick = argmaxᵢ (logitᵢ + T gᵢ)",
        "draws",
    )
