"""Opening a model folder. docs/model-format.md describes it."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import pyarrow as pa
import safetensors.numpy
import torch
from safetensors.torch import load as load_tensors
from scipy.sparse import csr_array

from mpcn.config import Config
from mpcn.data import ITEM, SIDES
from mpcn.data.changes import Changes
from mpcn.data.corpus import Corpus, IdIndex, Planted
from mpcn.data.removed import Removed
from mpcn.data.summary import DataReport
from mpcn.data.tokenizer import Tokenizer
from mpcn.errors import MPCNError, memory_guard
from mpcn.guided import custom
from mpcn.guided.engine import Engine
from mpcn.guided.network import Network
from mpcn.guided.offsets import Offsets
from mpcn.interest.formula import Formula
from mpcn.interest.ranker import Ranker
from mpcn.interest.report import ListReport
from mpcn.interest.vocabulary import Words
from mpcn.ragged import Ragged
from mpcn.report.learning import Clips
from mpcn.report.records import Epoch, Frame, Report, Results
from mpcn.store import migrations
from mpcn.store.bundle import Bundle
from mpcn.store.files import (
    MANIFEST,
    MODEL_FILE,
    damaged,
    digest_of,
    read_manifest,
)
from mpcn.store.migrations import VERSION


def _pairs(table: pa.Table) -> np.ndarray:
    return np.stack([table[side].to_numpy() for side in SIDES], 1).astype(np.int64)


def _checked_paths(folder: Path, files: dict[str, Any]) -> dict[str, Path]:
    paths = {}
    for role, file in files.items():
        path = paths[role] = folder / file["name"]
        if not MODEL_FILE.fullmatch(file["name"]) or not path.is_file():
            raise damaged(folder, f"{file['name']} is missing")
        if path.stat().st_size < file["bytes"]:
            raise damaged(folder, f"{path.name} is cut short ({path.stat().st_size:,} of {file['bytes']:,} bytes)")
        if digest_of(path) != file["sha256"]:
            raise damaged(folder, f"{path.name} is damaged (its checksum differs)")
    return paths


def _table(path: Path) -> pa.Table:
    return pa.ipc.open_file(pa.memory_map(str(path))).read_all()


def _ranker(engine: Engine, formula: dict[str, Any], table: pa.Table) -> Ranker:
    items, values = (table[name].combine_chunks() for name in ("item", "value"))
    arrays = values.values.to_numpy(), items.values.to_numpy(), items.offsets.to_numpy().astype(np.int32)
    text = csr_array(arrays, shape=(len(table), len(engine.corpus.id_indexes[ITEM])))
    words = Words(table["word"].to_pylist(), table["weight"].to_numpy())
    return Ranker(engine.index, words, text, msgspec.convert(formula, Formula))


def _mode_for_a_copy(reviews: Path) -> int:
    """The group, and the others, may enter a copy only if they can read these reviews."""
    may_read = (reviews.stat().st_mode >> 2) & reviews.parent.stat().st_mode
    return 0o700 | (may_read & 0o011) * 0o7


def _assemble(manifest: dict[str, Any], paths: dict[str, Path], kind: type[Network]) -> Bundle:
    reviews = _table(paths["reviews"])
    tokens = reviews["tokens"].chunk(0)
    users = migrations.users(_table(paths["users"]), manifest)
    items = migrations.items(_table(paths["items"]), manifest)
    spare = _table(paths["spare"]) if "spare" in paths else None
    corpus = Corpus(
        id_indexes=(IdIndex(users).without_addresses(), IdIndex(items, spare)),
        pairs=_pairs(reviews),
        rating=reviews["rating"].to_numpy(),
        time=reviews["time"].to_numpy(),
        part=reviews["part"].to_numpy(),
        text=reviews["text"],
        tokens=Ragged(tokens.values.to_numpy(), tokens.offsets.to_numpy()),
        dropped=_pairs(_table(paths["dropped"])) if "dropped" in paths else np.zeros((0, 2), np.int64),
        fixed_scale=tuple(manifest["scale"]) if manifest["scale"] else None,
        split=reviews["split"].to_numpy() if "split" in reviews.column_names else None,
    )
    config = Config(**manifest["config"])
    tokenizer = Tokenizer(paths["tokenizer"].read_bytes())
    with torch.random.fork_rng(devices=[]):
        network = kind(config, len(tokenizer)).eval()
    network.load_state_dict(migrations.weights(load_tensors(paths["weights"].read_bytes()), network.state_dict()))
    results = migrations.results(_table(paths["results"]))
    interest = manifest["interest"]
    engine = Engine.of(tokenizer, Offsets.fit(corpus, manifest["shrinkage"]), network)
    return Bundle(
        engine=engine,
        ranker=interest and _ranker(engine, interest["formula"], _table(paths["words"])),
        list_report=interest and msgspec.convert(interest["report"], ListReport),
        data=msgspec.convert(manifest["data"], DataReport),
        changes=msgspec.convert(manifest["changes"], Changes),
        removed=Removed(manifest["removed"]),
        unchosen=tuple(manifest["unchosen"]),
        retired=manifest["retired"],
        mode=_mode_for_a_copy(paths["reviews"]),
        history=msgspec.convert(manifest["history"], list[Epoch]),
        learning=msgspec.convert(manifest["learning"], list[Frame]),
        clips=Clips(**safetensors.numpy.load(paths["clips"].read_bytes())) if "clips" in paths else None,
        report=msgspec.convert(manifest["report"], Report),
        results=Results(**{name: results[name].to_numpy() for name in results.column_names}),
        planted=Planted(**json.loads(paths["planted"].read_bytes())) if "planted" in paths else None,
    )


def _network_of(folder: Path, needed: str | None, kinds: list[type[Network]]) -> type[Network]:
    """Of several classes, the one with that name. A single one may have moved or been renamed."""
    if needed and not kinds:
        raise MPCNError(
            f"The model in {folder} needs the class {needed!r}, and a folder never runs code by itself. If you trust "
            "that class, give it as --network."
        )
    return max(kinds, key=lambda kind: needed.endswith(f":{kind.__qualname__}")) if needed else Network


def _load_once(folder: Path, kinds: list[type[Network]], afresh: bool) -> Bundle:
    manifest = read_manifest(folder)
    try:
        if manifest["format_version"] > VERSION:
            raise MPCNError(
                f"The model in {folder} has format {manifest['format_version']}, newer than this version reads "
                f"({VERSION}). Upgrade MPCN Explorer to open it."
            )
        kind = _network_of(folder, manifest.get("network"), kinds)
        with memory_guard():
            stored = _assemble(migrations.up_to_date(manifest), _checked_paths(folder, manifest["files"]), kind)
            opened = migrations.completed(stored, manifest)
    except (KeyError, TypeError, RuntimeError, msgspec.ValidationError) as error:
        if not (isinstance(error, RuntimeError) and manifest.get("network")):
            raise damaged(folder, f"{MANIFEST} does not match its files ({str(error).splitlines()[0]})") from error
        raise MPCNError(
            f"The weights in {folder} are those of {manifest['network']!r}. Give that as --network."
        ) from error
    if "predictions" in manifest and not afresh and not custom.same_predictions(opened.engine, manifest["predictions"]):
        raise MPCNError(
            f"The model in {folder} no longer gives the predictions that it was saved with, so its report would be "
            f"false. The code of {kind.__name__} has changed, or a patch of it. Put that back, or train afresh with "
            "`mpcn train MODEL --out FOLDER`."
        )
    return opened


def _edition(folder: Path) -> tuple[int, int] | None:
    with suppress(OSError):
        about = (folder / MANIFEST).stat()
        return about.st_ino, about.st_mtime_ns
    return None


def load(folder: Path, network: custom.Given = None, afresh: bool = False) -> Bundle:
    """It takes no lock, so a read-only folder opens. If a save removes the old files meanwhile, it starts again."""
    while True:
        edition = _edition(folder)
        try:
            return _load_once(folder, custom.classes(network), afresh)
        except (MPCNError, OSError):
            if _edition(folder) == edition:
                raise
