"""Rebuild the shipped models: `python -m mpcn.demo.build`."""

from dataclasses import replace
from typing import Any

from mpcn import bundle, library, pipeline
from mpcn.config import Config
from mpcn.demo.generate import generate
from mpcn.reading import ReadOptions
from mpcn.report.build import score_planted

SETTINGS: dict[str, dict[str, Any]] = {"demo": {}, "demo-paper": {"recipe": "paper"}, "demo-tau2": {"tau": 2.0}}


def train_planted(config: Config, **size: int) -> bundle.Bundle:
    """The truth joins the model only after training has ended."""
    reviews, planted = generate(**size)
    trained = pipeline.train(reviews, ReadOptions(), config)
    return replace(
        trained, planted=planted, report=trained.report | {"planted": score_planted(trained.engine, planted)}
    )


def main() -> None:
    for key, entry in library.demos().items():
        trained = train_planted(Config.of(**SETTINGS[key]))
        bundle.save(trained, entry.folder)
        print(key, trained.report["mse"])


if __name__ == "__main__":
    main()
