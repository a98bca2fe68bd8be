"""The names under which a network's tensors are saved."""

from torch import Tensor

# A file names our terms' buffers without the modules that hold them.
_IN_FILES = {
    "offset_term.weight": "offset_weight",
    "likeness_term.idf": "idf",
    "likeness_term.spread": "likeness_spread",
    "likeness_term.weight": "likeness_weight",
    "surprise_term.scale": "carry_scale",
    "surprise_term.slope": "carry_slope",
    "taste_term.weight": "taste_weight",
    "taste_term.centre": "taste_centre",
    "range_widths.calibration": "calibration",
}
_IN_NETWORKS = {saved: name for name, saved in _IN_FILES.items()}


def for_a_file(state: dict[str, Tensor]) -> dict[str, Tensor]:
    return {_IN_FILES.get(name, name): tensor for name, tensor in state.items()}


def for_a_network(saved: dict[str, Tensor]) -> dict[str, Tensor]:
    return {_IN_NETWORKS.get(name, name): tensor for name, tensor in saved.items()}
