"""Which predicates are sargable, and so could be start or stop keys of an index; and their filter factors."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from math import log, prod
from typing import NamedTuple

from explainer.advisor.origins import origins
from explainer.ir import Operator
from explainer.ir.actions import IndexKey
from explainer.properties import Analysis
from explainer.properties.accesses import Access
from explainer.properties.sources import columns_in
from explainer.sql.expressions import Call, Column, Comparison, Expression, Literal, Not, Or, columns_of, conjuncts
from explainer.sql.keywords import identifier
from explainer.sql.lexer import tokens

RANGES = ("<", "<=", ">", ">=")
_LEADING_WILDCARD = re.compile(r"\w*'[%_]")
_ROW_ID = "$RID$"  # A plan prints it as a column, but no index can be made on it.
_ARITHMETIC = ("+", "-", "*", "/", "||")
# Deterministic functions that a plan prints just as SQL spells them.
_FUNCTIONS = frozenset(
    """ABS BIGINT CHAR COALESCE DATE DAY DECIMAL INTEGER LCASE LEFT LENGTH LOWER LTRIM MOD MONTH RIGHT RTRIM SUBSTR
    SUBSTRING TRIM UCASE UPPER VARCHAR YEAR""".split()  # noqa: SIM905
)
_CASTS = frozenset(
    "BIGINT CAST CHAR DECFLOAT DECIMAL DOUBLE GRAPHIC INTEGER TIMESTAMP VARCHAR VARGRAPHIC".split()  # noqa: SIM905
)


class BoundKind(Enum):
    """How a sargable predicate bounds an index scan."""

    EQUAL = auto()
    LIST = auto()  # An IN list. The index's later columns then give no order.
    LOWER = auto()  # A start key only.
    UPPER = auto()  # A stop key only.
    RANGE = auto()  # Both, as for BETWEEN or LIKE.


class Bound(NamedTuple):
    key: IndexKey
    kind: BoundKind

    @property
    def is_range(self) -> bool:
        return self.kind not in (BoundKind.EQUAL, BoundKind.LIST)


class TableScope(NamedTuple):
    """Reads the predicates of operator `at` from the point of view of one table reference."""

    analysis: Analysis
    source: int
    at: int

    @classmethod
    def of(cls, analysis: Analysis, access: Access) -> "TableScope":
        return cls(analysis, analysis.columns.sources.read_by[access.operator.id], access.operator.id)

    def own_columns(self, expression: Expression) -> list[str]:
        found = (origins(self.analysis, column, self.at) for column in columns_of(expression))
        return [names[self.source] for names in found if self.source in names]

    def tested_side(self, condition: Expression) -> tuple[Expression, BoundKind] | None:
        """The table's side of a comparison with values from elsewhere."""
        match condition:
            case Or(terms):
                # An OR of equalities on one column is an IN list. Nested ORs are not followed.
                sides = {None if isinstance(term, Or) else self.tested_side(term) for term in terms}
                side = sides.pop() if len(sides) == 1 else None
                return (side[0], BoundKind.LIST) if side and side[1] in (BoundKind.EQUAL, BoundKind.LIST) else None
            case (Column() as flag) | Not(Column() as flag):
                return (flag, BoundKind.EQUAL) if self.own_columns(flag) else None
            case Not(Comparison("IS NULL", left)):
                return (left, BoundKind.RANGE) if self.own_columns(left) else None
            case Comparison(operator, left, right) if operator != "<>":
                own = [part for part in (left, *right) if self.own_columns(part)]
                if len(own) == 1 and (own[0] is left or operator in ("=", *RANGES)):
                    return own[0], _bound_kind(operator, own[0] is left, len(right))
        return None

    def bound(self, condition: Expression) -> Bound | None:
        side = self.tested_side(condition)
        if not side or starts_with_wildcard(condition) or len(columns := set(self.own_columns(side[0]))) != 1:
            return None
        if _ROW_ID in columns:
            return None
        if isinstance(side[0], Column):
            return Bound(IndexKey(columns.pop()), side[1])
        spelling = None if is_added_cast(self.analysis, side[0]) else self._spelling(side[0])
        return Bound(IndexKey(columns.pop(), expression=spelling), side[1]) if spelling else None

    def branches(self, condition: Expression) -> tuple[tuple[Bound, ...], ...]:
        """The bounds of each branch of an OR, if every branch has some."""
        terms = condition.terms if isinstance(condition, Or) else ()
        found = tuple(tuple(filter(None, map(self.bound, conjuncts(term)))) for term in terms)
        return found if all(found) else ()

    def _spelling(self, expression: Expression) -> str | None:
        """The expression as SQL for CREATE INDEX, or None if it is not simple enough to be written safely."""
        if isinstance(expression, Column):
            return next(map(identifier, self.own_columns(expression)), None)
        if isinstance(expression, Literal):
            return expression.text if re.fullmatch(r"[-+]?[\d.]+|'[\w ]*'", expression.text) else None
        if not isinstance(expression, Call):
            return None
        parts = [key for part in expression.arguments if (key := self._spelling(part))]
        if len(parts) < len(expression.arguments):
            return None
        if expression.name in _ARITHMETIC and len(parts) > 1:
            return "(" + f" {expression.name} ".join(parts) + ")"
        name = expression.name.removeprefix("SYSIBM.")
        return f"{name}({', '.join(parts)})" if name in _FUNCTIONS and (name != "TRIM" or len(parts) == 1) else None


