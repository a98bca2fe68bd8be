"""What has happened to a model since its report was made."""

import datetime
from collections.abc import Mapping

from mpcn.records import Record
from mpcn.wording import counted, listed

STILL_LEARNED = (
    "Later files cannot bring a removed user back. If they were in the training file, the weights were learned with "
    "their reviews: `mpcn train MODEL --out MODEL` learns them afresh, without."
)


class Update(Record):
    """Counts only: it is kept in the manifest, where no removed user may be named."""

    date: str
    added: int = 0
    replaced: int = 0
    new_users: int = 0
    new_items: int = 0
    removed_users: int = 0
    removed_reviews: int = 0
    released: int = 0  # held-out reviews that became evidence
    changed_items: int = 0  # in their title or catalogue row
    withdrawn_items: int = 0
    returned_items: int = 0
    withdrawn_reviews: int = 0

    @classmethod
    def of_today(cls, counts: Mapping[str, int]) -> "Update":
        return cls(datetime.date.today().isoformat(), **counts)

    @property
    def summary(self) -> str:
        newcomers = {"new user": self.new_users, "new item": self.new_items}
        new = [counted(count, noun) for noun, count in newcomers.items() if count]
        removed = f"{counted(self.removed_users, 'user')} with {counted(self.removed_reviews, 'review')}"
        added = f"added {counted(self.added, 'review')}"
        if new:
            added += f" (with {listed(new)})"
        done = {
            added: self.added,
            f"added {counted(self.new_items, 'item')}": self.new_items and not self.added,
            f"changed the title or catalogue row of {counted(self.changed_items, 'item')}": self.changed_items,
            f"withdrew {counted(self.withdrawn_items, 'item')}": self.withdrawn_items,
            f"brought back {counted(self.returned_items, 'withdrawn item')}": self.returned_items,
            f"replaced {counted(self.replaced, 'review')}": self.replaced,
            f"took out {counted(self.withdrawn_reviews, 'withdrawn review')}": self.withdrawn_reviews,
            f"removed {removed}": self.removed_users,
            f"made {counted(self.released, 'held-out review')} evidence": self.released,
        }
        return listed([text for text, count in done.items() if count])


class Outcome(Update):
    """Of one call, for the person who made it."""

    notes: tuple[str, ...] = ()

    @property
    def lines(self) -> list[str]:
        return [f"The update {self.summary}." if self.summary else "No review was new or changed.", *self.notes]


class Changes(Record):
    final: bool = False
    updates: tuple[Update, ...] = ()

    @property
    def notes(self) -> list[str]:
        if not self.updates:
            return []
        sums = {name: sum(getattr(one, name) for one in self.updates) for name in Update.__struct_fields__[1:]}
        total = Update(self.updates[-1].date, **sums)
        since = f"Since its report was made, {counted(len(self.updates), 'update')} up to {total.date} {total.summary}."
        return [since, STILL_LEARNED] if total.removed_users else [since]

    @property
    def has_other_reviews(self) -> bool:
        """Than those that the report was made on."""
        return any(one.added or one.replaced or one.removed_reviews or one.withdrawn_reviews for one in self.updates)

    @property
    def rows(self) -> list[dict[str, str]]:
        return [{"Updated on": one.date, "Change": one.summary.capitalize()} for one in self.updates[::-1]]
