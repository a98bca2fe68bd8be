"""Which column plays which role."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from functools import lru_cache

import pandas as pd

from mpcn.errors import MPCNError
from mpcn.reading.options import ReadOptions
from mpcn.reading.raw import RawTable, shorten

_THINGS = "item product business hotel movie film show book game beer restaurant listing app place course recipe wine"
_PEOPLE = "user reviewer customer author member guest client buyer"


def _each(words: str, *endings: str) -> str:
    return " ".join(word + ending for word in words.split() for ending in endings)


_ITEM_NAMES = _each(_THINGS, "name", "title")
_USER_NAMES = _each(_PEOPLE, "name") + " profilename userprofilename reviewprofilename nickname"
_EMAILS, _SHOWN_NAMES = r"\w*email(address)?", r"\w*displayname"

# Patterns of folded names, best first. Names in one string are equally good, so a file with two of them is ambiguous.
_RANKED_NAMES = {
    "user": [
        "user",
        _each(_PEOPLE, "id") + " uid",
        _PEOPLE,
        _USER_NAMES,
        "steamid authorsteamid",
        _EMAILS,
        _SHOWN_NAMES,
    ],
    "item": [
        "item",
        "parentasin",  # Amazon 2023: `asin` there is one size or colour of the product
        _each(_THINGS, "id") + " asin sku isbn iid beerbeerid offeringid gmapid",
        _THINGS,
        _ITEM_NAMES,
    ],
    "rating": [
        "rating",
        "overall stars score star starrating reviewrating reviewscore reviewstars reviewoverall overallrating "
        "ratingsoverall ratingoverall userrating userrate userscore reviewsrating ratings rate grade",
        "votedup recommended isrecommended",  # Steam's thumbs
    ],
    "text": [
        "text",
        "reviewtext review reviewbody reviewcontent reviewstext content body comment comments usercomment "
        "userreview reviewcomment feedback",
        "reviews opinion message",
    ],
    "time": [
        "time",
        "unixreviewtime timestamp reviewtimeunix unixtime",
        "reviewtime reviewdate reviewsdate reviewedat reviewedon",
        r"review(creat|post|submi|publi)\w*(date|time|at|on)",
        "date datetime created createdat createdon createddate datecreated posted postedat postedon dateposted "
        "published publishedat publisheddate submittedat submissiontime",
        "timestampcreated unixtimestampcreated dateadded",  # Steam and Goodreads
        "at",  # Google Play
    ],
    "title": [_ITEM_NAMES],
    "headline": ["summary headline reviewtitle reviewheadline reviewsummary reviewstitle", "subject heading"],
    "user_name": [_USER_NAMES, _SHOWN_NAMES],
    "split": [],  # used only when named
}
_RANKS = {role: [re.compile(names.replace(" ", "|")) for names in ranks] for role, ranks in _RANKED_NAMES.items()}
_FAMILIAR = re.compile("|".join(["title", *(names.pattern for ranks in _RANKS.values() for names in ranks)]))

Roles = dict[str, str | None]
ROLES = tuple(_RANKS)
_REQUIRED = ("user", "item", "rating", "text")
TYPE_SUFFIX = re.compile(r":(?:token|float)(?:_seq)?\b", re.IGNORECASE)  # RecBole's header: user_id:token
_WHAT = {"time": "date", "title": "item title", "text": "review text"}


@lru_cache(maxsize=4096)
def fold(name: str) -> str:
    """A name without its case, spacing or punctuation: "User ID", "user_id" and "userId" are one."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", TYPE_SUFFIX.sub("", name)).casefold())


def _stem(name: str) -> str:
    """Also without a closing note, as in "Rating (1-5)"."""
    return fold(re.sub(r"(?<=\S)\s*[(\[][^()\[\]]*[)\]]\s*$", "", name) if name[-1:] in ")]" else name)


