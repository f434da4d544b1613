"""Which columns bound the range that a scan reads of an index or a clustering key."""

from itertools import takewhile
from typing import TYPE_CHECKING

from explainer.ir import Kind, Operator, Predicate, Role, Shows
from explainer.properties.accesses import Access
from explainer.sql.expressions import Column
from explainer.sql.parser import conjunct_texts, parse_expression
from explainer.sql.terms import columns_of, equality

if TYPE_CHECKING:
    from explainer.properties import Analysis

RANGE_ENDS = (Role.RANGE_START, Role.RANGE_END)
_OPEN_ENDS = ("<min>", "<max>")


def range_ends(operator: Operator) -> list[dict[str, str | None]]:
    """For the start and for the end: each key column in order, with its value, or None where it is open."""
    ends = {item.role: item for item in operator.predicates}
    return [_values(ends.get(role)) for role in RANGE_ENDS]


def _values(end: Predicate | None) -> dict[str, str | None]:
    values = {}
    for text in conjunct_texts(end.text) if end else ():
        pair = equality(parse_expression(text))
        value = text.partition("=")[2].strip()
        if pair and isinstance(pair[0], Column):
            values[pair[0].name.removesuffix("@")] = (
                value if pair[0] != pair[1] and value.strip("'") not in _OPEN_ENDS else None
            )
    return values


def keyed_columns(analysis: "Analysis", access: Access) -> tuple[str, ...] | None:
    """Those with a start or a stop key, in alphabetical order. None where the text does not show them."""
    operator, item = access.operator, access.object
    if operator.scan and operator.scan.keyed_columns is not None:
        return tuple(sorted(key.column.name for key in operator.scan.keyed_columns if key.column))
    if operator.kind is not Kind.SCAN or not operator.described or Shows.PREDICATES not in analysis.plan.shows:
        return None
    if not item.is_index and analysis.semantics[operator.id].reads_whole_table:
        return None
    start, end = range_ends(operator)
    leading = (name for name in start | end if name != analysis.dialect.salt_column)
    names = set(takewhile(lambda name: start.get(name) or end.get(name), leading))
    for key in access.keys:
        if key.role not in RANGE_ENDS:
            names.update(column.name for column in columns_of(key.expression) if _is_own(analysis, access, column))
    if not names and operator.scan and operator.scan.whole is False:  # The keys' values stand without names.
        first = [key.column.name for key in operator.scan.key_columns[:1] if key.column]
        return tuple(first) if first and first != [analysis.dialect.salt_column] else None
    return tuple(sorted(names)) if names or start or end or access.is_whole else None


def _is_own(analysis: "Analysis", access: Access, column: Column) -> bool:
    if analysis.dialect.numbered_alias:
        return column.qualifier[-1:] == (access.object.alias,)
    return column.qualifier[-1:] in ((), (access.object.alias,), (access.object.name,))
