"""The files that describe items: a list of titles, and a catalogue."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

import pandas as pd

from mpcn.errors import MPCNError, flag
from mpcn.reading import columns, products
from mpcn.reading.costs import holds_costs
from mpcn.reading.files import in_pandas, load
from mpcn.reading.markup import without_html
from mpcn.reading.options import ReadOptions, UpdateTarget
from mpcn.reading.status import warn_of_unknown_status
from mpcn.reading.tables import Request, TextTable
from mpcn.reading.texts import clean_ids, clean_texts, names_by_id
from mpcn.reading.variants import (
    ATTRIBUTE,
    BETWEEN_VARIANTS,
    BORROWED,
    LISTED,
    LISTING,
    WITHDRAWN,
    described,
    joined,
    with_status,
)
from mpcn.wording import counted

_FILES = {"titles": "titles file", "items": "catalogue"}
_FATES = {"whole": " They are withdrawn.", None: " To withdraw them, set --catalogue-is to 'whole'."}
_ROLES = ("id", "title", "description")


def has_title_column(options: ReadOptions) -> bool:
    """Whether the column that --title-col names is in the titles file or the catalogue."""
    given = (option for option in _FILES if options.title_col and getattr(options, option) is not None)
    return any(columns.find(options.column("title"), _load(options, option, "id", 1).columns) for option in given)


def read_items(
    options: ReadOptions, item_column: str, items: Collection[str], target: UpdateTarget | None, report: dict[str, Any]
) -> tuple[dict[str, str], pd.DataFrame | None]:
    """The titles of these items and of the catalogue's, and the catalogue by id. `report` is told what was taken."""
    for option, what in _FILES.items():
        own = (f"{option}_", "catalogue_is") if option == "items" else f"{option}_"
        given = [name for name, value in vars(options).items() if name.startswith(own) and value]
        if given and getattr(options, option) is None:
            raise MPCNError(f"{flag(given[0])} is for a {what}. Give one with --{option}, or leave it out.")
    titles = {} if options.titles is None else _read_titles(options, item_column, items, target, report["warnings"])
    if options.items is None:
        return titles, None
    listed, catalogue = _read_catalogue(options, item_column, items, target, report)
    return titles | listed, catalogue


def _read_titles(
    options: ReadOptions, item_column: str, items: Collection[str], target: UpdateTarget | None, warnings: list[str]
) -> dict[str, str]:
    file = _load(options, "titles", item_column)
    earlier = target.reading.get("catalogue", {}) if target else {}
    chosen = _choose_columns(file, "titles", {}, earlier, item_column, options.column("title"), items)
    ids = clean_ids(file.cells[chosen["id"]], items)
    wanted = ids.isin(list(items))
    titles = names_by_id(ids[wanted], file.cells[chosen["title"]][wanted])
    _warn_of_skipped_rows(file, "titles", warnings)
    missing = set(items) - set(titles)
    if missing and not (target and wanted.any()):  # An update's file may well name few items.
        warnings.append(_about_missing("title in the titles file", missing, items, ids))
    return titles


def _read_catalogue(
    options: ReadOptions, item_column: str, items: Collection[str], target: UpdateTarget | None, report: dict[str, Any]
) -> tuple[dict[str, str], pd.DataFrame]:
    file = _load(options, "items", item_column)
    warnings = report["warnings"]
    earlier = target.reading.get("catalogue", {}) if target else {}
    given = {role: options.column(f"items_{role}") for role in _ROLES if options.column(f"items_{role}")}
    tidy = {name: cells.str.replace(BETWEEN_VARIANTS, " ").str.strip() for name, cells in file.cells.items()}
    file.cells = products.with_product_ids(pd.DataFrame(tidy, file.cells.index))
    chosen = _choose_columns(file, "items", given, earlier, item_column, options.column("title"), items)
    costs = [name for name, cells in file.cells.items() if name not in chosen.values() and holds_costs(name, cells)]
    ids = clean_ids(file.cells[chosen["id"]], items)
    titles, catalogue = _catalogue(file.cells.drop(columns=costs), ids, chosen)
    _warn_of_skipped_rows(file, "items", warnings)
    warn_of_unknown_status(file.cells, warnings)

    missing = set(items) - set(catalogue.index)
    matched = len(items) - len(missing)
    added = len(set(described(catalogue)) - set(items))
    lacking = missing - set(target.withdrawn if target else ())
    _check_extent(options.catalogue_is, file, matched, lacking, target)
    report["reading"]["catalogue"] = {role: name for role, name in chosen.items() if name} | earlier | given
    report["catalogue"] = {
        "columns": chosen,
        "matched": matched,
        "added": added,
        "left_out": len(catalogue) - matched - added,
        "joined": int(ids.ne("").sum()) - len(catalogue),
        "not_for_sale": int(catalogue[LISTING].eq(WITHDRAWN).sum()),
        "lacking": len(lacking) if target and options.catalogue_is != "partial" else 0,
        "costs": tuple(costs),
    }
    if missing and not (target and (matched or added)):  # An update's file may well name few items, or only new ones.
        fate = _FATES.get(options.catalogue_is or None, "") if matched else ""
        warnings.append(_about_missing("row in the catalogue", missing, items, ids) + fate)
    if options.catalogue_is == "whole" and not target:  # An update withdraws them as it merges the two catalogues.
        catalogue = catalogue.reindex([*catalogue.index, *sorted(missing)]).fillna({LISTING: WITHDRAWN}).fillna("")
    return titles, catalogue


