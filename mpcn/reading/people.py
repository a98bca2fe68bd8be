"""Who is behind a user id: one person in several spellings, or many people under one id."""

import re
from collections.abc import Collection
from hashlib import blake2b

import pandas as pd

from mpcn.reading.options import ANONYMOUS
from mpcn.reading.texts import NO_VALUE, folded, other_spelling, shorten

SHORT_NOTE_CHARS = 40  # Anyone may write a note this short again, about something else.
CROWD = 5  # Nobody has this many e-mail addresses at one shop, or this many opinions of each of several items.
_ADDRESS = re.compile(r"[^\s@]+@[^\s@]+\.[^\s@]{2,}")
_GUEST = r"(?i:anonymous|guest|\[removed\])"
NOBODY = rf"{NO_VALUE}|{_GUEST}"
_PERHAPS_NOBODY = r"0+|-1|(?i:\D*(?:guest|anon|unknown|deleted|customer|user)\D*)"
_FIRST_NAMES = (
    "Adam Alex Ali Amanda Amy Ana Andrea Andreas Andrew Andy Anna Anne Antonio Ashley Barbara Ben Brian Carlos Chris "
    "Christian Christine Claire Dan Daniel Dave David Elena Elizabeth Emily Emma Eric Eva Hannah Jan James Jane Jason "
    "Jean Jennifer Jessica Jim Joe John Jose Juan Julia Julie Karen Kate Kevin Kim Laura Lauren Linda Lisa Luca Marco "
    "Maria Marie Mark Martin Mary Matt Matthew Michael Michelle Mike Mohammed Nick Nicole Paul Peter Pierre Rachel "
    "Richard Robert Ryan Sam Sandra Sara Sarah Scott Sophie Stefan Stephanie Steve Susan Thomas Tim Tom Wei William"
)


def quoted(cell: str, length: int = 80) -> str:
    """For a message that others may see, which must not show a person's address."""
    return "(an e-mail address)" if "@" in cell else repr(shorten(cell, length))


def caseless(id_: str) -> str:
    """Letter case does not count in an e-mail address, or in a word for a guest. In any other id it does."""
    return id_.lower() if _ADDRESS.fullmatch(id_) or re.fullmatch(_GUEST, id_) else id_


def one_spelling(users: pd.Series, known: Collection[str], warnings: list[str]) -> pd.Series:
    """Each e-mail address as the model has it, or else in one of the file's own spellings, so that joins still work."""
    given = sorted(filter(_ADDRESS.fullmatch, users[users.str.contains("@")].unique()))
    if not given:
        return users
    stored = set(known)
    chosen = {id_.lower(): id_ for id_ in (*given, *sorted(stored))}  # The last wins, and lower case sorts last.
    respelled = {id_: chosen[id_.lower()] for id_ in given if id_ not in stored and chosen[id_.lower()] != id_}
    if not respelled:
        return users
    warnings.append(f"E-mail addresses that are another's but for letter case, and so one user: {len(respelled):,}.")
    return users.map(respelled).fillna(users).astype("str")


