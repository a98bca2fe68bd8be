"""The network, one file a step. Axes: pair, side (user, item), review, pointer, token, dim."""
