"""Choose the indexes that are worth their price, within a budget.

It starts with every candidate, and cuts each back to the columns that pay, which may be none. Starting from all of them
keeps indexes together that help only together, such as one for a filter and one for the join that follows it.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from heapq import heappop, heappush
from itertools import chain, islice
from math import inf, log
from typing import NamedTuple

from explainer.advisor.catalog import Obstacle, fitted_index
from explainer.advisor.cost import INDEX_BYTE_COST
from explainer.advisor.indexes import Sizes, kept_keys
from explainer.advisor.merging import merge
from explainer.advisor.predicates import Condition
from explainer.advisor.query import BaseTable, QueryBlock, Write
from explainer.advisor.whatif import AccessPath, best_path
from explainer.ir import Catalog, DataObject
from explainer.ir.actions import CreateIndex, IndexKey

# An index, or one more column of it, counts only for the blocks that it makes this much faster. Less is noise.
MIN_SPEEDUP = 1.25
# Metrics cover a short time and an index stays, so every statement is taken to run at least this often.
MIN_EXECUTIONS = 100
# Of other statements' indexes that start with one column, a block tries this many. It keeps the search linear.
MAX_BORROWED = 3


@dataclass(eq=False)
class Demand:
    """A block that wants indexes."""

    block: QueryBlock
    wanted: Sequence[CreateIndex]
    workload_fraction: float
    executions: float = 0
    existing: Sequence[CreateIndex] = ()  # Those that it could use at no price.


class Upkeep(NamedTuple):
    """A write, with the fraction of the workload that it takes now."""

    write: Write
    workload_fraction: float


class Verdict(Enum):
    CHOSEN = auto()
    NEEDLESS = auto()  # Other indexes do its work.
    TOO_LARGE = auto()
    SLOWS_WRITES = auto()
    OVER_BUDGET = auto()


@dataclass(eq=False)
class Candidate:
    whole: CreateIndex
    index: CreateIndex | None  # What is left of it.
    wanted_by: list[Demand] = field(default_factory=list)
    used_by: dict[Demand, None] = field(default_factory=dict)
    verdict: Verdict = Verdict.CHOSEN
    saves: float = 0  # The fraction of the workload. For one that is left out, what it would have saved.


class Gain(NamedTuple):
    benefit: float  # In the unit of cost.py.
    saves: float  # The fraction of the workload.


Forms = dict[Candidate, CreateIndex | None]  # What is left of each candidate.


class Addition(NamedTuple):
    """Indexes that a budget may buy in one step, with the blocks by which they are judged."""

    forms: Forms
    demands: list[Demand]


class Selection:
    def __init__(
        self, demands: Sequence[Demand], upkeep: Iterable[Upkeep], catalog: Catalog, budget: float = inf
    ) -> None:
        self._catalog = catalog
        self.sizes = Sizes((demand.block for demand in demands), catalog)
        self._writes: dict[str, dict[frozenset[str] | None, float]] = {}
        for write, fraction in upkeep:
            by_columns = self._writes.setdefault(write.table, {})
            by_columns[write.columns] = by_columns.get(write.columns, 0) + fraction
        self._own: dict[Demand, list[Candidate]] = {demand: [] for demand in demands}
        self._existing = {demand: [*demand.existing] for demand in demands}
        self._by_first_column: dict[tuple[DataObject, IndexKey], dict[Candidate, None]] = {}
        self.candidates = self._merged_candidates(demands)
        self.paths: dict[Demand, AccessPath] = {}
        self._used: dict[Demand, list[Candidate]] = {}
        self._replan(demands)
        self._cut_what_does_not_pay()
        if self._bytes() > budget:
            self._spend(budget)
        self._divide_savings(demands)

    def used_by(self, demand: Demand) -> list[Candidate]:
        return self._used[demand]

    def upkeep(self, index: CreateIndex) -> float:
        """The fraction of the workload that it adds to writes."""
        parts = written_parts(index.table, self._catalog)
        writes = self._writes.get(str(index.table), {})
        return sum(fraction for columns, fraction in writes.items() if changes(columns, index)) / parts

    def _merged_candidates(self, demands: Sequence[Demand]) -> list[Candidate]:
        merged = merge((index for demand in demands for index in demand.wanted), self._catalog)
        candidates: dict[CreateIndex, Candidate] = {}
        for demand in demands:
            for wanted in demand.wanted:
                if isinstance(index := merged[wanted], CreateIndex):
                    candidate = candidates.setdefault(index, Candidate(index, index))
                    candidate.wanted_by.append(demand)
                    self._own[demand].append(candidate)
                    self._by_first_column.setdefault((index.table, index.columns[0]), {})[candidate] = None
                elif isinstance(index, Obstacle) and index.exists:
                    self._existing[demand].append(wanted)
        return [*candidates.values()]

    def _path(self, demand: Demand, only_existing: bool = False) -> tuple[AccessPath, list[Candidate]]:
        """The block's best path with the indexes as they stand, and the candidates that the path uses."""
        offered: dict[CreateIndex, Candidate] = {}

        def design(
            table: BaseTable, conditions: Sequence[Condition], order: Sequence[IndexKey]
        ) -> Iterator[CreateIndex]:
            yield from (index for index in self._existing[demand] if index.table == table.object)
            if only_existing or not table.is_indexable:
                return
            starts = [item.bounds[table.source].key for item in conditions if table.source in item.bounds]
            others = (self._by_first_column.get((table.object, key), ()) for key in dict.fromkeys(starts))
            borrowed = [item for some in others for item in islice(some, MAX_BORROWED)] if not table.is_columnar else []
            for candidate in dict.fromkeys((*self._own[demand], *borrowed)):
                if candidate.index and candidate.index.table == table.object:
                    offered.setdefault(candidate.index, candidate)
                    yield candidate.index

        path = best_path(demand.block, design)
        used = (offered[index] for scan in path.scans for index in scan.indexes if index in offered)
        return path, [*dict.fromkeys(used)]

    def _replan(self, demands: Iterable[Demand]) -> None:
        for demand in demands:
            for candidate in self._used.get(demand, ()):
                del candidate.used_by[demand]
            self.paths[demand], self._used[demand] = self._path(demand)
            for candidate in self._used[demand]:
                candidate.used_by[demand] = None

    def _set(self, candidate: Candidate, index: CreateIndex | None) -> None:
        self._place(candidate, index)
        self._replan(dict.fromkeys((*candidate.used_by, *candidate.wanted_by)))

    def _place(self, candidate: Candidate, index: CreateIndex | None) -> None:
        candidate.index = index
        starting_alike = self._by_first_column[candidate.whole.table, candidate.whole.columns[0]]
        if index:
            starting_alike[candidate] = None
        else:
            starting_alike.pop(candidate, None)

    def _options(self, candidate: Candidate) -> Iterator[tuple[CreateIndex | None, dict[Demand, float]]]:
        """No index, each of its prefixes, and the index as it stands; with what its users would then cost."""
        index = candidate.index
        assert index
        scans = (scan for demand in candidate.used_by for scan in self.paths[demand].scans if index in scan.indexes)
        kept = {key for scan in scans for key in kept_keys(scan)}
        shortest = max((at + 1 for at, key in enumerate(index.columns) if key in kept), default=1)
        prefixes = (fitted_index(_prefix(index, length), self._catalog) for length in range(shortest, len(index.keys)))
        for option in (None, *(item for item in prefixes if isinstance(item, CreateIndex))):
            candidate.index = option
            costs = {demand: self._path(demand)[0].cost for demand in candidate.used_by}
            candidate.index = index
            yield option, costs
        yield index, {demand: self.paths[demand].cost for demand in candidate.used_by}

    def _cut_what_does_not_pay(self) -> None:
        """The largest first, so that of two indexes that do the same work the smaller stays."""
        has_changed = True
        while has_changed:
            has_changed = False
            for candidate in sorted(self._alive(), key=lambda item: (-self._size(item.index), str(item.whole.name))):
                (best, costs), *wider = self._options(candidate)
                for option, new_costs in wider:
                    gain = _gain(costs, new_costs, is_widening=best is not None)
                    verdict = self._verdict(gain, best, option)
                    if verdict is Verdict.CHOSEN:
                        best, costs = option, new_costs
                    candidate.verdict, candidate.saves = Verdict.CHOSEN if best else verdict, gain.saves
                if best != candidate.index:
                    self._set(candidate, best)
                    has_changed = True

    def _verdict(self, gain: Gain, narrow: CreateIndex | None, wide: CreateIndex | None) -> Verdict:
        """Whether it pays to go from the narrow form of an index, or from none, to the wide one."""
        assert wide
        if not gain.benefit:
            return Verdict.NEEDLESS
        if gain.saves < self.upkeep(wide) - (self.upkeep(narrow) if narrow else 0):
            return Verdict.SLOWS_WRITES
        is_too_large = gain.benefit < INDEX_BYTE_COST * (self._size(wide) - self._size(narrow))
        return Verdict.TOO_LARGE if is_too_large else Verdict.CHOSEN

    def _spend(self, budget: float) -> None:
        """Meets the budget both by cutting down and by building up, and keeps the better result.

        Cutting down may give up a small index because a large one does its work, and then has to keep the large one.
        Building up may fill the room that one large index would have used better.
        """
        before: Forms = {candidate: candidate.index for candidate in self._alive()}
        users = self._possible_users()
        additions = [*self._additions(users)]
        self._cut_to(budget)
        results = []
        for start in ({candidate: candidate.index for candidate in before}, dict.fromkeys(before)):
            self._adopt(start, self.paths)
            self._cut_what_does_not_pay()
            self._fill(budget, additions, users)
            self._cut_what_does_not_pay()
            forms = {candidate: candidate.index for candidate in before}
            load = sum(_saved(demand, path.cost, 0) for demand, path in self.paths.items())
            results.append((load + sum(self.upkeep(index) for index in forms.values() if index), forms))
        self._adopt(min(results, key=lambda result: result[0])[1], self.paths)
        for candidate in before:
            candidate.verdict = Verdict.CHOSEN if candidate.index else Verdict.OVER_BUDGET
        self._note_what_is_lost(before)

    def _possible_users(self) -> dict[Candidate, list[Demand]]:
        """The blocks that use or want each index, and those whose own starts with the same column and may be cut."""
        users: dict[Candidate, list[Demand]] = {}
        for alike in self._by_first_column.values():
            own = {candidate: [*candidate.used_by, *candidate.wanted_by] for candidate in alike}
            for at, (candidate, demands) in enumerate(own.items()):
                borrowers = chain(*own.values()) if at < MAX_BORROWED else ()
                users[candidate] = [*dict.fromkeys((*demands, *borrowers))]
        return users

    def _additions(self, users: dict[Candidate, list[Demand]]) -> Iterator[Addition]:
        """Each form of each index, and the indexes that a block uses together, which may not help apart."""
        for candidate, demands in users.items():
            yield from (Addition({candidate: option}, demands) for option, _ in [*self._options(candidate)] if option)
        together: dict[tuple[Candidate, ...], list[Demand]] = {}
        for demand, used in self._used.items():
            if len(used) > 1:
                together.setdefault((*used,), []).append(demand)
        for group, demands in together.items():
            yield Addition({candidate: candidate.index for candidate in group}, demands)

    def _adopt(self, forms: Forms, affected: Iterable[Demand]) -> None:
        for candidate, index in forms.items():
            self._place(candidate, index)
        self._replan(dict.fromkeys(affected))

    def _fill(self, budget: float, additions: Sequence[Addition], users: dict[Candidate, list[Demand]]) -> None:
        """Each step buys what saves most for each byte. An addition is judged anew only when it comes to the top."""
        room, has_bought = budget - self._bytes(), True
        while has_bought:  # One index can make another useful.
            has_bought = False
            queue = [(-inf, at) for at in range(len(additions))]
            while queue:
                _, at = heappop(queue)
                forms, demands = additions[at]
                forms = {item: form for item, form in forms.items() if self._size(form) > self._size(item.index)}
                size = sum(self._size(form) - self._size(item.index) for item, form in forms.items())
                if not 0 < size <= room or (saves := self._would_save(forms, demands)) <= 0:
                    continue
                if queue and -saves / size > queue[0][0]:
                    heappush(queue, (-saves / size, at))
                else:
                    self._adopt(forms, (demand for item in forms for demand in (*item.used_by, *users[item])))
                    room, has_bought = room - size, True

    def _would_save(self, forms: Forms, demands: Sequence[Demand]) -> float:
        """The fraction of the workload, less the upkeep that is added."""
        present = {candidate: candidate.index for candidate in forms}
        for candidate, index in forms.items():
            self._place(candidate, index)
        costs = {demand: self._path(demand)[0].cost for demand in demands}
        for candidate, index in present.items():
            self._place(candidate, index)
        now = {demand: self.paths[demand].cost for demand in demands}
        added, had = (sum(self.upkeep(index) for index in side.values() if index) for side in (forms, present))
        return _gain(now, costs, is_widening=all(present.values())).saves - (added - had)

    def _cut_to(self, budget: float) -> None:
        """Each step takes the cut that loses least for each byte that has to go."""
        cuts = {candidate: self._cuts(candidate) for candidate in self._alive()}
        excess = self._bytes() - budget
        while excess > 0:
            candidate, (_, freed, index) = min(
                ((candidate, cut) for candidate, own in cuts.items() for cut in own),
                key=lambda pair: pair[1][0] / min(pair[1][1], excess),
            )
            demands = [*candidate.used_by]
            neighbours = [other for demand in demands for other in self._used[demand]]
            self._set(candidate, index)
            excess -= freed
            for other in {*neighbours, *(other for demand in demands for other in self._used[demand]), candidate}:
                cuts[other] = self._cuts(other) if other.index else []

    def _note_what_is_lost(self, before: Forms) -> None:
        """What the indexes that the budget leaves out would have saved, all of them together."""
        lost = [candidate for candidate in before if not candidate.index]
        for candidate in lost:
            candidate.index, candidate.saves = before[candidate], 0
        for demand in dict.fromkeys(demand for candidate in lost for demand in candidate.wanted_by):
            path, used = self._path(demand)
            used = [candidate for candidate in used if candidate.verdict is Verdict.OVER_BUDGET]
            for candidate in used:
                candidate.saves += _saved(demand, self.paths[demand].cost, path.cost) / len(used)
        for candidate in lost:
            candidate.index = None

    def _cuts(self, candidate: Candidate) -> list[tuple[float, float, CreateIndex | None]]:
        """For each narrower form: the saving that is lost, and the bytes that are freed."""
        *narrower, (index, costs) = self._options(candidate)
        cuts = ((_gain(own, costs).saves, self._size(index) - self._size(option), option) for option, own in narrower)
        return [cut for cut in cuts if cut[1] > 0]

    def _divide_savings(self, demands: Sequence[Demand]) -> None:
        """Indexes that help a block together get equal parts of what it saves, so that the parts add up."""
        for candidate in self._alive():
            candidate.saves = 0
        for demand in demands:
            if used := self._used[demand]:
                saved = _saved(demand, self._path(demand, only_existing=True)[0].cost, self.paths[demand].cost)
                for candidate in used:
                    candidate.saves += saved / len(used)

    def _alive(self) -> list[Candidate]:
        return [candidate for candidate in self.candidates if candidate.index]

    def _size(self, index: CreateIndex | None) -> int:
        return self.sizes.of(index) if index else 0

    def _bytes(self) -> int:
        return sum(self._size(candidate.index) for candidate in self.candidates)