def recogniser(options: ReadOptions, also: Iterable[str] = ()) -> Callable[[str], bool]:
    """A test for names that are familiar, or that the person gave."""
    given = [name for name in (*map(options.column, ROLES), *also) if name]
    names = {fold(part) for name in given for part in (name, *name.split(","))}
    return lambda name: any(one in names or _FAMILIAR.fullmatch(one) for one in (fold(name), _stem(name)))


def listing(columns: list[str]) -> str:
    names = ", ".join(shorten(name, 40) for name in columns[:40]) + (", …" if len(columns) > 40 else "")
    hint = " If that is several columns run together, give --delimiter." if len(columns) == 1 else ""
    return f"The columns are: {names or 'none'}.{hint}"


def find(name: str, columns: list[str]) -> str | None:
    """The column that a person means by a name."""
    if name in columns:
        return name
    matches = [column for column in columns if fold(column) == fold(name)]
    return matches[0] if len(matches) == 1 else None


def candidates(role: str, columns: Iterable[str]) -> list[str]:
    """The best-ranked columns for a role. More than one means that the file is ambiguous."""
    stems = {column: _stem(column) for column in columns}
    for names in _RANKS[role]:
        if matches := [column for column, stem in stems.items() if names.fullmatch(stem)]:
            return matches
    return []


def other_people(columns: Iterable[str]) -> list[str]:
    """Columns that tell people apart more surely than a name does."""
    return [name for name in columns if any(_RANKS["user"][rank].fullmatch(_stem(name)) for rank in (1, 5))]


def text_parts(name: str, columns: list[str]) -> list[str]:
    """One column, or several joined by commas, as in positive,negative. Empty if any is missing."""
    parts = [whole] if (whole := find(name, columns)) else [find(part.strip(), columns) for part in name.split(",")]
    return list(filter(None, parts)) if all(parts) else []


def is_switched_off(role: str, options: ReadOptions) -> bool:
    return role not in _REQUIRED and fold(options.column(role) or "") == "none"


def _found(role: str, name: str, columns: list[str]) -> str | None:
    return ",".join(text_parts(name, columns)) or None if role == "text" else find(name, columns)


def _bare_title(raw: RawTable, chosen: Roles, before: Roles | None) -> str | None:
    """The role of a column called just "title". An update's few rows cannot tell, so it takes the missing one."""
    if before is None:
        return (
            "title" if _names_the_item(raw.cells[find("title", raw.columns)], raw.cells[chosen["item"]]) else "headline"
        )
    missing = [role for role in ("title", "headline") if before.get(role) and not chosen.get(role)]
    return missing[0] if len(missing) == 1 else None


def assign(
    raw: RawTable, options: ReadOptions, roles: Iterable[str] = ROLES, before: Roles | None = None
) -> tuple[Roles, list[str]]:
    """Each role's column, and a question for each role that needs the person's word. `before` is as in training."""
    chosen: Roles = dict.fromkeys(roles)
    questions: dict[str, str] = {}
    for role in chosen:
        if (name := options.column(role)) and not is_switched_off(role, options):
            chosen[role] = _found(role, name, raw.columns)
            if role == "title" and (options.titles is not None or options.items is not None):
                # It may be the titles file's. The reviews' own bare "title" is judged below, by its cells.
                chosen[role] = None if fold(name) == "title" else chosen[role]
            elif chosen[role] is None:
                questions[role] = f"--{role}-col {name!r} is not one of the file's columns."
    open_roles = [role for role in chosen if not options.column(role) and role != "split"]
    for role in open_roles if before else ():
        free = [name for name in raw.columns if name not in chosen.values()]
        chosen[role] = _found(role, name, free) if before and (name := before.get(role)) else None
    for role in open_roles:
        if chosen[role] or (before and role in ("headline", "time") and not before.get(role)):
            continue
        matches = _without_copies(candidates(role, (name for name in raw.columns if name not in chosen.values())), raw)
        if role == "time" and (clock := clock_column(raw)) in matches:
            matches = candidates(role, (name for name in raw.columns if name != clock)) or matches
        what = _WHAT.get(role, role)
        if len(matches) == 1:
            chosen[role] = matches[0]
        elif matches and role != "user_name":
            questions[role] = f"The {what} could be {' or '.join(map(repr, matches))}: choose with --{role}-col."
        elif role in _REQUIRED:
            questions[role] = f"No column looks like the {what}: name it with --{role}-col."
    if "text" in questions:
        questions["text"] += " For a review in several columns, join their names with commas: --text-col pros,cons."

    bare_title = find("title", [name for name in raw.columns if name not in chosen.values()])
    role = (bare_title and chosen["item"] and _bare_title(raw, chosen, before)) or ""
    if role in chosen and not (chosen[role] or role in questions or is_switched_off(role, options)):
        chosen[role] = bare_title
    required = [role for role in _REQUIRED if chosen.get(role)]
    for at, role in enumerate(required):
        for other in required[:at]:
            if chosen[role] == chosen[other]:
                questions[role] = f"--{other}-col and --{role}-col both name {chosen[role]!r}: change one."
    return chosen, list(questions.values())


