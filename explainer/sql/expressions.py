"""One tree for the predicates, keys and select items of every database."""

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
