"""What some edits did to an output: its picture now, beside its sum and its picks from before them."""

from typing import Any

from mpcn.data import SIDES
from mpcn.explain.ledger import on_one_axis
from mpcn.explain.output import Output
from mpcn.explain.parts import PointedReview
from mpcn.explain.scene import FIRST, opening_pointer, run_of, scene
from mpcn.wording import listed, signed, written_gap


def moved(before: Output, after: Output) -> str:
    about = after.about
    difference = written_gap(after.score, before.score)
    if not difference:
        return f"Your changes leave the {about.noun} at {about.written(after.score)}."
    scores = f"from {about.written(before.score)} to {about.written(after.score)}"
    return f"Your changes move the {about.noun} {scores} ({signed(difference)})."


def _picked(output: Output, pointer: int) -> tuple[PointedReview | None, ...]:
    """By side. A pointer of interest picks on the user's side only, though a review of the item is shown opposite."""
    return output.pointers[pointer].reviews[: len(output.picks)]


def _lost(before: Output, after: Output, pointer: int) -> list[str]:
    """The names of the reviews that a pointer no longer picks."""
    names = []
    for side, (old, new) in enumerate(zip(_picked(before, pointer), _picked(after, pointer), strict=True)):
        if old and not (new and (new.user, new.item) == (old.user, old.item)):
            names.append(f"the {SIDES[side]}'s review “{old.short_name(side)}”")
    return names


def _earlier_picks(before: Output, after: Output, pointer: int) -> str:
    lost = _lost(before, after, pointer)
    if lost:
        return f"Before, pointer {pointer + 1} picked {listed(lost)}."
    for side, (old, new) in enumerate(zip(_picked(before, pointer), _picked(after, pointer), strict=True)):
        if new and not old:
            return f"Before, pointer {pointer + 1} had no review to pick on the {SIDES[side]}'s side."
    return f"Pointer {pointer + 1} picks the same as before."


def telling_pointer(before: Output, after: Output) -> int:
    """One that picks an edited review, or else one that lost its pick. Among equals, the one that was on show."""
    on_show = opening_pointer(before)

    def claim(pointer: int) -> tuple[bool, bool, bool]:
        picks_an_edit = any(review and review.edited for review in _picked(after, pointer))
        return picks_an_edit, bool(_lost(before, after, pointer)), pointer == on_show

    return max(range(after.config.pointers), key=claim)


def changed_scene(before: Output | None, after: Output, caption: str) -> dict[str, Any]:
    """As `Change` in view/scripts/change.js. Without edits there is no `before`."""
    now = scene(after, caption)
    if before is None:
        return {"scene": now, "before": None, "lost": []}
    now, earlier = on_one_axis([now, run_of(before, FIRST)], after.scale)
    lost = [_earlier_picks(before, after, pointer) for pointer in range(after.config.pointers)]
    return {"scene": now, "before": earlier, "lost": lost}
