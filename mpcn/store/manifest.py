"""The file that describes a model folder. Reading it needs none of the heavy libraries."""

import json
from pathlib import Path
from typing import Any

from mpcn.errors import MPCNError
from mpcn.store.files import MANIFEST, patiently

FORMAT = "mpcn-model"


def read_manifest(folder: Path) -> dict[str, Any]:
    if not folder.is_dir():
        raise MPCNError(f"There is no model folder at {folder}. Check the path, or make one with `mpcn train`.")
    try:
        manifest = json.loads(patiently((folder / MANIFEST).read_bytes))
    except FileNotFoundError:
        raise MPCNError(f"{folder} is not a model: it has no {MANIFEST}. Give a folder made by `mpcn train`.") from None
    except ValueError:
        raise damaged(folder, f"{MANIFEST} is cut short or damaged") from None
    if not isinstance(manifest, dict) or manifest.get("format") != FORMAT:
        raise MPCNError(f"{folder} is not a model: its {MANIFEST} belongs to something else.")
    return manifest


def damaged(folder: Path, cause: str) -> MPCNError:
    return MPCNError(f"The model in {folder} cannot be opened: {cause}. Copy the whole folder again, or train again.")
