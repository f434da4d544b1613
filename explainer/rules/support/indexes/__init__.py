"""Index advice, which starts from the whole statement: the indexes that belong together, and what they would save."""

from collections.abc import Iterator
from enum import Enum, auto
from functools import lru_cache
from math import log, prod
from typing import NamedTuple

from explainer.ir import Kind, Shows
from explainer.ir.actions import CreateIndex
from explainer.properties import Analysis
from explainer.properties.accesses import Access, keyed_columns
from explainer.properties.effort import ENTRY, FETCH, STATEMENT, effort_of
from explainer.properties.work import TableUse
from explainer.rules.support.indexes.blocks import Block, find_blocks
from explainer.rules.support.indexes.first_rows import FirstRows, first_rows
from explainer.rules.support.indexes.search import (
    NewIndex,
    Outline,
    Search,
    Step,
    can_be_indexed,
)
from explainer.rules.support.reads import is_hot

_LEAST_GAIN = 2  # Within a block.
_LEAST_SAVED = 0.45  # Of a statement's cost, by all its blocks together.
_SMALL_TABLE = 1000
# An index, or a key, can be done without if the rest give this much of the gain, in orders of magnitude.
_NEARLY_ALL = 0.85
_MOST_FORGONE = 3


class Waste(Enum):
    """What the costliest read spends its time on."""

    TABLE_SCAN = auto()
    INDEX_SCAN = auto()
    INDEX_RANGE = auto()
    DISCARDED_FETCHES = auto()
    FETCHES = auto()
    JOIN = auto()
    ORDER = auto()
    EXPRESSION = auto()


class Change(NamedTuple):
    """One use of a table, as it would be read."""

    use: TableUse
    step: Step
    fixes: tuple[CreateIndex, ...]

    def exists(self, analysis: Analysis) -> bool:
        return bool(self.fixes) and all(isinstance(fix.given(analysis.catalog), str) for fix in self.fixes)


class Proposal(NamedTuple):
    block: Block
    first: FirstRows | None
    changes: tuple[Change, ...]  # The one that its note is about comes first.
    waste: Waste
    saved: float | None  # Of the plan's cost.
    pays: bool = True

    @property
    def use(self) -> TableUse:
        return self.changes[0].use

    @property
    def access(self) -> Access:
        return _wasteful_access(self.use)

    @property
    def fixes(self) -> tuple[CreateIndex, ...]:
        return tuple(fix for change in self.changes for fix in change.fixes)


@lru_cache(maxsize=1)
def proposals(analysis: Analysis) -> list[Proposal]:
    if Shows.PREDICATES not in analysis.plan.shows or not any(
        _is_candidate(analysis, use) for use in analysis.table_uses
    ):
        return []
    found = list(filter(None, (_proposal(analysis, block) for block in find_blocks(analysis))))
    pays = not analysis.shares or sum(item.saved or 0 for item in found) >= _LEAST_SAVED
    return [item._replace(pays=pays) for item in found]


@lru_cache(maxsize=1)
def proposals_by_use(analysis: Analysis) -> dict[int, Proposal]:
    """By the id of each scan and fetch that one would change."""
    changes = ((change, item) for item in proposals(analysis) for change in item.changes)
    return {access.operator.id: item for change, item in changes for access in change.use.accesses}


def _is_candidate(analysis: Analysis, use: TableUse) -> bool:
    is_shown = all(access.operator.described for access in use.accesses)
    is_repeated = use.runs > 1 or is_hot(analysis)
    is_large = use.size >= _SMALL_TABLE or (use.is_whole and use.size >= _SMALL_TABLE / 10 and is_repeated)
    return is_large and use.rows_read >= _SMALL_TABLE / 10 and is_shown and can_be_indexed(analysis, use)


