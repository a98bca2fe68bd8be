"""Small files for an update, and a quiet way to make one."""

import pandas as pd

import mpcn
from tests.samples import SMALL

COLUMNS = ["user", "item", "rating", "text", "time"]


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def frame(*rows):
    return pd.DataFrame(rows, columns=COLUMNS)


def update(*arguments, **more):
    return mpcn.update(*arguments, progress=False, **more)


def trained_on(data, folder, **options):
    mpcn.train(data, out=folder, progress=False, **SMALL | {"epochs": 1, "interest": False} | options)
    return folder
