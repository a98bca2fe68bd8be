"""An explanation as HTML that needs no script, frame or style."""

from collections.abc import Sequence

from markupsafe import Markup

from mpcn.data import SIDES
from mpcn.explain.output import Output
from mpcn.wording import short

LONGEST_REVIEW = 400  # characters
_ANSWER = Markup(
    "<p><b>{}: {}</b> for {}. {}</p><details><summary>The picked reviews</summary><ul>{}</ul><p>{}</p></details>"
)
_REVIEW = Markup("<li><b>Pointer {}, the {}'s side</b>: <bdi>{}</bdi>, {:g}★. <bdi>{}</bdi></li>")


def plain_answer(output: Output, caption: str, caveats: Sequence[str]) -> Markup:
    reviews = [
        _REVIEW.format(number, side, short(review.label, 60), review.rating, short(review.text, LONGEST_REVIEW))
        for number, pointer in enumerate(output.pointers, 1)
        for side, review in zip(SIDES, pointer.reviews, strict=True)
        if review
    ]
    score = output.about.written(output.score)
    answer = _ANSWER.format(
        output.about.title, score, caption, output.reason, Markup().join(reviews), " ".join(caveats)
    )
    return answer.replace("$", Markup("<span>$</span>"))  # or a notebook would set what lies between two as a formula
