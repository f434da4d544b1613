"""Pair the plans of two files: by their statements, and then by which are edits of which."""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from typing import NamedTuple

from explainer import sql
from explainer.ir import Plan
from explainer.sql.expressions import columns_of
from explainer.sql.statement import StatementKind, read_statement


class PlanPair(NamedTuple):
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


def pair_plans(old: Sequence[Plan], new: Sequence[Plan], same_file: bool = True) -> list[PlanPair]:
    """Every new plan with its old one or None, in order, and then the plans that are gone.

    Equal statements pair first, then those that differ in literals, each within one form and then across forms.
    Unless the two are versions of the same file, differing statements are never paired.
    """
    if same_file and len(old) == len(new) == 1:
        return [PlanPair(old[0], new[0])]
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
        self._pairs: dict[int, PlanPair] = {}

    def _pair(self, old: int, new: int) -> None:
        self._pairs[new] = PlanPair(self._gone.pop(old), self._added.pop(new))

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
                self._pairs[index] = PlanPair(earlier, self._added.pop(index), is_appended=True)

    def pair_edits(self) -> None:
        for old, new in edits(self._gone, self._added):
            self._pair(old, new)

    def pairs(self) -> list[PlanPair]:
        paired = (self._pairs.get(index) or PlanPair(None, plan) for index, plan in enumerate(self._new))
        return [*paired, *(PlanPair(plan, None) for plan in self._gone.values())]


_MAX_COMPARISONS = 250_000
_MIN_SIMILARITY = 0.65


class _Text(NamedTuple):
    verb: tuple[str, str]  # With the database.
    tables: frozenset[str]
    words: frozenset[str]


def edits(gone: Mapping[int, Plan], added: Mapping[int, Plan]) -> list[tuple[int, int]]:
    """Pair edited statements: same tables and 50% of the words in common, or added or removed tables and 60%."""
    before, after = (_texts(plans if gone and added else {}) for plans in (gone, added))
    return [
        *_closest(before, after, lambda text: text.tables and (text.verb, text.tables), 0.5, True),
        *_closest(before, after, lambda text: text.verb, 0.6, True),
    ]


def lookalikes(gone: Mapping[int, Plan], added: Mapping[int, Plan]) -> list[tuple[int, int]]:
    """Similar statements even on other tables, which may have been renamed. A hint for readers, never a pairing."""
    return list(_closest(_texts(gone), _texts(added), lambda text: text.verb, _MIN_SIMILARITY, False))


def are_unrelated(old: Plan, new: Plan) -> bool:
    """Whether they are known to share no table, and little of their statements."""
    if old.dialect != new.dialect:
        return True
    texts = _texts({0: old, 1: new})
    if len(texts) < 2 or _share_a_table(old, new, texts):
        return False
    return _similarity(texts[0], texts[1], False) < _MIN_SIMILARITY


def is_another_statement(old: Plan, new: Plan) -> bool:
    """Whether the new one cannot be an edit of the old, though they may share a table."""
    if are_unrelated(old, new):
        return True
    texts = _texts({0: old, 1: new})
    if len(texts) < 2 or statement_key(old) == statement_key(new):
        return False
    if texts[0].verb != texts[1].verb or not _share_a_table(old, new, texts):
        return True
    before, after = (read_statement(plan.statement) for plan in (old, new))
    selected = [
        {column.name for item in side.results if item for column in columns_of(item)} for side in (before, after)
    ]
    tests_others = bool(before.filtered_columns or after.filtered_columns) and before.filtered_columns.isdisjoint(
        after.filtered_columns
    )
    selects_others = selected[0] != selected[1] and (
        texts[0].tables != texts[1].tables or selected[0].isdisjoint(selected[1])
    )
    return tests_others and selects_others


def _share_a_table(old: Plan, new: Plan, texts: Mapping[int, _Text]) -> bool:
    read = [{item.name for operator in plan.operators.values() for item in operator.objects} for plan in (old, new)]
    return bool(read[0] & read[1] or texts[0].tables & texts[1].tables)


def _texts(plans: Mapping[int, Plan]) -> dict[int, _Text]:
    texts = {}
    for index, plan in plans.items():
        if words := [token[0].casefold() for token in sql.tokens(sql.template(plan.statement or ""))]:
            statement = read_statement(plan.statement)
            tables = frozenset(table.name[-1] for table in statement.tables)
            verb = "select" if statement.kind is StatementKind.QUERY else words[0]
            texts[index] = _Text((plan.dialect, verb), tables, frozenset(words))
    return texts


def _closest(
    before: dict[int, _Text],
    after: dict[int, _Text],
    group_key: Callable[[_Text], Hashable],
    least: float,
    nested: bool,
) -> Iterator[tuple[int, int]]:
    """The most similar first. Takes each pair out of the two mappings. If `nested`, one has all the other's tables."""
    groups: defaultdict[Hashable, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
    for side, texts in enumerate((before, after)):
        for index, text in texts.items():
            if key := group_key(text):
                groups[key][side].append(index)
    for olds, news in groups.values():
        # Among very many, only those at about the same place in their files.
        reach = _MAX_COMPARISONS // max(len(olds), 1) // 2
        scored = [
            (-similarity, old, new)
            for place, old in enumerate(olds)
            for new in news[max(0, place - reach) : place + reach + 1]
            if (similarity := _similarity(before[old], after[new], nested)) >= least
        ]
        for _, old, new in sorted(scored):
            if old in before and new in after:
                del before[old], after[new]
                yield old, new


def _similarity(one: _Text, other: _Text, nested: bool) -> float:
    fewer, more = sorted((one.tables, other.tables), key=len)
    if nested and not (fewer and fewer <= more):
        return 0
    return len(one.words & other.words) / len(one.words | other.words)
