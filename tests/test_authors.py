"""The recipe that follows the authors' released code."""

import numpy as np
import pytest
import torch

import mpcn
from mpcn.config import Config
from mpcn.explain.scenario import Scenario
from mpcn.explain.scene import Detail, scene
from mpcn.training.processes import ProcessGroup
from mpcn.training.trainer import Trainer
from mpcn.view.maps import affinity_map
from tests.samples import SMALL, explained, prepared, random_engine, reviews


def stepped(**settings):
    trainer = Trainer(prepared(), Config.of(recipe="authors", **SMALL | settings), ProcessGroup(torch.device("cpu")))
    trainer.step(trainer.share_of(trainer.batches(1)[0], 1))
    return trainer.engine


def test_each_pointer_is_drawn_on_the_map_that_it_picked_from():
    engine = random_engine(recipe="authors")
    explanation = explained(Scenario(engine, *engine.corpus.ids(200)), temperature=0.01)
    maps = explanation.to_dict()["affinity_by_pointer"]
    assert not np.allclose(maps[0], maps[1]) and not np.allclose(maps[1], maps[2])
    for pointer, cells in enumerate(np.array(maps)):
        own = explanation.at(pointer)
        for side in (0, 1):
            assert own.logits(side) == pytest.approx(cells.max(1 - side))
            assert (
                np.argmax(own.logits(side) + 0.01 * own.scenario.gumbel(0)[0, side, pointer, : len(own.logits(side))])
                == own.picks[side, pointer]
            )
        drawn = affinity_map(scene(explanation.at(0), ""), pointer).data["cells"]
        assert [cell["value"] for cell in drawn] == pytest.approx(cells.ravel())
        assert scene(explanation.at(0), "")["heads"][pointer]["cells"] == pytest.approx(cells)
    assert np.array_equal(explanation.at(2).at(0).affinity, explanation.affinity)


def test_every_pointers_weights_learn_and_the_gradient_is_clipped():
    weights = dict(stepped(clip_norm=1e-3).network.named_parameters())
    assert sum(name.endswith("matrix") for name in weights) == 6
    assert all(one.grad.any() for one in weights.values())
    assert torch.nn.utils.get_total_norm([one.grad for one in weights.values()]) == pytest.approx(1e-3, rel=1e-2)


def test_the_penalty_shrinks_the_weights():
    free, penalised = (stepped(l2=l2).network.embeddings.norm() for l2 in (0, 1))
    assert penalised < 0.99 * free


def test_dropout_reaches_both_co_attentions_only_in_training():
    engine = random_engine(recipe="authors", dropout=0)
    batch = engine.batch(engine.corpus.pairs[:8])
    for training in (False, True):
        engine.network.train(training)
        first, second = engine.run(batch), engine.run(batch)
        assert first.affinities.equal(second.affinities) == first.word_keys.equal(second.word_keys) == (not training)


def test_it_trains_opens_again_and_explains(tmp_path):
    trained = mpcn.train(reviews(), out=tmp_path / "model", progress=False, recipe="authors", **SMALL | {"epochs": 1})
    model, pair = mpcn.load(tmp_path / "model"), trained._engine.corpus.ids(200)
    explanation = model.explain(*pair)
    assert explanation.rating == pytest.approx(trained.predict(*pair), abs=1e-5)
    assert sum(row.stars for row in explanation.contributions) == pytest.approx(explanation.rating, abs=1e-4)
    assert explanation.at(0).effect_map(2)[1, 0] == pytest.approx(model.explain(*pair, force={2: (1, 0)}).rating)
    assert model.recommend(pair[0], 1)[0].rating == pytest.approx(model.recommend(pair[0], 3)[0].rating)
    assert (
        len(scene(explanation.at(0), "", Detail(effects=True))["effects"]) == 3
        and explanation.reason[:20] in explanation.to_html()
    )