def _proposal(analysis: Analysis, block: Block) -> Proposal | None:
    indexable = {at for at, item in enumerate(block.inputs) if item.use and _is_candidate(analysis, item.use)}
    if not indexable:
        return None
    # A table that is now read cheaply may have to be probed in another order.
    indexable |= {
        at
        for at, item in enumerate(block.inputs)
        if item.use and item.use.size >= _SMALL_TABLE and can_be_indexed(analysis, item.use)
    }
    first = first_rows(analysis, block)
    search = Search(analysis, block, first)
    unaided, best = search.best(()), search.best(indexable)
    now = min(search.now, unaided.work) if unaided else search.now
    if not best or best.work * _LEAST_GAIN > now:
        return None
    best = _with_fewest_indexes(search, best, now)
    changes = [
        Change(use, step, tuple(_fixes(use, step, effort_of(analysis, use))))
        for step in best.steps
        if step.indexes and (use := block.inputs[step.at].use)
    ]
    changes.sort(
        key=lambda change: (
            not _has_expression(change),
            not change.step.is_ordered,
            change.step.work - effort_of(analysis, change.use),
        )
    )
    if not changes or _is_in_use(analysis, changes[0]):
        return None
    changes[1:] = (change for change in changes[1:] if not _is_in_use(analysis, change) and not change.exists(analysis))
    saved = _saved(analysis, block, first, best, now) if analysis.shares else None
    return Proposal(block, first, tuple(changes), _waste(changes[0], block), saved)


def _with_fewest_indexes(search: Search, best: Outline, now: float) -> Outline:
    least = best.work
    for step in best.steps:
        others = {item.at for item in best.steps if item.indexes} - {step.at}
        without = search.best(others) if step.indexes and others else None
        if without and _is_nearly_as_good(now, least, without.work):
            best = without
    return best


def _is_nearly_as_good(now: float, best: float, other: float) -> bool:
    return other <= best * _MOST_FORGONE and log(now / other) >= _NEARLY_ALL * log(now / best)


def _fixes(use: TableUse, step: Step, now: float) -> Iterator[CreateIndex]:
    for index in step.indexes if use.table else ():
        assert use.table
        needed = _keys_needed(index, step, now)
        yield CreateIndex(use.table.bare, index.parts, index.covered, needed=needed, order=index.order)


def _keys_needed(index: NewIndex, step: Step, now: float) -> int | None:
    for count in range(1, len(index.shares)):
        extra = step.rows_read * (1 / prod(index.shares[count:]) - 1) * (ENTRY + FETCH)
        if _is_nearly_as_good(STATEMENT + now, STATEMENT + step.work, STATEMENT + step.work + extra):
            return count
    return None


def _is_in_use(analysis: Analysis, change: Change) -> bool:
    """Whether the present read has these keys already, from an index whose columns the text may not name."""
    keys = {key.column for index in change.step.indexes for part in index.parts for key in part}
    covers = any(index.covered for index in change.step.indexes)
    if change.step.is_ordered or covers or len(change.use.scans) != 1:
        return False
    return keys <= set(keyed_columns(analysis, change.use.scans[0]) or ()) and not _has_expression(change)


def _has_expression(change: Change) -> bool:
    return any(key.expression for index in change.step.indexes for part in index.parts for key in part)


def _saved(analysis: Analysis, block: Block, first: FirstRows | None, best: Outline, now: float) -> float:
    waiting = first.waiting if first else ()
    saved = (1 - best.work / now) * sum(analysis.shares[operator.id] for operator in (*block.between, *waiting))
    for step in best.steps:
        if use := block.inputs[step.at].use:
            saved += (use.share or 0) * max(0.0, 1 - step.work / max(effort_of(analysis, use), 1))
    return min(saved, 1.0)


def _wasteful_access(use: TableUse) -> Access:
    """Where several indexes are combined, each of them is read by its key."""
    return use.accesses[0] if use.scans[1:] else use.heaviest[0]


def _waste(change: Change, block: Block) -> Waste:
    use, step = change.use, change.step
    access = _wasteful_access(use)
    if _has_expression(change):
        return Waste.EXPRESSION
    if step.is_ordered:
        return Waste.ORDER
    if step.probes and not any(len(item.inputs) > 1 and step.at in item.tested_in for item in block.conditions):
        return Waste.JOIN
    if access.operator.kind is Kind.FETCH:
        return Waste.DISCARDED_FETCHES if step.rows_read < use.rows_fetched / 2 else Waste.FETCHES
    if not access.object.is_index:
        return Waste.TABLE_SCAN
    return Waste.INDEX_SCAN if access.is_whole else Waste.INDEX_RANGE
