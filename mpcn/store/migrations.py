"""An older folder becomes today's shape here, in memory. Nothing else knows that there are formats.

A model that was saved again has the newer version number but its old content, so a step goes by the fields
unless a save stores its result.
"""

import math
import re
from dataclasses import asdict, replace
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from msgspec.structs import replace as changed

from mpcn.config import Config
from mpcn.data.corpus import SHARED_ID, IdIndex, low_rating
from mpcn.data.split import VALID
from mpcn.guided.finish import with_ranges
from mpcn.interest.ranker import Ranker, fit_words
from mpcn.interest.report import interest_verdict
from mpcn.interest.vocabulary import Counted
from mpcn.intervals import FEWEST_PAIRS
from mpcn.reading.costs import holds_costs
from mpcn.reading.options import ANONYMOUS
from mpcn.reading.variants import ATTRIBUTE, LISTING, with_status
from mpcn.store.bundle import Bundle
from mpcn.store.weights import for_a_file, for_a_network
from mpcn.text.words import UNSPACED

VERSION = 5
# Every setting that format 1 lacks, at the value under which a model behaves as it did before the setting existed.
ADDED_SETTINGS: dict[str, Any] = {
    "attention_dropout": 0.0,
    "l2": 0.0,
    "clip_norm": 0.0,
    "shared_attention": True,
    "likeness": False,
    "surprise": False,
    "taste": False,
    "interest": False,
}
# An older network may lack these. At their starting values they change no rating.
ADDED_BUFFERS = "taste_weight taste_centre calibration idf likeness_spread likeness_weight carry_scale carry_slope"
CALIBRATING_PAIRS = 2000
_QUOTES_A_ROW = r"Some rows could not be read|(Ratings that are not numbers|Dates that could not be read):.*['\"]"


def _without_cells(data: dict[str, Any]) -> dict[str, Any]:
    """Older reports quote dropped rows and user ids, which can hold an address or a phone number."""
    examples = {reason: [one["row"] for one in rows] for reason, rows in data["dropped_examples"].items()}
    warnings = [text for text in data["warnings"] if not re.match(rf"{_QUOTES_A_ROW}|(Some|The) user id.*@", text)]
    return data | {"dropped_examples": examples, "warnings": warnings}


def _formula(old: dict[str, Any]) -> dict[str, Any]:
    """The first formula counted the predicted rating, whose weight goes to the item's mean rating, and any review."""
    formula = {name: value for name, value in old.items() if name not in ("recency", "rating", "constants")}
    if old.get("low") is not None:
        return formula
    fitted = "Interest was fitted by an earlier release, and knows nothing of what is new. Training afresh would help."
    padded = {name: [*old[name], 0.0][:4] for name in ("weights", "fading")}
    return formula | padded | {"mean_rating": old["rating"], "low": 0, "fitted": fitted}


def _report(old: dict[str, Any]) -> dict[str, Any]:
    """What an earlier release did not measure is None. Its errors by group are worked out from the results now."""
    relevance = {side: {"over_unrelated": None} | found for side, found in old["relevance"].items()}
    faithfulness = {name: found for name, found in old["faithfulness"].items() if name != "words"}
    habits = dict.fromkeys(("all_unique", "one_repeated", "all_same")) | old["habits"]
    kept = {name: found for name, found in old.items() if name not in ("by_rating", "by_evidence")}
    return {"ranges": None} | kept | {"relevance": relevance, "faithfulness": faithfulness, "habits": habits}


def _retired(manifest: dict[str, Any]) -> dict[str, Any]:
    """Figures that no report has any longer. They stay in the folder, and `evaluate` gives them."""
    words = manifest["report"]["faithfulness"].get("words")
    return {"word_erasure": words} if words else manifest.get("retired", {})


def up_to_date(manifest: dict[str, Any]) -> dict[str, Any]:
    added = [name for name in ADDED_SETTINGS if name not in manifest["config"]]
    new: dict[str, Any] = {"removed": {}, "changes": {}, "scale": None, "interest": None, "learning": []} | manifest
    new |= {"config": ADDED_SETTINGS | manifest["config"], "unchosen": [*manifest.get("unchosen", ()), *added]}
    new |= {"report": _report(manifest["report"]), "retired": _retired(manifest)}
    if "removed" not in manifest:
        new["data"] = _without_cells(manifest["data"])
    if "interest" not in manifest:
        lists = {name: new["report"].pop(name, None) for name in ("ranking", "interest_verdict", "forecast")}
        new["interest"] = manifest.get("scorer") and {"formula": _formula(manifest["scorer"]), "report": lists}
    return new


