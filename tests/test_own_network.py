"""A subclass of the network keeps the whole explorer, and its pictures stay true."""

import json
import shutil

import numpy as np
import pytest
import torch

import mpcn
from examples.mean_pooling import MeanPooling
from examples.no_noise import NoNoise
from mpcn import MPCNError
from mpcn.cli import main
from mpcn.explain.scene import scene
from mpcn.reading.options import ReadOptions
from mpcn.reading.reviews import read_reviews
from mpcn.research.study import training_runs
from mpcn.research.study_plan import plan
from tests.samples import SMALL, reviews

QUICK = SMALL | {"epochs": 1, "interest": False, "progress": False}
FLAG = "--network", "examples.mean_pooling:MeanPooling"


class Scaled(MeanPooling):
    """With a parameter of its own."""

    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.stretch = torch.nn.Parameter(torch.ones(()))

    def gate(self, encoded):
        return super().gate(encoded * self.stretch)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    mpcn.train(reviews(), network=MeanPooling, out=(folder := tmp_path_factory.mktemp("own") / "model"), **QUICK)
    return folder


def first_pair(model):
    return model._engine.corpus.ids(model._engine.corpus.judged[0])


def test_its_own_step_makes_the_logits_and_no_dot_claims_a_maximum(folder, demo, pair):
    model = mpcn.load(folder, network=MeanPooling)
    rating = model.explain(*first_pair(model)).at(0)
    assert rating.logit_terms(0)["Reviews' match"] == pytest.approx(rating.affinity.mean(1), abs=1e-5)
    assert not scene(rating, "")["heads"][0]["maxima"] and scene(demo.explain(**pair).at(0), "")["heads"][0]["maxima"]
    assert [step.formula for step in rating.steps(0) if step.name == "Co-attention"] == ["MeanPooling.pool"]
    assert rating.effect_map(1)[1, 2] == pytest.approx(model.explain(*first_pair(model), force={1: (1, 2)}).rating)
    assert len(model.attributions([first_pair(model)], progress=False))


def test_a_pointer_without_noise_keeps_its_picks_and_draws_no_noise():
    model = mpcn.train(reviews(), network=NoNoise, **QUICK)
    explanation = model.explain(*first_pair(model))
    assert not np.any(explanation.scene()["gumbel"][0])
    drawn = explanation.temperatures()
    assert len({str(run["picks"]) for run in drawn["runs"]}) == 1
    assert drawn["sentence"].startswith("No pick changes")
    probed = model.probe([first_pair(model)], [5], progress=False)
    assert probed["picks_changed"][0] == 0 and probed["entropy"].isna().all()


def test_a_folder_never_imports_the_class_that_it_names(folder, tmp_path, monkeypatch):
    (tmp_path / "planted.py").write_text("open(__file__ + '.ran', 'w')")
    monkeypatch.syspath_prepend(tmp_path)
    manifest = shutil.copytree(folder, tmp_path / "model") / "manifest.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_bytes()) | {"network": "planted:Net"}))
    with pytest.raises(MPCNError, match=r"needs the class 'planted:Net'.*`network`"):
        mpcn.load(manifest.parent)
    assert not (tmp_path / "planted.py.ran").exists()


def test_a_changed_class_or_a_patch_is_noticed(folder, awkward_folder, monkeypatch, tmp_path):
    with pytest.raises(MPCNError, match="no longer gives the predictions"):
        mpcn.load(folder, network=NoNoise)
    with pytest.raises(MPCNError, match="are those of"):
        mpcn.load(folder, network=Scaled)
    monkeypatch.setattr(mpcn.Network, "pool", MeanPooling.pool)
    with pytest.raises(MPCNError, match="no longer gives the predictions"):
        mpcn.load(awkward_folder)


