"""Two models of the same reviews on one pair, and their pointers as they learned."""

import streamlit as st

from mpcn.ui import address, comparison, pickers, selection, show, view

chosen = selection.current()
with st.container(key="against"):
    other = comparison.picker(chosen)


def one_pair() -> None:
    if comparison.duel(chosen).knows(chosen.user, chosen.item):
        view.comparison(chosen)
        return
    view.heading(chosen, "How would {user} rate {item}?")
    show.notice("One of the models has been updated, and the other does not know this pair. Choose another.")
    view.complete_address()


def learning() -> None:
    show.title("Watch the pointers learn", generated=chosen.model.planted is not None)
    if not other:
        comparison.offer_a_second_model(chosen)
    labels = pickers.model_labels()
    view.films({labels[key]: selection.open_model(key).film for key in (chosen.key, other) if key})
    view.complete_address()


if other:
    address.draw_tabs({"One pair": one_pair, "Learning": learning})
else:
    learning()
