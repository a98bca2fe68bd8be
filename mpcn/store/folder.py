"""Saving and opening a model. docs/model-format.md describes the folder."""

import hashlib
import json
import re
import shutil
import warnings
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import pyarrow as pa
import safetensors.numpy
import torch
from safetensors.torch import load as load_tensors
from safetensors.torch import save as save_tensors
from scipy.sparse import csr_array

from mpcn.config import Config
from mpcn.data import ITEM, SIDES
from mpcn.data.changes import Changes, Removed, Update
from mpcn.data.corpus import Corpus, IdIndex, Planted
from mpcn.data.offsets import Offsets
from mpcn.data.summary import DataReport
from mpcn.data.tokenizer import Tokenizer
from mpcn.errors import MPCNError, MPCNWarning, memory_guard
from mpcn.interest.formula import Formula
from mpcn.interest.ranker import Ranker
from mpcn.interest.report import ListReport
from mpcn.interest.vocabulary import Words
from mpcn.model import custom
from mpcn.model.engine import Engine
from mpcn.model.network import Network
from mpcn.ragged import Ragged
from mpcn.records import plain
from mpcn.report.learning import Clips
from mpcn.report.records import Epoch, Frame, Report, Results
from mpcn.store import migrations
from mpcn.store.bundle import Bundle
from mpcn.store.files import (
    FORMAT,
    MANIFEST,
    MODEL_FILE,
    damaged,
    read_manifest,
    replacing,
    sole_writer,
    take_permissions,
)
from mpcn.store.migrations import VERSION
from mpcn.store.removing import without_users
from mpcn.wording import counted

_LEFT_BY_A_KILL = re.compile(r"\.\w+\.new|\.(\.\w+\.new|manifest\.json)(\.\d+)?(\.[0-9a-f]{8})?\.partial")
SECONDS_TO_WAIT = 60  # long enough for another save, but not for a training run


def check_destination(folder: Path) -> None:
    """Only a model or an empty folder may be written over."""
    if folder.exists() and not (folder.is_dir() and not any(folder.iterdir())):
        try:
            read_manifest(folder)
        except MPCNError:
            raise MPCNError(f"{folder} exists and is not a model, so it is left alone. Choose another path.") from None


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _arrow(table: pa.Table) -> Callable[[Path], None]:
    def write(path: Path) -> None:
        with pa.OSFile(str(path), "wb") as sink, pa.ipc.new_file(sink, table.schema) as writer:
            writer.write_table(table)

    return write


def _pair_columns(pairs: np.ndarray) -> dict[str, Any]:
    return {name: pairs[:, side].astype(np.int32) for side, name in enumerate(SIDES)}


def _pairs(table: pa.Table) -> np.ndarray:
    return np.stack([table[side].to_numpy() for side in SIDES], 1).astype(np.int64)


def _writers(bundle: Bundle) -> dict[str, Callable[[Path], Any]]:
    engine, corpus = bundle.engine, bundle.engine.corpus
    reviews = _pair_columns(corpus.pairs) | {
        "rating": corpus.rating,
        "time": corpus.time,
        "part": corpus.part,
        "text": corpus.text,
        "tokens": pa.LargeListArray.from_arrays(corpus.tokens.starts, corpus.tokens.values),
    }
    if corpus.split is not None:
        reviews["split"] = corpus.split
    writers: dict[str, Callable[[Path], Any]] = {
        "weights.safetensors": lambda path: path.write_bytes(save_tensors(engine.network.state_dict())),
        "tokenizer.model": lambda path: path.write_bytes(engine.tokenizer.proto),
        "reviews.arrow": _arrow(pa.table(reviews)),
        "users.arrow": _arrow(corpus.id_indexes[0].table),
        "items.arrow": _arrow(corpus.id_indexes[1].table),
        "results.arrow": _arrow(pa.table({name: one for name, one in vars(bundle.results).items() if one is not None})),
    }
    if len(corpus.id_indexes[ITEM].spare):
        writers["spare.arrow"] = _arrow(corpus.id_indexes[ITEM].spare)
    if len(corpus.dropped):
        writers["dropped.arrow"] = _arrow(pa.table(_pair_columns(corpus.dropped)))
    if ranker := bundle.ranker:
        text = ranker.item_text
        by_word = {"item": text.indices.astype(np.int32), "value": text.data}
        lists = {name: pa.LargeListArray.from_arrays(text.indptr, values) for name, values in by_word.items()}
        writers["words.arrow"] = _arrow(pa.table({"word": ranker.words.names, "weight": ranker.words.weights} | lists))
    if clips := bundle.clips:
        writers["clips.safetensors"] = lambda path: path.write_bytes(safetensors.numpy.save(vars(clips)))
    if planted := bundle.planted:
        writers["planted.json"] = lambda path: path.write_bytes(json.dumps(asdict(planted)).encode())
    return writers


def _files_of(folder: Path) -> dict[str, Path]:
    """By role, those that the manifest names. Empty where there is no model."""
    with suppress(OSError, MPCNError, KeyError):
        return {role: folder / file["name"] for role, file in read_manifest(folder)["files"].items()}
    return {}


