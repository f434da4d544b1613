"""Which columns are equal or constant, and how key lists compare in that light."""

from collections.abc import Iterable
from enum import Enum, auto
from typing import NamedTuple

from explainer.plan import Key, Keys, Predicate


class Match(Enum):
    HOLDS = auto()
    DIFFERS = auto()
    ENDS_EARLY = auto()
    INCOMPARABLE = auto()


class Comparison(NamedTuple):
    match: Match
    needed: Key | None = None  # Where the lists part.
    given: Key | None = None


_HOLDS = Comparison(Match.HOLDS)


class Columns:
    """Columns go by the last part of their names, since prefixes vary with aliases and indexes."""

    def __init__(self, predicates: Iterable[Predicate], ignored: frozenset[str]) -> None:
        self._links: dict[str, str] = {}
        fixed: list[Key] = []
        for predicate in predicates:
            fixed.extend(predicate.fixed)
            for left, right in predicate.equal:
                self._links[self.identity(left)] = self.identity(right)
        self._constant = {*map(self.identity, fixed), *(self.identity(Key(name, name)) for name in ignored)}

    def identity(self, key: Key) -> str:
        """The same for all keys that are known to be equal."""
        name = key.column or "".join(key.text.split())
        while (linked := self._links.get(name, name)) != name:
            self._links[name] = self._links.get(linked, linked)
            name = self._links[name]
        return name

    def varying(self, keys: Keys) -> dict[str, Key]:
        """The keys that order anything: not constant, and not equal to an earlier one."""
        found: dict[str, Key] = {}
        for key in keys:
            if (identity := self.identity(key)) not in self._constant:
                found.setdefault(identity, key)
        return found

    def compare(self, needed: Keys, given: Keys) -> Comparison:
        """Whether the keys needed are a prefix of those given, directions included."""
        available = iter(self.varying(given).items())
        for identity, need in self.varying(needed).items():
            found, key = next(available, ("", None))
            if key is None:
                return _too_short([need])
            if found != identity:
                return Comparison(Match.DIFFERS if _differ(need, key) else Match.INCOMPARABLE, need, key)
            if need.descending != key.descending:
                known = need.descending is not None and key.descending is not None
                return Comparison(Match.DIFFERS if known else Match.INCOMPARABLE, need, key)
        return _HOLDS

    def compare_groups(self, needed: Keys, given: Keys) -> Comparison:
        """Whether the leading keys given are those needed, in any sequence and direction."""
        wanted = self.varying(needed)
        for identity, key in self.varying(given).items():
            if wanted and wanted.pop(identity, None) is None:
                differs = all(_differ(need, key) for need in wanted.values())
                return Comparison(Match.DIFFERS if differs else Match.INCOMPARABLE, next(iter(wanted.values())), key)
        return _too_short(list(wanted.values())) if wanted else _HOLDS


def _too_short(missing: list[Key]) -> Comparison:
    # An expression can be a constant, or follow from the keys before it.
    plain = next((key for key in missing if key.column and not key.computed), None)
    return Comparison(Match.ENDS_EARLY if plain else Match.INCOMPARABLE, plain or missing[0])


def _differ(one: Key, other: Key) -> bool:
    plain = all(key.column and not key.computed for key in (one, other))
    return plain and one.block == other.block
