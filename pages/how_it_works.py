"""From reviews to a rating or an interest score, step by step, on the chosen pair."""

import streamlit as st

from mpcn.ui import address, panels, selection, show

chosen = selection.current()
output = chosen.shown(chosen.explain(force=chosen.force))
panels.heading(chosen, output, "How it works, on {} and {}")
st.markdown(output.about.introduction)
for note in output.notes:
    show.notice(note)
lesson = output.steps(panels.pointer_picker(chosen))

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
