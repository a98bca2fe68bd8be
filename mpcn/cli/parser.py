"""The commands and their flags. Settings and reading options come from their dataclasses, so each is written once."""

import argparse
from contextlib import suppress
from dataclasses import fields
from pathlib import Path
from typing import Any

import mpcn
from mpcn.config import RECIPES, Config
from mpcn.errors import MPCNError, flag
from mpcn.reading.options import ReadOptions

ID_OPTIONS = ("user_col", "item_col", "delimiter", "encoding", "sheet")


def _flags(group: Any, source: type, only: tuple[str, ...] = ()) -> None:
    """A flag that is not given is left out, so that the recipe's default holds."""
    for field in fields(source):
        if only and field.name not in only:
            continue
        text = field.metadata["help"]
        default = field.default
        if default is not None:
            values = {name: recipe.get(field.name, default) for name, recipe in RECIPES.items()}
            others = "".join(f"; {name}: {value}" for name, value in values.items() if value != default)
            text += f" (default: {default}{others})"
        kind: dict[str, Any] = {"type": str if default is None else type(default)}
        if isinstance(default, bool):
            kind = {"action": argparse.BooleanOptionalAction}
        elif choices := field.metadata.get("choices"):
            kind["choices"] = choices
        group.add_argument(flag(field.name), default=argparse.SUPPRESS, help=text, **kind)
        off = field.metadata.get("off")
        if off is not None:
            switch = {"action": "store_const", "const": off, "dest": field.name, "default": argparse.SUPPRESS}
            group.add_argument(flag(f"no_{field.name}"), help=f"the same as {flag(field.name)} {off}", **switch)


def given(arguments: argparse.Namespace, *sources: type | str) -> dict[str, Any]:
    """The arguments with these names, or with those of these dataclasses' fields."""
    groups = ([source] if isinstance(source, str) else [field.name for field in fields(source)] for source in sources)
    return {name: getattr(arguments, name) for names in groups for name in names if name in arguments}


def _value(text: str) -> Any:
    with suppress(ValueError):
        return float(text)
    return {"true": True, "false": False}.get(text.lower(), text)


def varied(entries: list[str], option: str) -> dict[str, list[Any]]:
    """`Config.of` checks the names and values."""
    found: dict[str, list[Any]] = {}
    for entry in entries:
        name, _, values = entry.partition("=")
        if not name or not values:
            raise MPCNError(f"{option} takes a setting and its values, such as pointers=1,3, not {entry!r}.")
        found.setdefault(name.replace("-", "_"), []).extend(_value(value.strip()) for value in values.split(","))
    return found


