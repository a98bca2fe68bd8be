"""Two models of one split, side by side."""

from contextlib import suppress

import streamlit as st

from mpcn import bundle, library
from mpcn.charts.waterfall import waterfall
from mpcn.errors import MPCNError
from mpcn.explain.account import Account
from mpcn.explain.scenario import Scenario
from mpcn.report import tables
from mpcn.report.compare import compare, require_same_split, same_split
from mpcn.ui import address, explanation, figures, pickers, selection, show
from mpcn.ui.selection import Selection


def _comparable(chosen: Selection, other_tau: bool) -> list[str]:
    """Models of the same split, judged from their manifests; those that differ only in tau first, if asked."""
    config, ranks = chosen.engine.config, {}
    for key, entry in library.models().items():
        with suppress(MPCNError, KeyError):  # a broken model is reported when someone opens it
            manifest = bundle.read_manifest(entry.folder)
            if key != chosen.key and same_split(manifest["data"], chosen.model.data):
                differs = manifest["config"]["tau"] != config.tau, manifest["config"]["recipe"] == config.recipe
                ranks[key] = other_tau and not all(differs)
    return sorted(ranks, key=ranks.__getitem__)


def picker(chosen: Selection, other_tau: bool = False) -> str | None:
    keys, given = _comparable(chosen, other_tau), address.current().get("against")
    if given and given not in keys and given != chosen.key:
        require_same_split(chosen.model, selection.open_model(given))
    if not keys:
        st.info(
            "No other model has this data and split, and models of different splits cannot be compared. Train the same "
            "file again with another recipe or tau on *Your data*, or open both folders with `mpcn app A B`."
        )
        return None
    labels = pickers.model_labels()
    bound = address.bound("against", given if given in keys else keys[0])
    return st.selectbox("Compare with", keys, format_func=labels.__getitem__, width=360, **bound)


def side_by_side(chosen: Selection) -> None:
    if (other := picker(chosen)) is None:
        return
    models, labels = {key: selection.open_model(key) for key in (chosen.key, other)}, pickers.model_labels()
    show.text(tables.comparison(compare(*models.values())))
    answers = [one for one in chosen.model.report["verdict"].items() if isinstance(one[1], dict)]
    rows = [
        {"": answer["question"]} | {labels[key]: model.report["verdict"][name]["text"] for key, model in models.items()}
        for name, answer in answers
    ]
    show.table(rows, "The two models' verdicts")
    st.subheader("On the chosen pair", anchor=False)
    accounts = {key: Account.of(Scenario(model.engine, chosen.user, chosen.item)) for key, model in models.items()}
    for number, (column, (key, account)) in enumerate(zip(st.columns(2, gap="medium"), accounts.items(), strict=True)):
        with column:
            show.put(show.html("<b>{}</b>", labels[key]))
            show.answer(explanation.ratings(account), "")
            figures.prose(account, 0, f"_{number}")
            explanation.planted_truth(chosen, account, 0)
            figures.chart(waterfall(account, accounts.values()), f"_{number}")
