"""What the sampling temperature does to the pointers."""

from mpcn.ui import address, selection, temperature, view

address.draw_tabs({"This pair": view.temperature, "All pairs": temperature.all_pairs}, selection.current())
