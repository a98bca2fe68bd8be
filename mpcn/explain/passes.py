"""Many passes of the network at once: a user with many items, a pair with any pointers, many temperatures."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor

from mpcn.data import ITEM, SIDES, USER
from mpcn.explain.contributions import TEXT_KINDS, text_stars
from mpcn.explain.parts import Probed, noticeable
from mpcn.explain.scenario import Scenario
from mpcn.model.engine import Engine, chunks
from mpcn.model.network import Network
from mpcn.model.taste import TERMS
from mpcn.model.trace import Batch, Trace
from mpcn.ragged import Ragged
from mpcn.wording import signed


def against(user: Scenario, items: np.ndarray) -> Batch:
    """This user's side, new reviews included, opposite each item's stored evidence."""
    engine, pairs = user.engine, np.stack([np.full(len(items), user.pair[USER]), items], 1)
    if not user.edits:
        return engine.batch(pairs)
    own = user.batch()
    width = max(user.width, engine.config.max_reviews)
    evidence = np.full((len(items), 2, width), -1)
    evidence[:, ITEM, : engine.config.max_reviews] = engine.index.evidence(pairs)[:, ITEM]
    batch = engine.batch(pairs, evidence)
    batch.slots[:, USER, : user.width] = np.where(own.slots[0, USER] > 0, own.slots[0, USER] + len(batch.tokens), 0)
    batch.offsets[:, USER] = own.offsets[0, USER]
    batch.surprise[:, USER, : user.width] = user.surprise[USER]
    if USER in engine.likened:
        profiles, slots = engine.profiles[USER], np.tile(np.arange(len(user.sides[USER].read)), (len(items), 1))
        found = profiles.likeness(profiles.of_pairs(pairs), user.sides[USER].partner_profiles(profiles), slots)
        batch.likeness[:, USER, : slots.shape[1]] = found
    if ITEM in engine.likened:
        profiles, authors = engine.profiles[ITEM], np.where(evidence >= 0, engine.corpus.pairs[evidence, USER], -1)
        batch.likeness[:, ITEM] = profiles.likeness(user.profile(USER), profiles.short, authors[:, ITEM])
    if engine.taste:
        sums, (totals, counts) = engine.taste.sums(pairs), engine.bias.sums(pairs)
        sums[:, USER], totals[:, USER], counts[:, USER] = user.taste_sums[USER], user.totals[USER], user.counts[USER]
        batch.taste[:] = engine.taste.terms(sums, totals, counts)
    if engine.config.temperature > 0:
        noise = engine.noise(engine.corpus.pair_keys(pairs), user.keys[None], 0)
        batch.noise[:, USER, :, : user.width] = noise[:, USER]
    return replace(batch, tokens=Ragged.joined(batch.tokens, own.tokens))


def ratings_of(user: Scenario, items: np.ndarray) -> np.ndarray:
    """The unclipped rating of each item row by this user, new reviews included. `user` has no item."""
    engine = user.engine
    scores = [engine.run(against(user, items[chunk])).unclipped.numpy() for chunk in chunks(len(items))]
    ratings = np.concatenate([np.zeros(0), *scores])
    # A pair's own review must leave the user's side, so an item that is already reviewed needs a pass of its own.
    reviewed = engine.corpus.pairs[engine.index.eligible(user.pair, USER), ITEM]
    for place in np.flatnonzero(np.isin(items, reviewed) & bool(user.edits)):
        pair = user.but(engine.corpus.id_indexes[ITEM].ids[items[place]])
        ratings[place] = engine.run(pair.batch()).unclipped.item()
    return ratings


def pointed_by_cell(scenario: Scenario) -> Tensor:
    """[head, row, column, side, dim]: what a pointer reads at each cell, which no other pointer can change."""
    shape = [max(1, len(side.evidence)) for side in scenario.sides]
    config, cells = scenario.engine.config, np.indices(shape).reshape(2, -1).T
    at_once = config.pointers if config.shared_attention else 1
    forced = np.resize(cells, (-(-len(cells) // at_once), at_once, 2)).mT.repeat(config.pointers // at_once, 2)
    batches = (replace(scenario.batch(len(forced[chunk]), 0), forced=forced[chunk]) for chunk in chunks(len(forced)))
    pointed = torch.cat([scenario.engine.run(batch).pointed for batch in batches]).transpose(1, 2)
    by_head = pointed.flatten(0, 1)[None] if config.shared_attention else pointed.transpose(0, 1)
    return by_head[:, : len(cells)].unflatten(1, shape)


@torch.no_grad()
def repointed(
    scenario: Scenario, trace: Trace, by_cell: Tensor, temperatures: np.ndarray, draws: np.ndarray, forced: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The picks and ratings of one pair in many cases, from its logits and `by_cell`, with no further pass."""
    network, cases = scenario.engine.network, max(len(draws), len(temperatures), len(forced))
    given = map(torch.from_numpy, (scenario.gumbel(draws), temperatures.astype(np.float32), forced))
    _, picks, _ = network.choose(trace.head_logits, trace.mask.expand(cases, -1, -1), *given)
    pointed = by_cell[torch.arange(picks.shape[2]) % len(by_cell), picks[:, USER], picks[:, ITEM]].transpose(1, 2)
    review_sum = None if trace.review_sum is None else trace.review_sum.expand(cases, -1, -1)
    stars = network.stars(network.join(pointed, review_sum)) + trace.offsets.sum() + trace.taste.sum()
    stars += network.carry(trace.logits, picks, torch.from_numpy(scenario.surprise)).sum((1, 2))
    return picks.numpy(), stars.clamp(*network.scale).double().numpy()


