"""The users who were removed from a model, as salted hashes, so that no later file brings them back."""

import re
import secrets
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from hashlib import blake2b

import numpy as np

from mpcn.reading.people import caseless


def _hash(salt: str, user: str) -> str:
    whole = re.sub(r"^(-?\d+)\.0$", r"\1", user)  # 100.0 is how pandas writes the id 100
    return blake2b(whole.encode(errors="replace"), digest_size=16, salt=bytes.fromhex(salt)).hexdigest()


def _hashes(salt: str, users: Iterable[str]) -> set[str]:
    """Of each id as it is given, and without its letter case where that does not count."""
    return {_hash(salt, spelling) for user in users for spelling in {user, caseless(user)}}


@dataclass(frozen=True)
class Removed:
    """It has one salt, unless the lists of two models were joined."""

    by_salt: dict[str, list[str]] = field(default_factory=dict)

    def holds(self, users: Iterable[str]) -> np.ndarray:
        lists = {salt: set(hashes) for salt, hashes in self.by_salt.items() if hashes}
        return np.array([any(_hashes(salt, [user]) & lists[salt] for salt in lists) for user in users], bool)

    def joined(self, other: "Removed") -> "Removed":
        salts = self.by_salt | other.by_salt
        return Removed({salt: sorted({*self.by_salt.get(salt, ()), *salts[salt]}) for salt in salts})

    def plus(self, users: Iterable[str]) -> "Removed":
        salt = next(iter(self.by_salt), secrets.token_hex(16))
        return self.joined(Removed({salt: sorted(_hashes(salt, map(caseless, users)))}))

    def minus(self, users: Sequence[str]) -> "Removed":
        return Removed({salt: sorted({*hashes} - _hashes(salt, users)) for salt, hashes in self.by_salt.items()})
