"""The least work that a block could take, if indexes may be added."""

from collections.abc import Collection, Iterator
from math import prod
from typing import NamedTuple

from explainer.ir import JoinType, Kind, ObjectKind
from explainer.ir.actions import CreateIndex, IndexKey, Parts
from explainer.properties import Analysis
from explainer.properties.effort import ENTRY, FETCH, HASH, PROBE, SORT, STATEMENT, effort_of
from explainer.properties.work import TableUse
from explainer.rules.support.indexes.blocks import Block, Condition
from explainer.rules.support.indexes.bounds import Bound, Test
from explainer.rules.support.indexes.first_rows import FirstRows
from explainer.rules.support.reads import is_hot

# An optimizer reckons with disk, and passes over an index unless it wins by these weights too.
_FEARED_FETCH, _FEARED_PROBE = 30, 80
_MOST_SHARE_READ = 0.1  # An index that leaves more to be read is no help.
_WEAK = 0.5  # A condition that keeps more is not worth a key.
_MOST_EQUALITIES, _MOST_COVERED = 4, 2
_WORTH_COVERING = 3000  # Fetches.
_RISK_OF_ORDER = 5
_FEW_PROBES = 1 / 500  # Of a table's rows. The optimizer would have made them, if it had had the index.


class NewIndex(NamedTuple):
    parts: Parts
    covered: tuple[str, ...] = ()
    shares: tuple[float, ...] = ()  # What each key keeps, where the later ones could be done without.
    order: tuple[IndexKey, ...] = ()  # That in which the statement wants its rows.


class Step(NamedTuple):
    """How one input is read."""

    at: int
    work: float
    indexes: tuple[NewIndex, ...] = ()  # Empty where it is read as it is now, or by a key that it must have.
    rows_read: float = 0
    probes: float = 0  # By the rows of the inputs before it.
    is_ordered: bool = False


class Outline(NamedTuple):
    work: float
    steps: tuple[Step, ...]


def can_be_indexed(analysis: Analysis, use: TableUse) -> bool:
    item = use.table or use.accesses[0].object
    is_searched = any(access.finds_nearest for access in use.accesses)
    # Under a queue of an unknown kind, the table may be organized by column.
    may_be_columnar = analysis.placements[use.top.id].columnar is None and not analysis.plan.catalog
    is_users = item.kind in (ObjectKind.TABLE, ObjectKind.INDEX) and not item.is_catalog
    return is_users and not is_searched and not may_be_columnar