def _about_missing(what: str, missing: set[str], items: Collection[str], ids: pd.Series) -> str:
    count = f"{len(missing):,} of {len(items):,}"
    return f"Items with no {what}: {count}, such as {min(missing)!r}. Its ids look like {ids.iloc[0]!r}."


def _warn_of_skipped_rows(file: TextTable, option: str, warnings: list[str]) -> None:
    if file.broken:
        skipped = f"{len(file.broken):,}, first row {next(iter(file.broken)):,}"
        warnings.append(f"Rows of the {_FILES[option]} that were skipped ({file.broken_reason}): {skipped}.")


def _check_extent(
    extent: str | None, file: TextTable, matched: int, lacking: set[str], target: UpdateTarget | None
) -> None:
    """`lacking` are the items that a whole catalogue withdraws, whether or not an earlier one had their rows."""
    lost = lacking.intersection(target.in_catalogue if target else ())
    if lost and not extent:
        raise MPCNError(
            f"The file lacks {counted(len(lacking), 'item')} of the model, such as {min(lost)!r}. Nothing was "
            "changed. Set --catalogue-is to 'whole' to withdraw what it lacks, or to 'partial' to keep it."
        )
    if extent == "whole" and not matched:
        raise MPCNError("The catalogue has none of the known items, so all would be withdrawn. Check its ids.")
    if extent == "whole" and file.broken:
        raise MPCNError(
            f"Row {next(iter(file.broken)):,} of the catalogue cannot be read ({file.broken_reason}), so its item "
            "would be withdrawn. Mend that row."
        )


def _load(options: ReadOptions, option: str, item_column: str, sample_rows: int | None = None) -> TextTable:
    named = filter(None, (options.column(f"items_{role}") for role in _ROLES))
    recognises = columns.recogniser(options, also=(item_column, "id", "name", "description", *named))
    source = in_pandas(getattr(options, option))
    try:
        # The separator and the sheet were said of the reviews, and this file often comes from elsewhere.
        for delimiter in dict.fromkeys((None, options.delimiter)):
            own = replace(options, delimiter=delimiter, sheet=options.items_sheet)
            request = Request(own, recognises, sample_rows, option == "items", f"{option}_encoding")
            file = load(source, request)
            if len(file.columns) > 1:
                break
    except MPCNError as error:
        raise MPCNError(f"In the {_FILES[option]}: {error.with_flags.replace('--sheet', '--items-sheet')}") from error
    return file


def _catalogue(cells: pd.DataFrame, ids: pd.Series, chosen: columns.Roles) -> tuple[dict[str, str], pd.DataFrame]:
    """The titles, and one row for each item. Rows that share an id are its variants."""
    key, title, about = (chosen[role] for role in _ROLES)
    product = products.product_column(list(cells)) or key
    texts = [name for name in (title, about) if name]
    # Where reviews go by SKU, each variant is an item, and another column names its product.
    by_variant = product != key and cells[product][ids.ne("")].groupby(ids).nunique().le(1).all()
    groups = cells[product] if by_variant else ids
    variants = products.as_variants(cells, groups, str(product if by_variant else key), texts)
    variants = variants[ids[variants.index].ne("")]
    ids = ids[variants.index]

    own = variants.drop(columns=list({key, *texts})).add_prefix(ATTRIBUTE)
    catalogue = joined(own.set_axis(ids))
    firsts = ids.index[~ids.duplicated()]
    if about:
        descriptions = clean_texts(variants[about][firsts], "catalogue's description", without_html)
        catalogue.insert(0, "description", descriptions.array)
    if about and by_variant:
        borrowed = cells[about][firsts].eq("") & groups[firsts].ne("") & groups[firsts].duplicated()
        catalogue[BORROWED] = borrowed.map({True: "yes", False: ""}).array
    titles = names_by_id(ids, variants[title]) if title else {}
    return titles, with_status(catalogue.assign(**{LISTING: LISTED}))


