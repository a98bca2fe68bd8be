"""Many pairs at once, attributions and the tensors."""

import json

import numpy as np
import pandas as pd
import pytest
import torch
from captum.attr import IntegratedGradients
from scipy.stats import entropy

from mpcn import Edit, MPCNError
from mpcn.cli import main
from mpcn.explain.attributions import IG_STEPS
from mpcn.explain.rating import METHODS, Rating
from mpcn.explain.scenario import Scenario
from mpcn.guided.contribution import total
from tests.samples import ROOT, open_logits, pick_chances, random_engine


def agrees_with_explain(model, pairs, output):
    found = model.probe(pairs, [0, 3], 2, output, progress=False)
    assert list(zip(found["user"][::4], found["item"][::4], strict=True)) == pairs
    for row in found.to_dict("records"):
        one, own = (
            model.explain(row["user"], row["item"], output=output, **choice).outputs[output]
            for choice in ({"temperature": row["temperature"], "draw": row["draw"]}, {})
        )
        assert row["prediction"] == pytest.approx(one.score, abs=1e-5)
        parts = {name[5:]: value for name, value in row.items() if name.startswith("part_")}
        assert parts == pytest.approx({kind: total(one.contributions, kind) for kind in parts}, abs=1e-5)
        assert sum(parts.values()) == pytest.approx(one.score, abs=1e-4)
        changed = [pick not in own.picks[side] for (side, _), pick in np.ndenumerate(one.picks) if pick >= 0]
        assert row["picks_changed"] == pytest.approx(np.mean(changed or [0]))
        first = one.pointers[0].user_review
        assert row["user_pick_1"] == first.item if first else pd.isna(row["user_pick_1"])
        sides = [open_logits(one, side) for side in range(len(one.picks))]
        chances = [pick_chances(logits, [row["temperature"]])[0] for logits in sides if np.isfinite(logits).any()]
        bits = [entropy(each, base=2) for each in chances]
        assert row["entropy"] == pytest.approx(np.mean(bits or [0]), abs=1e-4)


@pytest.mark.parametrize("output", ["rating", "interest", "personal"])
def test_a_probe_agrees_with_explain(awkward, output):
    corpus = awkward._engine.corpus
    pairs = [corpus.ids(review) for review in (corpus.judged[3], 0)] + [("loner", "P001"), ("emoji", "rare")]
    agrees_with_explain(awkward, pairs, output)


def test_a_probe_of_a_noisy_model_agrees_too(paper, pair):
    agrees_with_explain(paper, [tuple(pair.values())], "rating")


def test_the_command_probes_the_test_pairs(demo, tmp_path):
    assert main(["probe", "demo", "--temperatures", "0,5", "--out", str(tmp_path / "out.csv")]) == 0
    found = pd.read_csv(tmp_path / "out.csv").assign(squared=lambda table: table["error"] ** 2)
    cold, hot = found.groupby("temperature")["squared"].mean()
    tested = found.query("temperature == 0")["test_error"] ** 2
    assert len(found) == 2 * demo.report.pairs and cold < hot
    assert tested.mean() == pytest.approx(demo.report.mse["model"], abs=1e-4)


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ({"temperatures": ["warm"]}, "takes 0, or numbers"),
        ({"draws": 0}, "whole number"),
        ({"pairs": [("who", "P001")]}, "no user"),
        ({"pairs": ("young_lynx", "P001")}, "a list such as"),
    ],
)
def test_a_bad_probe_is_named(demo, asked, message):
    with pytest.raises(MPCNError, match=message):
        demo.probe(**asked)


def test_the_overview_gives_the_reports_own_figures(demo):
    pairs, report = demo.overview._held_out.pairs, demo.report
    assert (demo.overview.pairs["error"] ** 2).mean() == pytest.approx(report.mse["model"], abs=1e-4)
    results = demo._bundle.results
    carried = pd.Series(results.carried, results.review)[demo.overview._reviews].to_numpy()
    assert pairs["pick_matters"].mean() == pytest.approx(report.faithfulness.pointers["random"].shift, rel=0.05)
    assert (pairs["text"] - carried).abs().median() == pytest.approx(report.text.median_stars, abs=1e-4)
    sweep = demo.overview.sweep().set_index(["measure", "temperature"])["mean"]
    assert sweep["mse_change", 0] == sweep["relevance_change", 0] == 0
    at_random = report.faithfulness.pointers["random"].mse_change
    assert at_random.low < sweep["mse_change", 100] < at_random.high
    gained = np.mean([side.over_random.mean for side in report.relevance.values()])
    assert sweep["relevance_change", 100] == pytest.approx(-gained, rel=0.1)
    assert sweep["right", 0] > 0.9 > 0.4 > sweep["right", 100] and sweep["picks_changed"].is_monotonic_increasing