def differences(raw: RawTable, options: ReadOptions, chosen: Roles, before: Roles) -> list[str]:
    """Where an update's columns are not those of training, and nobody said so."""
    notes = []
    for role in ("user", "item", "rating", "text", "time", "headline"):
        was, now, what = before.get(role), chosen[role], _WHAT.get(role, role)
        spare = [name for name in raw.columns if name not in chosen.values()]
        unused = candidates(role, spare) or [find("title", spare) or ""] * (role == "headline")
        if options.column(role):
            continue
        if was and fold(was) != fold(now or ""):
            used = f"{now!r} was used" if now else "none was used"
            notes.append(f"In training the {what} was the column {was!r}, which this file lacks, so {used}.")
        elif not now and any(unused):
            notes.append(f"Training read no {what}, so {unused[0]!r} was left out. To use it, give --{role}-col.")
    return notes


def require(raw: RawTable, options: ReadOptions, roles: Iterable[str] = ROLES, before: Roles | None = None) -> Roles:
    chosen, questions = assign(raw, options, roles, before)
    # Numbers make no header, unless they count the columns off, as pandas does when it has no names.
    numbers = [name for name in raw.columns if re.fullmatch(r"\d+([.,]\d+)?", name)]
    if numbers and len(numbers) < len(raw.columns) and (chosen.get("rating") in numbers or not any(chosen.values())):
        questions.append("The file seems to have no header: add a first row like user,item,rating,text.")
    if questions:
        raise MPCNError(" ".join([*questions, listing(raw.columns)]))
    return chosen


def _without_copies(names: list[str], raw: RawTable) -> list[str]:
    """Two columns with the same cells leave nothing to ask."""
    return [
        name for at, name in enumerate(names) if not any(raw.cells[name].equals(raw.cells[old]) for old in names[:at])
    ]


def clock_column(raw: RawTable) -> str | None:
    """The column called "time", if it has only the time of day and so goes with a date in another."""
    if name := find("time", raw.columns):
        top = raw.cells[name].head(100).str.strip()
        if top.str.fullmatch(r"(\d{1,2}:\d\d[\d:.]*\s*([AaPp][Mm])?)?").all() and top.ne("").any():
            return name
    return None


def _names_the_item(titles: pd.Series, items: pd.Series) -> bool:
    """A column called just "title" is the item's if an item's reviews agree on it, and otherwise a headline."""
    pairs = pd.DataFrame({"item": items.str.strip(), "title": titles.str.strip()})
    pairs = pairs[pairs["title"].ne("")]
    repeats = pairs["item"].duplicated().sum()
    return bool(repeats and pairs.duplicated().sum() >= 0.9 * repeats)