def test_commands_updates_and_training_afresh_take_the_class(folder, tmp_path, capsys):
    copy, (user, item) = tmp_path / "copy", first_pair(mpcn.load(folder, MeanPooling))
    assert (
        main(["explain", str(folder), "--user", user, "--item", item]) == 1 and "--network" in capsys.readouterr().err
    )
    assert main(["update", str(folder), "--remove-user", "loner", "--out", str(copy), *FLAG]) == 0
    assert main(["evaluate", str(copy), "--against", str(folder), *FLAG]) == 0
    assert type(mpcn.train(mpcn.load(copy, FLAG[1]), progress=False).network) is MeanPooling
    assert main(["train", str(copy), "--out", str(copy), *FLAG]) == 0
    assert capsys.readouterr().out.split()[-2:] == list(FLAG)
    assert main(["evaluate", "demo", "--network", "examples.mean_pooling:Missing"]) == 1


def test_a_study_varies_the_network_and_its_own_parameters_learn(tmp_path):
    table = mpcn.study(reviews(), out=tmp_path, seeds=1, vary={"network": [mpcn.Network, Scaled]}, **QUICK)
    errors = table.set_index("variant")["mse"]
    trained = mpcn.train(reviews(), network=Scaled, **QUICK)
    assert errors["network=Scaled"] == pytest.approx(trained.report.mse["model"]) != errors["network=Network"]
    assert trained.network.stretch.item() != 1


@pytest.mark.parametrize(
    ("methods", "named"),
    [
        ({"stars": lambda self, z: z.sum(-1)}, "overrides `stars`"),
        ({"sample": lambda self, logits, noise, temperature: noise - logits}, "its `sample`"),
        ({"gate": lambda self, encoded: encoded.sqrt()}, "NaN"),
        ({"pool": lambda self, cells, mask: MeanPooling.pool(self, cells - cells.mean(0), mask)}, "other pairs"),
    ],
)
def test_a_class_that_would_make_a_picture_false_is_refused_by_name(methods, named):
    with pytest.raises(MPCNError, match=f"cannot draw Odd truly.*{named}"):
        mpcn.train(reviews(), network=type("Odd", (mpcn.Network,), methods), **QUICK)


def test_random_pointers_are_random_even_for_a_network_without_noise():
    model = mpcn.train(reviews(), network=NoNoise, **QUICK)
    assert model.report.faithfulness.pointers["random"].shift > 1e-4
    assert np.ptp(model.explain(*first_pair(model)).at(0).at_random()) > 1e-4


def test_a_study_tells_classes_apart_by_more_than_their_name_and_steps():
    def stretched(start):
        return type("Scaled", (Scaled,), {"__init__": start, "__module__": __name__})

    def planned(*kinds):
        variants = {name: variant.settings for name, variant in plan({}, {"network": kinds}, {}).items()}
        return training_runs(read_reviews(reviews(), ReadOptions()), variants, 1, "cpu")

    (one,), (other,) = (planned(stretched(start)) for start in (Scaled.__init__, MeanPooling.__init__))
    assert one.about != other.about
    with pytest.raises(MPCNError, match="Two networks are called Scaled"):
        planned(Scaled, stretched(MeanPooling.__init__))


HELPED = """import mpcn, torch
FACTOR, counter = 2, torch.zeros(1)
def stretch(x, power=1):
    return stretch(x, 1) if power > 1 else x * FACTOR
class Layer(torch.nn.Module):
    def forward(self, x):
        return x.tanh()
class Helped(mpcn.Network):
    def __init__(self, config, vocabulary):
        super().__init__(config, vocabulary)
        self.layer = Layer()
    def gate(self, encoded):
        return torch.stack([self.layer(stretch(row)) for row in encoded])
"""


@pytest.mark.parametrize(
    ("old", "new", "same"),
    [
        ("= 2,", "= 3,", False),
        ("x * F", "x / F", False),
        ("power=1", "power=2", False),
        ("tanh", "relu", False),
        ("class Layer", "# A remark.\nUNUSED = 1\nclass Layer", True),
    ],
)
def test_a_study_runs_again_after_a_change_to_anything_that_a_step_uses(old, new, same):
    def about(source):
        exec(source, names := {"__name__": "__main__"})
        return training_runs(read_reviews(reviews()), {"own": {"network": names["Helped"]}}, 1, "cpu")[0].about

    assert (about(HELPED) == about(HELPED.replace(old, new))) == same
