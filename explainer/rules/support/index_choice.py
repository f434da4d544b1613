"""Which index would serve a scan or a fetch: its equality columns, the most selective first, then one range."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from explainer.ir import DataObject, Kind, ObjectKind, Operator, Predicate, Shows
from explainer.ir.actions import CreateIndex, Fix, IndexKey
from explainer.properties import Analysis
from explainer.properties.accesses import Access
from explainer.properties.sources import ColumnTerm
from explainer.rules.rule import Claim
from explainer.rules.support.reads import producer
from explainer.sql.expressions import Call, Column, Comparison, Expression, Literal, Or, columns_of, conjuncts
from explainer.sql.keywords import column_list

_RANGES = ("<", "<=", ">", ">=")
_LEADING_WILDCARD = re.compile(r"\w*'[%_]")
_MOST_SHARE_READ = 0.1  # An index that leaves more of the table to be read is no help.


class IndexChoice(NamedTuple):
    equal: tuple[str, ...]  # The most selective first.
    ranged: tuple[str, ...]  # At most one: the columns after it would bound nothing.
    share: float  # Of the rows that are read now, those that its predicates keep.

    @property
    def columns(self) -> tuple[str, ...]:
        return (*self.equal, *self.ranged)


class Advice(NamedTuple):
    remedy: str
    fixes: tuple[Fix, ...] = ()

    def claim(self, operator: Operator, message: str, cost_share: float | None) -> Claim:
        return Claim(operator, message, remedy=self.remedy, fixes=self.fixes, cost_share=cost_share)


def is_indexable(access: Access) -> bool:
    return access.table.kind is ObjectKind.TABLE if access.table else access.object.kind is ObjectKind.INDEX


def is_catalog(access: Access) -> bool:
    """Db2 lets nobody create an index on its own tables."""
    return (access.table or access.object).is_catalog


def only_index(analysis: Analysis, fetch: Operator) -> Access | None:
    """The scan that gives a fetch its row ids, unless several do."""
    if fetch.kind is not Kind.FETCH or not fetch.input_ids:
        return None
    below = analysis.inputs(fetch)[0]
    if analysis.semantics[below.id].reads_row_ids and len(below.input_ids) == 1:
        below = analysis.inputs(below)[0]
    access = analysis.accesses.get(producer(analysis, below).id)
    return access if access and access.object.is_index else None


def own_columns(analysis: Analysis, access: Access, expression: Expression) -> list[str]:
    """The columns in an expression that are of the table being read."""
    id = access.operator.id
    source = analysis.columns.sources.read_by[id]
    terms = (analysis.columns.term(column, id) for column in columns_of(expression))
    return [term.name for term in terms if isinstance(term, ColumnTerm) and term.source == source]


def _bounded_side(analysis: Analysis, access: Access, condition: Expression) -> tuple[Expression, bool] | None:
    """The table's side of a comparison with values from elsewhere, and whether it is an equality."""
    if isinstance(condition, Or):
        # No deeper: an OR of equalities on one column is an IN list.
        sides = {None if isinstance(term, Or) else _bounded_side(analysis, access, term) for term in condition.terms}
        return side if len(sides) == 1 and (side := sides.pop()) and side[1] else None
    if not isinstance(condition, Comparison) or condition.operator == "<>":
        return None
    own = [part for part in (condition.left, *condition.right) if own_columns(analysis, access, part)]
    if len(own) != 1 or (own[0] is not condition.left and condition.operator not in ("=", *_RANGES)):
        return None
    return own[0], condition.operator in ("=", "IN", "IS NULL")


def _starts_with_wildcard(condition: Expression) -> bool:
    match condition:
        case Comparison("LIKE", _, (Literal(pattern), *_)):
            return bool(_LEADING_WILDCARD.match(pattern))
    return False


def wrapped_predicates(analysis: Analysis, access: Access) -> Iterator[tuple[Predicate, Call | None]]:
    """The filters that could be keys but for an expression around the column, or for a leading wildcard."""
    for predicate in access.filters:
        if side := _bounded_side(analysis, access, predicate.expression):
            if _starts_with_wildcard(predicate.expression):
                yield predicate, None
            elif isinstance(side[0], Call) and len(set(own_columns(analysis, access, side[0]))) == 1:
                yield predicate, side[0]


