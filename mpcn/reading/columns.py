"""Which column plays which role."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import lru_cache
from itertools import combinations
from typing import Any

import pandas as pd

from mpcn.errors import MPCNError
from mpcn.reading.options import ReadOptions
from mpcn.reading.tables import PREFIX, TYPE_SUFFIX, TextTable
from mpcn.reading.texts import shorten
from mpcn.wording import listed

_THINGS = "(item|product|business|hotel|movie|film|show|book|game|beer|restaurant|listing|app|place|course|recipe|wine)"
_PEOPLE = "(user|reviewer|customer|author|member|guest|client|buyer)"
_ITEM_NAMES = f"{_THINGS}(name|title)"
_USER_NAMES = f"{_PEOPLE}name (user|review)?profilename nickname"
_EMAILS = r"\w*email(address)?"
_SHOWN_NAMES = r"\w*displayname"

# Patterns of folded names, best first. Names in one string are equally good, so a file with two of them is ambiguous.
_RANKED_NAMES = {
    "user": ["user", f"{_PEOPLE}id uid", _PEOPLE, _USER_NAMES, "(author)?steamid", _EMAILS, _SHOWN_NAMES],
    "item": [
        "item",
        "parentasin",  # In Amazon 2023, `asin` is one size or colour of the product.
        f"{_THINGS}id asin sku isbn iid beerbeerid offeringid gmapid",
        _THINGS,
        _ITEM_NAMES,
    ],
    "rating": [
        "rating",
        "(review)?(overall|stars|score) star (star|review|reviews|overall|user)rating ratings?overall user(rate|score) "
        "ratings rate grade",
        "votedup recommended isrecommended",  # Steam's thumbs
    ],
    "text": [
        "text",
        "review(text|body|content|stext|comment)? content body comments? user(comment|review) feedback",
        "reviews opinion message",
    ],
    "time": [
        "time",
        "unixreviewtime timestamp reviewtimeunix unixtime",
        "reviewtime reviewdate reviewsdate reviewedat reviewedon",
        r"review(creat|post|submi|publi)\w*(date|time|at|on)",
        "date(time|created|posted)? created(at|on|date)? posted(at|on)? published(at|date)? submittedat submissiontime",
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
_WHAT = {"time": "date", "title": "item title", "text": "review text"}
_SEVERAL_TEXTS = " For a review in several columns, join their names with commas: --text-col pros,cons."
_COMPARED_TITLES = 2_000


@lru_cache(maxsize=4096)
def fold(name: str) -> str:
    """A name without its case, spacing or punctuation: "User ID", "user_id" and "userId" are one."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", TYPE_SUFFIX.sub("", name)).casefold())


def _stem(name: str) -> str:
    """The folded name without a closing note, such as the one in "Rating (1-5)"."""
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
    matches = [name] if name in columns else [column for column in columns if fold(column) == fold(name)]
    return matches[0] if len(matches) == 1 else None


def candidates(role: str, columns: Iterable[str], aliases: dict[str, str] | None = None) -> list[str]:
    """The best-ranked columns for a role. More than one means that the file is ambiguous."""
    stems = {column: (_stem(column), _stem((aliases or {}).get(column, ""))) for column in columns}
    for names in _RANKS[role]:
        if matches := [column for column, own in stems.items() if any(map(names.fullmatch, own))]:
            return matches
    return []


def _aliases(columns: list[str]) -> dict[str, str]:
    """Names without a prefix that the review's columns share, where whole names leave a role open."""
    groups: dict[str, dict[str, str]] = {}
    for name in columns:
        if prefix := PREFIX.match(name):
            groups.setdefault(prefix[0], {})[name] = name[prefix.end() :]
    filled = {prefix: {role for role in _REQUIRED if candidates(role, own.values())} for prefix, own in groups.items()}
    best = max(filled, key=lambda prefix: len(filled[prefix]), default="")
    if len(filled.get(best, ())) < 2 or all(candidates(role, columns) for role in _REQUIRED):
        return {}
    # Beside reviews.username and reviews.rating, a bare id and name are those of what was reviewed.
    outside = "user" in filled[best] and best.endswith(".") and not candidates("item", columns, groups[best])
    return groups[best] | ({"id": "item id", "name": "item name"} if outside else {})