def _write_into(folder: Path, bundle: Bundle) -> None:
    """Files are named by their content and the manifest goes last, so an older model stays whole until then."""
    files, before = {}, _files_of(folder)
    for name, write in _writers(bundle).items():
        role, suffix = name.split(".")
        with replacing(folder / f".{role}.new", before.get(role) or before.get("reviews")) as partial:
            write(partial)
            digest, size = _digest(partial), partial.stat().st_size
        kept = folder / f"{role}-{digest[:12]}.{suffix}"
        # The same file may be there and mapped by an open model, and then Windows would not replace it.
        if not (kept.exists() and _digest(kept) == digest):
            (folder / f".{role}.new").replace(kept)
        files[role] = {"name": kept.name, "bytes": size, "sha256": digest}
    manifest = {
        "format": FORMAT,
        "format_version": VERSION,
        "config": asdict(bundle.engine.config),
        "network": custom.name_of(type(bundle.engine.network)),
        "predictions": custom.fixed_predictions(bundle.engine),
        "shrinkage": bundle.engine.bias.shrinkage.tolist(),
        "scale": bundle.engine.corpus.scale,
        "interest": bundle.ranker and plain({"formula": bundle.ranker.formula, "report": bundle.list_report}),
        "files": files,
        "data": plain(bundle.data),
        "changes": plain(bundle.changes),
        "removed": bundle.removed.by_salt,
        "unchosen": bundle.unchosen,
        "history": plain(bundle.history),
        "learning": plain(bundle.learning),
        "report": plain(bundle.report),
    }
    with replacing(folder / MANIFEST) as partial:
        partial.write_bytes(json.dumps(manifest, indent=1, allow_nan=False).encode())


def left_over(folder: Path) -> list[Path]:
    """Our files that the manifest does not name: the old model's, or those of a save that failed."""
    named = _files_of(folder).values()
    others = set(folder.iterdir()) - set(named) if named else ()
    return sorted(path for path in others if MODEL_FILE.fullmatch(path.name) or _LEFT_BY_A_KILL.fullmatch(path.name))


def _sweep(folder: Path) -> None:
    for path in left_over(folder):
        with suppress(OSError):  # Windows keeps a mapped file; a later save removes it
            path.unlink()


def finish_deleting(folder: Path) -> None:
    """After a removal, no older file may stay."""
    _sweep(folder)
    if names := [path.name for path in left_over(folder)]:
        raise MPCNError(
            f"The removal is not complete. The model no longer has these users, but older files in {folder} could not "
            f"be deleted and may hold their reviews: {', '.join(names)}. Close whatever has the model open, such as "
            "the app, and run the same command again."
        )


def _obeying_removals(bundle: Bundle, folder: Path, restored: Sequence[str]) -> Bundle:
    removed = removed_from(folder).minus(restored).joined(bundle.removed)
    left, counts = without_users(bundle, removed)
    if counts:
        users = counted(counts["removed_users"], "user")
        warnings.warn(f"Left out {users} who had been removed from the model in {folder}.", MPCNWarning, 4)
    return left.after(Update.of_today(counts))


def save(bundle: Bundle, folder: Path, restored: Sequence[str] = ()) -> None:
    """Every model is written here. So here, whoever was removed from the folder stays out, unless `restored`."""
    folder = folder.resolve()
    check_destination(folder)
    staging = folder.with_name(f".{folder.name}.partial")
    with sole_writer(folder, SECONDS_TO_WAIT):
        bundle = _obeying_removals(bundle, folder, restored)
        try:
            if (folder / MANIFEST).exists():
                _write_into(folder, bundle)
                return
            shutil.rmtree(staging, ignore_errors=True)  # left by a kill
            staging.mkdir(bundle.mode, parents=True)
            if folder.exists():
                take_permissions(staging, folder.stat())
            _write_into(staging, bundle)
            if folder.exists():
                folder.rmdir()
            staging.rename(folder)
        except OSError as error:
            raise MPCNError(
                f"Could not save the model to {folder}: {error.strerror or error}. Any earlier model there is "
                "unharmed. Free some space or choose another folder."
            ) from error
        finally:
            shutil.rmtree(staging, ignore_errors=True)
            _sweep(folder)


def removed_from(folder: Path) -> Removed:
    """Those of the model in this folder, if there is one."""
    return Removed(migrations.removed(read_manifest(folder)) if (folder / MANIFEST).exists() else {})


def is_outdated(folder: Path) -> bool:
    """Its files may hold what today's would not, such as a shop's costs."""
    return migrations.is_outdated(read_manifest(folder))


def _checked_paths(folder: Path, files: dict[str, Any]) -> dict[str, Path]:
    paths = {}
    for role, file in files.items():
        path = paths[role] = folder / file["name"]
        if not MODEL_FILE.fullmatch(file["name"]) or not path.is_file():
            raise damaged(folder, f"{file['name']} is missing")
        if path.stat().st_size < file["bytes"]:
            raise damaged(folder, f"{path.name} is cut short ({path.stat().st_size:,} of {file['bytes']:,} bytes)")
        if _digest(path) != file["sha256"]:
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
    results, interest = _table(paths["results"]), manifest["interest"]
    engine = Engine.of(tokenizer, Offsets.fit(corpus, manifest["shrinkage"]), network)
    return Bundle(
        engine=engine,
        ranker=interest and _ranker(engine, interest["formula"], _table(paths["words"])),
        list_report=interest and msgspec.convert(interest["report"], ListReport),
        data=msgspec.convert(manifest["data"], DataReport),
        changes=msgspec.convert(manifest["changes"], Changes),
        removed=Removed(manifest["removed"]),
        unchosen=tuple(manifest["unchosen"]),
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
