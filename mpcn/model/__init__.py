"""The published network, and nothing of ours. Start at `MPCN.forward` in network.py.

The axes are pair, side (0 for the user and 1 for the item), review, pointer, token and dim. A head is one set of
co-attention weights: in the paper all pointers share one, and in its authors' code each has its own.
"""
