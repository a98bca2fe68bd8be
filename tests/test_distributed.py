"""torchrun with two gloo processes on loopback."""

import os
import subprocess
import sys

import psutil
import pytest
import torch
from safetensors.torch import load_file

import mpcn
from mpcn.training.processes import choose_device
from tests import gradients
from tests.processes import free_port, until
from tests.samples import ROOT, reviews

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the loopback interface is named for Linux")


def torchrun(*arguments):
    launcher = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node", "2"]
    address = ["--master-addr", "127.0.0.1", "--master-port", str(free_port())]
    environment = os.environ | {"GLOO_SOCKET_IFNAME": "lo", "OMP_NUM_THREADS": "1"}
    command = [*launcher, *address, "-m", *map(str, arguments)]
    return subprocess.Popen(
        command, cwd=ROOT, env=environment, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    )


def finished(job):
    output, errors = job.communicate(timeout=240)
    return job.returncode, output, errors


def test_two_processes_get_one_processs_gradients(tmp_path):
    status, _, errors = finished(torchrun("tests.gradients", tmp_path))
    assert status == 0, errors
    gradients.step(tmp_path)
    alone = list(tmp_path.glob("*-0-of-1"))
    assert len(alone) == 5
    for path in alone:
        for rank in (0, 1):
            shared = load_file(tmp_path / path.name.replace("0-of-1", f"{rank}-of-2"))
            torch.testing.assert_close(shared, load_file(path), atol=1e-6, rtol=1e-4)


def test_a_killed_worker_ends_the_job_and_it_resumes_with_one_writer(tmp_path):
    reviews().to_csv(tmp_path / "reviews.csv", index=False)
    train = ["mpcn", "train", tmp_path / "reviews.csv", "--out", tmp_path / "model", "--dim", 8]
    train += ["--epochs", 15, "--patience", 15, "--max-reviews", 3, "--max-tokens", 8, "--batch-size", 512]
    job = torchrun(*train)
    until(lambda: (tmp_path / ".model.checkpoint").exists() or job.poll() is not None)
    next(child for child in psutil.Process(job.pid).children() if child.environ().get("RANK") == "1").kill()
    status, _, errors = finished(job)
    assert status != 0 and "--resume" in errors and not (tmp_path / "model").exists()

    status, output, errors = finished(torchrun(*train, "--resume"))
    assert status == 0, errors
    assert errors.count("Resuming after epoch") == 1 and output.count("Saved.") == 1
    assert len(mpcn.load(tmp_path / "model").evaluate()["history"]) == 15


def test_a_process_that_is_not_the_leader_writes_no_model(tmp_path, monkeypatch):
    monkeypatch.setenv("RANK", "1")
    mpcn.train(reviews(), out=tmp_path / "model", epochs=1, dim=4)
    assert not (tmp_path / "model").exists()


def test_each_process_gets_a_gpu_that_is_there_or_all_use_the_cpu(monkeypatch):
    monkeypatch.setenv("LOCAL_WORLD_SIZE", "2")
    monkeypatch.setenv("LOCAL_RANK", "1")
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 2)
    assert choose_device("auto") == choose_device("cuda") == torch.device("cuda:1")
    with pytest.raises(mpcn.MPCNError, match="cannot share cuda:0"):
        choose_device("cuda:0")
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    with pytest.warns(UserWarning, match="1 GPU for 2 processes"):
        assert choose_device("auto") == torch.device("cpu")
    with pytest.raises(mpcn.MPCNError, match="1 GPU for 2 processes"):
        choose_device("cuda")