def written_parts(table: DataObject, catalog: Catalog) -> int:
    """The table and each of its indexes take about as much of a write."""
    return 1 + max(len(catalog.indexes_of(table)), 1)


def changes(columns: frozenset[str] | None, index: CreateIndex) -> bool:
    """Whether a write of these columns, or of whole rows, has to change the index."""
    return columns is None or any(key.column in columns for key in index.keys)


def _prefix(index: CreateIndex, length: int) -> CreateIndex:
    keys = index.keys[:length]
    parts = (tuple(key for key in part if key in keys) for part in index.parts)
    covered = tuple(column for column in index.covered if IndexKey(column) in keys)
    order = tuple(key for key in index.order if any(key.column == own.column for own in keys))
    return replace(index, parts=tuple(filter(None, parts)), covered=covered, order=order, widens=None)


def _saved(demand: Demand, before: float, after: float) -> float:
    return demand.workload_fraction * max(before - after, 0) / demand.block.present_cost


def _gain(before: dict[Demand, float], after: dict[Demand, float], is_widening: bool = False) -> Gain:
    """Each halving of a block's cost counts the same, since its users feel it as much as the one before."""
    benefit = saves = 0.0
    for demand, cost in before.items():
        # One more column is cheap once the index is there, so it is judged by the block's own work alone.
        overhead = demand.block.overhead if is_widening else 0
        if (speedup := (cost - overhead) / max(after[demand] - overhead, 1)) >= MIN_SPEEDUP:
            # A block on a large table is worth a large index, even if it reads little of that table.
            scale = max(demand.block.present_cost, *(table.cardinality for table in demand.block.tables))
            benefit += max(demand.executions, MIN_EXECUTIONS) * scale * log(speedup)
            saves += _saved(demand, cost, after[demand])
    return Gain(benefit, saves)
