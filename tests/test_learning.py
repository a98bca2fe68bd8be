"""The frames that training takes of its pointers."""

import copy
from dataclasses import replace

import numpy as np
import pytest
import torch
from scipy.stats import entropy

import mpcn
from mpcn.report.behaviour import Picks, relevance
from mpcn.report.learning import Camera, filmed
from mpcn.report.records import Frame
from mpcn.research.film import sentence
from mpcn.training import pipeline
from tests.samples import ROOT, SMALL, pick_chances, reviews

SETTINGS = SMALL | {"split": "time", "interest": False, "batch_size": 32, "epochs": 3, "patience": 3}


@pytest.fixture(scope="module", params=["guided", "authors"])
def recipe(request):
    return request.param


@pytest.fixture(scope="module")
def model(recipe):
    return mpcn.train(reviews(), progress=False, recipe=recipe, **SETTINGS)


def test_frames_come_at_step_0_at_doubling_steps_and_at_each_epochs_end(model):
    *frames, kept = model.evaluate()["learning"]
    steps = -(-model.data.split.sizes["train"] // 32)
    ends = {steps * epoch: epoch for epoch in (1, 2, 3)}
    doubling = [2**power for power in range(20) if 2**power <= 3 * steps]
    assert [(one["step"], one["epoch"], one["kept"]) for one in frames] == [
        (step, ends.get(step), False) for step in sorted({0, *doubling, *ends})
    ]
    best = min(model.history, key=lambda epoch: epoch.valid_mse).epoch
    assert (kept["kept"], kept["epoch"], kept["settled"]) == (True, best, 1)
    assert frames[0]["settled"] < 1


def test_the_kept_frame_measures_the_kept_model(model):
    engine, kept = model._engine, model.learning[-1]
    entropies = []
    for review in filmed(engine.corpus):
        output = model.explain(*engine.corpus.ids(review)).chosen
        logits = [output.logits(side) for side in (0, 1) if len(output.evidence(side)) > 1]
        entropies += [entropy(pick_chances(own, [1])[0], base=len(own)) for own in logits]
    assert kept.entropy == pytest.approx(np.mean(entropies), abs=1e-4)

    sides = relevance(Picks(engine, filmed(engine.corpus))).values()
    weights = [side.sides for side in sides]
    for rule, found in (("pointer", kept.relevance), ("random", kept.relevance_by_chance)):
        assert found == pytest.approx(np.average([side.cosine[rule] for side in sides], weights=weights), abs=1e-6)


def test_a_clips_last_frame_is_what_explain_shows(model):
    clips, corpus = model.film["clips"], model._engine.corpus
    assert len(clips) == 4
    for clip, review in zip(clips, model._bundle.clips.review, strict=True):
        output, last = model.explain(*corpus.ids(review)).chosen, clip["stills"][-1]
        assert len(clip["stills"]) == len(model.learning)
        assert [one["name"] for one in clip["reviews"][1]] == [one.label for one in output.evidence(1)]
        np.testing.assert_allclose(last["cells"], output.affinity, atol=1e-3)
        assert last["picks"].tolist() == output.picks.tolist()
        assert not np.allclose(clip["stills"][0]["cells"], last["cells"], atol=1e-3)


def test_settled_counts_the_first_picks_that_are_the_kept_models(model):
    camera = Camera(model._engine)
    camera.take(model._engine, 0)
    camera.take(model._engine, 1)
    choosing = np.argwhere((camera.evidence >= 0).sum(2) > 1)
    for pair, side in choosing[:5]:
        camera.shots[0].picks[pair, side, 0] ^= 1
    camera.shots[0].picks[:, :, 1:] = 0  # the later pointers do not count
    assert [frame.settled for frame in camera.frames(None, True)] == [pytest.approx(1 - 5 / len(choosing)), 1]


@pytest.mark.parametrize("is_training", [True, False])
def test_a_frame_leaves_dropout_as_it_was(model, is_training):
    engine = replace(model._engine, network=copy.deepcopy(model.network).train(is_training))
    Camera(engine).take(engine, 0)
    assert engine.network.training == is_training


def test_filming_changes_no_weight(model, recipe, monkeypatch):
    take = Camera.take

    def only_the_kept_model(camera, engine, step, epoch=0, is_kept=False):
        if is_kept or not camera.shots:
            take(camera, engine, step, epoch, is_kept)

    monkeypatch.setattr(Camera, "take", only_the_kept_model)
    unfilmed = mpcn.train(reviews(), progress=False, recipe=recipe, **SETTINGS)
    assert len(unfilmed.learning) == 2
    for name, weights in unfilmed.network.state_dict().items():
        assert torch.equal(weights, model.network.state_dict()[name]), name


def test_frames_are_heard_as_they_come_and_survive_resuming_and_saving(model, recipe, tmp_path):
    heard = []

    def stop_in_the_third_epoch(progress):
        heard.append(len(progress.learning))
        if progress.stage == "Epoch 3":
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        pipeline.train(reviews(), SETTINGS | {"recipe": recipe}, tmp_path / "model", listen=stop_in_the_third_epoch)
    assert heard == sorted(heard) and len(set(heard)) > 5
    mpcn.train(reviews(), out=tmp_path / "model", resume=True, progress=False, recipe=recipe, **SETTINGS)
    resumed = mpcn.load(tmp_path / "model")
    assert resumed.learning == model.learning
    np.testing.assert_equal(resumed.film, model.film)


@pytest.mark.parametrize("role", ["its user", "an author in its map"])
def test_a_clip_goes_with_any_user_in_it_and_the_others_stay_true(model, tmp_path, role):
    corpus, clips = model._engine.corpus, model._bundle.clips
    user = corpus.ids(clips.review[0] if role == "its user" else clips.evidence[0, 1, 0])[0]
    untouched = [
        clip
        for clip in model.film["clips"]
        if user not in [clip["names"][0], *(one["name"] for one in clip["reviews"][1])]
    ]
    model.save(tmp_path / "model")
    mpcn.update(tmp_path / "model", remove_users=[user], progress=False)
    left = mpcn.load(tmp_path / "model")
    assert 0 < len(untouched) < 4
    np.testing.assert_equal(left.film["clips"], untouched)
    assert len(list((tmp_path / "model").glob("clips-*"))) == 1
    assert left.learning == model.learning


def test_a_clip_goes_when_one_of_its_reviews_is_replaced(model, tmp_path):
    user, item = model._engine.corpus.ids(model._bundle.clips.evidence[0, 0, 0])
    model.save(tmp_path / "model")
    edited = reviews()[:1].assign(
        user=user, item=item, text="I take it all back.", **{reviews().columns[-1]: "2025-01-01"}
    )
    assert mpcn.update(tmp_path / "model", edited, progress=False).replaced == 1
    assert model.film["clips"][0]["key"] not in [clip["key"] for clip in mpcn.load(tmp_path / "model").film["clips"]]


def test_an_older_model_says_that_it_has_no_frames():
    old = mpcn.load(ROOT / "tests" / "format_1" / "guided")
    assert old.evaluate()["learning"] == []
    assert "no frames" in old.film["sentence"] and old.film["clips"] == []


def test_on_the_demo_the_published_pointers_become_sure_and_only_ours_become_right(demo, paper):
    ours, theirs = demo.learning[-1], paper.learning[-1]
    assert ours.hits > 0.95 and abs(theirs.hits - theirs.hits_by_chance) < 0.05
    assert paper.learning[0].entropy > 0.95 and theirs.entropy < 0.25
    assert "become very sure, but" in paper.film["sentence"]


@pytest.mark.parametrize(
    ("last_entropy", "relevance", "expected"),
    [
        (0.1, 0.105, "become very sure, but in the end their picks are not clearly more relevant than random ones"),
        (0.6, 0.15, "grow surer, and in the end their picks are 1.50 times as relevant as random ones"),
        (0.9, 0.08, "stay unsure, and in the end their picks are 0.80 times as relevant as random ones"),
    ],
)
def test_the_sentence_claims_a_gain_only_beyond_chance(last_entropy, relevance, expected):
    frames = [Frame(0, None, False, entropy=1.0), Frame(9, 1, True, 1.0, last_entropy, relevance, 0.1, 0.01)]
    assert sentence(frames) == f"Its pointers {expected}."
