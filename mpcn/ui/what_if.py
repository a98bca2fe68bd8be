"""The parts of the What if page. Edits live in the visitor's own session, never in the shared model."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from mpcn.api import Edit, Explanation, NewReview
from mpcn.data import ITEM, SIDES, USER
from mpcn.errors import MPCNError
from mpcn.explain.change import moved, telling_pointer
from mpcn.explain.parts import noticeable
from mpcn.explain.removal import LARGEST_SET
from mpcn.explain.scenario import OTHERS_TRIED, Candidate
from mpcn.ui import address, show, view
from mpcn.ui.selection import Selection, kept
from mpcn.wording import counted, short, signed, written_gap

LONGEST_TEXT = 20_000
MOST_EDITS = 50
_STAYS: dict[str, Any] = {"persist_state": "session"}  # what was typed survives a change of tab
# After the first click of a double click, another change has moved under the mouse.
_ONE_CLICK = """<script>window.oneClick ??= !document.addEventListener("click", (event) => {
  if (event.detail > 1 && event.target.closest("[class*=st-key-once_]")) event.stopImmediatePropagation();
}, true);</script>"""


class Draft:
    """A visitor's edits: those of one pair, or the reviews of their new user."""

    def __init__(self, chosen: Selection, new_user: bool) -> None:
        self.chosen = chosen
        self.user = None if new_user else chosen.user
        owner = (chosen.key,) if new_user else (chosen.key, chosen.user, chosen.item)
        self._all: list = st.session_state.setdefault("drafts", {}).setdefault(owner, [])
        self.key = str(hash(owner))
        self.edits = list(self._all)

    def unused(self, edit: Any) -> bool:
        """A new user's review of the very item being explained is that pair's own, so it is no evidence."""
        return self.user is None and edit.other == self.chosen.item

    def _explained(self, name: str, edits: list[Edit | NewReview]) -> Explanation:
        chosen = self.chosen
        explain = partial(chosen.model.explain, self.user, chosen.item, edits=edits, output=chosen.output)
        return kept(name, chosen.model, (self.user, chosen.item, chosen.output, edits), explain)

    @property
    def unedited(self) -> Explanation:
        return self._explained("unedited", [])

    @property
    def explanation(self) -> Explanation:
        edits = [edit for edit in self.edits if not self.unused(edit)]
        return self._explained("edited", edits) if edits else self.unedited

    @property
    def pointer(self) -> int:
        """The one to show, counted from 0."""
        chosen = self.chosen
        if "pointer" in chosen.link or not self.edits:
            return chosen.pointer_in(self.explanation)
        return telling_pointer(chosen.shown(self.unedited), chosen.shown(self.explanation))

    def add(self, *edits: Edit | NewReview, spent: Sequence[str] = ()) -> None:
        """A refused edit is reported, and what was typed stays in its box. Otherwise the `spent` boxes are reset."""
        try:
            wanted = [*self.edits, *edits]
            if len(wanted) > MOST_EDITS:
                raise MPCNError(f"There is room for {MOST_EDITS} changes. Undo some first.")
            self.chosen.model.check(self.user, None if self.user is None else self.chosen.item, wanted)
        except MPCNError as error:
            show.notice(error.with_flags, "error")
            return
        self._all += edits
        st.session_state.reviews_added = st.session_state.get("reviews_added", 0) + isinstance(edits[0], NewReview)
        st.session_state.spent = st.session_state.get("spent", Counter()) + Counter(spent)
        st.rerun()

    def undo(self, edit: Edit | NewReview) -> None:
        """By identity, so that a second click finds nothing to undo."""
        self._all[:] = [one for one in self._all if one is not edit]


def answer(draft: Draft) -> None:
    output = draft.chosen.shown(draft.explanation)
    reason = output.reason if draft.user is None else output.onlookers_reason.text
    routes = ("How stars and words reach the prediction", output.about.routes)
    notes = list(output.notes)
    if "force" in draft.chosen.link:
        notes.append("The pointers that are forced on Explain are free on this page, so its numbers differ from those.")
    if draft.edits:
        show.answer(moved(draft.chosen.shown(draft.unedited), output), [reason, *notes], routes)
    else:
        show.answer(reason, notes, routes)


