"""Two versions of a plan, and the work that each would do on tables of the same cardinality."""

from functools import cached_property
from math import prod
from typing import NamedTuple

from explainer import sql
from explainer.advisor.cost import FETCH_COST, STATEMENT_COST, processing_cost, read_cost
from explainer.compare.matching import ShapeTree
from explainer.compare.reads import seems_keyed, uses_by_table
from explainer.ir import Operator
from explainer.properties.accesses import keyed_columns
from explainer.properties.work import TableUse
from explainer.rules.regression import Limits

# Below this, the optimizer's word is taken that the new access path is the better one.
_CHEAPER_COST_RATIO = 0.9
_MIN_SHRINKAGE = 3  # A cardinality that fell this many times casts doubt on the statistics.


class Read(NamedTuple):
    """A table's use, with the work that it would take were the table as large as either version shows it."""

    use: TableUse
    is_keyed: bool | None
    scaled_rows: float
    effort: float  # The work, in the units of advisor/cost.py.
    loop: Operator | None = None  # The join above it, if the old plan expected far more outer rows.

    @property
    def rows(self) -> float:
        return self.use.rows_read

    @property
    def is_counted(self) -> bool:
        return all(work.is_counted for work in self.use.works)


class Versions:
    def __init__(self, old: ShapeTree, new: ShapeTree, same_statement: bool, same_shape: bool, limits: Limits) -> None:
        self.trees = (old, new)
        self.old, self.new = old.analysis, new.analysis
        self.same_statement, self.same_shape, self.limits = same_statement, same_shape, limits
        self._uses = uses_by_table(old, new)
        old_cost, new_cost = self.old.run_cost, self.new.run_cost
        self.cost_ratio = new_cost / old_cost if old_cost and new_cost is not None else None
        self.sizes = {
            table: tuple(max((use.size for use in side.get(table, ())), default=0) for side in self._uses)
            for table in self._uses[0] | self._uses[1]
        }

    @cached_property
    def reads(self) -> tuple[dict[str, list[Read]], dict[str, list[Read]]]:
        before, after = self._uses
        return (
            {table: [self._old_read(table, use) for use in uses] for table, uses in before.items()},
            {table: [self._new_read(table, use) for use in uses] for table, uses in after.items()},
        )

    def _old_read(self, table: str, use: TableUse) -> Read:
        cardinality, is_keyed = max(self.sizes[table]), seems_keyed(self.old, use.scans[0])
        if not use.size and is_keyed is False:
            return Read(use, is_keyed, cardinality, cardinality)
        growth = cardinality / max(use.size, 1) if use.size and _shows_size(use) else 1
        return Read(use, is_keyed, use.rows_read * growth, read_cost(self.old, use) * growth)

    def _new_read(self, table: str, use: TableUse) -> Read:
        """A read by key is left as it is: it need not grow with its table."""
        cardinality, is_keyed = max(self.sizes[table]), seems_keyed(self.new, use.scans[0])
        if not use.size and is_keyed and not self._has_its_old_keys(table, use):
            rows = cardinality * prod(key.filter_factor or 1 for key in use.scans[0].keys)
            return Read(use, is_keyed, rows, rows * FETCH_COST)
        is_whole = use.is_whole or (not use.size and is_keyed is False)
        if not is_whole or use.data_partitions_read:
            return Read(use, is_keyed, use.rows_read, read_cost(self.new, use))
        loop, more = self.more_runs(use)
        rows = cardinality * use.runs * more
        effort = read_cost(self.new, use) * rows / use.rows_read if use.rows_read else rows
        return Read(use, is_keyed, rows, effort, loop)

    def _has_its_old_keys(self, table: str, use: TableUse) -> bool:
        had = (keyed_columns(self.old, old.scans[0]) or () for old in self._uses[0].get(table, ()))
        return any(set(keys) <= set(keyed_columns(self.new, use.scans[0]) or keys) for keys in had)

    @cached_property
    def _loops(self) -> dict[int, Operator | None]:
        """For each operator of the new plan, the nearest join that runs it again and again."""
        loops: dict[int, Operator | None] = {self.new.root.id: None}
        for operator in self.new.operators[1:]:
            reader = self.new.parents[operator.id]
            above = None if operator.id in self.new.stored else loops[reader.id]
            loops[operator.id] = reader if (reader.id, operator.id) in self.new.repeats else above
        return loops

    def more_runs(self, use: TableUse) -> tuple[Operator | None, float]:
        """The loop around a new read, and how many times more outer rows the old plan expected."""
        join, factor = self._loops[use.top.id], 1.0
        for table, now in self._uses[1].items() if join and self.same_statement else ():
            was = self._uses[0].get(table, [])
            is_outer = join and self.new.structure.is_under(now[0].top.id, join.input_ids[0])
            if is_outer and len(now) == len(was) == 1 and now[0].runs == was[0].runs == 1:
                factor = max(factor, was[0].rows_kept / max(now[0].rows_kept, 1))
        return (join, factor) if factor >= _MIN_SHRINKAGE else (None, 1)

    @cached_property
    def growth(self) -> float:
        """How much more work the old plan would do on the tables as they are now."""
        reads = [item for items in self.reads[0].values() for item in items]
        then = sum(read_cost(self.old, item.use) for item in reads)
        return max(1.0, sum(item.effort for item in reads) / max(then, 1))

    @cached_property
    def effort_ratio(self) -> float:
        """New to old. A table that an edit added is what the edit asked for."""
        before, after = self.reads
        tables = after.keys() if self.same_statement else after.keys() & before.keys()
        old = sum(item.effort for items in before.values() for item in items)
        new = sum(item.effort for table in tables for item in after[table])
        if tables == after.keys():
            old, new = (
                old + processing_cost(self.old, self.old.operators) * self.growth,
                new + processing_cost(self.new, self.new.operators),
            )
        return (STATEMENT_COST + new) / (STATEMENT_COST + old)

    @cached_property
    def doubts_costs(self) -> bool:
        """Whether the new plan may owe a low cost to a cardinality estimate that collapsed."""
        sized = (table for table, uses in self._uses[1].items() if all(map(_shows_size, uses)))
        has_shrunk = any(self.sizes[table][0] > _MIN_SHRINKAGE * max(self.sizes[table][1], 1) for table in sized)
        return has_shrunk or any(item.loop for items in self.reads[1].values() for item in items)

    def costs_under(self, ratio: float) -> bool:
        return self.cost_ratio is not None and self.cost_ratio < ratio and not self.doubts_costs

    @property
    def same_literals(self) -> bool:
        texts = [side.plan.statement for side in (self.old, self.new)]
        return None in texts or len({sql.fingerprint(text or "") for text in texts}) == 1

    @property
    def is_cheaper(self) -> bool:
        return self.costs_under(_CHEAPER_COST_RATIO)


def _shows_size(use: TableUse) -> bool:
    return any(access.is_whole or access.object_rows is not None for access in use.accesses)
