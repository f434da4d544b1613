"""Reads that an index would make cheaper.

Each query block gets one note with all its indexes. The symptom of its costliest read decides the rule.
"""

from collections.abc import Callable
from inspect import cleandoc
from typing import NamedTuple

from explainer.dialects import DB2
from explainer.ir import Kind, Shows
from explainer.properties import Analysis
from explainer.properties.row_limits import GUESSED_LIMIT
from explainer.rules.rule import Claim, Claims, Options, Rule
from explainer.rules.support.index_notes import Diagnosis, Symptom, diagnoses, hides_columns, with_advice, with_indexes
from explainer.rules.support.reads import SELECTIVE, filter_texts, floor_per_execution, large_reads, read_figures
from explainer.wording.operators import named
from explainer.wording.text import listed, long_number, rough_number

_GRAPH_FLOOR_FACTOR = 10  # A graph shows no predicates, so a read must be this many times the floor.


def _present_read(analysis: Analysis, diagnosis: Diagnosis) -> str:
    """`TBSCAN 2 reads 5,000,000 rows of APP.ORDERS to keep 40, filtering on A = 1`."""
    access = diagnosis.access
    # After a sort of row ids, the fetch applies the index's keys again.
    keys = {key.text for scan in diagnosis.use.scans for key in scan.keys}
    filters = filter_texts(analysis, access.operator, (item for item in access.filters if item.text not in keys))
    verb = "fetches" if access.operator.kind is Kind.FETCH else "reads"
    return f"{named(access.operator)} {verb} {read_figures(analysis, access)}{filters}"


def _fetches(analysis: Analysis, diagnosis: Diagnosis) -> str:
    use, columns = diagnosis.use, diagnosis.scans[0].indexes[0].covered
    if not columns:
        return _present_read(analysis, diagnosis)
    return (
        f"{named(use.top)} fetches {long_number(use.rows_fetched)} rows of {use.name}, only to read {listed(columns)}"
    )


def _read_for(analysis: Analysis, diagnosis: Diagnosis) -> str:
    return f"{named(diagnosis.access.operator)} reads {read_figures(analysis, diagnosis.access, with_kept=False)}"


def _join(analysis: Analysis, diagnosis: Diagnosis) -> str:
    probes = rough_number(max(diagnosis.scans[0].probes, 1))
    return f"{_read_for(analysis, diagnosis)}, to join about {probes} {'row' if probes == '1' else 'rows'}"


def _order(analysis: Analysis, diagnosis: Diagnosis) -> str:
    scan = diagnosis.scans[0]
    assert scan.first
    order = listed([key.column for key in scan.first.keys_of(scan.table.source) or ()])
    is_guess = analysis.row_limits.is_guess and scan.first.rows == GUESSED_LIMIT
    count = "few" if is_guess else long_number(scan.first.rows)
    goal = f"the MIN or MAX of {order}" if scan.first.is_min_or_max else f"the first {count} in order of {order}"
    return f"{_read_for(analysis, diagnosis)} to find {goal}"


class _IndexRule(NamedTuple):
    name: str
    symptom: Symptom
    floor: float
    remedy: str
    manual: str
    message: Callable[[Analysis, Diagnosis], str] = _present_read
    remark: str = ""
    in_a_graph: tuple[Kind, float] | None = None  # The operator to look for, and the largest fraction it may keep.

    def claims(self, analysis: Analysis, options: Options) -> Claims:
        floor = floor_per_execution(analysis, options.floor)
        for diagnosis in diagnoses(analysis):
            reads = (analysis.use_at[scan.table.operator].rows_read for scan in diagnosis.advice.scans)
            if diagnosis.symptom is self.symptom and diagnosis.advice.pays and max(reads) >= floor:
                message = self.message(analysis, diagnosis) + self.remark
                claim = Claim(diagnosis.access.operator, message, cost_fraction=diagnosis.advice.saves)
                index = diagnosis.scans[0].indexes[0]
                has_only_order = self.symptom is Symptom.ORDER and len(index.keys) == len(index.order)
                yield with_advice(
                    analysis,
                    claim,
                    diagnosis,
                    "index the columns that the rows are ordered by" if has_only_order else self.remedy,
                )
        if self.in_a_graph:
            yield from self._graph_claims(analysis, options.floor * _GRAPH_FLOOR_FACTOR, *self.in_a_graph)

    def _graph_claims(self, analysis: Analysis, floor: float, kind: Kind, max_kept: float) -> Claims:
        """For a plan that shows how few rows are kept, but not the predicates."""
        for access in large_reads(analysis, floor):
            operator, work = access.operator, analysis.work[access.operator.id]
            is_wasteful = operator.kind is kind and not access.object.is_index and work.kept < work.read * max_kept
            if (
                is_wasteful
                and operator.rows.value is not None
                and not work.stops_early
                and hides_columns(analysis, access)
            ):
                message = (
                    f"{named(operator)} {'fetches' if kind is Kind.FETCH else 'reads'} {read_figures(analysis, access)}"
                )
                claim = Claim(operator, message, cost_fraction=analysis.cost_fractions.get(operator.id))
                yield with_indexes(analysis, claim, access, self.remedy)

    def as_rule(self) -> Rule:
        return Rule(
            self.name,
            f"{cleandoc(self.manual)}\n\nExample: samples/advice/{self.name}.exfmt",
            self.claims,
            self.remedy,
            {DB2},
            Shows.NOTHING if self.in_a_graph else Shows.PREDICATES,
            floor=self.floor,
            floor_unit="rows",
            supersedes=("spill",) if self.symptom is Symptom.ORDER else (),
        )