def other_people(columns: Iterable[str]) -> list[str]:
    """Columns that tell people apart more surely than a name does."""
    return [name for name in columns if re.fullmatch(f"{_PEOPLE}id|uid|{_EMAILS}", _stem(name))]


def text_parts(name: str, columns: list[str]) -> list[str]:
    """One column, or several joined by commas, as in positive,negative. Empty if any is missing."""
    whole = find(name, columns)
    if whole:
        return [whole]
    parts = [find(part.strip(), columns) for part in name.split(",")]
    return list(filter(None, parts)) if all(parts) else []


def assign(
    file: TextTable,
    options: ReadOptions,
    roles: Iterable[str] = ROLES,
    trained: Roles | None = None,
    title_elsewhere: bool = False,
    titles: Mapping[str, str] | None = None,
) -> tuple[Roles, list[str]]:
    """Each role's column, and a question for each role that the person must settle.

    An update prefers the columns in `trained`, and knows its items' `titles`. With `title_elsewhere`, --title-col also
    fits the file of items.
    """

    def free() -> list[str]:
        return [name for name in file.columns if name not in chosen.values()]

    def named(role: str, name: str, columns: list[str]) -> str | None:
        return ",".join(text_parts(name, columns)) or None if role == "text" else find(name, columns)

    chosen: Roles = dict.fromkeys(roles)
    questions = dict[str, str]()
    aliases = _aliases(file.columns)
    off = [role for role in chosen if role not in _REQUIRED and options.is_off(f"{role}_col")]
    for role in chosen:
        name = options.column(role)
        if name and role not in off:
            chosen[role] = named(role, name, file.columns)
            if role == "title" and title_elsewhere:
                # The reviews' own "title" may be their headline, in which case it is judged below.
                if fold(name) == "title" and (not trained or trained.get("headline") == chosen[role]):
                    chosen[role] = None
            elif chosen[role] is None:
                questions[role] = f"--{role}-col {name!r} is not one of the file's columns."
    unfound: list[str] = []
    open_roles = [role for role in chosen if not options.column(role) and role != "split"]
    for role in open_roles:
        was = trained.get(role) if trained else None
        chosen[role] = named(role, was, free()) if was else None
    for role in open_roles:
        if chosen[role] or (trained and role in ("headline", "time") and not trained.get(role)):
            continue
        matches = candidates(role, free(), aliases)
        what = _WHAT.get(role, role)
        # Two columns with the same cells leave nothing to ask.
        matches = matches[:1] if all(file.cells[name].equals(file.cells[matches[0]]) for name in matches) else matches
        if role == "time" and (clock := clock_column(file)) in matches:
            matches = candidates(role, (name for name in file.columns if name != clock)) or matches
        if len(matches) == 1:
            chosen[role] = matches[0]
        elif matches and role != "user_name":
            questions[role] = f"The {what} could be {' or '.join(map(repr, matches))}: choose with --{role}-col."
        elif role in _REQUIRED:
            unfound.append(role)
    if "text" in questions:
        questions["text"] += _SEVERAL_TEXTS
    questions |= {role: _not_found(role, free()) for role in unfound}
    if unfound:
        questions["lacking"] = lacking(unfound, bool(free()))
    bare_role = _bare_title(file, options, chosen, trained, titles or {}) if "title" in chosen else None
    if bare_role:
        bare = find("title", file.columns)
        if chosen["headline"] == bare:  # It was the headline in training, and here it names the items.
            chosen["headline"] = None
        if not chosen[bare_role] and bare_role not in (*questions, *off):
            chosen[bare_role] = bare
    for one, other in combinations([role for role in _REQUIRED if chosen.get(role)], 2):
        if chosen[one] == chosen[other]:
            questions[other] = f"--{one}-col and --{other}-col both name {chosen[one]!r}: change one."
    return chosen, list(questions.values())


def _not_found(role: str, spare: list[str]) -> str:
    what = _WHAT.get(role, role)
    if not spare:
        return f"The file has no column for the {what}."
    several = _SEVERAL_TEXTS if role == "text" else ""
    return f"No column looks like the {what}: if one holds it, name it with --{role}-col.{several}"


def lacking(roles: list[str], may_be_there: bool) -> str:
    """What to do about a file that has no column for these roles."""
    missing = listed([f"the {_WHAT.get(role, role)}" for role in roles])
    remedy = f"the model cannot do without {missing}, so export the file again with that added."
    return f"If there is no such column, {remedy}" if may_be_there else remedy.capitalize()


