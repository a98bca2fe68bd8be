import json

import numpy as np
import pandas as pd
import pytest
from msgspec.structs import replace

import mpcn
from mpcn.cli import main
from mpcn.interest import report
from mpcn.interest.per_user import gains
from mpcn.interest.report import interest_verdict
from mpcn.intervals import answers
from mpcn.report import tables
from tests.samples import ROOT


@pytest.fixture(scope="module")
def held_out(awkward):
    return awkward.split().query("split == 'test'").reset_index(drop=True)


def test_the_split_file_reads_back_with_the_same_fingerprint(awkward, awkward_folder, tmp_path, capsys):
    path = tmp_path / "split.csv"
    assert main(["split", str(awkward_folder), "--out", str(path)]) == 0
    assert "'=1+1'" in capsys.readouterr().err
    table = pd.read_csv(path)
    assert list(table) == ["user", "item", "rating", "text", "time", "split"]
    assert "'=2+2" in table.text.tolist()
    assert mpcn.inspect(path, split_col="split").split.fingerprint == awkward.data.split.fingerprint


def test_a_split_without_dates_reads_back_too(tmp_path):
    model = mpcn.load(ROOT / "tests" / "format_1" / "guided")
    model._engine.corpus.__dict__["time"] = np.full(model.data.rows_kept, np.nan)
    model.split(path := tmp_path / "split.csv")
    assert mpcn.inspect(path, split_col="split").split.fingerprint == model.data.split.fingerprint


def test_outside_predictions_are_paired_by_id_and_every_stray_is_counted(awkward, experiment, held_out):
    theirs = held_out[["user", "item"]].assign(prediction=held_out.rating - 0.5)
    extra = pd.DataFrame({"user": ["stranger", theirs.user[2]], "item": ["P001", theirs.item[2]], "prediction": 99})
    (found,) = awkward.comparisons(pd.concat([theirs[:1:-1], extra]))
    ours = (experiment.predict(held_out[2:]) - held_out.rating[2:]) ** 2
    assert (found.pairs, found.mse, found.ndcg) == (len(held_out) - 2, 0.25, None)
    assert found.mse_difference.mean == pytest.approx(ours.mean() - 0.25, abs=1e-5)
    counts = {kind: problem.count for kind, problem in found.problems.items()}
    assert counts == {"missing": 2, "repeated": 1, "unknown": 1, "off_scale": (held_out.rating[2:] == 1).sum()}
    assert found.problems["unknown"].examples == ["'stranger' and 'P001'"]


def test_outside_lists_are_judged_by_the_rule_of_the_models_own_baselines(awkward, held_out):
    counts = awkward.split().query("split == 'train'").item.value_counts().reindex(awkward.items, fill_value=0)
    ranks = counts.rank(ascending=False, method="min").rename_axis("item").reset_index(name="rank")
    lists = held_out[["user"]].merge(ranks, "cross").merge(awkward.split(), "left")
    (found,) = awkward.comparisons(lists.query("split != 'train'")[["user", "item", "rank"]])
    assert found.ndcg == pytest.approx(awkward.list_report.ranking.ndcg["popularity"])
    assert found.model_ndcg == pytest.approx(awkward.list_report.ranking.ndcg["model"])
    assert found.ndcg_difference == awkward.list_report.ranking.difference["ndcg"]["popularity"]
    assert list(found.problems) == ["reviewed"]


def test_faults_in_lists_are_counted(awkward, held_out):
    hits = held_out[["user", "item"]][2:].assign(rank=2)
    others = held_out[["user"]][1:].assign(item="unheard-of", rank=1)
    stranger = pd.DataFrame({"user": ["stranger"], "item": "P001", "rank": 1})
    (found,) = awkward.comparisons(pd.concat([hits, others, hits[:3].assign(rank=7), stranger]))
    counts = {kind: problem.count for kind, problem in found.problems.items()}
    assert counts == {"missing": 1, "repeated": 3, "unknown": 1, "unknown_items": 1, "short": 1}
    assert found.ndcg == pytest.approx(gains(np.array(2))["ndcg"] * len(hits) / len(others))


def test_lists_from_another_split_or_of_unknown_items_are_refused(demo):
    split = demo.split()
    counts = split.item.value_counts().rank(ascending=False, method="first").reset_index(name="rank")
    lists = split[["user"]].drop_duplicates().merge(counts, "cross").merge(split, "left")
    shuffled = lists.split.notna() & (np.random.default_rng(0).random(len(lists)) < 0.8)
    for known, message in ((shuffled, "reviewed in training.*another split"), (lists.split.notna(), "None of its")):
        with pytest.raises(mpcn.MPCNError, match=message):
            demo.comparisons(lists[~known][["user", "item", "rank"]])
    with pytest.raises(mpcn.MPCNError, match="unknown to this model"):
        demo.comparisons(lists[["user", "rank"]].assign(item="x" + lists.item))


def popular_lists(demo, known):
    """Each user's 20 most reviewed items, as a tool gives them that was trained on the `known` reviews."""
    counts = known.item.value_counts().rank(ascending=False, method="first").reset_index(name="rank")
    lists = pd.DataFrame({"user": demo.users}).merge(counts, "cross").merge(known, "left")
    return lists[lists.split.isna()].groupby("user").head(20)[["user", "item", "rank"]]


