"""What temperature does to the pointers, and what it does not."""

from mpcn.ui import address, panels, selection, temperature

chosen = selection.current()
explanation = chosen.explain()
output = chosen.shown(explanation)
panels.heading(chosen, output, "Temperature: {} and {}")
panels.unforced(chosen)

picks, chances, everything, relaxation, training = address.tabs(
    "Picks", "Chances", "All pairs", "Relaxation tau", "Training tau"
)
if picks.open:
    with picks:
        temperature.picks(chosen)
if everything.open:
    with everything:
        temperature.all_pairs(chosen)
if chances.open:
    with chances:
        temperature.chances(output, explanation.caption)
if relaxation.open:
    with relaxation:
        temperature.soft_weights(chosen, explanation)
if training.open:
    with training:
        temperature.trained_at(chosen)
