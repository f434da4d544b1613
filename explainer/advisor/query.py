"""A statement as nested blocks: tables, joins, unions, groups and row limits. `rebuilding.py` makes one from a plan.

It refers to no plan, so a workload of thousands can be kept and priced again. Rows are those of one run of a block.
"""

from dataclasses import dataclass
from typing import NamedTuple

from explainer.advisor.predicates import Condition
from explainer.ir import DataObject, JoinType
from explainer.ir.actions import IndexKey


class FirstRows(NamedTuple):
    """Only this many rows are wanted."""

    rows: float
    # For each table that could give the order, by its source: one, or one in each leg of a union. Empty for any order.
    order: tuple[tuple[int, tuple[IndexKey, ...]], ...] = ()
    is_min_or_max: bool = False

    def keys_of(self, source: int) -> tuple[IndexKey, ...] | None:
        """None for a table that cannot give the order."""
        return dict(self.order).get(source) if self.order else ()


@dataclass(eq=False)
class Relation:
    """As such, a subplan that is taken as it is, such as a remote statement or a shared temporary table."""

    rows: float
    sources: frozenset[int]  # The uses of tables in it.


@dataclass(eq=False)
class Table(Relation):
    """One use of a table. Its rows are those that its local predicates keep."""

    source: int
    operator: int  # The top of its read in the plan.
    object: DataObject
    cardinality: float
    conditions: list[Condition]  # Its local predicates.
    present_rows: float  # That the plan's own read goes through, over all its runs.
    present_cost: float  # Of one run of that read, to its end.
    early_cost: float | None  # The same, where a row limit stops it.
    is_scanned: bool  # Whether that read is sequential.
    present_keys: frozenset[str]  # The columns with a start or stop key in it.
    is_indexable: bool
    is_columnar: bool
    needed_columns: frozenset[str] | None  # None where no index could cover them.
    forward_only: frozenset[str]  # Columns of indexes that allow no reverse scan.
    distinct_values: dict[IndexKey, float]  # As far as the filter factors of equalities tell.
    probed_by: frozenset[Condition] = frozenset()  # The join predicates that the plan's own read applies.


class JoinInput(NamedTuple):
    relation: Relation
    type: JoinType
    after: frozenset[int]  # An outer join or a correlation lets it be joined only after the inputs at these positions.
    is_correlated: bool  # It runs once for each outer row.


@dataclass(eq=False)
class Join(Relation):
    """Inputs that could be joined in another order."""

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


class Block(NamedTuple):
    """A part of a statement that is optimized by itself."""

    relation: Relation
    tables: list[Table]
    runs: float  # In one execution.
    overhead: float
    present_cost: float  # Of the plan as it is, by our weights.
    cost_fraction: float | None  # Of the plan's cost, by the optimizer's.


class Write(NamedTuple):
    """An insert, a delete or an update, which must keep the table's indexes up."""

    table: str
    kind: str
    columns: frozenset[str] | None  # Those that an update sets. None where every index is changed.
    rows: float
    cost_fraction: float
