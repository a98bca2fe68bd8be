"""What the frames of training show for each recipe, and what share of the time they take."""

import argparse
import cProfile
import pstats
import time
from pathlib import Path

from mpcn.config import RECIPES
from mpcn.demo.build import train_planted
from mpcn.report import learning
from mpcn.report.records import Frame
from mpcn.training import pipeline


def described(frame: Frame) -> str:
    times = (frame.relevance or 0) / (frame.relevance_by_chance or 1)
    margin = (frame.relevance_margin or 0) / (frame.relevance_by_chance or 1)
    hits = "" if frame.hits is None else f", hits {frame.hits:.1%} against {frame.hits_by_chance:.1%}"
    moment = "kept" if frame.kept else f"step {frame.step}"
    relevance = f"relevance {times:.2f} ± {margin:.2f}"
    return f"{moment}: settled {frame.settled:.0%}, entropy {frame.entropy:.2f}, {relevance}{hits}"


def seconds_filming(profile: cProfile.Profile) -> float:
    """In the camera's methods. The frames' relevance is worked out with the report's, and is not counted here."""
    timed = pstats.Stats(profile).stats.items()  # type: ignore[attr-defined]
    methods = ("__init__", "take", "frames", "clips")
    return sum(times[3] for (file, _, name), times in timed if file == learning.__file__ and name in methods)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path, nargs="?", help="default: the demo's generated reviews")
    parser.add_argument("--recipes", nargs="+", choices=RECIPES, default=list(RECIPES))
    arguments = parser.parse_args()
    for recipe in arguments.recipes:
        start = time.perf_counter()
        with cProfile.Profile() as profile:
            settings = {"recipe": recipe}
            trained = pipeline.train(arguments.file, settings) if arguments.file else train_planted(settings)
        print(f"{recipe}: filming took {seconds_filming(profile) / (time.perf_counter() - start):.1%} of the time")
        print(*map(described, trained.learning), sep="\n")


if __name__ == "__main__":
    main()
