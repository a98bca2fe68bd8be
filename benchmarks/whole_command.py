"""From file to saved model, in seconds on the clock, beside another checkout of this project."""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple


class Run(NamedTuple):
    seconds: float
    test_mse: float


def timed(checkout: Path, file: Path) -> Run:
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "mpcn", "train", str(file), "--out", folder]
        start = time.perf_counter()
        subprocess.run(command, cwd=checkout, check=True, capture_output=True)
        seconds = time.perf_counter() - start
        manifest = json.loads(Path(folder, "manifest.json").read_bytes())
    return Run(seconds, manifest["report"]["mse"]["model"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("other", type=Path, help="such as a `git worktree` of an earlier release")
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    ours = []
    theirs = []
    for _ in range(arguments.rounds):  # in turns, so that a busy machine slows both alike
        ours.append(timed(Path(__file__).parents[1], arguments.file.resolve()))
        theirs.append(timed(arguments.other, arguments.file.resolve()))
    our_time = statistics.median(run.seconds for run in ours)
    their_time = statistics.median(run.seconds for run in theirs)
    print(f"{our_time:.1f} s against {their_time:.1f} s, {our_time / their_time:.2f} times")
    print(f"Test MSE {ours[0].test_mse:.4f} against {theirs[0].test_mse:.4f}")


if __name__ == "__main__":
    main()
