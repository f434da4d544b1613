"""Two versions of a plan, and the work of each on tables of one size."""

from functools import cached_property
from math import prod
from typing import NamedTuple

from explainer import sql
from explainer.compare.matching import Tree
from explainer.compare.reads import Read, reads_by_table
from explainer.ir import Operator
from explainer.properties import Analysis
from explainer.properties.accesses import keyed_columns
from explainer.properties.effort import FETCH, STATEMENT, effort_between_reads, effort_of
from explainer.rules.regression import Limits

# The optimizer's own verdict that another way of reading is the better one.
_CLEARLY_CHEAPER = 0.9
_SHRUNK = 3


class Weighed(NamedTuple):
    read: Read
    rows: float  # What it would read, were the tables as large as either version shows them.
    effort: float
    loop: Operator | None = None  # The join that would run it more often than it estimates.


class Versions:
    def __init__(self, old: Tree, new: Tree, same_statement: bool, same_shape: bool, limits: Limits) -> None:
        self.trees = (old, new)
        self.old, self.new = old.analysis, new.analysis
        self.same_statement, self.same_shape, self.limits = same_statement, same_shape, limits
        self.reads = reads_by_table(old, new)
        self.cost_ratio = cost_ratio(self.old, self.new)
        self.sizes = {
            table: tuple(max((read.size for read in side.get(table, ())), default=0) for side in self.reads)
            for table in self.reads[0] | self.reads[1]
        }

    @cached_property
    def weighed(self) -> tuple[dict[str, list[Weighed]], dict[str, list[Weighed]]]:
        before, after = self.reads
        return (
            {table: [self._old_read(table, read) for read in reads] for table, reads in before.items()},
            {table: [self._new_read(table, read) for read in reads] for table, reads in after.items()},
        )

    def _old_read(self, table: str, read: Read) -> Weighed:
        growth = max(self.sizes[table]) / max(read.size, 1) if read.size and read.shows_size else 1
        if not read.size and read.is_keyed is False:
            return Weighed(read, max(self.sizes[table]), max(self.sizes[table]))
        return Weighed(read, read.rows * growth, effort_of(self.old, read.use) * growth)

    def _new_read(self, table: str, read: Read) -> Weighed:
        """A read by key is left as it is: it need not grow with its table."""
        if not read.size and read.is_keyed and not self._has_its_old_keys(table, read):
            rows = max(self.sizes[table]) * prod(key.filter_factor or 1 for key in read.use.scans[0].keys)
            return Weighed(read, rows, rows * FETCH)
        is_whole = read.use.is_whole or (not read.size and read.is_keyed is False)
        if not is_whole or read.use.data_partitions_read:
            return Weighed(read, read.rows, effort_of(self.new, read.use))
        loop, more = self.more_runs(read)
        rows = max(self.sizes[table]) * read.use.runs * more
        effort = effort_of(self.new, read.use) * rows / read.rows if read.rows else rows
        return Weighed(read, rows, effort, loop)

    def _has_its_old_keys(self, table: str, read: Read) -> bool:
        had = (keyed_columns(self.old, old.use.scans[0]) or () for old in self.reads[0].get(table, ()))
        return any(set(keys) <= set(keyed_columns(self.new, read.use.scans[0]) or keys) for keys in had)

    @cached_property
    def _loops(self) -> dict[int, Operator | None]:
        """For each operator of the new plan, the nearest join that runs it again and again."""
        loops: dict[int, Operator | None] = {self.new.root.id: None}
        for operator in self.new.operators[1:]:
            reader = self.new.parents[operator.id]
            above = None if operator.id in self.new.stored else loops[reader.id]
            loops[operator.id] = reader if (reader.id, operator.id) in self.new.repeats else above
        return loops

    def more_runs(self, read: Read) -> tuple[Operator | None, float]:
        """The loop around a new read, and how many times more outer rows the old plan expected."""
        join, factor = self._loops[read.use.top.id], 1.0
        for table, reads in self.reads[1].items() if join and self.same_statement else ():
            was = self.reads[0].get(table, [])
            is_outer = join and self.new.structure.is_under(reads[0].use.top.id, join.input_ids[0])
            if is_outer and len(reads) == len(was) == 1 and reads[0].use.runs == was[0].use.runs == 1:
                factor = max(factor, was[0].use.rows_kept / max(reads[0].use.rows_kept, 1))
        return (join, factor) if factor >= _SHRUNK else (None, 1)

    @cached_property
    def growth(self) -> float:
        """How much more work the old plan would do on the tables as they are now."""
        reads = [item for items in self.weighed[0].values() for item in items]
        then = sum(effort_of(self.old, item.read.use) for item in reads)
        return max(1.0, sum(item.effort for item in reads) / max(then, 1))

    @cached_property
    def effort_ratio(self) -> float:
        """New to old. A table that an edit added is what the edit asked for."""
        before, after = self.weighed
        tables = after.keys() if self.same_statement else after.keys() & before.keys()
        old = sum(item.effort for items in before.values() for item in items)
        new = sum(item.effort for table in tables for item in after[table])
        if tables == after.keys():
            old, new = old + effort_between_reads(self.old) * self.growth, new + effort_between_reads(self.new)
        return (STATEMENT + new) / (STATEMENT + old)

    @cached_property
    def doubts_costs(self) -> bool:
        """Whether the new plan owes its cost to statistics that have shrunk."""
        sized = (table for table, reads in self.reads[1].items() if all(read.shows_size for read in reads))
        has_shrunk = any(self.sizes[table][0] > _SHRUNK * max(self.sizes[table][1], 1) for table in sized)
        return has_shrunk or any(item.loop for items in self.weighed[1].values() for item in items)

    def costs_under(self, ratio: float) -> bool:
        return self.cost_ratio is not None and self.cost_ratio < ratio and not self.doubts_costs

    @property
    def same_literals(self) -> bool:
        texts = [side.plan.statement for side in (self.old, self.new)]
        return None in texts or len({sql.fingerprint(text or "") for text in texts}) == 1

    @property
    def is_cheaper(self) -> bool:
        return self.costs_under(_CLEARLY_CHEAPER)


def cost_ratio(old: Analysis, new: Analysis) -> float | None:
    return new.run_cost / old.run_cost if old.run_cost and new.run_cost is not None else None