@pytest.mark.parametrize("share", [0.7, 0.8, 0.9, 0.95])
def test_lists_and_predictions_from_a_split_by_date_are_refused(demo, share):
    split = demo.split()
    before = split.time < split.time.quantile(share)
    lists = popular_lists(demo, split[before])
    with pytest.raises(mpcn.MPCNError, match="another split"):
        demo.comparisons(lists)
    # Even where no list happens to hold a training item, the dates give it away.
    lists = lists.merge(split, "left").query("split != 'train'")[["user", "item", "rank"]]
    if share >= 0.9:
        for theirs in (lists, lists[lists.user.isin(split.user[~before])]):
            with pytest.raises(mpcn.MPCNError, match="another split, by date"):
                demo.comparisons(theirs)
        with pytest.raises(mpcn.MPCNError, match="another split, by date"):
            demo.comparisons(split[~before].assign(prediction=3))


def test_lists_of_the_right_split_are_scored_even_if_they_favour_recent_items(demo):
    split = demo.split()
    train = split.query("split == 'train'")
    recent = popular_lists(demo, train[train.time > train.time.quantile(0.95)])
    for lists in (popular_lists(demo, train), recent):
        lists = lists.merge(train, "left").query("split.isna()")[["user", "item", "rank"]]
        assert demo.comparisons(lists)[0].cases == demo.report.pairs
        assert demo.comparisons(lists[lists.user.isin(demo.users[::3])])[0].cases == len(demo.users[::3])
    with pytest.raises(mpcn.MPCNError, match="1 item that the user reviewed in training"):
        demo.comparisons(pd.concat([lists, train[:1][["user", "item"]].assign(rank=1)]))


def test_a_few_lists_get_no_verdict_and_no_interval(demo):
    ranking, ahead = replace(demo.list_report.ranking, cases=29), replace(demo.list_report.forecast, users=29)
    for found in (interest_verdict(ranking, ahead), interest_verdict(ranking, None)):
        assert not found.meaningful and found.headline.startswith("Too few lists")
        assert all(one.answer == "unclear" and "interval" not in one.text for one in answers(found).values())
    few = replace(demo.report, pairs=29, probed_pairs=29)
    rows = [*report.table(ranking), *report.table(ranking, report.CHANGES), *report.table(ahead)]
    rows += [*tables.errors(few), *tables.replaced_pointers(few), *tables.erasure(few)]
    assert {cell for row in rows for head, cell in row.items() if "interval" in head} == {"", "too few to say"}


def test_the_command_takes_models_and_files_together(awkward, awkward_folder, held_out, tmp_path, capsys):
    held_out[["user", "item"]].assign(prediction=3).to_csv(path := tmp_path / "three.csv", index=False)
    command = ["evaluate", str(awkward_folder), "--against", str(awkward_folder), str(path)]
    assert main([*command, "--json"]) == 0
    itself, three = json.loads(capsys.readouterr().out)["comparisons"]
    assert (itself["mse"], itself["ndcg"]) == pytest.approx(
        (awkward.report.mse["model"], awkward.list_report.ranking.ndcg["model"])
    )
    assert (three["name"], three["mse"]) == (str(path), pytest.approx(((held_out.rating - 3) ** 2).mean()))
    assert main(command) == 0
    assert f"{three['mse']:.4f}" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("user,item,score\na,b,1\n", "needs the columns"),
        ("user,item,prediction\na,b,1\nc,d,nan\n", "row 2 has 'nan'"),
        ("user,item,prediction\na,b,1\n", "None of its pairs"),
        ("user,rank,item\na,1,b\n", "None of its users"),
        ("", "empty"),
    ],
)
def test_a_file_that_cannot_be_compared_is_named(awkward, tmp_path, content, message):
    (path := tmp_path / "theirs.csv").write_text(content)
    with pytest.raises(mpcn.MPCNError, match=f"theirs.csv.*{message}"):
        awkward.evaluate(against=path)


def test_a_few_pairs_name_no_winner_and_another_split_is_refused(demo):
    split = demo.split().assign(prediction=1.0)
    test = split.query("split == 'test'")
    (versus,) = demo.comparisons(test[:1])
    assert versus.mse_difference.low < 0 < versus.mse_difference.high
    assert tables.comparisons([versus])[0]["Better"] == "too few to say"
    with pytest.raises(mpcn.MPCNError, match="another split"):
        demo.comparisons(pd.concat([test[:65], split.query("split == 'train'")[:435]]))
    assert demo.comparisons(split)[0].pairs == len(test)


def test_outside_predictions_are_read_as_review_files_are(demo, tmp_path, capsys):
    test = demo.split().query("split == 'test'")[["user", "item"]].assign(prediction=3.125, note="é")
    test.to_csv(tmp_path / "theirs.csv", sep=";", decimal=",", encoding="cp1252", index=False)
    assert main(["evaluate", "demo", "--against", str(tmp_path / "theirs.csv"), "--encoding", "cp1252", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["comparisons"][0]["mse"] == demo.comparisons(test)[0].mse


def test_an_encoding_is_for_one_file(demo, tmp_path, capsys):
    (tmp_path / "users.txt").write_text("young_lynx\nZoé\n", "cp1252")
    (tmp_path / "items.txt").write_text("P001\nBesançon\n", "utf-8")
    files = ["--users", str(tmp_path / "users.txt"), "--among", str(tmp_path / "items.txt")]
    assert main(["recommend", "demo", *files, "--encoding", "cp1252", "--out", str(tmp_path / "lists.csv")]) == 0
    assert "'Zoé'" in (said := capsys.readouterr().err) and "'Besançon'" in said
    with pytest.raises(mpcn.MPCNError, match="one file"):
        demo.comparisons([tmp_path / "users.txt", tmp_path / "items.txt"], encoding="cp1252")
