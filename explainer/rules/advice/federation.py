"""Nicknames whose rows are fetched serially, or fetched only to be discarded."""

import re
from collections.abc import Sequence

from explainer.dialects import DB2
from explainer.ir import Kind, Operator
from explainer.ir.actions import Fix, Knob, Set
from explainer.properties import Analysis
from explainer.rules.rule import Claim, Claims, Options, reaches, rule
from explainer.rules.support.reads import filter_texts, is_merge_inner, producer, rows_of, subtree_fraction
from explainer.sql.expressions import Call, Comparison, Expression, Literal, columns_of, subexpressions
from explainer.sql.statement import read_statement
from explainer.wording.operators import named
from explainer.wording.text import listed, long_number

_STRING = r"[GN]?'(?!\d{4}-\d\d-\d\d|\d\d[.:]\d\d[.:]\d\d')"  # Dates and times are quoted too.
_FUNCTION_NAME = r"[^$]*\w[^$]*"  # Neither arithmetic nor one of Db2's $INTERNAL$ ones.
_MAX_KEPT = 0.5  # If a filter or a group-by keeps more of its rows, pushing it down would save little.


@rule(
    "large-serial-fetch",
    floor=1_000_000,
    dialects={DB2},
    remedy=(
        "ship fewer rows, with predicates or grouping that can be pushed down, or join a local copy if older data "
        "will do; refresh the nickname's statistics with SYSPROC.NNSTAT; and check that its wrapper is fenced "
        "(DB2_FENCED 'Y'), since a trusted wrapper keeps the nickname's joins on the coordinator"
    ),
)
def large_serial_fetch(analysis: Analysis, options: Options) -> Claims:
    """One partition fetches many rows of a nickname and then distributes them to the others.

    The plan is parallel above the fetch, but every row passes through one connection. Serial
    fetching is Db2's default. A fenced wrapper lets other partitions join the rows, but does not make
    the fetch itself parallel.

    Example: samples/advice/large-serial-fetch.exfmt
    """
    for fetch in analysis.fetches:
        # Under --expect parallel, ship-without-tq reports it.
        serial = fetch.has_queue_above and fetch.is_parallel is False and not options.expect_parallel
        ship = fetch.ship
        rows = (ship.rows.value or 0) * (analysis.runs[ship.id] or 1)
        if serial and reaches(rows, options.floor):
            yield Claim(
                ship,
                f"{named(ship)} fetches {rows_of(analysis, ship, rows)} on one partition",
                rank_fraction=subtree_fraction(analysis, ship),
            )


@rule(
    "not-pushed-down",
    floor=100_000,
    dialects={DB2},
    remedy="check the server's PUSHDOWN option, and that the nicknames' column types match those at the source",
    supersedes=("large-serial-fetch",),
)
def not_pushed_down(analysis: Analysis, options: Options) -> Claims:
    """A filter, group-by or join runs in Db2 instead of being pushed down to the remote source.

    The remote statement lacks the clause, or two nicknames of one server are fetched separately, so
    rows cross the network only to be discarded. A parallel fetch is not reported, since it does the
    work locally on purpose.

    Example: samples/advice/not-pushed-down.exfmt
    """
    serial = {fetch.ship.id for fetch in analysis.fetches if not fetch.is_parallel}
    for operator in analysis.operators if serial else ():
        if operator.kind not in (Kind.ROW_BY_ROW, Kind.GROUP, Kind.JOIN):
            continue
        ships = [_source(analysis, side) for side in analysis.inputs(operator)]
        if not ships or any(ship.id not in serial for ship in ships):
            continue
        shipped = sum(analysis.rows_out(ship) for ship in ships)
        if shipped < options.floor or not (work := _local_work(analysis, operator, ships)):
            continue
        server = ships[0].ship.server if ships[0].ship else None
        largest = max(ships, key=lambda ship: analysis.rows_out(ship))
        fetched = listed([rows_of(analysis, ship, analysis.rows_out(ship)) for ship in ships])
        result = "" if operator.rows.value is None else f", to return {long_number(analysis.rows_out(operator))}"
        remedy, fixes = _remedy(operator, server)
        lead = "keeping those where" if work == "filters" else "filtering on"
        yield Claim(
            operator,
            f"{named(operator)} {work} {fetched} after they are shipped from {server or 'their source'}{result}"
            f"{filter_texts(analysis, operator, operator.predicates, lead)}",
            remedy=remedy,
            fixes=fixes,
            cost_fraction=subtree_fraction(analysis, operator),
            cause=largest.id,
        )


def _remedy(operator: Operator, server: str | None) -> tuple[str | None, tuple[Fix, ...]]:
    """The remedy for what prevents pushdown, if the predicates show it: a function or a text comparison."""
    parts = [part for item in operator.predicates for part in subexpressions(item.expression)]
    calls = (part for part in parts if isinstance(part, Call) and any(columns_of(part)))
    functions = list(dict.fromkeys(call.name for call in calls if re.fullmatch(_FUNCTION_NAME, call.name)))
    remedies = (
        [f"if the source has an equivalent of {listed(functions)}, map it (CREATE FUNCTION MAPPING)"]
        if functions
        else []
    )
    fixes: tuple[Fix, ...] = ()
    if server and any(map(_compares_text, parts)):
        remedies.append("only if the source collates text exactly as Db2 does, declare that for the server")
        fixes = (Set(Knob.SAME_COLLATION, server=server),)
    return "; ".join(remedies) or None, fixes


def _compares_text(condition: Expression) -> bool:
    if not isinstance(condition, Comparison):
        return False
    sides = (condition.left, *condition.right)
    return condition.operator == "LIKE" or any(
        isinstance(side, Literal) and re.match(_STRING, side.text) for side in sides
    )


def _source(analysis: Analysis, side: Operator) -> Operator:
    if side.kind is Kind.ROW_BY_ROW and side.input_ids and is_merge_inner(analysis, side):
        side = analysis.inputs(side)[0]
    return producer(analysis, side)


def _local_work(analysis: Analysis, operator: Operator, ships: Sequence[Operator]) -> str | None:
    """The verb for what the source was not asked to do."""
    if operator.join:
        servers = {ship.ship.server if ship.ship else None for ship in ships}
        return "joins" if len(ships) == 2 and len(servers) == 1 and None not in servers else None
    text = ships[0].ship.statement if ships[0].ship else None
    if not text or len(ships) > 1 or analysis.rows_out(operator) > analysis.rows_out(ships[0]) * _MAX_KEPT:
        return None
    remote = read_statement(text)
    if remote.cut:
        return None
    if operator.kind is Kind.GROUP:
        return None if remote.groups else "groups"
    columns = {column.name for item in operator.predicates for column in columns_of(item.expression)}
    return "filters" if columns - remote.filtered_columns and not is_merge_inner(analysis, operator) else None
