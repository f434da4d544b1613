"""Pair the plans of two files."""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterator, Sequence
from itertools import pairwise

from explainer import sql
from explainer.ir import Plan

_MOST_GUESSES = 10_000


def statement_key(plan: Plan) -> str | None:
    """The same for statements that differ only in layout and literals."""
    return sql.fingerprint(sql.template(plan.statement)) if plan.statement else None


def subject(plan: Plan) -> Hashable:
    """What a plan is about: its statement or, where that is not shown, its objects."""
    objects = (str(item) for operator in plan.operators.values() for item in operator.objects)
    return statement_key(plan) or frozenset(objects)


def pair_plans(
    old: Sequence[Plan], new: Sequence[Plan], same_file: bool = True
) -> list[tuple[Plan | None, Plan | None]]:
    """Every new plan with its old one or None, in order, and then the plans that are gone.

    Unless the two are versions of the same file, differing statements are never paired.
    """
    if same_file and len(old) == len(new) == 1:
        return [(old[0], new[0])]
    partners: dict[int, int] = {}
    taken: set[int] = set()

    def pair_by(old_key: Callable[[Plan], Hashable], new_key: Callable[[Plan], Hashable]) -> None:
        waiting: defaultdict[Hashable, deque[int]] = defaultdict(deque)
        for index, plan in enumerate(old):
            if index not in taken and (key := old_key(plan)):
                waiting[plan.dialect, key].append(index)
        if not waiting:
            return
        for index, plan in enumerate(new):
            if index not in partners and (candidates := waiting.get((plan.dialect, new_key(plan)))):
                partners[index] = candidates.popleft()
                taken.add(partners[index])

    def exact(plan: Plan) -> Hashable:
        return plan.statement and (plan.form, sql.fingerprint(plan.statement))

    def but_for_literals(plan: Plan) -> Hashable:
        return plan.statement and (plan.form, statement_key(plan))

    def unknown(plan: Plan) -> bool:
        return plan.statement is None

    pair_by(exact, exact)
    pair_by(but_for_literals, but_for_literals)
    pair_by(lambda plan: unknown(plan) and subject(plan), subject)
    pair_by(unknown, unknown)
    pair_by(unknown, lambda plan: True)
    pair_by(lambda plan: True, unknown)
    pairs = [(old[partners[index]] if index in partners else None, plan) for index, plan in enumerate(new)]
    return [*pairs, *((plan, None) for index, plan in enumerate(old) if index not in taken)]


def lookalikes(gone: Sequence[Plan], added: Sequence[Plan]) -> Iterator[tuple[Plan, Plan]]:
    """Added plans whose statements may be edits of ones that are gone. A hint for readers, never a pairing."""
    if len(gone) * len(added) > _MOST_GUESSES:
        return

    def words(plan: Plan) -> set[tuple[str, str]]:
        return set(pairwise(token[0].casefold() for token in sql.tokens(plan.statement or "")))

    before, after = list(map(words, gone)), list(map(words, added))
    likeness = [
        (len(one & other) / len(one | other), old, new)
        for old, one in enumerate(before)
        for new, other in enumerate(after)
        if one & other and gone[old].form is added[new].form
    ]
    used_old, used_new = set(), set()
    for share, old, new in sorted(likeness, key=lambda item: -item[0]):
        if share >= 0.5 and old not in used_old and new not in used_new:
            used_old.add(old)
            used_new.add(new)
            yield gone[old], added[new]
