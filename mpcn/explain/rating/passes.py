"""Many passes of the network at once: one pair with its pointers anywhere, and many pairs at many temperatures."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor

from mpcn.data.sides import ITEM, SIDES, USER
from mpcn.explain.parts import Probed
from mpcn.explain.rating.contributions import text_stars
from mpcn.explain.scenario import Scenario
from mpcn.model.engine import Engine, chunks
from mpcn.model.network import Network
from mpcn.model.pointer import point
from mpcn.model.taste import TERMS
from mpcn.model.trace import Trace


def pointed_by_cell(scenario: Scenario, shape: tuple[int, ...]) -> Tensor:
    """[head, row, column, side, dim]: what a pointer reads at each cell, which no other pointer can change."""
    config, cells = scenario.engine.config, np.indices(shape).reshape(2, -1).T
    at_once = config.pointers if config.shared_attention else 1
    forced = np.resize(cells, (-(-len(cells) // at_once), at_once, 2)).mT.repeat(config.pointers // at_once, 2)
    batches = (replace(scenario.batch(len(forced[chunk]), 0), forced=forced[chunk]) for chunk in chunks(len(forced)))
    pointed = torch.cat([scenario.engine.run(batch).pointed for batch in batches]).transpose(1, 2)
    by_head = pointed.flatten(0, 1)[None] if config.shared_attention else pointed.transpose(0, 1)
    return by_head[:, : len(cells)].unflatten(1, shape)


@torch.no_grad()
def forced_ratings(network: Network, trace: Trace, by_cell: Tensor, forced: np.ndarray) -> np.ndarray:
    """`forced` is [case, side, pointer]. The free pointers choose again, from the scores in `trace`."""
    config, cases = network.config, len(forced)
    scores, mask = trace.scores.expand(cases, -1, -1, -1), trace.mask.expand(cases, -1, -1)
    picks, _ = point(scores, mask, config.tau, config.replacement, torch.from_numpy(forced))
    pointed = by_cell[torch.arange(config.pointers) % len(by_cell), picks[:, USER], picks[:, ITEM]].transpose(1, 2)
    review_sum = None if trace.review_sum is None else trace.review_sum.expand(cases, -1, -1)
    stars = network.stars(network.join(pointed, review_sum)) + trace.offsets.sum() + trace.taste.sum()
    return stars.clamp(*network.scale).numpy()


def _parts(network: Network, trace: Trace) -> dict[str, np.ndarray]:
    """The waterfall's rows, added up by kind."""
    text, picks = text_stars(network, trace), trace.picks.numpy()
    pointed = (picks[..., None] == np.arange(text.reviews.shape[2])).any(2)
    offsets = {f"{side}_offset": stars for side, stars in zip(SIDES, trace.offsets.numpy().T, strict=True)}
    return {
        "average": np.full(len(picks), text.start),
        **(offsets if network.config.offsets else {}),
        **{TERMS[term]: trace.taste[:, term].numpy() for term in network.taste_weight.nonzero().flatten().tolist()},
        "pointed_review": text.pointers.sum((1, 2)) + (text.reviews * pointed).sum((1, 2)),
        "other_reviews": (text.reviews * ~pointed).sum((1, 2)),
        "empty_side": text.empty.sum(1),
        "clipping": (trace.rating - trace.unclipped).numpy(),
    }


def probe(engine: Engine, pairs: np.ndarray, runs: list[tuple[float, int]]) -> Iterator[Probed]:
    for chunk in chunks(len(pairs)):
        evidence = engine.index.evidence(part := pairs[chunk])
        batch, keys = engine.batch(part, evidence, 0), (engine.corpus.pair_keys(part), engine.corpus.keys[evidence])
        for temperature, draw in runs:
            noise = engine.noise(*keys, draw) if temperature else batch.noise
            trace = engine.run(replace(batch, noise=noise, temperature=batch.temperature + np.float32(temperature)))
            logits = trace.logits.masked_fill(~trace.mask, -torch.inf).numpy()
            found = trace.rating.numpy(), trace.picks.numpy(), logits, _parts(engine.network, trace)
            yield Probed(np.arange(len(pairs))[chunk], temperature, draw, *found)