@pytest.fixture(params=["guided", "paper", "authors"])
def rating(request):
    engine = random_engine(recipe=request.param)
    return Rating(Scenario(engine, *engine.corpus.ids(200)))


def test_integrated_gradients_add_up_and_match_captum(rating):
    held, ours = rating.held, rating.attribution("integrated_gradients")
    whole, empty = held.rating(torch.stack([held.embeddings, 0 * held.embeddings])).tolist()
    assert whole == pytest.approx(rating.trace.unclipped.item(), abs=1e-5)
    assert ours.sum() == pytest.approx(whole - empty, rel=0.02, abs=1e-3)
    theirs = IntegratedGradients(held.rating).attribute(held.embeddings[None], n_steps=IG_STEPS)
    np.testing.assert_allclose(ours, held._merge @ theirs[0].sum(1).numpy(), atol=1e-5)


def test_gradient_times_input_is_the_slope_of_scaling_a_word(rating):
    held, found = rating.held, rating.attribution("gradient")
    word = np.abs(found).argmax()
    scales = 1 + torch.tensor([0.01, -0.01])[:, None] * torch.from_numpy(held._merge[word]).float()
    up, down = held.rating(scales[:, :, None] * held.embeddings).tolist()
    assert found[word] == pytest.approx((up - down) / 0.02, rel=0.02)


def test_attributions_are_what_explain_and_an_edit_give(paper, pair):
    table, found = paper.attributions(pd.DataFrame([pair])), paper.explain(**pair)
    assert list(table) == ["user", "item", "side", "review_user", "review_item", "position", "word", *METHODS]
    assert table["contribution"].sum() == pytest.approx(total(found.contributions, "pointed_review"), abs=1e-5)
    assert table.groupby(["review_user", "review_item"])["attention"].sum().tolist() == pytest.approx(
        [1] * len(found.at(0).held.places)
    )
    review = found.pointers[0].item_review
    own = table[table["review_user"].eq(review.user) & table["side"].eq("item")]
    assert own["word"].tolist() == [word.text for word in review.words]
    edit = Edit(review.user, review.item, review.text.partition(" ")[2])
    without = paper.explain(**pair, edits=[edit], force=dict(enumerate(map(tuple, found.at(0).picks.T))))
    assert own["occlusion"].iloc[0] == pytest.approx(
        (found.at(0).trace.unclipped - without.at(0).trace.unclipped).item(), abs=1e-5
    )


def test_only_the_methods_asked_for_and_no_row_without_reviews(awkward):
    assert list(awkward.attributions([("loner", "P001")], "occlusion"))[7:] == ["occlusion"]
    assert awkward.attributions([("emoji", "emoji-item")]).empty
    with pytest.raises(MPCNError, match="They are: attention"):
        awkward.attributions([("loner", "P001")], ["lime"])


def test_on_the_demo_every_method_finds_the_planted_words(demo):
    table = demo.compare_attributions(60)
    found = table.set_index("method")
    assert found.planted[list(METHODS)].min() > 3 * found.planted["random"]
    assert found.over_random_low[list(METHODS)].min() > 0 and table.attrs["verdict"].startswith("Trust ")


def test_the_notebook_runs_and_its_gradient_reaches_the_embeddings():
    names = {}
    for cell in json.loads((ROOT / "examples" / "research.ipynb").read_bytes())["cells"]:
        if cell["cell_type"] == "code":
            exec("".join(cell["source"]), names)
    assert names["sweep"]["picks_changed", "mean"].is_monotonic_increasing and names["agreement"].min(axis=None) > 0
    assert names["stars"].abs().max() > 0.01 and not names["model"].trace("young_lynx", "P049").rating.requires_grad
    assert names["trace"].rating.item() == pytest.approx(names["model"].predict("young_lynx", "P049"), abs=1e-6)


def test_a_probes_lead_is_the_smaller_of_the_two_sides_gaps(demo):
    pairs = list(zip(demo.users[:6], demo.items[:6], strict=True))
    affinities = [demo.explain(*pair).affinity for pair in pairs]
    gaps = [[np.diff(np.sort(affinity.max(axis)))[-1] for axis in (0, 1)] for affinity in affinities]
    np.testing.assert_allclose(demo.probe(pairs, progress=False)["lead"], np.min(gaps, 1), atol=1e-4)
