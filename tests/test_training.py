import os
from functools import partial
from itertools import count
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
import torch

import mpcn
from mpcn import MPCNError
from mpcn.data.split import VALID
from mpcn.guided.finish import finish, refitted
from mpcn.interest import forecast
from mpcn.training import pipeline
from mpcn.training.second_process import Work, second_process
from tests.samples import SMALL, reviews, shared_file


def train(frame=None, **settings):
    return mpcn.train(reviews() if frame is None else frame, progress=False, **SMALL | settings)


@pytest.fixture
def two_threads():
    """Threads are what could add the same numbers in another order."""
    before = torch.get_num_threads()
    torch.set_num_threads(2)
    yield
    torch.set_num_threads(before)


def weights(folder):
    return next(folder.glob("weights-*")).read_bytes()


def interrupt(out, **settings):
    def listen(progress):
        if progress.stage == "Epoch 3":
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        pipeline.train(reviews(), SMALL | settings, out, listen=listen)


@pytest.mark.parametrize("recipe", ["guided", "paper"])
def test_the_same_seed_gives_the_same_model_whatever_the_row_order(recipe, two_threads):
    frame, state = reviews(), torch.get_rng_state()
    first = train(recipe=recipe).predict(frame)
    assert torch.get_rng_state().equal(state)
    assert np.array_equal(train(frame[::-1], recipe=recipe).predict(frame), first)
    assert not np.array_equal(train(recipe=recipe, seed=1).predict(frame), first)


def test_early_stopping_keeps_the_best_epoch():
    model = train(recipe="paper", epochs=60, patience=2, learning_rate=0.05)
    errors = [epoch["valid_mse"] for epoch in model.evaluate()["history"]]
    assert len(errors) == np.argmin(errors) + 3 < 60
    corpus = model._engine.corpus
    valid = corpus.rows(VALID)
    assert np.mean((model._engine.predict(corpus.pairs[valid]) - corpus.rating[valid]) ** 2) == pytest.approx(
        min(errors)
    )


@pytest.mark.parametrize(("gain", "slope", "epochs"), [(0.01, 0, 2), (0.3, 0, 3), (0, 0.001, 2), (0, 0.003, 9)])
def test_by_default_it_waits_longer_only_where_text_helps(gain, slope, epochs, monkeypatch):
    gains = count(gain, slope)

    def steady(engine):
        valid = engine.corpus.rows(VALID)
        baseline = np.mean((engine.bias.predict(engine.corpus.pairs[valid]) - engine.corpus.rating[valid]) ** 2)
        return SimpleNamespace(**vars(refitted(engine)), train_mse=0.0, valid_mse=(1 - next(gains)) * float(baseline))

    monkeypatch.setattr("mpcn.training.loop.refitted", steady)
    monkeypatch.setattr("mpcn.training.loop.finish", lambda best: finish(refitted(best.engine)))
    assert len(train(epochs=9, interest=False).history) == epochs


def test_the_last_step_is_kept_as_the_best_epoch_fitted_it(monkeypatch):
    fits = []
    monkeypatch.setattr("mpcn.training.loop.refitted", lambda engine: fits.append(refitted(engine)) or fits[-1])
    model = train(epochs=3, patience=3, likeness=False, surprise=False, interest=False)
    best = fits[np.argmin([epoch.valid_mse for epoch in model.history])]
    assert torch.equal(model._engine.network.machine.factors, best.engine.network.machine.factors)


@pytest.mark.parametrize(("recipe", "rate", "early"), [("guided", 0.003, True), ("paper", 0.001, False)])
def test_a_resumed_run_ends_exactly_as_an_unbroken_one(recipe, rate, early, tmp_path, capsys):
    """An `early` best epoch is known to the resumed run only from the checkpoint."""
    settings = {"recipe": recipe, "epochs": 5, "patience": 5, "learning_rate": rate}
    whole = train(out=tmp_path / "whole", **settings)
    assert (min(whole.history, key=lambda epoch: epoch.valid_mse).epoch < 3) == early
    interrupt(tmp_path / "broken", **settings)
    assert not (tmp_path / "broken").exists()
    resumed = mpcn.train(reviews(), out=tmp_path / "broken", resume=True, **SMALL | settings)
    assert "Resuming after epoch 2" in capsys.readouterr().err
    assert weights(tmp_path / "broken") == weights(tmp_path / "whole")
    assert resumed.evaluate() == whole.evaluate()
    assert sorted(path.name for path in tmp_path.iterdir()) == ["broken", "whole"]


def test_resume_refuses_changed_data_or_settings(tmp_path):
    interrupt(tmp_path / "model", epochs=5, patience=5)
    with pytest.raises(MPCNError, match=r"settings changed.*`tau=0.5`"):
        train(out=tmp_path / "model", resume=True, epochs=5, patience=5, tau=2)
    with pytest.raises(MPCNError, match="data changed"):
        train(reviews().replace({"rating": {1: 2}}), out=tmp_path / "model", resume=True, epochs=5, patience=5)