def is_outdated(manifest: dict[str, Any]) -> bool:
    return bool(manifest["format_version"] < VERSION)


def removed(manifest: dict[str, Any]) -> dict[str, list[str]]:
    return manifest.get("removed", {})


def results(table: pa.Table) -> pa.Table:
    """No pick carried any stars before that column was there. What the picks added in all is not known."""
    for name, value in {"carried": 0.0, "picks": math.nan}.items():
        if name not in table.column_names:
            table = table.append_column(name, pa.repeat(value, len(table)))
    return table


def chosen_settings(stored: Bundle) -> dict[str, Any]:
    """Those that differ from its recipe's. A setting that is newer than the model was chosen by nobody."""
    settings = asdict(stored.engine.config)
    usual = asdict(Config.of(recipe=settings["recipe"]))
    return {name: value for name, value in settings.items() if value != usual[name] and name not in stored.unchosen}


def was_meant_as_an_experiment(stored: Bundle) -> bool:
    """The first releases held reviews out whatever was asked for."""
    return stored.engine.corpus.holds_out and not stored.unchosen


def users(table: pa.Table, manifest: dict[str, Any]) -> pa.Table:
    """Format 4 did not say under which of its shared ids an anonymous author wrote, so each stands for them all."""
    anonymous = pc.starts_with(table["id"], ANONYMOUS).to_numpy()
    if SHARED_ID in table.column_names or not anonymous.any():
        return table
    shared = manifest["data"].get("reading", {}).get("shared_ids")
    cell = "\n".join(shared) if isinstance(shared, list) else "guest"
    return table.append_column(SHARED_ID, pa.array([cell if one else "" for one in anonymous], pa.string()))


def items(table: pa.Table, manifest: dict[str, Any]) -> pa.Table:
    """Up to format 4, costs were stored and drafts were listed. A pooled cell needs no change: it is one variant's."""
    if manifest["format_version"] >= 5:
        return table
    stored = IdIndex(table)
    costs = [ATTRIBUTE + name for name in stored.attributes if holds_costs(name, stored.attribute(name))]
    table = table.drop_columns(costs)
    listing = with_status(stored.catalogue).get(LISTING)
    if listing is None:
        return table
    cells = pa.array(listing, pa.string())
    if LISTING in table.column_names:
        return table.set_column(table.column_names.index(LISTING), LISTING, cells)
    return table.append_column(LISTING, cells)


def weights(stored: dict[str, Any], starting: dict[str, Any]) -> dict[str, Any]:
    renamed = {re.sub(r"^gate\.", "gate_layer.", name): value for name, value in stored.items()}
    starting = for_a_file(starting)
    return for_a_network({name: starting[name] for name in ADDED_BUFFERS.split()} | renamed)


def _by_character(names: list[str]) -> bool:
    """Chinese, Japanese and Thai used to be read so. A few stray characters are not worth a new table."""
    lengths = [len(name) for name in names if not name.isascii() and UNSPACED.match(name)]
    return len(lengths) > len(names) / 100 and sum(lengths) < 1.05 * len(lengths)


def completed(opened: Bundle, manifest: dict[str, Any]) -> Bundle:
    """Work out what the folder lacks and only its reviews can give. `manifest` is as it was stored."""
    engine = opened.engine
    corpus = opened.engine.corpus
    if engine.network.range_widths.calibration.isnan().any():
        valid = corpus.rows(VALID)
        valid = valid[:: math.ceil(len(valid) / CALIBRATING_PAIRS)]
        opened = replace(opened, engine=with_ranges(engine, valid, engine.predict(corpus.pairs[valid])))
    if opened.ranker and _by_character(opened.ranker.words.names):
        words = fit_words(engine.index, Counted.of(corpus))
        opened = replace(opened, ranker=Ranker.of(engine.index, words, opened.ranker.formula))
    ranker = opened.ranker
    lists = opened.list_report
    if "interest" in manifest or not (ranker and lists):
        return opened
    if manifest["scorer"].get("low") is None:  # its items' texts still hold the low-rated reviews
        ranker = Ranker.of(engine.index, ranker.words, changed(ranker.formula, low=low_rating(corpus.scale)))
    if (lists.forecast.users if lists.forecast else lists.ranking.cases) < FEWEST_PAIRS:
        lists = changed(lists, interest_verdict=interest_verdict(lists.ranking, lists.forecast))
    return replace(opened, ranker=ranker, list_report=lists)
