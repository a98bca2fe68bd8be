"""What temperature does to the pointers, and what it does not."""

from mpcn.ui import address, panels, selection, temperature, view

chosen = selection.current()
view.heading(chosen, "Temperature: {user} and {item}", of_output=True)
panels.unforced(chosen)
tabs = {
    "Picks": temperature.picks,
    "Chances": temperature.chances,
    "All pairs": temperature.all_pairs,
    "Relaxation tau": temperature.soft_weights,
    "Training tau": temperature.trained_at,
}
address.draw_tabs(tabs, chosen)
