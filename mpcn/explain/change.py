"""What some edits did to an output: its picture now, beside its sum and its picks from before them."""

from typing import Any

from mpcn.data import SIDES
from mpcn.explain.ledger import on_one_axis
from mpcn.explain.output import Output
from mpcn.explain.parts import Pointer
from mpcn.explain.scene import FIRST, opening_pointer, run_of, scene
from mpcn.wording import listed, signed


def moved(before: Output, after: Output) -> str:
    """The difference is that of the two scores as they are written."""
    about = after.about
    difference = round(after.score, 2) - round(before.score, 2)
    if not difference:
        return f"Your changes leave the {about.noun} at {about.written(after.score)}."
    scores = f"from {about.written(before.score)} to {about.written(after.score)}"
    return f"Your changes move the {about.noun} {scores} ({signed(difference)})."


def _lost(before: Pointer, after: Pointer) -> list[str]:
    """The names of the reviews that a pointer no longer picks."""
    names = []
    for side, (old, new) in enumerate(zip(before.reviews, after.reviews, strict=True)):
        if old and not (new and (new.user, new.item) == (old.user, old.item)):
            names.append(f"the {SIDES[side]}'s review “{old.short_name(side)}”")
    return names


def _earlier_picks(number: int, before: Pointer, after: Pointer) -> str:
    lost = _lost(before, after)
    if lost:
        return f"Before, pointer {number} picked {listed(lost)}."
    if sum(map(bool, after.reviews)) > sum(map(bool, before.reviews)):
        return f"Before, pointer {number} had no review to pick on one side."
    return f"Pointer {number} picks the same reviews as before."


def telling_pointer(after: Output, before: Output) -> int:
    """One that picks an edited review, or else one that lost its pick. Among equals, the one that was on show."""
    on_show = opening_pointer(before)

    def claim(pointer: int) -> tuple[bool, bool, bool]:
        now = after.pointers[pointer]
        picks_an_edit = any(review and review.edited for review in now.reviews)
        return picks_an_edit, bool(_lost(before.pointers[pointer], now)), pointer == on_show

    return max(range(after.config.pointers), key=claim)


def changed_scene(after: Output, before: Output | None, caption: str) -> dict[str, Any]:
    """As `Change` in view/scripts/change.js. Without edits there is no `before`."""
    now = scene(after, caption)
    if before is None:
        return {"scene": now, "before": None, "lost": []}
    now, earlier = on_one_axis([now, run_of(before, FIRST)], after.scale)
    pointers = enumerate(zip(before.pointers, after.pointers, strict=True), 1)
    return {"scene": now, "before": earlier, "lost": [_earlier_picks(number, *both) for number, both in pointers]}