def _choose_columns(
    file: TextTable,
    option: str,
    given: dict[str, str],
    earlier: dict[str, str],
    item_column: str,
    title_column: str,
    items: Collection[str],
) -> columns.Roles:
    """By role: the column that is named, or else the one that an earlier catalogue had, or else the likeliest."""

    def called(name: str | None) -> list[str]:
        return [match] if name and (match := columns.find(name, free)) else []

    def refusal(text: str) -> MPCNError:
        return MPCNError(f"In the {_FILES[option]}: {text} {columns.listing(file.columns)}")

    chosen = dict.fromkeys(_ROLES)
    off = [role for role, name in (earlier | given).items() if name.lower() == "none"]
    for role in given.keys() - off:
        chosen[role] = columns.find(given[role], file.columns)
        if not chosen[role]:
            raise refusal(f"--items-{role}-col {given[role]!r} is not one of its columns.")
    free = [
        name for name, cells in file.cells.items() if name not in chosen.values() and cells.str.strip().ne("").any()
    ]
    if not chosen["id"]:
        usual = columns.candidates("item", (name for name in free if not columns.candidates("title", [name])))
        familiar = called(earlier.get("id")), called(item_column), usual, called("id")
        ids = _holding_ids(file.cells[free], familiar, items)
        if not any(familiar) and (_lacks_header(file, ids) or any(name in items for name in file.columns)):
            raise refusal("It seems to have no header. Add a first row that names its columns, such as id and title.")
        if len(ids) != 1:
            remedy = "Name it with --items-id-col." if option == "items" else f"Call it {item_column!r}."
            raise refusal(f"No one column holds the reviews' item ids, which look like {min(items)!r}. {remedy}")
        chosen["id"] = free.pop(free.index(ids[0]))
    if not chosen["title"] and ("title" not in off or option == "titles"):
        named = called(title_column) or called(earlier.get("title")) or called("title")
        titles = named or columns.candidates("title", free) or called("name")
        if len(titles) > 1 or (option == "titles" and not titles):
            remedy = "--items-title-col" if option == "items" else "--title-col"
            raise refusal(f"Name its column of titles with {remedy}.")
        chosen["title"] = next(iter(titles), None)
    if not chosen["description"] and "description" not in off:
        alike = [name for name in free if columns.fold(name).endswith(("description", "html"))]
        about = called(earlier.get("description")) or called("description") or alike
        chosen["description"] = max(about, key=lambda name: file.cells[name].str.len().sum(), default=None)
    return chosen


def _holding_ids(cells: pd.DataFrame, familiar: tuple[list[str], ...], items: Collection[str]) -> list[str]:
    """The columns that hold most of these ids. Where they tie, or none holds any, the best of the `familiar` names."""
    known = [id_.removesuffix(".0") for id_ in items]
    bare = {name: column.str.strip().str.removesuffix(".0") for name, column in cells.items()}
    held = {name: column[column.isin(known)].nunique() for name, column in bare.items()}
    # A column of prices or of related products holds a few ids by chance.
    least = len(known) / 2 if any(familiar) else 1
    held = {name: count for name, count in held.items() if count >= least or any(name in one for one in familiar)}
    best = [name for name, count in held.items() if count == max(held.values())]
    found = next(filter(None, ([name for name in names if name in best] for names in familiar)), best)
    return found[:1] if any(held.values()) else found


def _lacks_header(file: TextTable, ids: list[str]) -> bool:
    """A name that begins like a number, or that comes again in its own column, is a cell."""
    return any(name[0].isdigit() for name in ids) or any(cells.eq(name).any() for name, cells in file.cells.items())
