"""A trained model, and every question that it answers."""

import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial
from itertools import compress
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import torch

from mpcn.api.catalogue import Catalogue
from mpcn.api.examples import Examples
from mpcn.api.explanation import Explanation
from mpcn.config import check_count
from mpcn.data import ITEM, SIDES, USER
from mpcn.data.filters import Where
from mpcn.data.review import Edit, NewReview
from mpcn.errors import MPCNError
from mpcn.explain.output import Output
from mpcn.explain.parts import Entry, Reason
from mpcn.explain.recommender import Ids, Recommendation, Recommender
from mpcn.explain.scenario import Scenario
from mpcn.guided.custom import Given
from mpcn.guided.network import Trace
from mpcn.interest.counts import written
from mpcn.interest.cuts import Cutter
from mpcn.interest.ranker import Ranker
from mpcn.interest.report import InterestVerdict, ListReport, pure_order
from mpcn.interest.similar import Similar, similar
from mpcn.reading.options import ReadOptions
from mpcn.reading.reviews import read_pairs
from mpcn.records import plain
from mpcn.report.methods import PAIRS
from mpcn.report.records import Verdict, Versus
from mpcn.report.verdict import advice
from mpcn.research import probe
from mpcn.research.comparing import split_table, with_model, with_outside, write_split
from mpcn.research.film import film
from mpcn.research.groups import GroupErrors
from mpcn.research.overview import Overview
from mpcn.store import folder as store
from mpcn.store import opening
from mpcn.store.bundle import Bundle
from mpcn.store.library import folder_of, name_of
from mpcn.store.parcel import Parcel
from mpcn.store.table import write_csv
from mpcn.streams import bar
from mpcn.themes.finder import RIVALS, ThemeFinder
from mpcn.themes.records import Rival, Suited, Themes
from mpcn.wording import counted

LIST_COLUMNS = ["user", "rank", "item", "score", "rating", "reason"]


