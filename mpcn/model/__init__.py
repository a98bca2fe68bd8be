"""The network. Axes: pair, side (user, item), review, pointer, token, dim.

A head is one set of co-attention weights: all pointers share one, or each has its own.
"""
