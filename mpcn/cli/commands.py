"""One function a command."""

import json
import os
import shlex
import sys
from argparse import Namespace
from dataclasses import replace
from pathlib import Path
from typing import Any

import mpcn
from mpcn.cli import text
from mpcn.cli.parser import given, varied
from mpcn.config import Config
from mpcn.errors import MPCNError
from mpcn.reading.options import ReadOptions
from mpcn.reading.reviews import read_ids, read_pairs
from mpcn.records import plain
from mpcn.research.study import models_of
from mpcn.research.study_table import by_variant, markdown
from mpcn.store import library
from mpcn.store.download import download as fetch
from mpcn.store.files import spare, write_file
from mpcn.store.table import to_csv
from mpcn.training.processes import is_leader
from mpcn.view.figure_names import FIGURES
from mpcn.wording import counted


def _print(arguments: Namespace, data: Any, lines: list[str]) -> None:
    print(json.dumps(data, indent=1, allow_nan=False) if getattr(arguments, "json", False) else text.printable(lines))


def _write(path: Path, content: str | bytes) -> None:
    write_file(path, content)
    print(f"Wrote {path}", file=sys.stderr)


def _model(arguments: Namespace) -> mpcn.Model:
    return mpcn.load(arguments.model, arguments.network)


def spare_inputs(arguments: Namespace) -> None:
    given = vars(arguments)
    outputs = [Path(given[name]) for name in ("out", "html") if given.get(name)]
    spare(outputs, (given.get(name) for name in ("file", "pairs", "users", "among", "titles", "items")))


def app(arguments: Namespace) -> None:
    folders = [model for given in arguments.models for model in models_of(library.folder_of(given))]
    for folder in folders:
        mpcn.load(folder, arguments.network)  # a broken model is better reported here than in the browser
    os.environ[library.MODELS_VARIABLE] = json.dumps([str(folder.resolve()) for folder in folders])
    os.environ[library.NETWORKS_VARIABLE] = " ".join(arguments.network)
    if arguments.read_only:
        os.environ[library.READ_ONLY_VARIABLE] = "1"
    from streamlit.web.cli import main

    flags = ["--server.port", str(arguments.port)] if arguments.port is not None else []
    main(["run", str(library.app_folder() / "app.py"), *flags], prog_name="mpcn app")


def inspect(arguments: Namespace) -> None:
    report = mpcn.inspect(arguments.file, **given(arguments, ReadOptions, Config))
    _print(arguments, plain(report), text.data_report(report))


def _training_options(arguments: Namespace) -> dict[str, Any]:
    options = given(arguments, ReadOptions, Config, "out", "device")
    if "split" in options and "split_col" in options:
        raise MPCNError("--split and --split-col both choose the split. Give only one.")
    return options | ({"network": arguments.network} if vars(arguments).get("network") else {})


def _opening(arguments: Namespace) -> str:
    """The command that opens what this one has written."""
    networks = [word for name in arguments.network for word in ("--network", name)]
    return shlex.join(["mpcn", "app", str(arguments.out), *networks])


def study(arguments: Namespace) -> None:
    changes: dict[str, Any] = {"vary": varied(arguments.vary, "--vary"), "each": varied(arguments.each, "--each")}
    table = mpcn.study(arguments.file, **changes, **given(arguments, "seeds", "jobs"), **_training_options(arguments))
    print(markdown(by_variant(table)))
    megabytes = sum(file.stat().st_size for model in table["model"] for file in Path(model).iterdir()) / 1e6
    print(
        f"Wrote this table in {arguments.out}, with every other figure in figures.md. "
        f"It keeps {counted(len(table), 'model')} in {megabytes:,.0f} MB, with a copy of the reviews in each. "
        f"To explore: {_opening(arguments)}",
        file=sys.stderr,
    )


def train(arguments: Namespace) -> None:
    model = mpcn.train(arguments.file, resume=arguments.resume, final=arguments.final, **_training_options(arguments))
    if is_leader():
        print(text.printable([*text.trained(model), "", f"Saved. To explore it: {_opening(arguments)}"]))


def backtest(arguments: Namespace) -> None:
    found = mpcn.backtest(arguments.file, start=arguments.start, every=arguments.every, **_training_options(arguments))
    _print(arguments, found.attrs, text.backtest(found.attrs))
    if arguments.out:
        print(f"Wrote backtest.csv, backtest.json and backtest.svg in {arguments.out}", file=sys.stderr)


def _evaluate_groups(arguments: Namespace, model: mpcn.Model) -> None:
    if arguments.against:
        raise MPCNError("--by compares each group with the bias baseline, and cannot take --against. Give only one.")
    found = model.errors(arguments.by)
    _print(arguments, found.attrs | {"groups": json.loads(found.to_json(orient="records"))}, text.groups(model, found))


def evaluate(arguments: Namespace) -> None:
    model = _model(arguments)
    reading = given(arguments, ReadOptions)
    if arguments.by is not None:
        _evaluate_groups(arguments, model)
    elif arguments.json:
        _print(arguments, model.evaluate(arguments.against or None, **reading), [])
    else:
        _print(arguments, None, text.model_report(model, model.comparisons(arguments.against, **reading)))