class Model:
    """A trained model with its reviews. Get one from `train` or `load`."""

    def __init__(self, trained: Bundle, name: str | None = None, networks: Given = None) -> None:
        self._bundle = trained
        self.name = name
        self._networks = networks or type(trained.engine.network)  # for opening the folders that it is compared with
        self._engine = trained.engine
        self.config = trained.engine.config
        self.scale = trained.engine.corpus.scale
        self.data = trained.data
        self.history = trained.history
        self.report = trained.report
        self.kind = trained.kind
        self.learning = trained.learning
        self.changes = trained.changes
        self.list_report = trained.list_report
        self.verdicts: dict[str, Verdict | InterestVerdict] = {"rating": trained.report.verdict}
        if trained.list_report:
            self.verdicts["interest"] = trained.list_report.interest_verdict
        self.explainers = trained.explainers
        self.orders = trained.orders
        self.outputs = tuple(trained.explainers)
        self.planted = trained.planted
        self.catalogue = Catalogue(trained)
        self.examples = Examples(trained, self.catalogue)
        self.network = trained.engine.network
        self.overview = Overview(trained)
        self.groups = GroupErrors(trained)
        self._theme_finder = ThemeFinder(trained.engine)

    def __repr__(self) -> str:
        mse = self.report.mse
        return (
            f"<Model: {self.config.recipe}, {len(self._engine.corpus):,} reviews, {self.report.part} "
            f"MSE {mse['model']:.3f} (bias baseline {mse['bias']:.3f}, mean {mse['mean']:.3f})>"
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return _arrived, (Parcel.of(self._bundle), self.name, self._networks)

    def __deepcopy__(self, memo: dict[int, Any]) -> "Model":
        """Unlike two models that are unpickled, two copies never share a network."""
        return Model(Parcel.of(self._bundle).opened(), self.name, self._networks)

    @property
    def today(self) -> str | None:
        """The date that its lists are a forecast for."""
        ranker = self._bundle.ranker
        if not ranker or ranker.formula.today is None:
            return None
        return written(ranker.formula.today)

    @property
    def notes(self) -> list[str]:
        """How its lists are made."""
        ranker = self._bundle.ranker
        if not ranker:
            return []
        dated = f" Lists are for {self.today}." if self.today else ""
        return [ranker.formula.fitted + dated]

    def headline(self, output: str) -> str:
        """Its verdict, with a warning sign unless its pointers are meaningful."""
        caveat = self.list_report.caveat if self.list_report and output != "rating" else ""
        return f"{self._verdict_on(output)} {caveat}".strip()

    def _verdict_on(self, output: str) -> str:
        if self.list_report and output in ("interest", "personal"):
            warning = pure_order(self.list_report, output)
            if warning:
                return warning
        verdict = self.verdicts.get("interest" if output == "mixed" else output)
        if not verdict:
            return ""
        return verdict.headline if verdict.meaningful else f"⚠ {verdict.headline}"

    @property
    def users(self) -> list[str]:
        users = self._engine.corpus.id_indexes[USER]
        return list(compress(users.ids, ~users.anonymous))

    @property
    def items(self) -> list[str]:
        return list(self._engine.corpus.id_indexes[ITEM].ids)

    def predict(self, user: Any, item: Any = None) -> Any:
        """A float for two ids; an array for lists of ids, or for a DataFrame or file of pairs.

        An unknown id is predicted as someone or something with no reviews, with a warning.
        """
        if item is None:
            table = read_pairs(user)
            user = table["user"]
            item = table["item"]
        given = [_as_list(user), _as_list(item)]
        rows = [id_index.rows(ids) for id_index, ids in zip(self._engine.corpus.id_indexes, given, strict=True)]
        try:
            pairs = np.stack(np.broadcast_arrays(*rows), 1)
        except ValueError:
            sizes = " and ".join(counted(len(rows[side]), SIDES[side]) for side in (USER, ITEM))
            raise MPCNError(f"Got {sizes}. Give as many of each.") from None
        for side, ids in enumerate(given):
            unknown = np.flatnonzero(rows[side] < 0)
            if len(unknown):
                warnings.warn(
                    f"{len(unknown):,} of {len(ids):,} {SIDES[side]} ids, such as {str(ids[unknown[0]])!r}, are not in "
                    "this model. They are predicted as having no reviews.",
                    stacklevel=2,
                )
        ratings = self._engine.predict(pairs)
        return float(ratings[0]) if np.isscalar(user) and np.isscalar(item) else ratings

    def explain(
        self,
        user: Any,
        item: Any,
        *,
        edits: Sequence[Edit | NewReview] = (),
        force: dict[int, tuple[int, int]] | None = None,
        temperature: float | None = None,
        draw: int = 0,
        output: str = "rating",
    ) -> Explanation:
        """Explain one pair. `user` None is a new user.

        `force` is {pointer: (row, column)}, counted from 0: a row is a review by the user, a column one of the item.
        `force`, `temperature` and `draw` act on the pointers of `output`: the rating's, or those of interest.
        """
        if item is None:
            raise MPCNError("An explanation needs an item. Give its id; only the user may be None.")
        scenario = Scenario(self._engine, user, item, edits)
        chosen = self._bundle.explainer(output)
        caveats = [verdict.headline for verdict in self.verdicts.values()]
        if self.planted:
            caveats.append("Demo: these reviews and names are generated.")
        if temperature is None:
            temperature = chosen.temperature
        found = chosen.explain(scenario, force, temperature, draw)
        again = partial(
            self.explain,
            *scenario.ids,
            edits=scenario.edits,
            force=force,
            temperature=temperature,
            draw=draw,
            output=output,
        )
        return Explanation(found, self.explainers, caveats, self.name, self._context, self.examples, again)

    def _context(self, output: Output) -> dict[str, Any]:
        """What the picture says of the model as a whole."""
        is_rating = output.about.name == "rating"
        return {
            "verdict": self.headline(output.about.name),
            "advice": advice(self.report.verdict) if is_rating else "How far to trust this score",
            "truth": self.examples.truth(*output.scenario.ids) if is_rating else "",
            "generated": self.planted is not None,
        }

    def lesson(self, opening: Explanation, link: Mapping[str, str] | None = None) -> str:
        """One offline page with the picture and the steps, for this pair and for the examples."""
        held = [self.explain(*pair).held(title, lesson=True) for title, pair in self.examples.chosen]
        return opening.page(link or {}, lesson=True, examples=held)

    @cached_property
    def film(self) -> dict[str, Any]:
        """What the page plays of its training."""
        return film(self._bundle)

    def probe(
        self,
        pairs: Any = None,
        temperatures: Sequence[float] | None = None,
        draws: int = 1,
        output: str = "rating",
        *,
        progress: bool = True,
    ) -> pd.DataFrame:
        """A row for each pair, temperature and draw. By default, the test pairs at the model's own temperature."""
        kind = self._bundle.explainer(output)
        rows = probe.rows_of(self._bundle, pairs)
        return probe.tabulate(self._bundle, rows, kind, probe.runs_of(kind, temperatures, draws), progress)

    def attributions(self, pairs: Any, methods: Sequence[str] | None = None, *, progress: bool = True) -> pd.DataFrame:
        """A row for each word of each review that the rating's pointers take, and a column for each method."""
        return probe.attributions(self._bundle, probe.rows_of(self._bundle, pairs), methods, progress)

    def compare_attributions(self, pairs: int = PAIRS) -> pd.DataFrame:
        """A row for each way to score words, tested on this many test pairs. `attrs["verdict"]` says which to trust."""
        check_count(pairs, "--pairs", 1, 10**6)
        return self.overview.methods(pairs)

    def trace(self, user: Any, item: Any, grad: bool = False) -> Trace:
        """Every tensor of one pair's pass. With `grad` they carry gradients, taken with the pointers held."""
        batch = Scenario(self._engine, user, item).batch()
        trace = self._engine.run(batch)
        if not grad:
            return trace
        with torch.enable_grad():
            return self.network(replace(batch, forced=trace.picks.numpy()))

    def check(self, user: Any, item: Any, edits: Sequence[Edit | NewReview]) -> None:
        """Raise the error that `explain` would for these edits. With `item` None they are checked for any item."""
        Scenario(self._engine, user, item, edits)

    def recommend(
        self,
        user: Any,
        top: int = 10,
        *,
        reviews: Sequence[NewReview] = (),
        by: str | None = None,
        among: Ids | None = None,
        where: Where | None = None,
        min_rating: float | None = None,
        strict: bool = True,
    ) -> list[Recommendation]:
        """The best items that this user has not reviewed. `user` None is a new user, known by `reviews` alone.

        `by` is "interest", "personal", "rating" or, by default, the first two in turns. `among` and `where` limit the
        items. Unless `strict`, an unknown user is taken as a new one, and unknown items are passed over.
        """
        recommender = Recommender(self._bundle.order(by), top, among, where, min_rating, strict)
        return list(recommender.recommend(user, reviews))

    def shortlist(self, user: Any, top: int, reviews: Sequence[NewReview], by: str, **limits: Any) -> list[Entry]:
        """The list that `recommend` gives, but sooner, and with each score's parts."""
        return Recommender(self._bundle.order(by), top, **limits).entries(user, reviews)

    def recommend_all(
        self,
        users: Ids | None = None,
        top: int = 10,
        *,
        by: str | None = None,
        among: Ids | None = None,
        where: Where | None = None,
        min_rating: float | None = None,
        strict: bool = True,
        details: bool = False,
        out: str | Path | None = None,
        progress: bool = True,
    ) -> pd.DataFrame | None:
        """Lists for these users, or for all. With `out` they stream into that CSV file and nothing is returned."""
        recommender = Recommender(self._bundle.order(by), top, among, where, min_rating, strict)
        ids, lists = recommender.for_all(users, quotes=details)
        shown = bar("Recommending", len(ids), "user", progress, iterable=lists)
        columns = [*LIST_COLUMNS, *Reason("").details] if details else LIST_COLUMNS

        def row(entry: Entry) -> list[Any]:
            cause = entry.reason.details | {"terms": "; ".join(entry.reason.terms)} if details else {}
            return [entry.item, round(entry.score, 6), round(entry.rating, 6), entry.reason.text, *cause.values()]

        made = zip(shown, ids, strict=True)
        rows = ((user, rank, *row(entry)) for entries, user in made for rank, entry in enumerate(entries, 1))
        if out is None:
            return pd.DataFrame(rows, columns=columns)
        write_csv(Path(out).expanduser(), columns, rows)
        return None

    @cached_property
    def _ranker(self) -> Ranker:
        """For comparing items, which needs word weights even in a model without interest."""
        corpus = self._engine.corpus
        return (self._bundle.ranker or Cutter(corpus, self.config).ranker(corpus)).with_low_ratings

    def similar(self, item: Any, top: int = 10, where: Where | None = None) -> list[Similar]:
        """The items whose reviews read most like this one's, with the words that they share."""
        return similar(self._ranker, item, top, where)

    def themes(self, *, item: Any = None, user: Any = None) -> Themes:
        """What one item's reviewers praise and criticise, or what pleases and annoys one user."""
        return self._theme_finder.themes(item, user)

    def rivals(self, item: Any, where: Where | None = None) -> list[Rival]:
        """The item itself and then those most like it, each counted on the item's themes."""
        return self._theme_finder.rivals(self.themes(item=item), self.similar(item, RIVALS, where))

    def suited(self, item: Any) -> list[Suited]:
        """Users who have not reviewed the item, and whom its praised themes should suit."""
        return self._theme_finder.suited(self.themes(item=item))

    def comparisons(self, against: "Competitors", **reading: Any) -> list[Versus]:
        """Paired comparisons with models, and with files or DataFrames of predictions or ranked lists."""
        competitors = _named(against, self._networks)
        if reading.get("encoding") and sum(isinstance(one, str | Path) for one in competitors.values()) > 1:
            raise MPCNError("--encoding names the encoding of one file. Compare one at a time, or save all as UTF-8.")
        return [
            with_model(self._bundle, competitor._bundle, name)
            if isinstance(competitor, Model)
            else with_outside(self._bundle, competitor, name, ReadOptions(**reading))
            for name, competitor in competitors.items()
        ]

    def evaluate(self, against: "Competitors | None" = None, **reading: Any) -> dict[str, Any]:
        """The report made when training ended; with `against`, also paired comparisons on the same split."""
        more = {name: getattr(self, name) for name in ("history", "learning", "today", "kind", "notes")}
        if self.changes.final or self.changes.updates:
            more["changes"] = self.changes
        if against is not None:
            found = self.comparisons(against, **reading)
            more["comparisons"] = found
            if len(found) == 1 and found[0].kind:  # only a model has a kind
                more["against"] = plain(found[0]) | {"mse": [found[0].model_mse, found[0].mse]}
        lists = plain(self.list_report) or dict.fromkeys(ListReport.__struct_fields__)
        return self._bundle.retired | plain(self.report) | lists | plain({"split": self.data.split} | more)

    def errors(self, by: str) -> pd.DataFrame:
        """A row for each group of test pairs. `attrs["verdict"]` says which differ by more than chance.

        `by` is a catalogue column, or "user_reviews", "item_reviews", "user_length", "item_length", "item_age" or
        "rating".
        """
        return self.groups.table(by)

    def split(self, out: str | Path | None = None) -> pd.DataFrame:
        """The cleaned reviews that the report was made on, each with its part. With `out`, also as a CSV file."""
        table = split_table(self._bundle)
        if out is not None:
            write_split(table, Path(out).expanduser())
        return table

    def save(self, folder: str | Path) -> None:
        store.save(self._bundle, Path(folder).expanduser())


def _arrived(parcel: Parcel, name: str | None, networks: Given) -> Model:
    return Model(parcel.shared(), name, networks)


def load(folder: str | Path, network: Given = None) -> Model:
    """Open a model folder, or one of `demo`, `demo-paper` and `demo-tau2`. `network` is its class, if its own."""
    path = folder_of(folder)
    return Model(opening.load(path, network), name_of(path), network)


Competitor: TypeAlias = Model | str | Path | pd.DataFrame
Competitors: TypeAlias = Competitor | Sequence[Competitor] | Mapping[str, Competitor]


def _as_list(ids: Any) -> list[Any]:
    is_one = np.isscalar(ids) or not isinstance(ids, Iterable)
    return [ids] if is_one else list(ids)


def _name_of(competitor: Competitor) -> str | Path | None:
    if isinstance(competitor, Model):
        return competitor.name
    return competitor if isinstance(competitor, str | Path) else None


def _named(against: Competitors, network: Given) -> dict[str, Competitor]:
    """A folder is opened as a model. What has no path or key is named by its place."""
    if not isinstance(against, Mapping):
        given = against if isinstance(against, list | tuple) else [against]
        names = [_name_of(one) for one in given]
        unique = (name if name and names.count(name) == 1 else place for place, name in enumerate(names, 1))
        against = dict(zip(map(str, unique), given, strict=True))
    return {
        name: load(one, network) if isinstance(one, str | Path) and folder_of(one).is_dir() else one
        for name, one in against.items()
    }
