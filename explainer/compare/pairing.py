"""Pair the plans of two files."""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple

from explainer import sql
from explainer.compare.likeness import edits
from explainer.ir import Plan


class Pair(NamedTuple):
    old: Plan | None
    new: Plan | None
    is_appended: bool = False  # The old plan has a partner already: the new one is a further plan for its statement.


def statement_key(plan: Plan) -> str | None:
    """The same for statements that differ only in layout and literals."""
    return sql.fingerprint(sql.template(plan.statement)) if plan.statement else None


def subject(plan: Plan) -> Hashable:
    """What a plan is about: its statement or, where that is not shown, its objects."""
    objects = (str(item) for operator in plan.operators.values() for item in operator.objects)
    return statement_key(plan) or frozenset(objects)


def pair_plans(old: Sequence[Plan], new: Sequence[Plan], same_file: bool = True) -> list[Pair]:
    """Every new plan with its old one or None, in order, and then the plans that are gone.

    Unless the two are versions of the same file, differing statements are never paired.
    """
    if same_file and len(old) == len(new) == 1:
        return [Pair(old[0], new[0])]
    pairing = _Pairing(old, new)
    for key in (_in_its_form(_exact), _in_its_form(statement_key), _exact, statement_key):
        pairing.pair_by(key, key, drops_oldest=True)
    for key in (_in_its_form(_exact), _exact, statement_key):
        pairing.append_by(key)
    if same_file:
        pairing.pair_edits()
    pairing.pair_by(lambda plan: _unknown(plan) and subject(plan), subject)
    pairing.pair_by(_unknown, _unknown)
    pairing.pair_by(_unknown, lambda plan: True)
    pairing.pair_by(lambda plan: True, _unknown)
    return pairing.pairs()


_Key = Callable[[Plan], Hashable]


def _exact(plan: Plan) -> Hashable:
    return plan.statement and sql.fingerprint(plan.statement)


def _in_its_form(key: _Key) -> _Key:
    return lambda plan: plan.statement and (plan.form, key(plan))


def _unknown(plan: Plan) -> bool:
    return plan.statement is None


class _Pairing:
    def __init__(self, old: Sequence[Plan], new: Sequence[Plan]) -> None:
        self._old = old
        self._new = new
        self._gone = dict(enumerate(old))
        self._added = dict(enumerate(new))
        self._pairs: dict[int, Pair] = {}

    def _pair(self, old: int, new: int) -> None:
        self._pairs[new] = Pair(self._gone.pop(old), self._added.pop(new))

    def pair_by(self, old_key: _Key, new_key: _Key, drops_oldest: bool = False) -> None:
        waiting: defaultdict[Hashable, deque[int]] = defaultdict(deque)
        for index, plan in self._gone.items() if self._added else ():
            if key := old_key(plan):
                waiting[plan.dialect, key].append(index)
        keys = {index: (plan.dialect, new_key(plan)) for index, plan in self._added.items() if waiting}
        wanted = Counter(keys.values())
        for index, key in keys.items():
            if candidates := waiting.get(key):
                # A log is trimmed at its start.
                while drops_oldest and len(candidates) > wanted[key]:
                    candidates.popleft()
                wanted[key] -= 1
                self._pair(candidates.popleft(), index)

    def append_by(self, key: _Key) -> None:
        latest = {(plan.dialect, key(plan)): plan for plan in self._old if self._added and plan.statement}
        for index, plan in list(self._added.items()):
            if earlier := latest.get((plan.dialect, key(plan))):
                self._pairs[index] = Pair(earlier, self._added.pop(index), is_appended=True)

    def pair_edits(self) -> None:
        for old, new in edits(self._gone, self._added):
            self._pair(old, new)

    def pairs(self) -> list[Pair]:
        paired = (self._pairs.get(index) or Pair(None, plan) for index, plan in enumerate(self._new))
        return [*paired, *(Pair(plan, None) for plan in self._gone.values())]
