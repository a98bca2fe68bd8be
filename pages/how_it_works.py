"""The whole network in one diagram, and then step by step, on the chosen pair."""

from mpcn.ui import selection, view

view.explorer(selection.current(), lesson=True)
