"""One tree for the predicates, keys and select items of every database, and what it says about a row."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Column:
    """A column as the text names it, without quotes. Which table it belongs to is for `properties/` to say."""

    name: str
    qualifier: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Literal:
    """A number or a string, as printed."""

    text: str


@dataclass(frozen=True, slots=True)
class Parameter:
    """A value that is fixed for one run: a marker, a host variable or a special register."""

    text: str


@dataclass(frozen=True, slots=True)
class Call:
    """A function, a cast, or arithmetic under its symbol. The name is in capitals."""

    name: str
    arguments: "tuple[Expression, ...]"


@dataclass(frozen=True, slots=True)
class Comparison:
    """The operator is one of = <> < <= > >= LIKE, IN, BETWEEN and IS NULL; `right` has its other operands."""

    operator: str
    left: "Expression"
    right: "tuple[Expression, ...]" = ()


@dataclass(frozen=True, slots=True)
class And:
    """All of its terms hold."""

    terms: "tuple[Expression, ...]"


@dataclass(frozen=True, slots=True)
class Or:
    """At least one of its terms holds."""

    terms: "tuple[Expression, ...]"


@dataclass(frozen=True, slots=True)
class Not:
    """Its term does not hold."""

    term: "Expression"


@dataclass(frozen=True, slots=True)
class UnionColumn:
    """A column of a union, under the name that it has in each leg."""

    legs: "tuple[Expression, ...]"


@dataclass(frozen=True, slots=True)
class Opaque:
    """Whatever else: a subquery, a window function, text that does not parse. Never taken for a constant."""

    text: str
    columns: tuple[Column, ...] = ()


Expression = Column | Literal | Parameter | Call | Comparison | And | Or | Not | UnionColumn | Opaque


AGGREGATES = frozenset(
    """ANY_TRUE ANYTRUE ARRAY_AGG AVG CORR CORRELATION COUNT COUNT_BIG COUNT_NONULL COVAR COVAR_POP COVAR_SAMP
    COVARIANCE COVARIANCE_SAMP GROUP_CONCAT GROUPING GROUPING_ID LISTAGG MAX MEDIAN MIN ONE_ROW ONE_TRUE ONEROW ONETRUE
    PERCENTILE_CONT PERCENTILE_DISC PIVOT PIVOT_GROUP STDDEV STDDEV_POP STDDEV_SAMP STRING_AGG SUM VAR VAR_POP VAR_SAMP
    VARIANCE VARIANCE_SAMP XMLAGG""".split()  # noqa: SIM905
)
_SEQUENCE_FUNCTIONS = frozenset(
    """CUME_DIST DENSE_RANK DENSERANK DIFF1 DIFF2 FIRST_VALUE LAG LAST_VALUE LASTNOTNULL LEAD NOT_THIS NTH_VALUE NTILE
    OFFSET PERCENT_RANK RANK RATIO_TO_REPORT ROW_NUMBER ROWNUM ROWNUMBER THIS""".split()  # noqa: SIM905
)
_VOLATILE_FUNCTIONS = frozenset(
    """CURRENT_RUNNING GENERATE_UNIQUE NEWID NEXTVAL RAND RID RID_BIT SEQNUM SYS_GUID
    UNIQUE_ID UUID""".split()  # noqa: SIM905
)
_VARYING = AGGREGATES | _SEQUENCE_FUNCTIONS | _VOLATILE_FUNCTIONS
_VARYING_FAMILIES = ("RUNNING", "MOVING", "OLAP", "REGR_")


def operands(expression: Expression) -> tuple[Expression, ...]:
    match expression:
        case Call(_, parts) | And(parts) | Or(parts) | UnionColumn(parts):
            return parts
        case Comparison(_, left, right):
            return (left, *right)
        case Not(term):
            return (term,)
    return ()


def map_operands(expression: Expression, change: Callable[[Expression], Expression]) -> Expression:
    """The same operation over changed operands."""
    parts = tuple(map(change, operands(expression)))
    match expression:
        case Call(name):
            return Call(name, parts)
        case Comparison(operator):
            return Comparison(operator, parts[0], parts[1:])
        case And() | Or() | UnionColumn():
            return type(expression)(parts)
        case Not():
            return Not(parts[0])
    return expression


def subexpressions(expression: Expression) -> Iterator[Expression]:
    """The expression and all its parts, from left to right."""
    pending = [expression]
    while pending:
        yield (part := pending.pop())
        pending += reversed(operands(part))


def conjuncts(expression: Expression) -> Iterator[Expression]:
    pending = [expression]
    while pending:
        part = pending.pop()
        if isinstance(part, And):
            pending += reversed(part.terms)
        else:
            yield part


def columns_of(expression: Expression) -> Iterator[Column]:
    for part in subexpressions(expression):
        if isinstance(part, Column):
            yield part
        elif isinstance(part, Opaque):
            yield from part.columns


def varies_by_itself(call: Call) -> bool:
    """Whether it can differ from row to row though its arguments do not."""
    name = call.name.rpartition(".")[2]
    # The text does not say whether a user's function is deterministic, but its name may.
    return name in _VARYING or name.startswith(_VARYING_FAMILIES) or "RANDOM" in name


def is_constant(expression: Expression) -> bool:
    """Whether it has one value throughout a run."""
    return not any(map(_varies, subexpressions(expression)))


def _varies(part: Expression) -> bool:
    if isinstance(part, UnionColumn):
        return not all(same_value(part.legs[0], leg) for leg in part.legs[1:])
    return isinstance(part, Column | Opaque) or (isinstance(part, Call) and varies_by_itself(part))


def same_value(one: Expression, other: Expression) -> bool:
    """Two unnamed markers look alike, but each has a value of its own."""
    return one == other and not any(
        isinstance(part, Parameter) and part.text.endswith("?") for part in subexpressions(one)
    )


def equality(expression: Expression) -> tuple[Expression, Expression] | None:
    """The two sides of a condition that holds only where they have the same value."""
    match expression:
        case Comparison("=" | "IN", left, (right,)) | Call("IS NOT DISTINCT FROM", (left, right)):
            return left, right
        case Comparison("IS NULL", left):
            return left, Literal("NULL")
        case Comparison("BETWEEN", left, (low, high)) if same_value(low, high):
            return left, low
    return None