def build_parser() -> argparse.ArgumentParser:
    # No abbreviations: one that works today would break when a flag is added.
    parser = argparse.ArgumentParser("mpcn", description="Train and explain a recommender.", allow_abbrev=False)
    parser.add_argument("--version", action="version", version=f"MPCN Explorer {mpcn.__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, text: str, first: str | None = None) -> argparse.ArgumentParser:
        one = commands.add_parser(name, help=text, description=text, allow_abbrev=False)
        if first:
            about = "a review file" if first == "file" else "a model folder, or `demo`"
            one.add_argument(first, type=Path, metavar=first.upper(), help=about)
        return one

    several: dict[str, Any] = {"nargs": "+", "action": "extend", "default": []}
    as_json: dict[str, Any] = {"action": "store_true", "help": "print JSON and nothing else"}
    repeatable: dict[str, Any] = {"action": "append", "default": []}

    app = command("app", "open the explorer in a browser")
    app.add_argument(
        "models", nargs="*", type=Path, metavar="MODEL", help="model folders, or studies, to offer beside the demo"
    )
    app.add_argument("--read-only", action="store_true", help="visitors cannot upload, fetch data, train or delete")
    app.add_argument("--port", type=int, help="default: 8501, or the next free one")

    inspect = command("inspect", "show what a review file holds, and what would be dropped or cut", "file")
    _flags(inspect, Config, ("max_tokens", "split", "split_seed"))

    train = command("train", "train a model and save it with its report")
    train.add_argument("file", type=Path, metavar="FILE", help="a review file, or a model to train afresh")
    train.add_argument("--out", type=Path, required=True, metavar="MODEL", help="the folder to save the model in")
    train.add_argument("--resume", action="store_true", help="go on from the last finished epoch")
    train.add_argument(
        "--final", action="store_true", help="use every review in the end, even with a split or another recipe"
    )

    update = command("update", "add new reviews to a model without training, or remove a user's", "model")
    update.add_argument("file", nargs="?", type=Path, metavar="FILE", help="a review file")
    update.add_argument("--remove-user", metavar="ID", help="may be given several times", **repeatable)
    update.add_argument("--restore-user", metavar="ID", help="accept a removed user's reviews again", **repeatable)
    update.add_argument("--out", type=Path, metavar="MODEL", help="save there, and leave MODEL as it is")
    adding = tuple(field.name for field in fields(ReadOptions) if field.name not in ("split_col", "min_reviews"))
    _flags(update.add_argument_group("reading options"), ReadOptions, adding)

    split = command("split", "write the cleaned reviews with their split, for another tool to train on", "model")
    split.add_argument(
        "--out", type=Path, required=True, metavar="FILE.csv", help="gets user,item,rating,text,time,split"
    )

    study = command("study", "train several seeds and settings, and keep their table and their models", "file")
    study.add_argument("--out", type=Path, required=True, metavar="FOLDER", help="gets the tables and the models")
    study.add_argument("--seeds", type=int, default=3, metavar="N", help="runs of each variant (default: 3)")
    study.add_argument("--vary", metavar="NAME=V1,V2", help="settings to try in every combination", **several)
    study.add_argument("--each", metavar="NAME=V1,V2", help="changes to try one at a time, beside the base", **several)
    study.add_argument("--jobs", type=int, default=1, metavar="N", help="runs at the same time (default: 1)")
    backtest = command("backtest", "replay real use: rank, score against what followed, update, and go on", "file")
    backtest.add_argument(
        "--from", dest="start", metavar="DATE", help="the first period's start (default: after 80%% of the reviews)"
    )
    backtest.add_argument(
        "--every", choices=("week", "month", "quarter", "year"), help="default: the longest that gives four periods"
    )
    backtest.add_argument("--out", type=Path, metavar="FOLDER", help="gets backtest.csv, .json and a chart, .svg")
    for trainer in (train, study, backtest):
        trainer.add_argument("--device", default="auto", help="auto (CUDA when present), cpu, cuda or mps (untried)")
        _flags(trainer.add_argument_group("settings"), Config)
    for reader in (inspect, train, study, backtest):
        _flags(reader.add_argument_group("reading options"), ReadOptions)

    evaluate = command("evaluate", "show a model's report", "model")
    evaluate.add_argument(
        "--against",
        type=Path,
        metavar="MODEL_OR_FILE",
        help="models of the same split, or files of user,item,prediction or user,rank,item",
        **several,
    )

    evaluate.add_argument(
        "--by",
        metavar="NAME",
        help="give the errors of groups: by a catalogue column, user_reviews, item_reviews, user_length, item_length, "
        "item_age or rating",
    )

    explain = command("explain", "explain one prediction", "model")
    explain.add_argument("--user", required=True, metavar="ID")
    explain.add_argument("--item", required=True, metavar="ID")
    explain.add_argument("--output", help="explain only this score: rating, interest or personal")
    form = explain.add_mutually_exclusive_group()
    form.add_argument("--json", **as_json)
    form.add_argument("--html", type=Path, metavar="FILE", help="write the picture as one offline file")
    form.add_argument("--brief", action="store_true", help="print only the reason")
    form.add_argument("--figure", metavar="NAME", help="[interest-]affinity, effect, words, waterfall or temperatures")
    explain.add_argument("--out", type=Path, metavar="FILE", help="the figure's file: .svg, .png or .pdf")
    explain.add_argument("--pointer", type=int, default=1, metavar="N", help="the figure's pointer (default: 1)")

    lesson = command("lesson", "write the picture, the model's steps and the examples as one offline file", "model")
    lesson.add_argument("--out", type=Path, required=True, metavar="FILE.html")
    lesson.add_argument("--user", metavar="ID", help="with --item (default: an example)")
    lesson.add_argument("--item", metavar="ID")

    probe = command("probe", "tabulate predictions, picks and parts for many pairs, temperatures and draws", "model")
    probe.add_argument("pairs", nargs="?", type=Path, metavar="PAIRS_FILE", help="default: the test pairs")
    probe.add_argument("--temperatures", metavar="0,1,5", help="default: the model's own")
    probe.add_argument("--draws", type=int, default=1, metavar="N", help="of the noise (default: 1)")
    probe.add_argument("--output", default="rating", help="rating (the default), interest or personal")
    probe.add_argument("--out", type=Path, required=True, metavar="FILE.csv")

    attention = command("attention", "test attention and four other ways to score words, by deleting words", "model")
    attention.add_argument("--pairs", type=int, default=60, metavar="N", help="test pairs (default: 60)")
    attention.add_argument("--out", type=Path, metavar="FILE.csv")

    predict = command("predict", "predict a rating for each pair in a file", "model")
    predict.add_argument("pairs", type=Path, metavar="PAIRS_FILE", help="a file with a user and an item column")
    predict.add_argument("--out", type=Path, required=True, metavar="FILE.csv", help="gets user,item,prediction")
    predict.add_argument("--keep-columns", action="store_true", help="also write the input's other columns")

    recommend = command("recommend", "list the best items that a user has not reviewed", "model")
    whom = recommend.add_mutually_exclusive_group(required=True)
    whom.add_argument("--user", metavar="ID")
    whom.add_argument("--users", type=Path, metavar="FILE", help="one id a line, or a table with a user column")
    whom.add_argument("--all", action="store_true", help="every user of the model")
    recommend.add_argument("--among", type=Path, metavar="FILE", help="list only the items in this file")
    recommend.add_argument("--among-encoding", metavar="NAME", help="the encoding of that file (default: UTF-8)")
    recommend.add_argument(
        "--by", metavar="ORDER", help="interest, personal, rating, or mixed: the first two in turns (the default)"
    )
    recommend.add_argument(
        "--min-rating",
        type=float,
        metavar="STARS",
        help="leave out items predicted below this (default: what would disappoint)",
    )
    form = recommend.add_mutually_exclusive_group()
    form.add_argument("--json", **as_json)
    form.add_argument("--out", type=Path, metavar="FILE.csv", help="gets user,rank,item,score,rating,reason")
    recommend.add_argument("--details", action="store_true", help="also give each reason's cause, as columns")
    recommend.add_argument(
        "--strict",
        action=argparse.BooleanOptionalAction,
        default=True,
        help="refuse an unknown user, or a --where value that no item has",
    )

    similar = command("similar", "list the items most like one, with the words that they share", "model")
    similar.add_argument("--item", required=True, metavar="ID")
    for lister in (recommend, similar):
        lister.add_argument("--top", type=int, default=10, metavar="K", help="how many (default: 10)")
        lister.add_argument(
            "--where", metavar="CONDITION", help="such as city=Oslo or 'price<=25'; also !=, <, > and >=", **several
        )
    for reader in (predict, probe, recommend, evaluate):
        _flags(reader.add_argument_group("reading options"), ReadOptions, ID_OPTIONS)

    themes = command("themes", "list what an item is praised and criticised for, or what pleases a user", "model")
    subject = themes.add_mutually_exclusive_group(required=True)
    subject.add_argument("--item", metavar="ID")
    subject.add_argument("--user", metavar="ID")

    download = command("download", "fetch a public Amazon review category")
    download.add_argument("name", metavar="NAME", help="such as Gift_Cards or 2014/Musical_Instruments")
    for printer in (inspect, update, backtest, evaluate, attention, similar, themes):
        printer.add_argument("--json", **as_json)
    for name in commands.choices.keys() - {"inspect", "backtest", "download"}:
        about = "your own subclass of mpcn.Network; give it again for each class that is needed"
        commands.choices[name].add_argument("--network", metavar="MODULE:CLASS", help=about, **repeatable)
    return parser
