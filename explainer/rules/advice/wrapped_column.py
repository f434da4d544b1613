import re

from explainer.dialects import DB2
from explainer.ir import Predicate, Shows
from explainer.ir.actions import CreateIndex, Fix, IndexKey
from explainer.properties import Analysis
from explainer.properties.accesses import Access
from explainer.rules.rule import Claim, Claims, Options, rule
from explainer.rules.support.index_choice import (
    choose_index,
    is_catalog,
    is_indexable,
    only_index,
    own_columns,
    wrapped_predicates,
)
from explainer.rules.support.reads import large_reads, read_figures
from explainer.sql.expressions import Call, Column, Expression, Literal
from explainer.sql.keywords import identifier
from explainer.wording.conditions import predicate_text
from explainer.wording.operators import named
from explainer.wording.text import shortened

_MOST_KEPT = 0.1
_ARITHMETIC = ("+", "-", "*", "/", "||")
# Those that a plan prints as SQL spells them, and that always give the same result.
_FUNCTIONS = re.compile(
    r"ABS|BIGINT|CHAR|COALESCE|DATE|DAY|DECIMAL|INTEGER|LCASE|LEFT|LENGTH|LOWER|LTRIM|MOD|MONTH|RIGHT|RTRIM|SUBSTR"
    r"|TRIM|UCASE|UPPER|VARCHAR|YEAR"
)
_PLAIN_LITERAL = re.compile(r"[-+]?[\d.]+|'[\w ]*'")


@rule(
    "wrapped-column",
    floor=100_000,
    dialects={DB2},
    requires=Shows.PREDICATES,
    remedy="rewrite the predicate so that the column stands alone, or index the expression",
    supersedes=("selective-table-scan", "full-index-scan", "fetch-discards", "scan-per-outer-row", "repeated-subquery"),
)
def wrapped_column(analysis: Analysis, options: Options) -> Claims:
    """A selective predicate hides its column from every index.

    The column is inside a function, a cast or arithmetic, or a LIKE pattern starts with a wildcard.
    The predicate keeps 10% of the rows or less, but must be tested on them all.

    Example: samples/advice/wrapped-column.exfmt
    """
    for access in large_reads(analysis, options.floor):
        if not is_indexable(access) or not any(_factor(item) <= _MOST_KEPT for item in access.filters):
            continue
        if not (wrapped := list(wrapped_predicates(analysis, access))):
            continue
        predicate, call = min(wrapped, key=lambda pair: _factor(pair[0]))
        bare = choose_index(analysis, access)
        # Where the bare columns select better, an index on those is the advice.
        if _factor(predicate) > _MOST_KEPT or (bare.columns and bare.share < _factor(predicate)):
            continue
        operator = access.operator
        text = shortened(predicate_text(analysis, operator, predicate), 120)
        why = "its column is inside an expression" if call else "the pattern starts with a wildcard"
        fixes: tuple[Fix, ...] = ()
        remedy = None if call else "start the pattern with fixed text, or use a text search index"
        if is_catalog(access):
            remedy = (
                "rewrite the predicate so that the column stands alone" if call else "start the pattern with fixed text"
            )
        elif call and access.table and (key := _index_key(analysis, access, call)):
            column = own_columns(analysis, access, call)[0]
            before, after = (tuple(map(IndexKey, names)) for names in _other_keys(analysis, access))
            parts = (before, (IndexKey(column, expression=key),), after)
            fixes = (CreateIndex(access.table.bare, tuple(filter(None, parts))),)
        yield Claim(
            operator,
            f"{named(operator)} reads {read_figures(analysis, access)}; {text} cannot be an index key, since {why}",
            remedy=remedy,
            fixes=fixes,
            cost_share=analysis.shares.get(operator.id),
        )


def _other_keys(analysis: Analysis, access: Access) -> tuple[list[str], list[str]]:
    """The columns to go before the expression, and after it: behind a range it would bound nothing."""
    index = only_index(analysis, access.operator)
    choices = [choose_index(analysis, read) for read in (index, access) if read]
    equal = list(dict.fromkeys(name for choice in choices for name in choice.equal))
    return equal, [name for choice in choices for name in choice.ranged if name not in equal][:1]


def _factor(predicate: Predicate) -> float:
    return 1 if predicate.filter_factor is None else predicate.filter_factor


def _index_key(analysis: Analysis, access: Access, expression: Expression) -> str | None:
    """The expression as SQL, if it is of the plain kind that can be written back."""
    if isinstance(expression, Column):
        return next(map(identifier, own_columns(analysis, access, expression)), None)
    if isinstance(expression, Literal):
        return expression.text if _PLAIN_LITERAL.fullmatch(expression.text) else None
    if not isinstance(expression, Call):
        return None
    parts = [key for part in expression.arguments if (key := _index_key(analysis, access, part))]
    if len(parts) < len(expression.arguments):
        return None
    if expression.name in _ARITHMETIC and len(parts) > 1:
        return "(" + f" {expression.name} ".join(parts) + ")"
    name = expression.name.removeprefix("SYSIBM.")
    is_plain = _FUNCTIONS.fullmatch(name) and (name != "TRIM" or len(parts) == 1)
    return f"{name}({', '.join(parts)})" if is_plain else None
