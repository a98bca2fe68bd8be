import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
import pytest

import mpcn
from mpcn.cli import main
from mpcn.cli.parser import build_parser, given
from mpcn.config import Config
from mpcn.intervals import Interval
from mpcn.reading.reviews import read_reviews
from mpcn.research import study as runs
from mpcn.research.study_table import Figures, by_figure, latex, markdown, summarise
from tests.samples import ROOT, SMALL, reviews

TINY = SMALL | {"epochs": 1}


def test_a_stopped_study_goes_on_and_gives_the_figures_of_plain_training(tmp_path, monkeypatch):
    trained, train = [], runs.pipeline.train

    def stopped_once(*arguments, **more):
        if len(trained) == 1:
            trained.append(None)
            raise KeyboardInterrupt
        trained.append(train(*arguments, **more))
        return trained[-1]

    def study(frame):
        return mpcn.study(frame, out=tmp_path, seeds=1, vary={"pointers": [1, 2]}, progress=False, **TINY)

    monkeypatch.setattr(runs.pipeline, "train", stopped_once)
    with pytest.raises(KeyboardInterrupt):
        study(reviews())
    study(reviews())
    table = pd.read_csv(tmp_path / "figures.csv")
    first, _, second = trained
    mean = table.set_index(["variant", "figure"])["mean"]
    assert (first.engine.config.pointers, second.engine.config.pointers) == (1, 2)
    assert mean["pointers=1", "MSE"] == pytest.approx(first.report.mse["model"], abs=1e-6)
    assert mean["pointers=2", "NDCG@10 by EASE"] == pytest.approx(second.list_report.ranking.ndcg["ease"], abs=1e-6)
    for name in ("MSE", "NDCG@10"):
        gap = mean["pointers=2", name] - mean["pointers=1", name]
        assert mean["pointers=2", f"{name} minus the first variant's"] == pytest.approx(gap, abs=1e-5)

    monkeypatch.setattr(runs.pipeline, "train", lambda *_, **__: 1 / 0)
    study(reviews())
    with pytest.raises(ZeroDivisionError):  # other text is other data
        study(reviews().assign(text=lambda frame: frame.text + " More."))


def test_each_change_is_tried_alone_and_its_model_is_kept(tmp_path, monkeypatch):
    def study(**base):
        each = {"gate": ["none"], "pointers": [1, 2]}
        return mpcn.study(reviews(), out=tmp_path, seeds=1, each=each, progress=False, interest=False, **TINY | base)

    table = study(pointers=2)
    assert list(table["variant"]) == ["base", "gate=none", "pointers=1"]
    models = list(map(mpcn.load, table["model"]))
    assert [(one.config.gate, one.config.pointers) for one in models] == [("usual", 2), ("none", 2), ("usual", 1)]
    for row, model in zip(table.iloc[1:].itertuples(), models[1:], strict=True):
        (paired,) = model.comparisons(models[0])
        assert (row.mse, row.random_picks_move) == pytest.approx(
            (model.report.mse["model"], model.report.faithfulness.pointers["random"].shift), abs=1e-6
        )
        gap = paired.mse_difference
        assert (row.difference, row.low, row.high) == pytest.approx((gap.mean, gap.low, gap.high), abs=1e-5)
    assert table["all_unique"][0] == 1 and np.isnan(table["all_unique"][2])
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "study.csv"), table)
    assert [path.name for path in tmp_path.glob("*.svg")] == ["mse-by-pointers.svg"]
    assert f"mse: {table['mse'][2]}" in (tmp_path / "mse-by-pointers.svg").read_text().replace("Test MSE", "mse")
    assert runs.models_of(tmp_path) == list(map(Path, table["model"]))

    # Another base takes the folder of the first, so going back must train it again, though its figures are kept.
    assert mpcn.load(study(pointers=1)["model"][0]).config.pointers == 1
    assert mpcn.load(study(pointers=2)["model"][0]).config.pointers == 2
    monkeypatch.setattr(runs.pipeline, "train", lambda *_, **__: 1 / 0)
    pd.testing.assert_frame_equal(study(pointers=2), table)