def _bound_kind(operator: str, is_left: bool, values: int) -> BoundKind:
    if operator in RANGES:
        return BoundKind.UPPER if operator.startswith("<") == is_left else BoundKind.LOWER
    if operator in ("BETWEEN", "LIKE"):
        return BoundKind.RANGE
    return BoundKind.LIST if values > 1 else BoundKind.EQUAL


def starts_with_wildcard(condition: Expression) -> bool:
    start = condition.right[0] if isinstance(condition, Comparison) and condition.operator == "LIKE" else None
    while isinstance(start, Call) and start.name in ("||", "CONCAT") and start.arguments:
        start = start.arguments[0]
    return isinstance(start, Literal) and bool(_LEADING_WILDCARD.match(start.text))


def is_added_cast(analysis: Analysis, expression: Expression) -> bool:
    """Whether this is a cast that the optimizer added, and the statement as written does not have."""
    name = expression.name.removeprefix("SYSIBM.") if isinstance(expression, Call) else ""
    statement = analysis.plan.statement
    if name not in _CASTS or not statement or statement == analysis.plan.rewritten_statement:
        return False
    return {name, name[:3], "CAST"}.isdisjoint(token[0].upper() for token in tokens(statement))


@dataclass(eq=False)
class Condition:
    """One conjunct of a predicate. Tables are identified by source, which tells two references to one table apart."""

    text: str
    filter_factor: float
    sources: frozenset[int]  # The tables that it names.
    bounds: dict[int, Bound]  # Those for which it is sargable.
    subquery_columns: frozenset[Column] = frozenset()  # Those of its columns that belong to no table.
    # Of an OR whose every branch is sargable, for each table that could apply it.
    branches: "dict[int, list[list[Condition]]]" = field(default_factory=dict)
    is_key_now: bool = False  # A start or stop key in the plan.
    is_join: bool = False
    indexed_in: set[int] = field(default_factory=set)  # The tables that have an index for this join predicate.


