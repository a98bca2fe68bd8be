"""The outputs that there are. A new one is a folder beside `rating` and `interest`, and its class in this list."""

from mpcn.errors import MPCNError
from mpcn.explain.interest.output import Interest, Personal
from mpcn.explain.output import Output
from mpcn.explain.rating.output import Rating
from mpcn.interest.ranker import Ranker

OUTPUTS: list[type[Output]] = [Rating, Personal, Interest]


def offered(ranker: Ranker | None) -> dict[str, type[Output]]:
    return {output.about.name: output for output in OUTPUTS if output.offered(ranker)}


def named(name: str | None, ranker: Ranker | None, option: str) -> type[Output]:
    """None is the model's last output, which is the one made for ranking."""
    known, found = sorted(output.about.name for output in OUTPUTS), offered(ranker)
    if name not in (None, *known):
        raise MPCNError(f"{option} must be {', '.join(known[:-1])} or {known[-1]}, not {name!r}.")
    if name and name not in found:
        name = next(output.about.of or name for output in OUTPUTS if output.about.name == name)
        raise MPCNError(
            f"This model has no {name} output: it is older, or was trained without one. Use the rating, or train "
            f"again with --{name}."
        )
    return found[name or list(found)[-1]]
