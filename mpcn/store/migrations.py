"""Bring the manifest of an older model up to date, in memory. Its folder is never rewritten."""

from typing import Any

VERSION = 2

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


def up_to_date(manifest: dict[str, Any]) -> dict[str, Any]:
    return manifest | {"config": ADDED_SETTINGS | manifest["config"]}
