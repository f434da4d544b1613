"""Which statements are edits of which."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping
from typing import NamedTuple

from explainer import sql
from explainer.ir import Plan
from explainer.sql.statement import StatementKind, read_statement

_MOST_GUESSES = 250_000
_LOOKALIKE = 0.65


class _Text(NamedTuple):
    verb: tuple[str, str]  # With the database.
    tables: frozenset[str]
    words: frozenset[str]


def edits(gone: Mapping[int, Plan], added: Mapping[int, Plan]) -> list[tuple[int, int]]:
    """Over the same tables with half their words in common, or with a table more or less and most of them."""
    before, after = (_texts(plans if gone and added else {}) for plans in (gone, added))
    return [
        *_closest(before, after, lambda text: text.tables and (text.verb, text.tables), 0.5, True),
        *_closest(before, after, lambda text: text.verb, 0.6, True),
    ]


def lookalikes(gone: Mapping[int, Plan], added: Mapping[int, Plan]) -> list[tuple[int, int]]:
    """Over other tables too, which may have been renamed. A hint for readers, never a pairing."""
    return list(_closest(_texts(gone), _texts(added), lambda text: text.verb, _LOOKALIKE, False))


def are_unrelated(old: Plan, new: Plan) -> bool:
    """Whether they are known to share no table, and little of their statements."""
    if old.dialect != new.dialect:
        return True
    texts = _texts({0: old, 1: new})
    read = [{item.name for operator in plan.operators.values() for item in operator.objects} for plan in (old, new)]
    if len(texts) < 2 or read[0] & read[1] or texts[0].tables & texts[1].tables:
        return False
    return _likeness(texts[0], texts[1], False) < _LOOKALIKE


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
    before: dict[int, _Text], after: dict[int, _Text], kin: Callable[[_Text], Hashable], least: float, nested: bool
) -> Iterator[tuple[int, int]]:
    """The likest first. Takes each pair out of the two mappings. If `nested`, one has all the other's tables."""
    groups: defaultdict[Hashable, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
    for side, texts in enumerate((before, after)):
        for index, text in texts.items():
            if key := kin(text):
                groups[key][side].append(index)
    for olds, news in groups.values():
        # Among very many, only those at about the same place in their files.
        reach = _MOST_GUESSES // max(len(olds), 1) // 2
        likeness = [
            (-share, old, new)
            for place, old in enumerate(olds)
            for new in news[max(0, place - reach) : place + reach + 1]
            if (share := _likeness(before[old], after[new], nested)) >= least
        ]
        for _, old, new in sorted(likeness):
            if old in before and new in after:
                del before[old], after[new]
                yield old, new


def _likeness(one: _Text, other: _Text, nested: bool) -> float:
    fewer, more = sorted((one.tables, other.tables), key=len)
    if nested and not (fewer and fewer <= more):
        return 0
    return len(one.words & other.words) / len(one.words | other.words)
