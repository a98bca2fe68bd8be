"""Bring the manifest of an older model up to date, in memory. Its folder is never rewritten."""

import re
from typing import Any

VERSION = 4

# Every setting that format 1 lacks, at the value under which a model behaves as it did before the setting existed.
# Without an entry here, an old model would silently take the setting's default.
ADDED_SETTINGS: dict[str, Any] = {
    "attention_dropout": 0.0,
    "l2": 0.0,
    "clip_norm": 0.0,
    "shared_attention": True,
    "taste": False,
    "interest": False,
}


# What the release that wrote format 2 had in its code. Never change these.
# Its scorer lacks the later weights, whose defaults switch them off.
FORMAT_2_CONSTANTS: dict[str, Any] = {
    "later_pointer": 0.7, "averaged_items": 2000, "few_read": 3, "few_linked": 3, "few_timed": 10,
    "window": 20, "linking_reviews": 1000, "earlier": 0.7, "undated": 0.25, "places_apart": 0.5, "days_apart": 0.15,
    "author_reviews": 0.25, "source_reviews": 0.5, "target_reviews": 0.25, "periods": 100, "reach": 2.0, "before": 0.1,
    "same_age": 1e-6, "few_rated": 5, "few_recent": 0.3, "half_lives": [7, 30, 365], "description": 1.5,
    "profile_words": 200,
}  # fmt: skip


def _without_cells(data: dict[str, Any]) -> dict[str, Any]:
    """Older reports quote dropped rows and user ids, which can hold an address or a phone number."""
    examples = {
        reason: [one["row"] if isinstance(one, dict) else one for one in rows]
        for reason, rows in data["dropped_examples"].items()
    }
    quoting = r"Some rows could not be read|(Ratings that are not numbers|Dates that could not be read):.*['\"]"
    warnings = [text for text in data["warnings"] if not re.match(rf"{quoting}|(Some|The) user id.*@", text)]
    return data | {"dropped_examples": examples, "warnings": warnings}


def up_to_date(manifest: dict[str, Any]) -> dict[str, Any]:
    manifest = manifest | {"data": _without_cells(manifest["data"])}
    scorer = manifest.get("scorer")
    if scorer and manifest["format_version"] < 3:
        scorer = (
            scorer | {name: [*scorer[name], 0.0] for name in ("weights", "fading")} | {"constants": FORMAT_2_CONSTANTS}
        )
    unchosen = [*manifest.get("unchosen", ()), *(name for name in ADDED_SETTINGS if name not in manifest["config"])]
    manifest = {"removed": {}} | manifest | {"unchosen": unchosen}
    return manifest | {"config": ADDED_SETTINGS | manifest["config"], "scorer": scorer}