def _parts(network: Network, trace: Trace) -> dict[str, np.ndarray]:
    """The waterfall's rows, added up by kind."""
    text, picks = text_stars(network, trace), trace.picks.numpy()
    pointed = (picks[..., None] == np.arange(text.reviews.shape[2])).any(2)
    offsets = {f"{side}_offset": stars for side, stars in zip(SIDES, trace.offsets.numpy().T, strict=True)}
    return {
        "average": np.full(len(picks), text.start),
        **(offsets if network.config.offsets else {}),
        **{TERMS[term]: trace.taste[:, term].numpy() for term in network.taste_weight.nonzero().flatten().tolist()},
        "pointed_review": text.pointers.sum((1, 2)) + (text.reviews * pointed + trace.carried.numpy()).sum((1, 2)),
        "other_reviews": (text.reviews * ~pointed).sum((1, 2)),
        "empty_side": text.empty.sum(1),
        "clipping": (trace.rating - trace.unclipped).numpy(),
    }


def summaries(engine: Engine, trace: Trace) -> list[tuple[str, float]]:
    """For each pair, its waterfall in one sentence, and what the words of the reviews add."""
    parts, found = _parts(engine.network, trace), []
    for pair, (rating, carried) in enumerate(
        zip(trace.rating.tolist(), trace.carried.sum((1, 2)).tolist(), strict=True)
    ):
        stars = {kind: float(values[pair]) for kind, values in parts.items()}
        text, taste = sum(stars[kind] for kind in TEXT_KINDS) - carried, sum(stars.get(kind, 0) for kind in TERMS)
        steps = {f"the {side}'s offset": stars[f"{side}_offset"] for side in SIDES if engine.config.offsets}
        others = {"taste shown by other ratings": taste, "the pointed reviews' stars": carried}
        steps |= {name: value for name, value in others.items() if value} | {"review text": text}
        steps |= {"clipping": stars["clipping"]} if abs(stars["clipping"]) >= 0.005 else {}
        said = ", ".join(f"{name} {signed(value)}" for name, value in steps.items())
        ending = "; the words themselves hardly mattered" * (abs(text) < noticeable(engine.corpus.scale))
        found.append((f"Predicted {rating:.2f} from an average of {stars['average']:.2f}, with {said}{ending}.", text))
    return found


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