def conditions_of(analysis: Analysis, operator: Operator) -> Iterator[Condition]:
    access = analysis.accesses.get(operator.id)
    scope = TableScope.of(analysis, access) if access else None
    for predicate in {item.text: item for item in operator.predicates}.values():
        parts = list(conjuncts(predicate.expression))
        factor = min(1.0, predicate.filter_factor or 1) ** (1 / len(parts))
        for number, part in enumerate(parts):
            named = {column: _sources_of(analysis, column, operator) for column in columns_of(part)}
            sources = frozenset[int]().union(*named.values(), [scope.source] if scope else ())
            bounds = {
                source: bound for source in sources if (bound := TableScope(analysis, source, operator.id).bound(part))
            }
            unowned = frozenset(column for column, owners in named.items() if not owners)
            condition = Condition(f"{number} {predicate.text}", factor, sources, bounds, unowned)
            condition.is_key_now = access is not None and any(key.text == predicate.text for key in access.keys)
            # In a join's OR, a branch of several predicates may owe its filter factor to another table.
            for source in [scope.source] if scope else sorted(sources) if _has_plain_branches(part) else ():
                if source not in bounds and (branches := TableScope(analysis, source, operator.id).branches(part)):
                    condition.branches[source] = [
                        [
                            Condition("", (factor / len(branches)) ** (1 / len(branch)), sources, {source: bound})
                            for bound in branch
                        ]
                        for branch in branches
                    ]
            yield condition


def _has_plain_branches(condition: Expression) -> bool:
    return isinstance(condition, Or) and all(isinstance(term, Comparison) for term in condition.terms)


def _sources_of(analysis: Analysis, column: Column, operator: Operator) -> set[int]:
    inside = {item.source for item in columns_in(analysis.columns.term(column, operator.id)) if item.source is not None}
    return inside | origins(analysis, column, operator.id).keys()


def with_ranges_joined(conditions: list[Condition], source: int) -> list[Condition]:
    """The two ends of a range are not independent: each leaves out rows that the other keeps."""
    ends = {(item.bounds[source], item.sources): item for item in conditions if source in item.bounds}
    for (bound, sources), lower in ends.items():
        upper = ends.get((bound._replace(kind=BoundKind.UPPER), sources))
        if bound.kind is BoundKind.LOWER and upper:
            overlap = lower.filter_factor + upper.filter_factor - 1
            factor = overlap if overlap > 0 else lower.filter_factor * upper.filter_factor
            both = replace(lower, filter_factor=factor, bounds={source: bound._replace(kind=BoundKind.RANGE)})
            conditions = [both if item is lower else item for item in conditions if item is not upper]
    return conditions


def calibrate(conditions: Sequence[Condition], source: int, kept: float) -> None:
    """Makes the filter factors multiply to the fraction `kept`, which was measured or is the optimizer's own result.

    A range takes the whole correction, since its factor is the least certain. Otherwise the sargable predicates
    share it.
    """
    sargable = [item for item in conditions if source in item.bounds or item.branches]
    ranges = [item for item in sargable if not item.branches and item.bounds[source].kind is BoundKind.RANGE]
    uncertain = ranges or sargable
    combined, uncertain_factor = (prod(item.filter_factor for item in group) for group in (conditions, uncertain))
    if not combined or not (target := min(1.0, kept * uncertain_factor / combined)):
        return
    for item in uncertain:
        weight = log(item.filter_factor) / log(uncertain_factor) if uncertain_factor < 1 else 1 / len(uncertain)
        item.filter_factor = target**weight


def filter_factor(conditions: Iterable[Condition], relation_rows: float, sources: frozenset[int]) -> float:
    """The combined filter factor of several predicates on one relation, for one outer row.

    Of two join predicates on one column, the second follows from the first. The columns of a composite join key are not
    independent, so together they keep at least one row.
    """
    factor, seen = 1.0, set[Bound]()
    by_partner: dict[frozenset[int], list[float]] = {}
    for item in conditions:
        bound = next((bound for source, bound in item.bounds.items() if source in sources), None)
        if not item.is_join:
            factor *= item.filter_factor
        elif bound not in seen:
            by_partner.setdefault(item.sources, []).append(item.filter_factor)
            seen.update([bound] if bound and len(sources) == 1 else ())
    one_row = 1 / max(relation_rows, 1)
    return factor * prod(max(prod(factors), min(one_row, *factors)) for factors in by_partner.values())