def _bare_title(
    file: TextTable, options: ReadOptions, chosen: Roles, trained: Roles | None, titles: Mapping[str, str]
) -> str | None:
    """The role that a column which is called just "title" should take, if any."""
    bare = find("title", file.columns)
    taken = [name for role, name in chosen.items() if role != "headline" or options.headline_col]
    if not bare or not chosen["item"] or bare in taken:
        return None
    cells = file.cells[bare]
    items = file.cells[chosen["item"]]
    if not trained:
        return "title" if _names_the_item(cells, items) else "headline"
    agreement = _agreement(cells, items, titles)
    if agreement is not None and agreement > 0.5:
        return "title"
    if chosen["headline"] == bare:
        return None
    # An update's few rows may not tell what it is, so it takes the role that is missing.
    missing = [role for role in ("title", "headline") if trained.get(role) and not chosen[role]]
    may_name_items = titles and not chosen["title"] and (agreement is None or _names_the_item(cells, items))
    if len(missing) != 1 or (missing == ["headline"] and may_name_items):
        return None
    return missing[0]


def _agreement(cells: pd.Series, items: pd.Series, titles: Mapping[str, str]) -> float | None:
    """The share of the cells that begin with their item's known title. None where no cell can be compared."""
    pairs = zip(cells.head(_COMPARED_TITLES), items.str.strip(), strict=False)
    same = [fold(cell).startswith(fold(titles[item])) for cell, item in pairs if item in titles and fold(cell)]
    return sum(same) / len(same) if same else None


def require(file: TextTable, options: ReadOptions, roles: Iterable[str] = ROLES, **hints: Any) -> Roles:
    """Like `assign`, but an open question is an error."""
    chosen, questions = assign(file, options, roles, **hints)
    # Numbers make no header, unless they count the columns off, as pandas does when it has no names.
    numbers = [name for name in file.columns if re.fullmatch(r"\d+([.,]\d+)?", name)]
    if numbers and len(numbers) < len(file.columns) and (chosen.get("rating") in numbers or not any(chosen.values())):
        questions.append("The file seems to have no header: add a first row like user,item,rating,text.")
    if questions:
        raise MPCNError(" ".join([*questions, listing(file.columns)]))
    return chosen


def differences(file: TextTable, options: ReadOptions, chosen: Roles, trained: Roles) -> Iterator[str]:
    """Warnings where an update's columns are not those of training, and nobody said so."""
    spare = [name for name in file.columns if name not in chosen.values()]
    for role in (role for role in (*_REQUIRED, "time", "headline") if not options.column(role)):
        was = trained.get(role)
        now = chosen[role]
        what = _WHAT.get(role, role)
        unused = next(iter(candidates(role, spare)), find("title", spare) if role == "headline" else None)
        if was and fold(was) != fold(now or ""):
            used = repr(now) if now else "none"
            cause = "here holds the items' titles" if fold(was) == fold(chosen["title"] or "") else "this file lacks"
            yield f"In training the {what} was the column {was!r}, which {cause}, so {used} was used."
        elif unused and not now:
            yield f"Training read no {what}, so {unused!r} was left out. To use it, give --{role}-col."


def clock_column(file: TextTable) -> str | None:
    """The column called "time", if it has only the time of day and so goes with a date in another."""
    name = find("time", file.columns)
    if not name:
        return None
    top = file.cells[name].head(100).str.strip()
    return name if top.str.fullmatch(r"(\d\d?:\d\d[\d:.]*\s*([AaPp][Mm])?)?").all() and top.ne("").any() else None


def _names_the_item(titles: pd.Series, items: pd.Series) -> bool:
    """An item's reviews agree on its title, and titles tell items apart. A word for the stars does neither."""
    pairs = pd.DataFrame({"item": items.str.strip(), "title": titles.str.strip()}).query("title != ''")
    distinct = len(pairs.drop_duplicates())
    item_count = pairs["item"].nunique()
    agree = len(pairs) - distinct >= 0.9 * (len(pairs) - item_count) > 0 and distinct < 2 * item_count
    return agree and pairs["title"].nunique() > max(1, item_count / 4)  # A product's variants may share a title.
