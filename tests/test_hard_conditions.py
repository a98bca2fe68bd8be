"""Commands whose output is closed, full or narrow, or whose memory runs out."""

import errno
import io
import multiprocessing
import os
import subprocess
import sys

import pytest
import torch

import mpcn
from mpcn.cli import main
from mpcn.report.records import Epoch
from mpcn.training.processes import choose_device
from mpcn.training.progress import Progress, progress_bar
from mpcn.training.second_process import Work, second_process
from tests.samples import ROOT, reviews


class Failing(io.StringIO):
    def __init__(self, number):
        super().__init__()
        self.number = number

    def write(self, text):
        raise OSError(self.number, os.strerror(self.number))


@pytest.fixture
def train(tmp_path):
    reviews().to_csv(tmp_path / "reviews.csv", index=False)
    return ["train", str(tmp_path / "reviews.csv"), "--out", str(tmp_path / "model"), "--epochs", "1", "--dim", "4"]


def test_training_is_saved_when_nobody_reads_its_output(train, tmp_path):
    reader, writer = os.pipe()
    os.close(reader)
    status = subprocess.run([sys.executable, "-m", "mpcn", *train], cwd=ROOT, stdout=writer, stderr=writer).returncode
    os.close(writer)
    assert status == 0 and mpcn.load(tmp_path / "model").users


@pytest.mark.parametrize("stream", [Failing(errno.EPIPE), Failing(errno.ENOSPC), None])
def test_a_dead_stderr_stops_no_progress_and_hides_no_failure(monkeypatch, capsys, stream):
    monkeypatch.setattr(sys, "stderr", stream)
    with progress_bar() as show:
        show(Progress("Reading"))
        show(Progress("Epoch 1", 1, 2))
    assert main(["evaluate", "nowhere"]) == 1 and not capsys.readouterr().out


def test_a_log_gets_one_line_for_each_stage_and_no_bar(capsys):
    with progress_bar() as show:
        show(Progress("Reading"))
        for step in range(100):
            show(Progress(f"Epoch {1 + step // 50}", step + 1, 100, [Epoch(1, 2, 1.5)] * (step // 50)))
    assert capsys.readouterr().err == "Reading\nEpoch 1\nEpoch 2 (validation MSE 1.5000)\n"


@pytest.mark.parametrize(("number", "status"), [(errno.EPIPE, 0), (errno.ENOSPC, 1)])
def test_a_result_that_cannot_be_written_is_a_failure_unless_its_reader_left(monkeypatch, number, status):
    monkeypatch.setattr(sys, "stdout", Failing(number))
    assert main(["evaluate", "demo"]) == status


def test_another_broken_pipe_is_a_failure(monkeypatch):
    monkeypatch.setattr("mpcn.cli.commands.evaluate", lambda _: Failing(errno.EPIPE).write(""))
    assert main(["evaluate", "demo"]) == 1


@pytest.mark.parametrize("encoding", ["cp1252", "ascii"])
def test_any_encoding_prints_and_a_minus_stays_a_minus(monkeypatch, encoding):
    monkeypatch.setattr("mpcn.cli.commands.evaluate", lambda _: print("−0.5 ★ 好 🎉"))
    output = io.TextIOWrapper(io.BytesIO(), encoding)
    monkeypatch.setattr(sys, "stdout", output)
    assert main(["evaluate", "demo"]) == main(["explain", "demo", "--user", "young_lynx", "--item", "P049"]) == 0
    assert output.buffer.getvalue().splitlines()[0] == rb"-0.5 * \u597d \U0001f389"


def test_torch_running_out_of_memory_is_a_message(train, monkeypatch, capsys):
    monkeypatch.setattr("mpcn.training.pipeline.fit", lambda *_, **__: torch.empty(2**60, dtype=torch.uint8))
    assert main(train) == 1 and "mpcn: Out of memory" in capsys.readouterr().err


def test_a_model_too_large_to_open_is_not_called_damaged(monkeypatch):
    monkeypatch.setattr("mpcn.store.opening.Network", lambda *_: torch.empty(2**60, dtype=torch.uint8))
    with pytest.raises(mpcn.MPCNError, match=r"^Out of memory"):
        mpcn.load(ROOT / "assets" / "demo")


def test_auto_never_chooses_mps(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: True)
    assert (choose_device("auto").type, choose_device("mps").type) == ("cpu", "mps")


def test_a_worker_of_a_pool_does_the_second_process_s_work_itself(monkeypatch):
    monkeypatch.setattr("torch.get_num_threads", lambda: 2)
    monkeypatch.setitem(multiprocessing.current_process()._config, "daemon", True)
    with second_process(True) as pool:
        assert Work(os.getpid, pool).result == os.getpid()


@pytest.mark.parametrize("temperature", [1e-40, 1e308, float("nan"), -1, 10**400])
def test_a_temperature_that_the_numbers_cannot_hold_is_refused(demo, temperature):
    pair = "young_lynx", "P049"
    for ask in (
        lambda: demo.probe([pair], [temperature]),
        lambda: demo.explain(*pair, temperature=temperature),
        lambda: demo.explain(*pair).at(0).sweep([temperature]),
        lambda: demo.explain(*pair).relaxation([temperature]),
        lambda: mpcn.inspect("reviews.csv", temperature=temperature),
    ):
        with pytest.raises(mpcn.MPCNError, match=r"temperature|taus"):
            ask()


@pytest.mark.parametrize("output", ["rating", "interest"])
def test_the_extreme_temperatures_are_the_best_match_and_a_fair_draw(demo, output):
    found = demo.probe([("young_lynx", "P049")], [0, 1e-12, 1e9, 1e12], 3, output).set_index("temperature")
    assert found.prediction.notna().all() and found.entropy.notna().all()
    assert found.prediction[1e-12].tolist() == found.prediction[0].tolist()
    assert found.user_pick_1[1e12].tolist() == found.user_pick_1[1e9].tolist()


def test_too_many_draws_are_refused(demo):
    found, many = demo.explain("young_lynx", "P049"), 10**20
    for ask in (
        lambda: demo.probe(draws=many),
        lambda: demo.explain("young_lynx", "P049", draw=many),
        lambda: found.at(0).sweep([1], draws=many),
        lambda: found.at(0).at_random(many),
    ):
        with pytest.raises(mpcn.MPCNError, match=r"draw.*whole number"):
            ask()
