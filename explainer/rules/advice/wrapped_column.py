from collections.abc import Iterator

from explainer.advisor.predicates import Reader, is_added_cast, starts_with_wildcard
from explainer.dialects import DB2
from explainer.ir import ObjectKind, Predicate, Shows
from explainer.properties import Analysis
from explainer.properties.accesses import Access
from explainer.rules.advice.missing_index import INDEX_RULES
from explainer.rules.rule import Claim, Claims, Options, rule
from explainer.rules.support.index_notes import Symptom, diagnoses_by_read, with_advice
from explainer.rules.support.reads import SELECTIVE, floor_of_a_run, large_reads, read_figures
from explainer.sql.expressions import Call, Comparison, Expression, Literal
from explainer.sql.keywords import identifier
from explainer.wording.conditions import predicate_text
from explainer.wording.operators import named
from explainer.wording.text import shortened

_MOST_KEPT = 0.1
_LARGE_WITHOUT_INDEX = 10  # Times the floor.
_REWRITE = "rewrite the predicate so that the column stands alone"


@rule(
    "wrapped-column",
    floor=5000,
    dialects={DB2},
    requires=Shows.PREDICATES,
    remedy=_REWRITE,
    supersedes=(*INDEX_RULES, "scan-per-outer-row", "repeated-subquery"),
)
def wrapped_column(analysis: Analysis, options: Options) -> Claims:
    """A selective predicate hides its column from every index.

    The column is inside a function, a cast or arithmetic, or a LIKE pattern starts with a wildcard.
    The predicate keeps 10% of the rows or less, but must be tested on them all. A cast that the
    statement does not have means that two types differ. Where no index can be advised, the note
    takes ten times the floor.

    Example: samples/advice/wrapped-column.exfmt
    """
    for access in large_reads(analysis, floor_of_a_run(analysis, options.floor)):
        operator, use = access.operator, analysis.use_at[access.operator.id]
        wrapped = min(_wrapped(analysis, access), key=lambda pair: _factor(pair[0]), default=None)
        diagnosis = diagnoses_by_read(analysis).get(operator.id)
        # Where the bare columns select well enough, an index on those is the advice.
        if not wrapped or (diagnosis and diagnosis.symptom is not Symptom.EXPRESSION):
            continue
        predicate, side = wrapped
        is_large = use.rows_read >= options.floor * _LARGE_WITHOUT_INDEX and _factor(predicate) <= _MOST_KEPT
        if not is_large and not (diagnosis and diagnosis.advice.pays):
            continue
        why, remedy = _cause_and_remedy(analysis, access, predicate, side)
        text = shortened(predicate_text(analysis, operator, predicate), 120)
        read = read_figures(analysis, access, with_kept=bool(access.filters))
        message = f"{named(operator)} reads {read}; {text} cannot be an index key, since {why}"
        share = diagnosis.advice.saves if diagnosis else analysis.cost_fractions.get(operator.id)
        claim = Claim(operator, message, remedy=remedy, cost_share=share)
        yield with_advice(analysis, claim, diagnosis, f"{remedy}, or else index the expression") if diagnosis else claim


def _wrapped(analysis: Analysis, access: Access) -> Iterator[tuple[Predicate, Expression]]:
    reader, item = Reader.of(analysis, access), access.table or access.object
    join = analysis.parents[analysis.use_at[access.operator.id].top.id]
    is_selective = join.join and analysis.rows_out(join) < analysis.work[access.operator.id].kept * SELECTIVE
    predicates = [*access.filters, *(join.predicates if is_selective else ())]
    for predicate in predicates if item.kind in (ObjectKind.TABLE, ObjectKind.INDEX) else ():
        if side := reader.tested_side(predicate.expression):
            is_inside = isinstance(side[0], Call) and len(set(reader.own_columns(side[0]))) == 1
            if is_inside or starts_with_wildcard(predicate.expression):
                yield predicate, side[0]


def _cause_and_remedy(analysis: Analysis, access: Access, predicate: Predicate, side: Expression) -> tuple[str, str]:
    column = identifier(Reader.of(analysis, access).own_columns(side)[0])
    if starts_with_wildcard(predicate.expression):
        other = "" if (access.table or access.object).is_catalog else ", or use a text search index"
        return "the pattern starts with a wildcard", f"start the pattern with fixed text{other}"
    if is_added_cast(analysis, side):
        remedy = f"give the other side the type of {column}: quote the literal, or cast that side"
        return f"Db2 casts {column} to compare it with a value of another type", remedy
    limits = _as_range(predicate.expression, side)
    remedy = f"write it as {column} >= {limits[0]} AND {column} < {limits[1]}" if limits else _REWRITE
    return "its column is inside an expression", remedy


def _as_range(condition: Expression, side: Expression) -> tuple[str, str] | None:
    if not isinstance(condition, Comparison) or condition.operator != "=" or not isinstance(side, Call):
        return None
    value = next(part for part in (condition.left, *condition.right) if part is not side)
    text, name = value.text if isinstance(value, Literal) else "", side.name.removeprefix("SYSIBM.")
    if name == "YEAR" and len(text) == 4 and text.isascii() and text.isdigit():
        return f"'{text}-01-01'", f"'{int(text) + 1}-01-01'"
    return (text, f"DATE({text}) + 1 DAY") if name == "DATE" and text.startswith("'") else None


def _factor(predicate: Predicate) -> float:
    return 1 if predicate.filter_factor is None else predicate.filter_factor
