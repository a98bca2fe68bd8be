"""The steps to an interest score, each with its formula, a plain sentence and one pair's live numbers."""

from mpcn.data.sides import ITEM, USER
from mpcn.explain.interest.about import GROUPS, TERMS
from mpcn.explain.interest.passes import Scored
from mpcn.explain.output import Output
from mpcn.explain.parts import Step
from mpcn.interest.scorer import Pass
from mpcn.wording import counted, listed, percent, signed


def steps(interest: Output, scored: Scored, trace: Pass, pointer: int) -> list[Step]:
    scorer = scored.user.ranker.scorer
    rows = [row for row in trace.picks[[pointer]].tolist() if row >= 0]  # none for a user without reviews
    terms = dict(zip(TERMS, trace.parts[:, rows].sum(1).tolist(), strict=True))
    sizes = [len(interest.evidence(side)) for side in (USER, ITEM)]
    from_pointers = interest.score - sum(scored.own.values())
    own = [f"{GROUPS[kind].lower()} {signed(value)}" for kind, value in scored.own.items()]
    signals = listed([f"{TERMS[kind].lower()} {signed(value)}" for kind, value in terms.items() if value])
    return [
        Step(
            "Reviews",
            f"{sizes[USER]} by the user, {sizes[ITEM]} of the item",
            "Each whole review becomes a TF-IDF vector of length 1. A word weighs more if it is distinctive: it is "
            "rare and tends to recur in the reviews of one item.",
            r"v_r \propto (1 + \log \text{uses}) \cdot \text{weight of the word}",
            [f"Row {row + 1} has the topic words “{interest.topics(USER)[row]}”." for row in rows],
        ),
        Step(
            "Text match",
            f"a {sizes[USER]} × {sizes[ITEM]} map",
            "Each review r by the user is compared with each of the item's n reviews q, and the cosines are added up. "
            "So the match splits exactly among the item's reviews, and among the words that they share.",
            rf"\text{{text}}_r = \tfrac{{1}}{{n + {scorer.constants.few_read:g}}} \textstyle\sum_q v_r \cdot v_q",
            [f"Row {row + 1} gets {terms['text_match']:.2f} points from its words." for row in rows],
        ),
        Step(
            "Other signals",
            "co-reviews, timing, similar item",
            "Three more signals: how closely other people reviewed r's item and this one together, what share of this "
            "item's reviews date from around r, and how alike the two items' reviews read. Each signal k has a learned "
            "weight w and fades with the age of r, which is the number of later reviews by the user.",
            r"\ell_r = \textstyle\sum_k w_k (1 + \text{age})^{-f_k} \text{signal}_k"
            + r" \quad - c \log(1 + \text{age})" * bool(scorer.recency),
            [f"Row {row + 1}: {signals} make a logit of {trace.logits[row]:z.2f}." for row in rows],
        ),
        Step(
            "Pointer",
            "".join(f"row {row + 1}" for row in rows),
            "Each pointer takes the largest logit that is not yet taken, after Gumbel noise g scaled by the sampling "
            f"temperature T (here {interest.temperature:g}). A review that no pointer takes adds nothing."
            + " None takes a review that the user rated low."
            * (scorer.low is not None),
            r"\text{pick} = \arg\max_r\, (\ell_r + T g_r)",
            [
                f"Pointer {pointer + 1} takes row {row + 1}, with {percent(trace.shares[pointer])} of the weight."
                for row in rows
            ],
        ),
        Step(
            "Score",
            f"interest {signed(interest.score)}",
            f"The weighted mean of the {counted(scorer.pointers, 'picked logit')} joins the item's own terms x, which "
            "are the same for everyone. Each part is measured from an average item. The weights were learned so that "
            "the items which a user really reviewed next come first.",
            r"\text{interest} = \textstyle\sum_p s_p\, \ell_{\text{pick}_p} + \sum_j d_j x_j",
            [f"{listed([f'Pointers {signed(from_pointers)}', *own])} make {signed(interest.score)}."],
        ),
    ]