@pytest.mark.parametrize(
    "settings",
    [
        {"aggregation": "neural", "gate": "none"},
        {"aggregation": "sum", "review_sum": False, "pointers": 1, "dim": 2},
        {"max_reviews": 1, "max_tokens": 1, "batch_size": 10_000},
        {"offsets": False},
        {"recipe": "paper", "review_sum": True, "refit": True},
    ],
)
def test_every_option_trains_and_explains(settings):
    model = train(epochs=1, **settings)
    explained = model.explain(model.users[0], model.items[0])
    assert sum(row.stars for row in explained.contributions) == pytest.approx(explained.rating, abs=1e-4)


@pytest.mark.parametrize(
    "texts", [["好", "坏", "很好", "不好", "好吃", "难吃"], list("😀😡👍👎🎉💔"), ["the", "a", "it", "is", "of", "to"]]
)
def test_a_tiny_corpus_trains_and_the_verdict_claims_nothing(texts, tmp_path):
    frame = pd.DataFrame({"user": list("aabbcc"), "item": list("xyxzyw"), "rating": [1, 2, 3, 4, 5, 1], "text": texts})
    model = mpcn.train(frame, out=tmp_path / "model", progress=False, epochs=2)
    assert np.isfinite(model.predict(frame)).all()
    assert model.evaluate()["verdict"]["beats_baseline"]["answer"] == "unclear"


def test_the_rating_scale_changes_nothing_but_the_units():
    frame = reviews()
    plain, scaled = train(frame), train(frame.assign(rating=frame.rating * 20 - 50))
    np.testing.assert_allclose(scaled.predict(frame), plain.predict(frame) * 20 - 50, atol=0.05)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"pointers": 0}, "`pointers` must be a whole number from 1"),
        ({"tau": float("nan")}, "`tau` must be"),
        ({"epochs": "many"}, "`epochs` must be"),
        ({"recipe": "best"}, "one of guided, paper"),
        ({"pointer": 2}, "no setting called 'pointer'"),
        ({"device": "tpu"}, "no device 'tpu'"),
        ({"resume": True}, "nothing to resume"),
        ({"recipe": "paper", "learning_rate": 1e12}, "diverged"),
        ({"learning_rate": 1e30}, "diverged"),
    ],
)
def test_a_bad_setting_is_named(settings, message):
    with pytest.raises(MPCNError, match=message):
        train(**settings)


def test_real_reviews_train_to_about_the_baseline():
    mse = mpcn.train(shared_file("filmweb_pl.csv"), progress=False, epochs=2, interest=False).evaluate()["mse"]
    assert mse["model"] < 1.05 * mse["bias"] < mse["mean"]


def test_python_names_the_argument_and_the_command_line_the_flag():
    with pytest.raises(MPCNError, match="has '--split-col' in `split_col`") as raised:
        train(reviews().assign(part="--split-col"), split_col="part")
    assert "in --split-col. Use" in raised.value.with_flags
    error = MPCNError("This model's folder /a--b lacks it. Give --time-col none, --top 3 or `mpcn train --final`.")
    assert str(error) == "This model's folder /a--b lacks it. Give `time_col='none'`, `top=3` or `mpcn train --final`."


def test_interest_from_a_second_process_is_the_same(monkeypatch):
    settings, threads = SMALL | {"epochs": 1}, torch.get_num_threads()
    alone = mpcn.train(reviews(), progress=False, **settings)
    monkeypatch.setattr(pipeline, "WORTH_A_PROCESS", range(10**6))
    monkeypatch.setattr(forecast, "Cutter", None)  # so it cannot be fitted here
    torch.set_num_threads(2)
    try:
        helped = mpcn.train(reviews(), progress=False, **settings)
        assert torch.get_num_threads() == 2
    finally:
        torch.set_num_threads(threads)
    assert (
        helped._bundle.ranker.formula == alone._bundle.ranker.formula
        and helped.list_report.forecast == alone.list_report.forecast
    )
    assert helped.recommend("loner")[0].item == alone.recommend("loner")[0].item


def test_work_set_aside_gets_its_inputs_as_they_were_at_the_start(two_threads):
    inputs = {"before": 1}
    with second_process(True) as pool:
        work = Work(partial(dict, inputs), pool)
        inputs["after"] = 2  # as training fills the corpus's caches
        assert work.result == {"before": 1}


def test_a_second_process_that_grows_is_neither_replaced_nor_warned_of(two_threads, recwarn):
    with second_process(True) as pool:
        before = Work(os.getpid, pool)
        Work(partial(exec, "import sys, time; sys.ballast = bytearray(b'x') * 400_000_000; time.sleep(1.1)"), pool)
        after = Work(os.getpid, pool)
        assert before.result == after.result != os.getpid()
    assert not recwarn.list


def test_training_on_the_cpu_reseeds_no_gpu(monkeypatch):
    monkeypatch.setattr(torch.cuda, "manual_seed_all", None)
    before = torch.get_rng_state()
    mpcn.train(reviews(), progress=False, device="cpu", **SMALL | {"epochs": 1, "interest": False})
    assert torch.equal(torch.get_rng_state(), before)