def test_every_addition_in_the_manual_can_be_switched_off():
    manual = (ROOT / "docs" / "model.md").read_text("utf-8")
    table = manual[manual.index("| Setting | What it does |") :].split("\n\n")[0]
    settings = [name for row in table.splitlines() for name in re.findall(r"`--([\w-]+)`", row.split("|")[1])]
    assert "guidance" in settings
    for name in settings:
        opposite = name.removeprefix("no-") if name.startswith("no-") else f"no-{name}"
        changed = given(build_parser().parse_args(["train", "file", "--out", "model", f"--{opposite}"]), Config)
        assert len(changed) == 1 and Config.of(**changed) != Config()


def test_intervals_are_over_seeds_or_over_paired_reviews():
    def runs(shift, split="a"):
        return [
            Figures({"x_%": seed + 1.0, "gap": Interval(-1, -2, seed)}, split, {"MSE": [shift + seed, shift + 9.0]})
            for seed in range(3)
        ]

    table = summarise({"one": runs(0), "two": runs(0.5), "other": runs(1, "b")})
    rows = table.set_index(["variant", "figure"])[["mean", "low", "high"]]
    assert np.allclose(rows.loc["one", "x_%"], [2, 2 - 4.3027 / 3**0.5, 2 + 4.3027 / 3**0.5], atol=1e-3)
    assert list(rows.loc["one", "gap"]) == [-1, -2, 1]
    assert list(rows.loc["two", "MSE minus the first variant's"]) == [0.5] * 3
    assert ("other", "MSE minus the first variant's") not in rows.index
    assert "| x_% | 2.0000 ± 2.4841 |" in markdown(by_figure(table))
    assert r"x\_\% & 2.0000 $\pm$ 2.4841 &" in latex(by_figure(table))


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--vary pointers", "such as pointers=1,3"),
        ("--vary pointers=1,0", "--pointers must be"),
        ("--vary colour=red", "no setting called 'colour'"),
        ("--vary seed=1,2", "--seeds"),
        ("--vary max-reviews=3,4 --max-reviews 5", "both fixed and varied"),
        ("--each pointers", "--each takes a setting"),
        ("--each gate=open", "--gate must be"),
        ("--each pointers=1 --vary dim=8", "Give only one"),
        ("--seeds 0", "at least 1"),
    ],
)
def test_a_bad_plan_is_refused_before_any_work(tmp_path, capsys, flags, message):
    assert main(["study", "missing.csv", "--out", str(tmp_path / "study"), *flags.split()]) == 1
    assert message in capsys.readouterr().err
    assert not list(tmp_path.iterdir())


def test_the_last_seed_wraps_around_and_another_version_is_another_run(monkeypatch):
    def planned():
        return runs.training_runs(read_reviews(reviews()), {"last": {"seed": 2**32 - 1}}, 2, "cpu")

    before = planned()
    assert [run.about["seed"] for run in before] == [2**32 - 1, 0] and before[0].about["device"] == "cpu"
    monkeypatch.setattr(runs, "VERSION", "9")
    assert planned()[0].file(Path()) != before[0].file(Path())


def test_a_killed_study_leaves_no_worker(tmp_path):
    script = (
        "import pathlib, sys, time; from mpcn.research.study import Run, complete\n"
        "def wait(): print('working', flush=True); time.sleep(600)\n"
        "complete({pathlib.Path(sys.argv[1]): [Run('', {'n': n}, wait) for n in range(2)]}, 2, False)"
    )
    with subprocess.Popen([sys.executable, "-c", script, tmp_path], stdout=subprocess.PIPE) as study:
        assert study.stdout.readline()
        family = psutil.Process(study.pid).children(recursive=True)
        study.kill()
        study.communicate(timeout=120)  # it ends only once no worker holds the pipe
    assert family