def choose_index(analysis: Analysis, access: Access, later: Iterable[Predicate] = ()) -> IndexChoice:
    """For an access's own predicates, and for those that a join applies `later`."""
    own = {item.text: item for item in (*access.keys, *access.filters)}
    equal: dict[str, float] = {}
    ranged: dict[str, float] = {}
    share = 1 if access.share_kept is None else access.share_kept
    for text, predicate in ({item.text: item for item in later} | own).items():
        factor, is_usable = predicate.filter_factor or 1, False
        for condition in conjuncts(predicate.expression):
            side = _bounded_side(analysis, access, condition)
            if side and isinstance(side[0], Column) and not _starts_with_wildcard(condition):
                factors, name = equal if side[1] else ranged, own_columns(analysis, access, side[0])[0]
                factors[name], is_usable = factors.get(name, 1) * factor, True
        if is_usable and text not in own:
            share *= factor
        elif not is_usable and text in own:
            share /= factor
    ranges = sorted((name for name in ranged if name not in equal), key=ranged.__getitem__)
    return IndexChoice(tuple(sorted(equal, key=equal.__getitem__)), tuple(ranges[:1]), min(share, 1))


def _ored_indexes(analysis: Analysis, access: Access, predicates: Iterable[Predicate]) -> list[IndexChoice]:
    """An index for each branch of the most selective OR, if every branch bounds a bare column."""
    for predicate in sorted(predicates, key=lambda item: item.filter_factor or 1):
        factor = predicate.filter_factor or 1
        if factor > _MOST_SHARE_READ or not isinstance(predicate.expression, Or):
            continue
        branches = [_branch_columns(analysis, access, term) for term in predicate.expression.terms]
        if all(branches):
            return [IndexChoice(columns, (), factor) for columns in dict.fromkeys(branches)]
    return []


def _branch_columns(analysis: Analysis, access: Access, branch: Expression) -> tuple[str, ...]:
    equal: list[str] = []
    ranged: list[str] = []
    for condition in conjuncts(branch):
        side = _bounded_side(analysis, access, condition)
        if side and isinstance(side[0], Column) and not _starts_with_wildcard(condition):
            (equal if side[1] else ranged).append(own_columns(analysis, access, side[0])[0])
    return tuple(dict.fromkeys((*equal, *ranged[:1])))


def _create(table: DataObject, choice: IndexChoice) -> CreateIndex:
    return CreateIndex(table.bare, tuple(tuple(map(IndexKey, part)) for part in (choice.equal, choice.ranged) if part))


def _oring_advice(analysis: Analysis, table: DataObject, choices: list[IndexChoice]) -> Advice:
    fixes = tuple(_create(table, choice) for choice in choices)
    return Advice("give each branch of the OR an index, so that Db2 can combine them (index ORing)", fixes)


def index_advice(
    analysis: Analysis, access: Access, remedy: str, later: Iterable[Predicate] = (), *, extends: Access | None = None
) -> Advice | None:
    """The index to create, or statistics if it is there already. None where no index would help."""
    if not is_indexable(access) or is_catalog(access):
        return None
    if not access.operator.described or Shows.PREDICATES not in analysis.plan.shows:
        return Advice(f"{remedy} (Plan Details name the columns)")
    later = tuple(later)
    choice = choose_index(analysis, access, later)
    if not choice.columns or choice.share > _MOST_SHARE_READ:
        ored = [] if extends else _ored_indexes(analysis, access, (*access.filters, *later))
        return _oring_advice(analysis, access.table, ored) if ored and access.table else None
    if extends:
        entry = analysis.catalog.entry(extends.object)
        keys = entry.index_facts.columns if entry and entry.index_facts else ()
        present = [key.column.name for key in keys if key.column] or choose_index(analysis, extends).columns
        choice = choice._replace(equal=tuple(dict.fromkeys((*present, *choice.columns))), ranged=())
    if not access.table:
        return Advice(f"{remedy}, with an index on {column_list(choice.columns)}")
    return Advice(remedy, (_create(access.table, choice),))
