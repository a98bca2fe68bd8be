import pytest
from hypothesis import settings

import mpcn
from tests.samples import ROOT, SMALL, awkward_reviews

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=40)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def private_home(tmp_path, monkeypatch):
    monkeypatch.setenv("MPCN_HOME", str(tmp_path / "home"))


@pytest.fixture(scope="session")
def demo():
    return mpcn.load(ROOT / "assets" / "demo")


@pytest.fixture(scope="session")
def paper():
    return mpcn.load(ROOT / "assets" / "demo-paper")


@pytest.fixture(scope="session")
def awkward_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("models") / "awkward"
    mpcn.train(awkward_reviews(), out=folder, progress=False, **SMALL | {"max_tokens": 100})
    return folder


@pytest.fixture(scope="session")
def awkward(awkward_folder):
    return mpcn.load(awkward_folder)
