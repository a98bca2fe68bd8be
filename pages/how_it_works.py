"""From reviews to a rating or an interest score, step by step, on the chosen pair."""

import streamlit as st

from mpcn.explain.interest_lesson import interest_steps
from mpcn.explain.lesson import steps
from mpcn.ui import address, panels, selection, show

chosen = selection.current()
explanation = chosen.explain(force=chosen.force)
if interest := panels.heading(chosen, explanation, "How it works, on {} and {}"):
    st.markdown(
        "**Interest** scores how likely a user is to review an item next. It points to a few reviews that the user "
        "wrote, and scores how well each predicts this item. It is this project's addition to the published model."
    )
else:
    st.markdown(
        "A **Multi-Pointer Co-Attention Network** (Tay, Luu and Hui, KDD 2018) predicts a rating by pointing to a few "
        "reviews that the user wrote and a few that the item received, and reading those closely."
    )
for note in (interest or explanation).notes:
    show.notice(note)
pointer = panels.pointer_picker(chosen)
lesson = interest_steps(interest, pointer) if interest else steps(explanation, pointer)

box = "<li><div><b>{}. {}</b><br><bdi>{}</bdi></div></li>"
boxes = show.joined(show.html(box, number, step.name, step.glance) for number, step in enumerate(lesson, 1))
show.put(show.html('<ol class="mpcn-steps" aria-label="The steps from reviews to the answer">{}</ol>', boxes))

for number, step in enumerate(lesson, 1):
    with st.container(border=True):
        words, numbers = st.columns([3, 2], gap="medium")
        with words:
            st.markdown(f"**{number}. {step.name}.** {step.sentence}")
            for formula in step.formula.split(r"\quad"):
                st.latex(formula)
        with numbers:
            show.put(show.card("On this pair", "\n".join(step.numbers) or "Nothing: a side is empty."))
            if step.name == "Pointer":
                st.page_link(
                    show.page_file("temperature"),
                    label="See why T moves a pick and tau does not",
                    icon=":material/thermostat:",
                    query_params=address.current(),
                )