def find_shared_ids(rows: pd.DataFrame, people: pd.DataFrame, named: list[str], warnings: list[str]) -> list[str]:
    """The user ids that stand for many people. `people` has columns that tell them apart, such as an e-mail address."""
    users = rows["user"]
    remedy = "If every id is one person, give --shared-ids none."
    shared = {*named, *users[users.str.fullmatch(NOBODY) | users.isin(map(other_spelling, named))]}
    for name, column in people.items():
        given = column.str.strip().str.lower()
        behind = given[given.ne("")].groupby(users).agg(["nunique", "size"]).query("size > 1")["nunique"]
        offer = f"The column {name!r} gives {given[given.ne('')].nunique():,} users: choose it with --user-col."
        several = behind.gt(1).sum()
        if several > max(1, len(behind) / 5):  # First names are shared like this.
            warnings.append(f"User ids that stand for several people, but are read as one: {several:,}. {offer}")
        elif behind.max() >= CROWD:
            shared = shared | set(behind.index[behind >= CROWD])
            remedy = offer
    again = rows[rows.duplicated(["user", "item"], keep=False) & ~users.isin(shared)]
    per_pair = again.drop_duplicates(["user", "item", "rating", "time", "copy_key"]).groupby(["user", "item"]).size()
    repeats = (per_pair - 1).groupby("user").sum()
    # In an export that holds each review's older versions, many users have repeats. A crowd has most of them.
    for id_, count in repeats[repeats >= max(CROWD, repeats.sum() / 2)].items():
        if re.fullmatch(_PERHAPS_NOBODY, id_) or (per_pair[id_] >= CROWD).sum() >= 3:
            shared.add(id_)
        elif count >= 2 * CROWD:
            warnings.append(
                f"The user id {quoted(id_)} has {count:,} more reviews of items that it had already reviewed, and "
                "only the latest are kept. If it stands for many people, name it with --shared-ids."
            )
    theirs = users[users.isin(shared)]
    if len(theirs):
        kept = f"Reviews kept as anonymous, since an id such as {quoted(theirs.iloc[0])} stands for many people"
        warnings.append(f"{kept}: {len(theirs):,}. {remedy}")
    return sorted(shared)


def anonymous_ids(rows: pd.DataFrame) -> pd.Series:
    """An id made from each review, so that the same export gives the same people in any order of its rows.

    A review's copies on a product's variants get one id, and so count once. But many people may write one short note on
    one day, so those stay apart unless they also share the time of day.
    """
    texts = rows["text"].map(folded).astype("str")
    content = texts + "\n" + rows["rating"].map(repr).astype("str") + "\n" + rows["time"].map(repr).astype("str")
    is_one_review = (texts.str.len() > SHORT_NOTE_CHARS) | (texts.ne("") & (rows["time"] % 86_400 > 0))
    content = content.where(is_one_review, content + "\n" + rows["item"])
    content = content.where(is_one_review, content + "\n" + content.groupby(content).cumcount().astype("str"))
    ids = content.map(lambda text: ANONYMOUS + blake2b(text.encode(), digest_size=8).hexdigest())
    # One long text on one item is one review, sent again with another rating or date.
    own_words = is_own_words(texts, rows["time"])
    return ids.mask(own_words, ids[own_words].groupby([texts, rows["item"]]).transform("min"))


def is_own_words(texts: pd.Series, times: pd.Series) -> pd.Series:
    """[review]: only one person would write its folded text. That is untrue of a note, and of a shop's filler."""
    occasions = times.groupby(texts).transform("nunique")
    return (texts.str.len() > SHORT_NOTE_CHARS) & (occasions < CROWD)


def warn_of_first_names(rows: pd.DataFrame, column: str, warnings: list[str]) -> None:
    """They are known as common names, or as names under which one item often has two different reviews."""
    users = rows["user"]
    if users.str.fullmatch(r"\p{Lu}\p{Ll}+").mean() < 0.25:
        return
    common = users[users.isin(_FIRST_NAMES.split())]
    repeats = rows[rows.duplicated(["user", "item"], keep=False)].drop_duplicates(["user", "item", "copy_key"])
    twice = repeats["user"][repeats.duplicated(["user", "item"])]
    are_common = common.nunique() >= CROWD and len(common) >= len(users) / 10
    are_shared = twice.nunique() >= CROWD and len(twice) >= len(users) / 50
    if are_common or are_shared:
        lost = f" Reviews dropped because a namesake reviewed the same item: {len(twice):,}." if len(twice) else ""
        warnings.append(
            f"The user column {column!r} seems to hold first names, which are not people: strangers who share a name "
            f"are read as one user, and get one list.{lost} Export a customer id or an e-mail address, and name it "
            "with --user-col. If every name is one person, give --shared-ids none."
        )