def _pressed(label: str, **style: Any) -> bool:
    """Leaving a box starts a rerun of its own, which can cut short the one that carries the click. So it is noted."""
    key = f"pressed_{label}"
    st.button(label, on_click=st.session_state.update, args=({key: True},), **style)
    return st.session_state.pop(key, False)


def _stars(draft: Draft, value: float, key: str) -> float:
    """Without bounds: the box would silently put back its last value, where the model says what is wrong."""
    low, high = draft.chosen.model.scale
    step = 1.0 if high - low > 2 else 0.1
    hint = f"From {low:g} to {high:g}."
    return st.number_input("Stars", None, None, float(value), step, "%g", key, hint, width=140, **_STAYS)


def _name(one: Candidate) -> str:
    return f"{SIDES[one.side].title()}'s review “{one.review.short_name(one.side)}”"


def _option_label(draft: Draft, one: Candidate) -> str:
    """Two reviews may begin alike, so the item's id or the author tells them apart."""
    review = one.review
    if one.side == ITEM:
        return f"{_name(one)} by {draft.chosen.model.catalogue.label(USER, str(review.user), 40)}"
    return _name(one) if review.short_name(USER) == review.item else f"{_name(one)} · {review.item}"


def edit_review(draft: Draft) -> None:
    # The list comes from the unedited pair: if an edit could change it, the browser would drop the choice.
    original = draft.unedited
    options = {(one.review.user, one.review.item): one for one in original.scenario.candidates()}
    if not options:
        st.caption("This pair has no reviews to edit. Write one instead.")
        return
    shown = draft.chosen.shown(original)
    picks = [(side, one) for side in range(len(shown.picks)) for at in shown.pointers if (one := at.reviews[side])]
    picks.sort(key=lambda pick: -abs(sum(row.value for row in shown.rows_of(pick[0], pick[1].position))))
    pointed = [(pick.user, pick.item) for _, pick in picks]
    order = [ids for ids in dict.fromkeys([*pointed, *options]) if ids in options]
    labels = {ids: _option_label(draft, one) + (" (picked)" if ids in pointed else "") for ids, one in options.items()}
    key = f"edited_{draft.key}_{draft.chosen.output}"
    ids = st.selectbox("Review", order, format_func=labels.__getitem__, key=key, **_STAYS, **show.UNLABELLED)
    own = [edit for edit in draft.edits if isinstance(edit, Edit) and (edit.user, edit.item) == ids]
    if any(edit.remove for edit in own):
        st.caption("This review is left out. Undo that to edit it.")
        return
    review = options[ids].review
    for edit in own:
        changed: dict[str, Any] = {"text": edit.text, "rating": edit.rating}
        review = replace(review, **{name: value for name, value in changed.items() if value is not None})
    # No form: what is typed into one never reaches the server, so it would be lost on a change of tab.
    key = f"{draft.key}_{hash(review)}"
    beyond = options[ids].position < 0
    key, box = f"{key}_{st.session_state.get('spent', Counter())[key]}", key  # so that Undo shows the old text again
    label = "Text (an older review, so only its stars are used)" if beyond else "Text"
    text = st.text_area(label, review.text, key=f"text_{key}", height=140, disabled=beyond, **_STAYS) or ""
    with st.container(horizontal=True, vertical_alignment="bottom"):
        stars = _stars(draft, review.rating, f"stars_{key}")
        apply = _pressed("Apply", type="primary")
        remove = _pressed("Leave it out")
    if remove:
        draft.add(options[ids].removal)
    if apply and (text, stars) != (review.text, review.rating):
        new_text = text if text != review.text else None
        new_stars = stars if stars != review.rating else None
        draft.add(Edit(str(review.user), str(review.item), new_text, new_stars), spent=[box])


def write_review(draft: Draft) -> None:
    # Counted, not the list's length: an Undo must not empty what is being typed.
    key = f"{draft.key}_{st.session_state.get('reviews_added', 0)}"
    side = "user"
    other = None
    if draft.user is None:
        other = st.session_state.get(f"other_{key}")
        choose = partial(st.session_state.__setitem__, f"other_{key}")
        view.item_search(draft.chosen, "About (optional)", other, choose)
    else:
        written = {"user": "by this user", "item": "about this item"}
        side = st.radio("Written", SIDES, 0, written.__getitem__, f"side_{draft.key}", horizontal=True, **_STAYS)
    text = st.text_area("New review", key=f"new_text_{key}", max_chars=LONGEST_TEXT, **_STAYS)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        stars = _stars(draft, draft.chosen.model.scale[1], f"new_stars_{key}")
        submitted = _pressed("Add review", type="primary")
    if submitted:
        draft.add(NewReview(text, stars, side, other))


