"""Tables and indexes that are overdue for RUNSTATS or REORG."""

from datetime import timedelta

from explainer.dialects import DB2
from explainer.ir import CatalogEntry, DataObject, Kind, ObjectKind, Operator
from explainer.ir.actions import Reorganize, Wear
from explainer.properties import Analysis
from explainer.rules.rule import Claim, Claims, Options, reaches, rule, unverified
from explainer.rules.support.statistics import collect
from explainer.wording.operators import named
from explainer.wording.text import listed, long_number, percent

_STALE = timedelta(days=90)
_MAX_OVERFLOWED = 0.05
_MAX_DELETED = 0.2
_MANY_READS = 1000


@rule(
    "stale-statistics",
    floor=100_000,
    dialects={DB2},
    remedy="if the data has changed since then, collect the statistics again",
)
def stale_statistics(analysis: Analysis, options: Options) -> Claims:
    """A large table's statistics were over 90 days old when the plan was made.

    The optimizer planned for the data as it was then. A plan gets one note for all such tables.
    A VOLATILE table is not reported: its statistics are old on purpose.

    Example: samples/advice/stale-statistics.exfmt
    """
    now = analysis.plan.explained_at
    if any(entry.hides_age and reaches(entry.rows, options.floor) for entry in analysis.plan.catalog):
        claim = unverified(
            analysis, analysis.root, "the age of the statistics, whose dates are in a locale-specific format"
        )
        yield claim._replace(
            remedy="export the dates in Db2's own format or in ISO format", subject="age", counted_only=True
        )
    old = {
        str(entry.object): (entry.object, entry.statistics_time)
        for entry in analysis.plan.catalog
        if now and entry.statistics_time and now - entry.statistics_time > _STALE
        if not entry.object.is_index and reaches(entry.rows, options.floor)
        if not analysis.catalog.table(entry.object).volatile
    }
    reads = [access for access in analysis.accesses.values() if str(access.table) in old] if old else []
    if now and reads:
        tables = [old[name] for name in sorted({str(access.table) for access in reads})]
        oldest = min(time for _, time in tables)
        since = "as early as " if len({time.date() for _, time in tables}) > 1 else ""
        yield Claim(
            analysis.root,
            f"the statistics of {listed([str(table) for table, _ in tables])} date from {since}"
            f"{oldest:%Y-%m-%d}, {(now - oldest).days:,} days before this plan",
            fixes=collect(*(table for table, _ in tables)),
            rank_fraction=_cost_fraction(analysis, [access.operator for access in reads]),
        )


@rule("needs-reorg", floor=100_000, dialects={DB2}, remedy="reorganize it")
def needs_reorg(analysis: Analysis, options: Options) -> Claims:
    """A table has many overflowed rows or empty pages, or an index many deleted entries.

    A row that has outgrown its page costs a second read, and pseudo-deleted index entries are read and
    skipped. The note is given when over 5% of a table's rows have overflowed, or over 20% of an index's
    entries are deleted, and the plan reads at least 1,000 rows or entries. It is also given for a scan
    of a table that has 1,000 pages or more, and twice as many pages as rows.

    Example: samples/advice/needs-reorg.exfmt
    """
    yield from _empty_pages(analysis)
    worn = {entry.object: wear for entry in analysis.plan.catalog if (wear := _wear(entry, options.floor))}
    readers: dict[DataObject, list[Operator]] = {}
    for access in analysis.accesses.values() if worn else ():
        if (entry := analysis.catalog.entry(access.object)) and entry.object in worn:
            readers.setdefault(entry.object, []).append(access.operator)
    for item, operators in readers.items():
        accesses = [analysis.accesses[operator.id] for operator in operators]
        works = [analysis.work[operator.id] for operator in operators]
        if not all(work.is_counted for work in works) or sum(work.read for work in works) >= _MANY_READS:
            kind, table = Wear.DELETED_ENTRIES if item.is_index else Wear.OVERFLOWS, accesses[0].table
            fixes = (Reorganize(table.bare, kind),) if table else ()
            yield Claim(operators[0], worn[item], fixes=fixes, cost_fraction=_cost_fraction(analysis, operators))


def _empty_pages(analysis: Analysis) -> Claims:
    for use in analysis.table_uses:
        entry = analysis.catalog.entry(use.top.objects[0])
        if not entry or entry.object.kind is not ObjectKind.TABLE or not use.is_whole or use.top.kind is not Kind.SCAN:
            continue
        if entry.rows is not None and entry.pages and entry.pages >= max(_MANY_READS, 2 * entry.rows):
            message = (
                f"the {long_number(entry.rows)} rows of {use.name} are spread over {long_number(entry.pages)} pages, "
                f"and {named(use.top)} reads them all"
            )
            yield Claim(
                use.top,
                message,
                fixes=(Reorganize(entry.object.bare, Wear.EMPTY_PAGES),),
                cost_fraction=use.cost_fraction,
            )


def _wear(entry: CatalogEntry, floor: float) -> str | None:
    if index := entry.index_facts:
        part, whole, most = index.deleted_entries, index.entries or entry.rows, _MAX_DELETED
        what = f"entries of the index {entry.object} are pseudo-deleted, and still take up space"
    else:
        part, whole, most = entry.overflow_rows, entry.rows, _MAX_OVERFLOWED
        what = f"rows of {entry.object} have overflowed their pages, and each costs a second read"
    if not part or not whole or whole < floor or part <= whole * most:
        return None
    return f"{long_number(part)} ({percent(part / whole)}) of the {long_number(whole)} {what}"


def _cost_fraction(analysis: Analysis, operators: list[Operator]) -> float | None:
    return sum(analysis.cost_fractions[operator.id] for operator in operators) if analysis.cost_fractions else None
