"""What a model's report holds. docs/reference.md names the keys that callers may rely on."""

from dataclasses import dataclass

import numpy as np

from mpcn.intervals import Answer, Interval
from mpcn.records import Record


class Epoch(Record):
    epoch: int
    train_mse: float
    valid_mse: float


class Frame(Record):
    """The first pointer on some validation pairs, at one step of training. Only sides with a choice count."""

    step: int
    epoch: int | None  # the one that ends here; in the kept frame, the one whose weights were kept
    kept: bool  # the last frame: the best epoch's weights, with all that is fitted afterwards
    settled: float | None = None  # the share of picks that equal the kept model's
    entropy: float | None = None  # of softmax(logit), as a share of the most possible
    relevance: float | None = None
    relevance_by_chance: float | None = None
    relevance_margin: float | None = None  # half the 95% interval of the difference of those two
    hits: float | None = None  # the share of picks on the planted topic, where there is such a review
    hits_by_chance: float | None = None


@dataclass(frozen=True)
class Results:
    """One entry for each judged review."""

    review: np.ndarray  # its row in the corpus
    prediction: np.ndarray
    baseline: np.ndarray
    text: np.ndarray  # stars from text
    offsets: np.ndarray  # stars from offsets
    carried: np.ndarray  # stars that the picked reviews carry
    picks: np.ndarray  # stars from the picked reviews, by their words and their stars; NaN if it was not stored
    place: np.ndarray | None = None  # of its item by interest, from 1; 0 where that was not worked out
    rating: np.ndarray | None = None  # the true one, kept here once an update may have replaced it in the corpus


class TextShare(Record):
    median_stars: float
    share: float


class Coverage(Record):
    """Of 80% ranges."""

    coverage: float  # the share of true ratings inside
    width: float  # the mean, in stars
    score: float  # the width plus ten times the distance by which a rating falls outside; lower is better
    by_evidence: dict[str, tuple[float, float]]  # coverage and width, for the thirds with least and most evidence


class Accuracy(Record, kw_only=True):
    """The dicts are by predictor: model, without_text, bias and mean."""

    pairs: int
    mse: dict[str, float]
    rmse: dict[str, float]
    mae: dict[str, float]
    mse_difference: dict[str, Interval]
    mae_difference: dict[str, Interval]
    text: TextShare
    ranges: dict[str, Coverage] | None  # model and constant; None if they were not measured


class Replaced(Record):
    shift: float
    mse_change: Interval


class Controlled(Record):
    """The model's choice beside a random one of the same size."""

    chosen: float
    random: float
    difference: Interval


class Erasure(Record):
    comprehensiveness: Controlled
    sufficiency: Controlled


class Faithfulness(Record):
    pointers: dict[str, Replaced]  # by replacement: random and uniform
    reviews: Erasure


class Relevance(Record):
    sides: int
    skipped: int
    cosine: dict[str, float | None]  # by rule
    over_random: Interval | None
    length_percentile: float | None
    over_unrelated: Interval | None


class PointerBehaviour(Record):
    repeats: dict[str, float | None]  # by side
    all_unique: float | None  # these three count the cells of the map that the pointers take
    one_repeated: float | None
    all_same: float | None
    one_with_many: float | None
    moves_with_item: float | None
    word_peak: float | None
    almost_even: float | None


class PlantedScore(Record):
    found: float | None
    chance: float | None


class Verdict(Record):
    meaningful: bool
    headline: str
    beats_baseline: Answer
    depends_on_pick: Answer
    relevant_pick: Answer
    text_matters: Answer


class Measures(Accuracy):
    part: str  # test, or validation where a given split has no test
    probed_pairs: int
    faithfulness: Faithfulness
    relevance: dict[str, Relevance]  # by side
    habits: PointerBehaviour


class Report(Measures):
    verdict: Verdict
    planted: dict[str, PlantedScore] | None = None


class Problem(Record):
    count: int
    examples: list[str]
    text: str  # what they are, and what was done about them


class Versus(Record, omit_defaults=True):
    """Another model or tool, on the held-out reviews that both cover. A difference is ours minus theirs."""

    name: str
    problems: dict[str, Problem]
    kind: str | None = None  # of a model: whether it uses every review
    pairs: int | None = None
    mse: float | None = None
    model_mse: float | None = None
    mse_difference: Interval | None = None
    mean_gap: float | None = None  # between the two predictions, in stars
    cases: int | None = None
    ndcg: float | None = None
    model_ndcg: float | None = None
    ndcg_difference: Interval | None = None