class Search:
    def __init__(self, analysis: Analysis, block: Block, first: FirstRows | None) -> None:
        self._analysis, self._block, self._first = analysis, block, first
        self._inputs = block.inputs
        self._overhead = STATEMENT / 10 if is_hot(analysis) else STATEMENT
        self._runs = analysis.runs[block.top.id] or 1
        self._conditions = [[item for item in block.conditions if at in item.inputs] for at in range(len(block.inputs))]
        self._rows = [self._rows_alone(at) for at in range(len(block.inputs))]

    @property
    def now(self) -> float:
        analysis, joins = self._analysis, (operator for operator in self._block.between if operator.join)
        reads = sum(effort_of(analysis, item.use) for item in self._inputs if item.use)
        hashed = (
            side for join in joins if not analysis.semantics[join.id].repeats_inner for side in analysis.inputs(join)
        )
        waited_for = analysis.rows_out(self._block.top) if self._first and self._first.waiting else 0
        made = analysis.rows_out(self._block.top) * (len(self._inputs) > 1)
        return self._overhead + reads + HASH * (sum(map(analysis.rows_out, hashed)) + made) + SORT * waited_for

    def best(self, indexable: Collection[int]) -> Outline | None:
        starts = (at for at, item in enumerate(self._inputs) if not item.follows)
        ways = [False, True] if self._first else [False]
        outlines = (self._starting_at(at, indexable, stops) for at in starts for stops in ways)
        # Stopping early in a join is a bet that matches are spread evenly, so it must win clearly.
        risk = _RISK_OF_ORDER if self._inputs[1:] else 1
        found = filter(None, outlines)
        return min(found, key=lambda item: item.work * (risk if item.steps[0].is_ordered else 1), default=None)

    def _starting_at(self, start: int, indexable: Collection[int], stops_early: bool) -> Outline | None:
        """Each time joins the input that is cheapest to join and to carry on with."""
        starts = self._ordered(start, indexable) if stops_early else self._alone(start, indexable)
        steps = [*sorted(starts, key=lambda step: step.work)[:1]]
        rows, joined = self._rows[start] * self._runs, {start}
        while steps and len(joined) < len(self._inputs):
            ready = [at for at, item in enumerate(self._inputs) if at not in joined and item.follows <= joined]
            linked = [at for at in ready if self._linking(at, joined) or self._rows[at] <= 1]
            choices = [
                (step, self._rows_after(at, joined, rows))
                for at in linked or ready
                for step in self._joined(at, joined, rows, indexable, stops_early)
            ]
            if not choices:
                return None
            # An input that leaves fewer rows makes every later one cheaper.
            step, rows = min(choices, key=lambda choice: choice[0].work + choice[1] * PROBE)
            steps.append(step)
            joined.add(step.at)
        if not steps:
            return None
        if self._first and stops_early:
            done = min(1.0, self._first.rows * self._runs / max(rows, 1e-9))
            if done > _WEAK:
                return None
            rows *= done
            steps = [
                step._replace(work=step.work * done, rows_read=step.rows_read * done, probes=step.probes * done)
                for step in steps
            ]
        sorting = SORT * rows if self._first and not stops_early else 0
        made = HASH * rows * (len(steps) > 1)
        return Outline(self._overhead + sum(step.work for step in steps) + made + sorting, tuple(steps))

    def _rows_alone(self, at: int) -> float:
        item = self._inputs[at]
        if item.use and (self._outer_inputs(at) or item.use.stops_early):
            return item.use.size * prod(condition.share for condition in self._local(at))
        return (self._analysis.in_all(item.top, item.top.rows.value) or 0) / (self._analysis.runs[item.top.id] or 1)

    def _local(self, at: int) -> list[Condition]:
        return [item for item in self._conditions[at] if len(item.inputs) == 1]

    def _linking(self, at: int, joined: set[int]) -> list[Condition]:
        """Of two on one column, the second follows from the first."""
        active = (item for item in self._conditions[at] if len(item.inputs) > 1 and item.inputs - {at} <= joined)
        return list({item.bounds.get(at, item.text): item for item in active}.values())

    def _outer_inputs(self, at: int) -> set[int]:
        """Those whose values the present read is given."""
        return {other for item in self._conditions[at] if at in item.tested_in for other in item.inputs} - {at}

    def _matching(self, at: int, linking: list[Condition]) -> float:
        """The share of an input's rows that match one outer row. The columns of a key are not independent."""
        use = self._inputs[at].use
        one_row = 1 / max(use.size if use else self._rows[at], 1)
        by_partner: dict[frozenset[int], list[float]] = {}
        for item in linking:
            by_partner.setdefault(item.inputs, []).append(item.share)
        return prod(max(prod(shares), min(one_row, *shares)) for shares in by_partner.values())

    def _rows_after(self, at: int, joined: set[int], rows: float) -> float:
        matches, pairing = self._rows[at] * self._matching(at, self._linking(at, joined)), self._inputs[at].pairing
        if pairing in (JoinType.ANTI, JoinType.RIGHT_ANTI):
            return rows
        if pairing is JoinType.SEMI:
            return rows * min(matches, 1)
        return rows * (matches if pairing is JoinType.INNER else max(matches, 1))

    def _is_repeated(self, at: int) -> bool:
        return bool(self._outer_inputs(at)) or (self._analysis.runs[self._inputs[at].top.id] or 1) > self._runs * 1.5

    def _work_of_a_run(self, use: TableUse) -> float:
        """To the end, whatever limit stops it now."""
        done = self._analysis.row_limits.work.get(use.top.id, 1)
        return effort_of(self._analysis, use) / done / (self._analysis.runs[use.top.id] or 1)

    def _alone(self, at: int, indexable: Collection[int]) -> Iterator[Step]:
        use = self._inputs[at].use
        if not self._is_repeated(at):
            yield Step(at, self._work_of_a_run(use) * self._runs if use else 0)
        if use and at in indexable:
            yield from self._by_index(at, use, self._local(at), self._runs)
            yield from self._by_oring(at, use, self._local(at), self._runs)

    def _joined(
        self, at: int, joined: set[int], rows: float, indexable: Collection[int], in_order: bool
    ) -> Iterator[Step]:
        use, linking = self._inputs[at].use, self._linking(at, joined)
        if self._is_repeated(at) and self._outer_inputs(at) <= joined:
            yield Step(at, rows * self._work_of_a_run(use) if use else 0)
        for step in self._alone(at, indexable):
            if in_order:  # A hash join would lose the order.
                yield step._replace(work=step.work * max(rows / self._runs, 1))
            else:
                yield step._replace(work=step.work + HASH * (rows + self._rows[at] * self._runs))
        if use and at in indexable:
            yield from self._by_oring(at, use, linking, max(rows, 1))
        keyed = [item for item in linking if at in item.bounds]
        if not use or not keyed or not can_be_indexed(self._analysis, use):
            return
        if (
            self._seems_keyed(at, use, keyed)
            and rows > use.size * _FEW_PROBES
            and not (use.is_whole and self._is_repeated(at))
        ):
            yield from [Step(at, rows * (PROBE + FETCH))] * in_order
        elif at in indexable:
            yield from (
                step._replace(probes=rows)
                for step in self._by_index(at, use, keyed + self._local(at), max(rows, 1), in_order)
            )

    def _is_forward_only(self, use: TableUse, column: str) -> bool:
        indexes = (entry.index_facts for entry in self._analysis.catalog.indexes_of(use.table)) if use.table else ()
        keys = (key for index in indexes if index and index.forward_only for key in index.columns)
        return any(key.column and key.column.name == column for key in keys)

    def _seems_keyed(self, at: int, use: TableUse, keyed: list[Condition]) -> bool:
        """Whether the join columns have an index. Without a catalog, a column with a value for each row is taken to.

        A join's filter factor is one in the number of values on the side that has more.
        """
        if use.table and (entry := self._analysis.catalog.table(use.table)).lists_indexes:
            wanted = CreateIndex(entry.object, (tuple(item.bounds[at].key for item in keyed),))
            indexes = (index.index_facts for index in self._analysis.catalog.indexes_of(use.table))
            return any(index and wanted.is_met_by(index.current) for index in indexes)
        share = self._matching(at, keyed)
        partners = (self._inputs[other].use for item in keyed for other in item.inputs if other != at)
        fits = [abs(item.size * share - 1) < 0.02 for item in (use, *partners) if item]
        return fits[0] and not any(fits[1:]) and all(item.bounds[at].test is Test.EQUAL for item in keyed)

    def _by_index(
        self, at: int, use: TableUse, conditions: list[Condition], probes: float, is_limited: bool = False
    ) -> Iterator[Step]:
        equal, ranged = self._keys(at, use, conditions)
        if chosen := equal + ranged:
            linking = [item for item in chosen if len(item.inputs) > 1]
            share = self._matching(at, linking) * prod(item.share for item in chosen if len(item.inputs) == 1)
            parts = tuple(tuple(item.bounds[at].key for item in part) for part in (equal, ranged) if part)
            read = probes * use.size * share
            covered = self._covering(use, parts) if read >= _WORTH_COVERING and not is_limited else None
            index = NewIndex(parts, covered or (), tuple(item.share for item in chosen))
            if is_limited or self._would_be_used(use, probes, read, covered is not None):
                yield Step(at, probes * PROBE + read * (ENTRY + FETCH * (covered is None)), (index,), read)

    def _would_be_used(self, use: TableUse, probes: float, read: float, covers: bool) -> bool:
        scanning = max(use.rows_read, use.size * self._runs)
        feared = probes * _FEARED_PROBE + read * _FEARED_FETCH * (not covers)
        return read <= _MOST_SHARE_READ * scanning and feared <= max(scanning, use.rows_fetched * _FEARED_FETCH)

    def _keys(self, at: int, use: TableUse, conditions: list[Condition]) -> tuple[list[Condition], list[Condition]]:
        """The equalities, the most selective first, and one range: the columns after it would bound nothing."""
        usable = sorted((item for item in conditions if at in item.bounds and item.share <= _WEAK), key=_share)
        # A column's own index serves more statements than one on an expression.
        usable = [item for item in usable if item is usable[0] or not item.bounds[at].key.expression]
        equal: dict[IndexKey, Condition] = {}
        for item in usable:
            is_enough = len(equal) >= _MOST_EQUALITIES or (
                equal and use.size * prod(map(_share, equal.values())) <= 1.5
            )
            if not item.bounds[at].is_range and not is_enough:
                equal.setdefault(item.bounds[at].key, item)
        ranged = [item for item in usable if item.bounds[at].is_range and item.bounds[at].key not in equal]
        # With the present keys in front, the new index can take the old one's place.
        present = {key.text for scan in use.scans for key in scan.keys}
        return sorted(equal.values(), key=lambda item: item.text not in present), ranged[
            : int(not equal or use.size * prod(map(_share, equal.values())) > 1.5)
        ]

    def _covering(self, use: TableUse, parts: Parts) -> tuple[str, ...] | None:
        """The few other columns with which the table need not be read at all."""
        analysis, keys = self._analysis, [key for part in parts for key in part]
        needed = {name for name in analysis.columns.sources.all[use.source].columns if not name.startswith("$")}
        others = needed - {key.column for key in keys}
        is_changed = any(
            operator.kind is Kind.WRITE and use.name in map(str, operator.objects) for operator in analysis.operators
        )
        is_known = not use.top.objects[0].is_index or needed >= {key.column for key in keys}
        if not use.table or is_changed or not is_known or any(key.expression for key in keys):
            return None
        table = analysis.catalog.table(use.table)
        wide = CreateIndex(use.table, parts, tuple(others), known=table)
        fits = len(others) <= _MOST_COVERED and not wide.refusal(table) and not wide.page_size_needed
        return tuple(sorted(others)) if fits and len(needed) > len(others) else None

    def _by_oring(self, at: int, use: TableUse, conditions: list[Condition], probes: float) -> Iterator[Step]:
        for item in conditions:
            read = probes * use.size * item.share
            if item.branches and at in item.tested_in and self._would_be_used(use, probes, read, False):
                indexes = tuple(dict.fromkeys(NewIndex(_parts_of(branch)) for branch in item.branches))
                yield Step(at, probes * PROBE * len(item.branches) + read * (ENTRY + FETCH), indexes, read)

    def _ordered(self, at: int, indexable: Collection[int]) -> Iterator[Step]:
        """By an index that has the equalities, and then the order."""
        use, first = self._inputs[at].use, self._first
        if not use or not first or at not in indexable or first.source not in (None, use.source):
            return
        if not first.keys:
            yield from self._by_index(at, use, self._local(at), self._runs, is_limited=True)
            return
        fixed = [item for item in self._local(at) if at in item.bounds and item.bounds[at].test is Test.EQUAL]
        equal, _ = self._keys(at, use, fixed)
        keys = tuple(item.bounds[at].key for item in equal)
        constant = {item.bounds[at].key.column for item in fixed if not item.bounds[at].key.expression}
        order = [key for key in first.keys if key.column not in constant]
        # An index can be read backwards, so only a change of direction needs a descending key.
        flip = any(key.descending and not self._is_forward_only(use, key.column) for key in order[:1])
        wanted = tuple(IndexKey(key.column, key.descending) for key in order)
        order = [IndexKey(key.column, key.descending != flip) for key in order]
        ranged = [item for item in self._local(at) if at in item.bounds and [item.bounds[at].key] == order[:1]]
        read = self._runs * use.size * prod(map(_share, equal + ranged))
        if parts := tuple(filter(None, (keys, *((key,) for key in order)))):
            yield Step(at, read * (ENTRY + FETCH), (NewIndex(parts, order=wanted),), read, is_ordered=True)


def _share(condition: Condition) -> float:
    return condition.share


def _parts_of(bounds: tuple[Bound, ...]) -> Parts:
    equal = tuple(dict.fromkeys(bound.key for bound in bounds if not bound.is_range))
    ranged = tuple(bound.key for bound in bounds if bound.key not in equal)[:1]
    return tuple(filter(None, (equal, ranged)))
