"""The home page: one picture of how a pair's score came about."""

from mpcn.ui import browse, selection, view

chosen = selection.current()
browse.stepper(chosen)
view.explorer(chosen)
