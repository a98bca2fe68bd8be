"""Are a reason's quotes faithful to the score, and do they say what the user went on to write?"""

import argparse
from collections import defaultdict
from pathlib import Path

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer

import mpcn
from mpcn.data.sides import ITEM, USER
from mpcn.data.split import TRAIN
from mpcn.explain.reason import Quote
from mpcn.explain.review import Review
from mpcn.report.build import probed
from mpcn.report.intervals import interval
from mpcn.text.sentences import sentences

RANDOM_TRIES = 3


def all_sentences(reviews: list[Review]) -> list[Quote]:
    return [Quote(review, *span) for review in reviews for span in sentences(review.text)]


def removal(quote: Quote) -> mpcn.Edit:
    review = quote.review
    return mpcn.Edit(str(review.user), str(review.item), review.text[: quote.start] + review.text[quote.end :])


def value(explanation: mpcn.Explanation, output: str) -> float:
    return explanation.interest.score if output == "interest" and explanation.interest else explanation.rating


def measure(model: mpcn.Model, pairs: int) -> None:
    corpus, rng = model._engine.corpus, np.random.default_rng(0)
    vectors = TfidfVectorizer(sublinear_tf=True, stop_words="english")
    vectors.fit(corpus.texts(corpus.rows(TRAIN)[:: len(corpus) // 10_000 + 1]))
    found: dict[str, dict[str, list[float]]] = {output: defaultdict(list) for output in model.outputs}
    # From the end: the rules that choose quotes were worked out on the first pairs of Instruments.
    for review in probed(model._engine)[-pairs:]:
        ids = corpus.ids(review)
        whole = model.explain(*ids)
        pools = [all_sentences(whole.evidence(side)) for side in (USER, ITEM)]
        for output, rows in found.items():
            reason = (whole.interest if output == "interest" and whole.interest else whole).reasoning
            if not (reason.about and reason.user_quote and reason.item_quote and all(pools)):
                continue
            tries = [[pool[rng.integers(len(pool))] for pool in pools] for _ in range(RANDOM_TRIES)]
            moves = [
                abs(value(model.explain(*ids, edits=list(map(removal, quotes))), output) - value(whole, output))
                for quotes in ([reason.user_quote, reason.item_quote], *tries)
            ]
            about = vectors.transform([quote.text for quote in pools[ITEM]])
            written, history, quoted = vectors.transform(
                [whole.written, " ".join(one.text for one in whole.evidence(USER)), reason.item_quote.text]
            ).toarray()
            overlaps = about @ written
            measured = {
                "quoted": moves[0],
                "random": np.mean(moves[1:]),
                "overlap": quoted @ written,
                "any": overlaps.mean(),
                "tfidf": overlaps[np.argmax(about @ history)],
            }
            for name, number in measured.items():
                rows[name].append(float(number))
    for output, rows in found.items():
        mean = {name: np.mean(numbers) for name, numbers in rows.items()}
        gain = interval(np.subtract(rows["overlap"], rows["any"]))
        print(
            f"{output}, {len(rows['any'])} of {pairs} pairs have both quotes\n"
            f"  faithful: {mean['quoted']:.4f} against {mean['random']:.4f}, "
            f"{mean['quoted'] / mean['random']:.1f} times\n"
            f"  useful: {mean['overlap']:.4f} against {mean['any']:.4f}, {mean['overlap'] / mean['any']:.2f} times "
            f"({1 + gain.low / mean['any']:.2f} to {1 + gain.high / mean['any']:.2f}); "
            f"the best TF-IDF sentence {mean['tfidf'] / mean['any']:.2f} times"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("--pairs", type=int, default=300)
    arguments = parser.parse_args()
    measure(mpcn.load(arguments.model), arguments.pairs)


if __name__ == "__main__":
    main()
