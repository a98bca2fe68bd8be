"""Many pairs at once: what a probe costs, what temperature does, and whether attention explains."""

import argparse
import statistics
from functools import partial

import mpcn
from benchmarks.scale import seconds
from mpcn.cli.text import attention

TEMPERATURES, DRAWS = (0.5, 1, 5), 2


def cost(folder: str) -> None:
    """Each on a model that was just opened, so that neither finds anything remembered."""
    pairs = mpcn.load(folder).overview.pairs[["user", "item"]]

    def timed(output: str | None, temperatures: tuple[float, ...] | None = None, draws: int = 1) -> float:
        model = mpcn.load(folder)
        probe = partial(model.probe, pairs, temperatures, draws, output or "", progress=False)
        return seconds(probe if output else partial(model.predict, pairs))

    for output in mpcn.load(folder).outputs:
        rounds = [(timed(None), timed(output), timed(output, TEMPERATURES, DRAWS)) for _ in range(3)]
        plain, once, swept = map(statistics.median, zip(*rounds, strict=True))
        swept /= len(TEMPERATURES) * DRAWS
        print(f"probe, {output}: {once / plain:.1f} times predict for one run, {swept / plain:.1f} for each of six")


def findings(model: mpcn.Model) -> None:
    for output in model.outputs:
        print(
            output, model.overview.sweep(output).pivot(index="measure", columns="temperature", values="mean").round(3)
        )
    print(*attention(model.compare_attributions(200)), sep="\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="+", help="folders, or `demo`")
    for folder in parser.parse_args().models:
        print(f"## {folder}")
        cost(folder)
        findings(mpcn.load(folder))


if __name__ == "__main__":
    main()