_TABLE = (
    _IndexRule(
        "selective-table-scan",
        Symptom.TABLE_SCAN,
        5000,
        "index the filtered columns",
        """A table scan keeps few of the rows that it reads.

        An index on the filtered columns would find them directly. Like all index advice, this note is given
        if the indexes would save about half of the statement's cost or more. A column-organized table gets
        an index only if the scan keeps at most 1 row in 100,000. A graph without Plan Details shows no
        predicates, so there the scan must keep under 1% of its rows and read ten times the floor.""",
        in_a_graph=(Kind.SCAN, SELECTIVE),
    ),
    _IndexRule(
        "full-index-scan",
        Symptom.INDEX_SCAN,
        5000,
        "create an index that leads with the filtered columns",
        """An index scan has no start or stop key, and keeps few of the entries that it reads.

        The scan has no start or stop key, because the filtered column is not the index's leading column.""",
        remark="; it has no start or stop key",
    ),
    _IndexRule(
        "wide-index-range",
        Symptom.INDEX_RANGE,
        5000,
        "create an index with the equality columns first, and then the range column",
        """An index is read over a wide range, and the selective predicate is not a start or stop key.

        The matching columns of an index end at the first range predicate, or at a column that has no
        predicate. Predicates on later columns are only sargable: they are tested on every entry in the
        range.""",
        remark=", which is not a start or stop key",
    ),
    _IndexRule(
        "fetch-discards",
        Symptom.DISCARDED_FETCHES,
        1000,
        "create an index that has the filtered columns too",
        """A FETCH keeps few of the rows that it fetches.

        The index lacks the filtered columns, so each row is read from the table only to be tested.""",
        in_a_graph=(Kind.FETCH, 0.1),
    ),
    _IndexRule(
        "many-fetches",
        Symptom.FETCHES,
        5000,
        "create an index that holds all the columns needed, so that no row is fetched",
        """Many rows are fetched only to get one or two columns that are not in the index.

        The fetches are most of the cost, and index-only access would need none.""",
        _fetches,
    ),
    _IndexRule(
        "unindexed-join",
        Symptom.JOIN,
        5000,
        "index the join columns",
        """Much of a table is read in order to join it to a few rows.

        With an index on its join columns, those few rows could probe it. They can come from a filtered
        table, a row limit, a group or a subquery, and can probe each leg of a UNION ALL. Once an index
        reduces one table to a few rows, those can probe the next table. A column that looks like the
        table's primary key is assumed to be indexed already, unless the plan scans the table for very few
        rows.""",
        _join,
    ),
    _IndexRule(
        "unindexed-order",
        Symptom.ORDER,
        1000,
        "create an index with the equality columns first, and then the ordering columns",
        """Many rows are read to return only the first few of an ORDER BY, or a MIN or MAX.

        An index in that order returns those rows first, so the scan can stop early. In a UNION ALL, each
        leg needs such an index.""",
        _order,
    ),
)
RULES = tuple(row.as_rule() for row in _TABLE)
INDEX_RULES = tuple(row.name for row in _TABLE)
