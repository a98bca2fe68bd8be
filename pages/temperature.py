"""What temperature does to the pointers, and what it does not."""

from mpcn.ui import address, panels, selection, shell, tau, temperature

chosen = selection.current()
explanation = chosen.explain()
output = chosen.shown(explanation)
panels.heading(chosen, output, "Temperature: {} and {}")
panels.unforced(chosen)

picks, chances, relaxation, training = address.tabs("Picks", "Chances", "Relaxation tau", "Training tau")
if picks.open:
    with picks:
        shell.alone(lambda: temperature.picks(chosen, output))
if chances.open:
    with chances:
        temperature.chances(output)
if relaxation.open:
    with relaxation:
        tau.soft_weights(chosen, explanation)
if training.open:
    with training:
        tau.trained_at(chosen)
