"""Which key of an index a condition could bound."""

import re
from enum import Enum, auto
from typing import NamedTuple

from explainer.ir.actions import IndexKey
from explainer.properties import Analysis
from explainer.properties.accesses import Access
from explainer.properties.sources import ColumnTerm
from explainer.sql.expressions import Call, Column, Comparison, Expression, Literal, Not, Or, columns_of, conjuncts
from explainer.sql.keywords import identifier
from explainer.sql.lexer import tokens

RANGES = ("<", "<=", ">", ">=")
_LEADING_WILDCARD = re.compile(r"\w*'[%_]")
_ARITHMETIC = ("+", "-", "*", "/", "||")
# Those that a plan prints as SQL spells them, and that always give the same result.
_FUNCTIONS = frozenset(
    """ABS BIGINT CHAR COALESCE DATE DAY DECIMAL INTEGER LCASE LEFT LENGTH LOWER LTRIM MOD MONTH RIGHT RTRIM SUBSTR
    SUBSTRING TRIM UCASE UPPER VARCHAR YEAR""".split()  # noqa: SIM905
)
_CASTS = frozenset(
    "BIGINT CAST CHAR DECFLOAT DECIMAL DOUBLE GRAPHIC INTEGER TIMESTAMP VARCHAR VARGRAPHIC".split()  # noqa: SIM905
)


class Test(Enum):
    EQUAL = auto()
    LIST = auto()  # Several values, which gives up the order of the keys after it.
    LOWER = auto()
    UPPER = auto()
    RANGE = auto()


class Bound(NamedTuple):
    key: IndexKey
    test: Test

    @property
    def is_range(self) -> bool:
        return self.test not in (Test.EQUAL, Test.LIST)


class Reader(NamedTuple):
    """One use of a table, as the predicates that an operator prints see it."""

    analysis: Analysis
    source: int
    at: int

    @classmethod
    def of(cls, analysis: Analysis, access: Access) -> "Reader":
        return cls(analysis, analysis.columns.sources.read_by[access.operator.id], access.operator.id)

    def own_columns(self, expression: Expression) -> list[str]:
        terms = (self.analysis.columns.term(column, self.at) for column in columns_of(expression))
        return [term.name for term in terms if isinstance(term, ColumnTerm) and term.source == self.source]

    def tested_side(self, condition: Expression) -> tuple[Expression, Test] | None:
        """The table's side of a comparison with values from elsewhere."""
        match condition:
            case Or(terms):
                # No deeper: an OR of equalities on one column is an IN list.
                sides = {None if isinstance(term, Or) else self.tested_side(term) for term in terms}
                side = sides.pop() if len(sides) == 1 else None
                return (side[0], Test.LIST) if side and side[1] in (Test.EQUAL, Test.LIST) else None
            case (Column() as flag) | Not(Column() as flag):
                return (flag, Test.EQUAL) if self.own_columns(flag) else None
            case Not(Comparison("IS NULL", left)):
                return (left, Test.RANGE) if self.own_columns(left) else None
            case Comparison(operator, left, right) if operator != "<>":
                own = [part for part in (left, *right) if self.own_columns(part)]
                if len(own) == 1 and (own[0] is left or operator in ("=", *RANGES)):
                    return own[0], _test(operator, own[0] is left, len(right))
        return None

    def bound(self, condition: Expression) -> Bound | None:
        side = self.tested_side(condition)
        if not side or starts_with_wildcard(condition) or len(columns := set(self.own_columns(side[0]))) != 1:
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
        """As SQL, if it is of the plain kind that can be written back."""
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


def _test(operator: str, is_left: bool, values: int) -> Test:
    if operator in RANGES:
        return Test.UPPER if operator.startswith("<") == is_left else Test.LOWER
    if operator in ("BETWEEN", "LIKE"):
        return Test.RANGE
    return Test.LIST if values > 1 else Test.EQUAL


def starts_with_wildcard(condition: Expression) -> bool:
    start = condition.right[0] if isinstance(condition, Comparison) and condition.operator == "LIKE" else None
    while isinstance(start, Call) and start.name in ("||", "CONCAT") and start.arguments:
        start = start.arguments[0]
    return isinstance(start, Literal) and bool(_LEADING_WILDCARD.match(start.text))


def is_added_cast(analysis: Analysis, expression: Expression) -> bool:
    """Whether the database put it there, and not the statement's author."""
    name = expression.name.removeprefix("SYSIBM.") if isinstance(expression, Call) else ""
    statement = analysis.plan.statement
    if name not in _CASTS or not statement or statement == analysis.plan.rewritten_statement:
        return False
    return {name, name[:3], "CAST"}.isdisjoint(token[0].upper() for token in tokens(statement))