def update(arguments: Namespace) -> None:
    users = {"remove_users": arguments.remove_user, "restore_users": arguments.restore_user}
    done = mpcn.update(arguments.model, arguments.file, **users, **given(arguments, ReadOptions, "out", "network"))
    _print(arguments, plain(done), done.lines)


def split(arguments: Namespace) -> None:
    _model(arguments).split(arguments.out)
    print(f"Wrote {arguments.out}", file=sys.stderr)


def explain(arguments: Namespace) -> None:
    if (arguments.figure is None) != (arguments.out is None):
        raise MPCNError("--figure and --out go together, as in --figure waterfall --out waterfall.pdf.")
    explanation = _model(arguments).explain(arguments.user, arguments.item, output=arguments.output or "rating")
    chosen = explanation.chosen
    if arguments.figure:
        name = chosen.about.prefix + arguments.figure if arguments.figure in FIGURES else arguments.figure
        explanation.save_figure(name, arguments.out, arguments.pointer - 1)
        print(f"Wrote {arguments.out}", file=sys.stderr)
    elif arguments.html:
        _write(arguments.html, explanation.to_html())
    elif arguments.json:
        _print(arguments, explanation.to_dict(), [])
    elif arguments.brief:
        _print(arguments, None, [chosen.reason])
    else:
        outputs = [chosen] if arguments.output else explanation.exported
        _print(arguments, None, text.explanation(outputs, explanation.caveats))


def lesson(arguments: Namespace) -> None:
    if (arguments.user is None) != (arguments.item is None):
        raise MPCNError("--user and --item go together. Give both, or neither for an example.")
    model = _model(arguments)
    pair = arguments if arguments.user is not None else model.catalogue.opening
    _write(arguments.out, model.lesson(model.explain(pair.user, pair.item)))


def probe(arguments: Namespace) -> None:
    pairs = read_pairs(arguments.pairs, ReadOptions(**given(arguments, ReadOptions))) if arguments.pairs else None
    temperatures = arguments.temperatures and arguments.temperatures.split(",")
    found = _model(arguments).probe(pairs, temperatures, arguments.draws, arguments.output)
    _write(arguments.out, to_csv(found.round(6)))


def attention(arguments: Namespace) -> None:
    found = _model(arguments).compare_attributions(arguments.pairs)
    if arguments.out:
        _write(arguments.out, to_csv(found.round(6)))
    _print(arguments, found.attrs | {"methods": json.loads(found.to_json(orient="records"))}, text.attention(found))


def predict(arguments: Namespace) -> None:
    pairs = read_pairs(arguments.pairs, ReadOptions(**given(arguments, ReadOptions)), arguments.keep_columns)
    ratings = _model(arguments).predict(pairs["user"], pairs["item"])
    if "prediction" in pairs:
        raise MPCNError("The pairs file has a column called prediction. Rename it, or drop --keep-columns.")
    pairs.insert(2, "prediction", ratings.round(6))
    _write(arguments.out, to_csv(pairs))


def _among(arguments: Namespace, options: ReadOptions) -> list[str]:
    """--encoding names the encoding of one file, which is that of --users if there are two."""
    encoding = arguments.among_encoding or (None if arguments.users else options.encoding)
    try:
        return read_ids(arguments.among, "item", replace(options, encoding=encoding))
    except MPCNError as error:
        cause = error.with_flags.replace("--encoding", "--among-encoding")
        raise MPCNError(f"In the file of --among: {cause}") from error


def recommend(arguments: Namespace) -> None:
    if arguments.user is None and not arguments.out:
        raise MPCNError("--all and --users write their lists to a file. Add --out FILE.csv.")
    options = ReadOptions(**given(arguments, ReadOptions))
    among = _among(arguments, options) if arguments.among else None
    users = read_ids(arguments.users, "user", options) if arguments.users else None
    model = _model(arguments)
    asked: dict[str, Any] = given(arguments, "top", "by", "min_rating", "strict", "where") | {"among": among}
    if arguments.out:
        users = users if arguments.user is None else [arguments.user]
        model.recommend_all(users, details=arguments.details, out=arguments.out, **asked)
        print(f"Wrote {arguments.out}", file=sys.stderr)
    else:
        found = model.recommend(arguments.user, **asked)
        _print(arguments, plain(found), text.recommendations(model, found, arguments.by, arguments.details))


def similar(arguments: Namespace) -> None:
    found = _model(arguments).similar(arguments.item, arguments.top, arguments.where)
    _print(arguments, plain(found), text.similar(found))


def themes(arguments: Namespace) -> None:
    found = _model(arguments).themes(item=arguments.item, user=arguments.user)
    _print(arguments, plain(found), text.lines(found))


def download(arguments: Namespace) -> None:
    fetched = fetch(arguments.name)
    for warning in fetched.warnings:
        print(f"mpcn: warning: {warning}", file=sys.stderr)
    titles = ["--titles", str(fetched.titles)] if fetched.titles else []
    command = shlex.join(["mpcn", "train", str(fetched.reviews), *titles, "--out", "my-model"])
    print(f"The data is offered for research. Please cite:\n  {fetched.citation}\nTo train on it:\n  {command}")
