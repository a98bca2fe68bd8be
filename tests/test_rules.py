"""The rules that every recipe must keep."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import torch
from hypothesis import given

import mpcn
from mpcn.config import Config
from mpcn.data.prepare import prepare
from mpcn.data.split import TRAIN
from mpcn.explain.scenario import Scenario
from mpcn.guided.engine import Engine
from mpcn.guided.offsets import Offsets
from mpcn.reading.reviews import read_reviews
from mpcn.training.processes import ProcessGroup
from mpcn.training.trainer import Trainer
from tests.samples import SMALL, explained, options, prepared, random_engine, reviews, shared_file, varied_pairs

recipes = pytest.mark.parametrize("recipe", ["guided", "paper"])


def with_split():
    frame = reviews()
    return frame.assign(part=np.array(["train"] * 8 + ["valid", "test"])[np.arange(len(frame)) % 10])


def train(frame, **settings):
    return mpcn.train(frame, progress=False, **SMALL | settings)


def test_evidence_is_the_latest_training_text_and_never_the_pairs_own():
    engine = random_engine()
    corpus = engine.corpus
    usable = (corpus.part == TRAIN) & (corpus.tokens.lengths > 0)
    for own, evidence in enumerate(engine.index.evidence(corpus.pairs)):
        for side in (0, 1):
            eligible = set(np.flatnonzero(usable & (corpus.pairs[:, side] == corpus.pairs[own, side]))) - {own}
            shown = evidence[side][evidence[side] >= 0]
            assert set(shown) <= eligible
            assert list(corpus.time[shown]) == sorted(corpus.time[list(eligible)], reverse=True)[:6]


def test_an_offset_leaves_out_the_pairs_own_rating():
    engine = random_engine()
    corpus, bias = engine.corpus, engine.bias
    for own in range(0, len(corpus), 11):
        offsets = bias.sums(corpus.pairs[[own]]).offsets[0]
        for side in (0, 1):
            rows = [r for r in corpus.rows(TRAIN) if corpus.pairs[r, side] == corpus.pairs[own, side] and r != own]
            left = [corpus.rating[r] - bias.mean - bias.of_side(1 - side)[corpus.pairs[r, 1 - side]] for r in rows]
            assert offsets[side] == pytest.approx(sum(left) / (len(rows) + bias.shrinkage[side]), abs=1e-3)


def test_training_steps_are_those_of_torchs_adam():
    config = Config.of(recipe="paper", dropout=0, attention_dropout=0, l2=1e-3, **SMALL)
    trainer = Trainer(prepared(), config, ProcessGroup(torch.device("cpu")))
    ours = list(trainer.engine.network.parameters())
    theirs = [one.detach().clone() for one in ours]
    optimizer = torch.optim.Adam(theirs, config.learning_rate, weight_decay=config.l2)
    for batch in trainer.batches(1)[:3]:
        trainer.step(trainer.share_of(batch, 1))
        for one, other in zip(ours, theirs, strict=True):
            other.grad = one.grad
        optimizer.step()
    torch.testing.assert_close(ours, theirs)


@recipes
def test_a_training_batch_holds_no_pairs_own_text(recipe):
    trainer = Trainer(prepared(), Config.of(recipe=recipe, **SMALL), ProcessGroup(torch.device("cpu")))
    corpus, seen = trainer.engine.corpus, []
    trainer.engine.network.register_forward_pre_hook(lambda _, inputs: seen.append(inputs[0]))
    copies = Counter(corpus.tokens[review].tobytes() for review in range(len(corpus)))
    rows = np.array([review for review in trainer.batches(1)[0] if copies[corpus.tokens[review].tobytes()] == 1])
    trainer.step(trainer.share_of(rows, 1))
    for review, slots in zip(rows, seen[0].slots, strict=True):
        assert not any(np.array_equal(seen[0].tokens[slot], corpus.tokens[review]) for slot in slots.ravel() if slot)


@recipes
def test_changing_test_reviews_changes_nothing_in_a_retrained_model(recipe):
    frame = with_split()
    changed = frame.copy()
    test = changed.part == "test"
    changed.loc[test, "rating"] = 11 - changed.rating[test]
    changed.loc[test, "text"] = [f"Entirely new wørds {number}" for number in range(test.sum())]
    first, second = (train(one, recipe=recipe, split_col="part").predict(frame) for one in (frame, changed))
    assert np.array_equal(first, second)


@recipes
def test_validation_reviews_choose_settings_but_are_never_an_input(recipe):
    engine = random_engine(recipe=recipe)
    corpus, held = engine.corpus, engine.corpus.part != TRAIN
    tokens = replace(corpus.tokens, values=np.where(np.repeat(held, corpus.tokens.lengths), 7, corpus.tokens.values))
    changed = replace(corpus, rating=np.where(held, 9, corpus.rating), tokens=tokens)
    other = Engine.of(engine.tokenizer, Offsets.fit(changed, (3, 5)), engine.network)
    assert np.array_equal(engine.predict(corpus.pairs), other.predict(corpus.pairs))


@recipes
def test_an_authors_identical_text_counts_once(recipe):
    frame = reviews()
    twins = frame[frame.text != ""].assign(item=lambda rows: rows.item + "-variant")
    plain, doubled = train(frame, recipe=recipe), train(pd.concat([frame, twins]), recipe=recipe)
    assert doubled.evaluate()["mse"] == plain.evaluate()["mse"]


def test_all_beauty_does_not_leak_through_its_twins():
    corpus = prepare(read_reviews(shared_file("All_Beauty_5.json.gz")), Config(split="random")).corpus
    errors = Offsets.tuned(corpus).predict(corpus.pairs[corpus.judged]) - corpus.rating[corpus.judged]
    assert np.mean(errors**2) > 0.4  # about 0.17 with the twins


@given(options)
def test_padding_gets_no_pointer_and_no_attention(settings):
    engine = random_engine(**settings)
    trace = engine.run(engine.batch(varied_pairs(engine.corpus), temperature=1e6))
    written = trace.mask.any(2)
    assert trace.mask.gather(2, trace.picks.clamp(min=0))[written].all()
    assert (trace.picks[~written] == -1).all()
    assert not (trace.soft * ~trace.mask[:, :, None]).any()
    assert not trace.attention[~trace.word_mask].any()
    torch.testing.assert_close(trace.attention.sum(3), written[..., None].float().expand_as(trace.picks))
    assert trace.rating.isfinite().all()


@recipes
def test_an_empty_side_is_finite_and_says_so(recipe):
    explanation = explained(Scenario(random_engine(recipe=recipe), "loner", "P001"))
    assert np.isfinite(explanation.rating)
    assert explanation.pointers[0].user_review is None
    assert explanation.pointers[0].item_review is not None
    assert "user has no other review" in explanation.at(0).notes[0]


@recipes
@pytest.mark.parametrize("gate", ["published", "usual"])
@pytest.mark.parametrize("aggregation", ["sum", "neural"])
def test_every_parameter_gets_a_gradient_from_the_rating_alone(recipe, gate, aggregation):
    config = Config.of(recipe=recipe, gate=gate, aggregation=aggregation, guidance=0, word_guidance=0, **SMALL)
    trainer = Trainer(prepared(), config, ProcessGroup(torch.device("cpu")))
    trainer.step(trainer.share_of(trainer.batches(1)[0], 1))
    for name, weights in trainer.engine.network.named_parameters():
        assert weights.grad.isfinite().all() and weights.grad.any(), name


@given(options)
def test_a_prediction_does_not_depend_on_its_batch(settings):
    engine = random_engine(**settings)
    pairs = varied_pairs(engine.corpus)
    together = engine.predict(pairs)
    assert np.array_equal(together, engine.predict(pairs))
    np.testing.assert_allclose(engine.predict(pairs[::-1])[::-1], together, atol=1e-5)
    np.testing.assert_allclose([engine.predict(pair[None])[0] for pair in pairs], together, atol=1e-5)


def test_removing_a_review_leaves_the_noise_of_the_others(paper):
    user, item = paper._engine.corpus.ids(0)
    before = paper.explain(user, item)
    gone = before.at(0).evidence(1)[0]
    after = paper.explain(user, item, edits=[mpcn.Edit(gone.user, gone.item, remove=True)])
    assert np.array_equal(after.scenario.gumbel(0)[0, 1, 2, :19], before.scenario.gumbel(0)[0, 1, 2, 1:20])
    assert np.array_equal(
        after.scenario.gumbel(0)[0, 0, 0, : len(before.affinity)],
        before.scenario.gumbel(0)[0, 0, 0, : len(before.affinity)],
    )
    assert not np.array_equal(
        before.scenario.gumbel(0)[0, 0, 0, : len(before.affinity)], before.at(0).noise[0, 1, : len(before.affinity)]
    )


@pytest.mark.parametrize("recipe", ["guided", "paper", "authors"])
def test_what_is_drawn_comes_from_the_one_pass_that_predicts(recipe):
    engine, passes = random_engine(recipe=recipe), []
    user, item = engine.corpus.ids(5)
    expected = engine.predict(engine.corpus.pairs[[5]])[0]
    engine.network.register_forward_hook(lambda _, inputs, trace: passes.append(trace))
    explanation = explained(Scenario(engine, user, item))
    assert explanation.at(0).trace is passes[0] and len(passes) == 1
    assert explanation.rating == pytest.approx(expected, abs=1e-5)
    assert [pointer.item_review.position for pointer in explanation.pointers] == passes[0].picks[0, 1].tolist()
    assert explained(Scenario(engine, user, item, [mpcn.NewReview("New words.", 3)]), force={0: (0, 1)}).rating
    assert len(passes) == 2 and passes[1].picks[0, :, 0].tolist() == [0, 1]
