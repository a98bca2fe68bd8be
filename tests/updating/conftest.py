"""A model that may be changed, and a day's reviews for it."""

import shutil

import pytest

from tests.updating.samples import frame


@pytest.fixture
def folder(awkward_folder, tmp_path):
    return shutil.copytree(awkward_folder, tmp_path / "model")


@pytest.fixture
def today(awkward):
    old = awkward.catalogue.opening
    return frame(
        (old.user, "Aardvark", 5, "The battery outlasts my week.", "2026-01-01"),
        ("Newcomer", "Aardvark", 5, "A battery that never ends.", "2026-01-02"),
        ("Newcomer", old.item, 1, "Broke within a day.", "2026-01-03"),
    )
