"""The steps to an interest score, each with a sentence, its formula and the values that its picture shows."""

import numpy as np

from mpcn.explain.interest.signals import UserSignals
from mpcn.explain.lesson import draws_step
from mpcn.explain.output import Output
from mpcn.explain.parts import Step
from mpcn.wording import listed, percent

SHOWN_WORDS = 8


def steps(interest: Output, user: UserSignals, pointer: int) -> list[Step]:
    scorer, words, row = user.ranker.scorer, user.ranker.words, int(interest.picks[0, pointer])
    weights = words.dense(user.history.vectors, row) if row >= 0 else np.zeros(0)
    return [
        Step(
            "Word weights",
            "Each review becomes a TF-IDF vector of length 1. A word weighs more if it is rare and tends to recur in "
            "the reviews of one item. These are the heaviest words of the pointed review.",
            "v ∝ (1 + log uses) × weight of the word",
            "bars",
            [(words.names[word], [weights[word]]) for word in np.argsort(-weights)[:SHOWN_WORDS] if weights[word]],
        ),
        Step(
            "Text match",
            "Each review r by the user is compared with each of the item's n reviews q. So the match splits exactly "
            "among those, and among the words that they share.",
            f"textᵣ = Σq vᵣ · vq / (n + {scorer.constants.few_read:g})",
            "words",
        ),
        Step(
            "Logit",
            "Three more signals join it: how closely other people reviewed r's item and this one together, what share "
            "of this item's reviews date from around r, and how alike the two items' reviews read. Each has a learned "
            "weight w, and fades with the number of reviews that the user has written since."
            + " A review that is rated low counts for nothing."
            * (scorer.low is not None),
            "logitᵣ = Σₖ wₖ (1 + age)^−fₖ signalₖ" + " − c log(1 + age)" * bool(scorer.recency),
            "map",
        ),
        draws_step(interest),
        Step(
            "Sum",
            f"The picked logits are averaged with the weights {listed([percent(share) for share in scorer.shares])}, "
            "and join the item's own terms x, which are the same for everyone. Each part is measured from an "
            "average item.",
            "interest = Σₚ sₚ logit(pickₚ) + Σⱼ dⱼ xⱼ",
            "sum",
        ),
    ]