def be_new_user(draft: Draft) -> None:
    show.text("Write two or three reviews of things that you own. Nothing is retrained.", quiet=True)
    write_review(draft)
    if draft.edits:
        st.page_link(show.page_file("recommend"), label="See your recommendations", icon=":material/arrow_forward:")


def _row(draft: Draft, one: Candidate) -> dict[str, str]:
    return {"Review": _option_label(draft, one), "Stars": f"{one.review.rating:g}"}


def influence(draft: Draft) -> None:
    output = draft.chosen.shown(draft.explanation)
    with st.spinner("Leaving out each review in turn"):
        moves = kept("left_out", output, None, output.leave_one_out)
    older = f" Of older reviews, only the {OTHERS_TRIED} most and least generous are tried."
    st.caption(
        f"The change in {output.about.name} when the model runs again without each review."
        + (older if any(one.position < 0 for one, _ in moves) else "")
    )
    rows = [{"Change": signed(change, 3)} | _row(draft, one) for one, change in moves]
    show.table(rows, "Reviews by what leaving each out does")


def move_rating(draft: Draft) -> None:
    explanation = draft.explanation
    low, high = draft.chosen.model.scale
    rating = explanation.rating
    shown = draft.chosen.shown(explanation)
    if shown.about.name != "rating":
        st.caption(f"This tab moves the predicted rating, now {rating:.2f}, and not the {shown.about.noun}.")
    st.caption("This finds a few reviews that, if they were left out, would move the prediction by the amount below.")
    step = 2 * noticeable((low, high))
    start, key = 2 * step * (1 if rating < (low + high) / 2 else -1), f"move_{draft.key}"  # towards the middle
    change = st.number_input("Move the rating by", value=start, step=step, key=key, width=180, **_STAYS)
    if not change:
        st.caption("Choose an amount above or below 0.")
        return
    with st.spinner("Searching"):
        found = kept("removal_set", explanation, change, partial(explanation.removal_set, change))
    if found:
        reviews, reached = found
        gap = signed(written_gap(reached, rating))
        st.markdown(f"Leaving out {counted(len(reviews), 'review')} gives **{reached:.2f}** ({gap}).")
        show.table([_row(draft, one) for one in reviews], "The reviews to leave out")
        # Keyed by the set, so that a click can only ever apply the one that was on the screen.
        if st.button("Leave these out", key=f"once_set_{hash(tuple(one.removal for one in reviews))}"):
            draft.add(*(one.removal for one in reviews))
    else:
        st.info(f"None found: a greedy search of up to {LARGEST_SET} reviews did not move the rating that far.")


def _in_words(draft: Draft, edit: Edit | NewReview) -> str:
    if isinstance(edit, NewReview):
        unused = " (Not used here: it is about this very item. Choose another item to see its effect.)"
        return f"New review, {edit.rating:g}★: {short(edit.text, 110)}" + (unused if draft.unused(edit) else "")
    known = {(one.review.user, one.review.item): one for one in draft.unedited.scenario.candidates()}
    edited = known.get((edit.user, edit.item))
    name = _name(edited) if edited else "a review that this pair no longer reads"
    stars = "" if edit.rating is None else f"; stars to {edit.rating:g}★"
    text = "" if edit.text is None else f"; text to “{short(edit.text, 60)}”"
    return f"{'Left out' if edit.remove else 'Edited'}: {name}{stars}{text}"


def changes(draft: Draft) -> None:
    st.html(_ONE_CLICK, unsafe_allow_javascript=True)
    for edit in draft.edits:
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            undo = partial(draft.undo, edit)
            st.button("Undo", f"once_undo_{id(edit)}", on_click=undo, type="tertiary", icon=":material/undo:")
            show.text(_in_words(draft, edit))


def bound_to_new_user(chosen: Selection, key: str) -> dict[str, Any]:
    """For a widget that chooses between the link's user and the new one. What if and Recommend share that choice."""
    return address.bound(key, chosen.is_new_user, lambda is_on: address.update(new=1 if is_on else None))
