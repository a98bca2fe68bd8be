"""The packed network against the plain one."""

import numpy as np
import pytest
import torch
from hypothesis import given

from mpcn.config import RECIPES
from mpcn.model.packed import Packed
from mpcn.ragged import Ragged
from tests.dense import dense_forward
from tests.samples import options, random_engine, varied_pairs


def close(fast, plain, name):
    torch.testing.assert_close(fast, plain, atol=1e-5, rtol=1e-5, msg=lambda found: f"{name}: {found}")


def check_trace(engine, batch):
    fast = engine.run(batch)
    with torch.no_grad():
        plain = dense_forward(engine.network, batch)
    same = "mask affinities head_logits scores soft picks pointed z offsets unclipped rating"
    for name in same.split():
        close(getattr(fast, name), getattr(plain, name), name)
    for name in ("encoded", "gated"):
        close(getattr(fast, name)[batch.slots], getattr(plain, name), name)
    for name in ("word_mask", "word_logits", "attention"):
        close(getattr(fast, name), getattr(plain, name)[..., : fast.attention.shape[3]], name)
    for pair, pointer in np.ndindex(len(batch.slots), engine.config.pointers):
        words = fast.word_affinity(pair, pointer)
        close(words, plain.word_affinity[pair, pointer, : words.shape[0], : words.shape[1]], "word_affinity")


@given(options)
def test_the_whole_trace_matches_the_dense_version(settings):
    engine = random_engine(**settings)
    for temperature in (0, 1):
        check_trace(engine, engine.batch(varied_pairs(engine.corpus), temperature=temperature))


@pytest.mark.parametrize("recipe", RECIPES)
def test_each_recipe_matches_the_dense_version(recipe):
    engine = random_engine(recipe=recipe)
    check_trace(engine, engine.batch(varied_pairs(engine.corpus), temperature=1))


@given(options)
def test_gradients_match_a_dense_version_of_the_same_surrogate(settings):
    engine = random_engine(**settings)
    batch, weights = engine.batch(varied_pairs(engine.corpus), temperature=1), dict(engine.network.named_parameters())
    traces = engine.network(batch), dense_forward(engine.network, batch, surrogate=True)
    fast, plain = (torch.autograd.grad(trace.unclipped.square().mean(), list(weights.values())) for trace in traces)
    for name, ours, theirs in zip(weights, fast, plain, strict=True):
        close(ours, theirs, name)


def test_pointers_without_replacement_repeat_only_when_reviews_run_out():
    engine = random_engine(pointers=4)
    trace = engine.run(engine.batch(varied_pairs(engine.corpus), temperature=1))
    for picks, mask in zip(trace.picks.flatten(0, 1).tolist(), trace.mask.flatten(0, 1), strict=True):
        assert len(set(picks) - {-1}) == min(4, mask.sum())


@pytest.mark.parametrize("rows", [[[2, 0, 2], [], [1]], [[1] * 9], [[], []]])
def test_the_packed_products_have_true_gradients(rows):
    packed = Packed(Ragged.of(rows), 3, torch.device("cpu"))
    table, queries = (torch.randn(size, 4, dtype=torch.float64, requires_grad=True) for size in (3, len(rows)))
    expected = [table[token] @ query for row, query in zip(rows, queries, strict=True) for token in row]
    assert packed.dot(table, queries).tolist() == pytest.approx([value.item() for value in expected])
    assert torch.autograd.gradcheck(lambda t, q: packed.sum(t, packed.dot(t, q)), (table, queries))
