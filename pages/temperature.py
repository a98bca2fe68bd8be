"""What temperature does to the pointers, and what it does not."""

from mpcn.ui import address, panels, selection, temperature

chosen = selection.current()
panels.heading(chosen, chosen.shown(chosen.explain()), "Temperature: {} and {}")
panels.unforced(chosen)
tabs = {
    "Picks": temperature.picks,
    "Chances": temperature.chances,
    "All pairs": temperature.all_pairs,
    "Relaxation tau": temperature.soft_weights,
    "Training tau": temperature.trained_at,
}
address.draw_tabs(tabs, chosen)
