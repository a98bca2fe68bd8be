"""Saving a model. docs/model-format.md describes the folder."""

import json
import re
import shutil
import warnings
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import safetensors.numpy
from safetensors.torch import save as save_tensors

from mpcn.data import ITEM, SIDES
from mpcn.data.changes import Update
from mpcn.data.removed import Removed
from mpcn.errors import MPCNError, MPCNWarning
from mpcn.guided import custom
from mpcn.records import plain
from mpcn.store import migrations
from mpcn.store.bundle import Bundle
from mpcn.store.files import (
    FORMAT,
    MANIFEST,
    MODEL_FILE,
    digest_of,
    read_manifest,
    replacing,
    sole_writer,
    take_permissions,
)
from mpcn.store.migrations import VERSION
from mpcn.store.removing import without_users
from mpcn.store.weights import for_a_file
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


def _arrow(table: pa.Table) -> Callable[[Path], None]:
    def write(path: Path) -> None:
        with pa.OSFile(str(path), "wb") as sink, pa.ipc.new_file(sink, table.schema) as writer:
            writer.write_table(table)

    return write


def _pair_columns(pairs: np.ndarray) -> dict[str, Any]:
    return {name: pairs[:, side].astype(np.int32) for side, name in enumerate(SIDES)}


def _writers(bundle: Bundle) -> dict[str, Callable[[Path], Any]]:
    engine = bundle.engine
    corpus = bundle.engine.corpus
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
        "weights.safetensors": lambda path: path.write_bytes(save_tensors(for_a_file(engine.network.state_dict()))),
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
    files = {}
    before = _files_of(folder)
    for name, write in _writers(bundle).items():
        role, suffix = name.split(".")
        with replacing(folder / f".{role}.new", before.get(role) or before.get("reviews")) as partial:
            write(partial)
            digest = digest_of(partial)
            size = partial.stat().st_size
        kept = folder / f"{role}-{digest[:12]}.{suffix}"
        # The same file may be there and mapped by an open model, and then Windows would not replace it.
        if not (kept.exists() and digest_of(kept) == digest):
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
        "retired": bundle.retired,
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
