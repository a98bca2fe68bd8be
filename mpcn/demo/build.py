"""Rebuild the shipped models: `python -m mpcn.demo.build`."""

from dataclasses import replace
from typing import Any

import msgspec

from mpcn.demo.generate import generate
from mpcn.report.verdict import score_planted
from mpcn.store import folder, library
from mpcn.store.bundle import Bundle
from mpcn.training import pipeline

SETTINGS: dict[str, dict[str, Any]] = {"demo": {}, "demo-paper": {"recipe": "paper"}, "demo-tau2": {"tau": 2.0}}


def train_planted(settings: dict[str, Any], **size: int) -> Bundle:
    """The truth scores the model, and takes no part in its training."""
    reviews, planted = generate(**size)
    trained = pipeline.train(reviews, settings, planted=planted)
    report = msgspec.structs.replace(trained.report, planted=score_planted(trained.engine, planted))
    return replace(trained, planted=planted, report=report)


if __name__ == "__main__":
    for key, entry in library.demos().items():
        made = train_planted(SETTINGS[key])
        folder.save(made, entry.folder)
        print(key, made.report.mse)
