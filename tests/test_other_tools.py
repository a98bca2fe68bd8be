"""Models in other processes, and tables from other libraries."""

import copy
import pickle
import subprocess
import sys

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import torch

import mpcn
from mpcn.reading.options import ReadOptions
from mpcn.reading.reviews import read_pairs, read_reviews
from tests.samples import ROOT, reviews

IN_WORKERS = """
import multiprocessing, joblib, mpcn, torch
torch.set_num_threads(2)
torch.ones(500, 500).exp().sum()  # starts the threads that a forked worker lacks
model = mpcn.load("demo")
users = model.users[:4]
lists = [[one.item for one in model.recommend(user)] for user in users]
if "fork" in multiprocessing.get_all_start_methods():
    with multiprocessing.get_context("fork").Pool(2) as pool:
        assert [[one.item for one in found] for found in pool.map(model.recommend, users)] == lists
        assert pool.apply(torch.exp, [torch.zeros(500, 500)]).sum() == 250_000
explained = joblib.Parallel(2)(joblib.delayed(model.explain)(user, "P049") for user in users)
assert [one.rating for one in explained] == [model.explain(user, "P049").rating for user in users]
assert len({id(one.scenario.engine) for one in explained}) == 1
"""


def test_a_model_and_its_explanations_pass_between_processes():
    subprocess.run([sys.executable, "-c", IN_WORKERS], cwd=ROOT, check=True, timeout=240)


def test_a_used_model_and_a_what_if_come_back_the_same(demo, pair):
    edits = [mpcn.NewReview("The battery dies before lunch.", 1)]
    explanation = demo.explain(**pair, edits=edits, force={1: (0, 2)}, temperature=2, draw=3)
    expected = explanation.to_json(), demo.recommend(pair["user"]), demo.themes(item=pair["item"]), demo.evaluate()
    again, model = pickle.loads(pickle.dumps((explanation, demo)))
    assert (
        again.to_json(),
        model.recommend(pair["user"]),
        model.themes(item=pair["item"]),
        model.evaluate(),
    ) == expected


def test_a_change_to_one_copys_weights_reaches_no_other(demo, pair):
    rating = demo.predict(**pair)
    first, second = copy.deepcopy(demo), copy.deepcopy(demo)
    for changed in (first, pickle.loads(pickle.dumps(demo))):
        with torch.no_grad():
            changed.network.machine.intercept.sub_(1)
        assert pickle.loads(pickle.dumps(changed)).predict(**pair) == changed.predict(**pair) != rating
    assert second.predict(**pair) == pickle.loads(pickle.dumps(demo)).predict(**pair) == demo.predict(**pair) == rating


@pytest.fixture(params=["polars", "arrow", "stream"])
def other(request):
    """Turns a DataFrame into another library's table."""
    makers = {"polars": pl.DataFrame, "arrow": lambda table: table, "stream": pa.Table.to_reader}
    return lambda frame: makers[request.param](pa.Table.from_pandas(frame, preserve_index=False))


def test_other_tables_are_read_as_a_dataframe_is(other):
    frame = reviews()[["user", "item", "rating", "text"]].astype({"item": "category"})
    items = pd.DataFrame({"item": frame["item"].unique().tolist(), "title": "A thing", "colour": "red"})
    ours = read_reviews(frame, ReadOptions(items=items))
    theirs = read_reviews(other(frame), ReadOptions(items=other(items)))
    pd.testing.assert_frame_equal(theirs.table, ours.table)
    pd.testing.assert_frame_equal(theirs.catalogue, ours.catalogue)


def test_every_call_that_takes_a_dataframe_takes_other_tables(demo, other):
    tested = demo.probe(progress=False)[["user", "item", "prediction"]]
    pairs = tested[:5][["user", "item"]]
    user = pairs["user"][0]
    calls = {
        "predict": lambda table: demo.predict(table(pairs)).tolist(),
        "probe": lambda table: demo.probe(table(pairs), progress=False)["prediction"].tolist(),
        "among": lambda table: demo.recommend(user, among=table(pairs)),
        "users": lambda table: demo.recommend_all(table(pairs), 2, progress=False).to_dict(),
        "against": lambda table: demo.comparisons(table(tested)),
    }
    for name, call in calls.items():
        assert call(other) == call(lambda frame: frame), name


def test_one_column_of_another_library_is_a_list_of_ids(demo):
    items = demo.items[:5]
    for column in (pl.Series(items), pa.chunked_array([items])):
        assert demo.recommend(demo.users[0], among=column) == demo.recommend(demo.users[0], among=items)
        assert demo.predict(demo.users[0], column).tolist() == demo.predict(demo.users[0], items).tolist()


def test_a_long_id_keeps_its_digits_beside_a_gap():
    table = pa.table({"user": [2**60 + 1, 2**60 + 2], "item": ["a", "b"], "shop": [2**60 + 3, None]})
    found = read_pairs(table, keep_columns=True)
    assert (found["user"][0], found["shop"][0]) == (str(2**60 + 1), str(2**60 + 3))
