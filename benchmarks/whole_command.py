"""From file to saved model, in seconds on the clock, beside another checkout of this project."""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path


def timed(checkout: Path, file: Path) -> tuple[float, float]:
    """The seconds, and the model's test MSE."""
    with tempfile.TemporaryDirectory() as folder:
        command, start = [sys.executable, "-m", "mpcn", "train", str(file), "--out", folder], time.perf_counter()
        subprocess.run(command, cwd=checkout, check=True, capture_output=True)
        return time.perf_counter() - start, json.loads(Path(folder, "manifest.json").read_bytes())["report"]["mse"][
            "model"
        ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("other", type=Path, help="such as a `git worktree` of an earlier release")
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    checkouts = Path(__file__).parents[1], arguments.other
    rounds = [[timed(checkout, arguments.file.resolve()) for checkout in checkouts] for _ in range(arguments.rounds)]
    ours, theirs = (statistics.median(one[side][0] for one in rounds) for side in (0, 1))
    print(
        f"{ours:.1f} s against {theirs:.1f} s, {ours / theirs:.2f} times; MSE {rounds[0][0][1]:.4f} against "
        f"{rounds[0][1][1]:.4f}"
    )


if __name__ == "__main__":
    main()
