import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
import pytest

import mpcn
from mpcn.cli import main
from mpcn.intervals import Interval
from mpcn.reading.reviews import read_reviews
from mpcn.research import study as runs
from mpcn.research.study_table import Figures, latex, markdown, summarise
from tests.samples import SMALL, reviews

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
    table = study(reviews())
    first, _, second = trained
    mean = table.set_index(["variant", "figure"])["mean"]
    assert (first.engine.config.pointers, second.engine.config.pointers) == (1, 2)
    assert mean["pointers=1", "MSE"] == pytest.approx(first.report.mse["model"], abs=1e-6)
    assert mean["pointers=2", "NDCG@10 by EASE"] == pytest.approx(second.list_report.ranking.ndcg["ease"], abs=1e-6)
    for name in ("MSE", "NDCG@10"):
        gap = mean["pointers=2", name] - mean["pointers=1", name]
        assert mean["pointers=2", f"{name} minus the first variant's"] == pytest.approx(gap, abs=1e-5)
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "study.csv"), table)

    monkeypatch.setattr(runs.pipeline, "train", lambda *_, **__: 1 / 0)
    study(reviews())
    with pytest.raises(ZeroDivisionError):  # other text is other data
        study(reviews().assign(text=lambda frame: frame.text + " More."))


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
    assert "| x_% | 2.0000 ± 2.4841 |" in markdown(table)
    assert r"x\_\% & 2.0000 $\pm$ 2.4841 &" in latex(table)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--vary pointers", "such as pointers=1,3"),
        ("--vary pointers=1,0", "--pointers must be"),
        ("--vary colour=red", "no setting called 'colour'"),
        ("--vary seed=1,2", "--seeds"),
        ("--vary max-reviews=3,4 --max-reviews 5", "both fixed and varied"),
        ("--seeds 0", "at least 1"),
    ],
)
def test_a_bad_plan_is_refused_before_any_work(tmp_path, capsys, flags, message):
    assert main(["study", "missing.csv", "--out", str(tmp_path / "study"), *flags.split()]) == 1
    assert message in capsys.readouterr().err
    assert not list(tmp_path.iterdir())


def test_the_last_seed_wraps_around_and_another_version_is_another_run(monkeypatch):
    def planned():
        return runs.plan(lambda: read_reviews(reviews()), {"seed": 2**32 - 1}, {}, 2, "cpu")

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
