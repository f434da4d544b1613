"""A statement as nested blocks: tables, joins, unions, groups and row limits. `rebuilding.py` makes one from a plan.

It refers to no plan, so a workload of thousands can be kept and priced again. Cardinalities are for one run of a block.
"""

from dataclasses import dataclass
from typing import NamedTuple

from explainer.advisor.predicates import Condition
from explainer.ir import DataObject, JoinType
from explainer.ir.actions import IndexKey


class FirstRows(NamedTuple):
    """Only this many rows are wanted."""

    rows: float
    # The sort keys for each table that could give the order (one in each leg of a union). Empty if any order will do.
    order: tuple[tuple[int, tuple[IndexKey, ...]], ...] = ()
    is_min_or_max: bool = False

    def keys_of(self, source: int) -> tuple[IndexKey, ...] | None:
        """None for a table that cannot give the order."""
        return dict(self.order).get(source) if self.order else ()


@dataclass(eq=False)
class Relation:
    """The base class. Used directly, it is a subplan that no index changes, such as a remote statement."""

    rows: float
    sources: frozenset[int]  # The table references in it, numbered as in `properties.sources`.


@dataclass(eq=False)
class BaseTable(Relation):
    """One reference to a table. `rows` is its cardinality after its local predicates.

    The `present_` fields describe the access that the plan has now.
    """

    source: int
    operator: int  # The id of the top operator of its access.
    object: DataObject
    cardinality: float
    conditions: list[Condition]  # Its local predicates.
    present_rows: float  # The rows read, over all runs.
    present_cost: float  # Of one run that is not stopped early.
    early_cost: float | None  # Of one run, where a row limit stops it early.
    is_scanned: bool  # Whether the present access reads a whole table or index, with no fetch.
    present_keys: frozenset[str]  # The columns with a start or stop key.
    is_indexable: bool
    is_columnar: bool
    needed_columns: frozenset[str] | None  # None where no index could cover them.
    forward_only: frozenset[str]  # Columns of indexes that allow no reverse scan.
    distinct_values: dict[IndexKey, float]  # As far as the filter factors of equalities tell.
    probed_by: frozenset[Condition] = frozenset()  # The join predicates that the present access applies.


class JoinInput(NamedTuple):
    relation: Relation
    type: JoinType
    after: frozenset[int]  # An outer join or a correlation lets it be joined only after the inputs at these positions.
    is_correlated: bool  # It runs once for each outer row.


@dataclass(eq=False)
class JoinGraph(Relation):
    """Inputs that can be joined in any order, and the join predicates between them."""

    inputs: list[JoinInput]
    conditions: list[tuple[frozenset[int], Condition]]  # Each with the positions of the inputs that it names.


@dataclass(eq=False)
class UnionAll(Relation):
    legs: list[Relation]


@dataclass(eq=False)
class GroupBy(Relation):
    """Also DISTINCT."""

    input: Relation


@dataclass(eq=False)
class Limit(Relation):
    """FETCH FIRST, MIN or MAX."""

    input: Relation
    first: FirstRows


class QueryBlock(NamedTuple):
    """A part of a statement that is optimized by itself."""

    relation: Relation
    tables: list[BaseTable]
    runs: float  # In one execution of the statement.
    overhead: float  # The fixed cost, which no index saves.
    present_cost: float  # Of the plan as it is, by the weights in `cost`.
    cost_fraction: float | None  # Its fraction of the plan's cost, by the optimizer's estimates.


class Write(NamedTuple):
    """An insert, a delete or an update, which has to maintain the table's indexes."""

    table: str
    kind: str
    columns: frozenset[str] | None  # Those that an update sets. None where every index is changed.
    rows: float
    cost_fraction: float
