"""Newcomers: a user who has only typed some reviews, and an item that has only a description."""

import argparse
import random
import re
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer

import mpcn
from mpcn.demo.generate import ASPECTS, generate
from mpcn.interest.cuts import low_rating
from mpcn.reading.reviews import read_reviews

HIDDEN, JUDGED_USERS = 0.1, 1000  # of the items
SUPERHERO = re.compile(
    r"Avengers|Batman|Dark Knight|Spider|Superman|Man of Steel|X-Men|^X2|Wolverine|^Logan \(|Iron Man|^Thor|Hulk"
    r"|Captain (America|Marvel)|Guardians of the Galaxy|Ant-Man|Black Panther|Doctor Strange|Wonder Woman|Aquaman"
    r"|Justice League|Suicide Squad|Watchmen|^Venom|Fantastic (Four|4)|Green Lantern|Kick-Ass|Incredibles|Hellboy"
    r"|Deadpool|Shazam"
)
OPINIONS = (
    ("I hate superhero movies. Capes, Marvel, comic book villains: Avengers and Batman bore me.", 1),
    ("A tender romance: a love story about a couple who fall in love, romantic and moving.", 10),
)
TASTES = (
    "I love animated films. Pixar and Disney cartoons are funny and charming, for kids and the whole family.",
    "I love horror films. Scary, gory and creepy, with ghosts, zombies and a killer.",
)


def _phrase(rng: random.Random, choices: list[str]) -> str:
    return re.sub(r"[][]", "", rng.choice(choices))


def typed_on_the_demo() -> None:
    """Three reviews on one aspect: a concern, praise and a complaint. How many of the top ten are good at it?"""
    model, rng = mpcn.load("demo"), random.Random(0)
    assert model.planted
    good: dict[str, list[float]] = {"mixed": [], "rating": [], "chance": []}
    for aspect in list(ASPECTS) * 3:
        kinds = (ASPECTS[aspect][kind] for kind in ("reasons", "praise", "complaints"))
        written = [mpcn.NewReview(_phrase(rng, kind), stars) for kind, stars in zip(kinds, (4, 5, 2), strict=True)]
        suits = {item: qualities.get(aspect, 0) > 0 for item, qualities in model.planted.qualities.items()}
        good["chance"].append(10 * sum(suits.values()) / len(suits))
        for by in ("mixed", "rating"):
            good[by].append(sum(suits[one.item] for one in model.recommend(None, reviews=written, by=by)))
    print({name: f"{np.mean(counts):.1f}, least {min(counts):.0f}" for name, counts in good.items()})


def opinions(model: mpcn.Model) -> None:
    """On films rated 1 to 10: a dislike must not count as a like."""
    for name, stars in (("as written", [1, 10]), ("stars reversed", [10, 1])):
        written = [mpcn.NewReview(text, rating) for (text, _), rating in zip(OPINIONS, stars, strict=True)]
        titles = [one.title for one in model.recommend(None, reviews=written, by="personal")]
        print(f"{name}: {sum(bool(SUPERHERO.search(title)) for title in titles)} superhero films in {titles}")
    typed = [{one.item for one in model.recommend(None, reviews=[mpcn.NewReview(text, 10)])} for text in TASTES]
    print(f"a lover of cartoons and a lover of horror share {len(set.intersection(*typed))} films")


def described(name: str, reviews: pd.DataFrame, written: dict[str, str] | None = None) -> None:
    """A tenth of the items lose their reviews. Without `written` descriptions, the best-rated review stands in."""
    rng, items = np.random.default_rng(0), reviews["item"].unique()
    hidden = rng.choice(items, int(HIDDEN * len(items)), replace=False).tolist()
    gone, kept = (reviews[reviews["item"].isin(hidden) == flag] for flag in (True, False))
    stand_ins = gone.sort_values("rating", kind="stable").drop_duplicates("item", keep="last")
    texts = pd.Series(written)[hidden] if written else stand_ins.set_index("item")["text"][hidden]
    catalogue = pd.DataFrame({"item": hidden, "description": texts.to_numpy()})
    model = mpcn.train(kept, items=catalogue, epochs=1, progress=False)
    liked = gone.drop(stand_ins.index).query(f"user in @kept.user and rating >= {low_rating(model.scale)}")
    wanted = liked.groupby("user")["item"].agg(set)
    wanted = wanted.sample(min(JUDGED_USERS, len(wanted)), random_state=0)
    vectorizer = TfidfVectorizer(sublinear_tf=True, stop_words="english").fit(kept["text"])
    profiles = vectorizer.transform(kept.groupby("user")["text"].agg(" ".join)[wanted.index])
    cosines = (profiles @ vectorizer.transform(texts).T).toarray()
    lists = model.recommend_all(list(wanted.index), by="interest", among=hidden, progress=False)
    assert lists is not None
    ranked = {
        "interest": lists.groupby("user")["item"].agg(list)[wanted.index],
        "TF-IDF": np.array(hidden)[np.argsort(-cosines, 1)[:, :10]],
        "random": [rng.permutation(hidden)[:10] for _ in wanted],
    }
    discounts = 1 / np.log2(np.arange(10) + 2)

    def ndcg(listed: list[str], own: set[str]) -> float:
        return np.isin(listed, list(own)) @ discounts[: len(listed)] / discounts[: len(own)].sum()

    found = {ranker: f"{np.mean(list(map(ndcg, each, wanted))):.3f}" for ranker, each in ranked.items()}
    print(
        f"{name}: NDCG@10 among {len(hidden)} items with only a description, {len(wanted)} users: {found}", flush=True
    )


def described_on_the_demo() -> None:
    """A description praises what the item is good at."""
    (reviews, planted), rng = generate(), random.Random(0)
    written = {
        item: ". ".join(_phrase(rng, ASPECTS[aspect]["praise"]) for aspect, stars in qualities.items() if stars > 0)
        or "Headphones"
        for item, qualities in planted.qualities.items()
    }
    described("Planted", reviews, written)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, help="review files in which to hide items; default: the demo")
    parser.add_argument("--films", type=Path, metavar="MODEL", help="also try opposite opinions on this IMDb model")
    arguments = parser.parse_args()
    if arguments.films:
        opinions(mpcn.load(arguments.films))
    for file in arguments.files:
        table = read_reviews(file).table[["user", "item", "rating", "text", "time"]]
        described(file.name, table.assign(time=pd.to_datetime(table["time"], unit="s")))
    if not arguments.files:
        typed_on_the_demo()
        described_on_the_demo()


if __name__ == "__main__":
    main()
