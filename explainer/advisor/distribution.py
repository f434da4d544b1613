"""Choose one distribution key for each table, and the replicas that pay, by what a workload would then ship.

`dataflow` takes the queues out of each plan, `keys` lists what each table allows, and `queues` prices a layout.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from explainer.advisor.dataflow import Dataflow, StepKind, dataflow_of
from explainer.advisor.keys import DesignTable, Move, candidate_moves, design_tables, hashes_alike, table_columns
from explainer.advisor.queues import Layout, Shipment, cheapest_queues
from explainer.advisor.selection import MIN_EXECUTIONS
from explainer.advisor.traffic import Link, MappedTable, TablePlace, Traffic
from explainer.ir import Catalog
from explainer.ir.actions import MoveTable, Replicate
from explainer.properties import Analysis

# Fractions of what is still shipped. Moving a table is costly, and a replica of a small one is cheap.
MIN_SAVED_BY_A_MOVE, MIN_SAVED_BY_A_REPLICA = 0.1, 0.005
MIN_ROWS_SAVED = 1_000_000  # The network ships this many in about a second.
MAX_REPLICA_STORAGE = 0.25  # All replicas together, on all partitions, against what the workload's tables store.
USUAL_PARTITIONS = 4  # Where nothing shows their number.


class ParallelStatement(NamedTuple):
    plan: int  # Its position in the workload.
    flow: Dataflow
    executions: float  # 1 where they are not known.
    workload_fraction: float


class DistributionChange(NamedTuple):
    """A new key or a replica, with what it does once all the others are in place."""

    fix: MoveTable | Replicate
    rows_before: float  # Shipped by the statements that read its table.
    rows_after: float
    saves: float  # The fraction of the workload.
    bytes: int | None
    plans: tuple[int, ...]  # Those that ship less, the one that gains most first.
    collocated: tuple[tuple[int, str], ...]  # Each plan with a table that it then joins without a queue.
    no_longer: tuple[tuple[int, str], ...]  # Each plan with a table that it then needs a queue to join.


@lru_cache(maxsize=1)
def advise_distribution(analysis: Analysis) -> list[DistributionChange]:
    """The design for a workload of one statement."""
    flow = dataflow_of(analysis)
    executions = (analysis.plan.metrics and analysis.plan.metrics.executions) or 1
    statements = [ParallelStatement(0, flow, executions, 1)] if flow else []
    return DistributionDesign(statements, analysis.catalog, analysis.dialect.has_replicas).changes()


class DistributionDesign:
    def __init__(self, statements: Sequence[ParallelStatement], catalog: Catalog, has_replicas: bool) -> None:
        self._catalog = catalog
        self._tables = tables = design_tables([item.flow for item in statements], catalog)
        self._statements = [item._replace(flow=self._without_mismatches(item.flow)) for item in statements]
        counts = [item.flow.partitions for item in statements]
        counts += [table.entry.distribution.partitions for table in tables.values() if table.entry.distribution]
        self._partitions = max(filter(None, counts), default=USUAL_PARTITIONS)
        self._names = [sorted({str(seen.object) for seen in item.flow.tables.values()}) for item in statements]
        self._readers: dict[str, list[int]] = {name: [] for name in tables}
        for at, names in enumerate(self._names):
            for name in names:
                self._readers[name].append(at)
        self._known: dict[tuple[int, tuple[TablePlace, ...]], Shipment] = {}
        self._now = {name: table.place or TablePlace() for name, table in tables.items()}
        self._largest_read = [self._largest(names) for names in self._names]
        self._beside = {
            name: self._largest({other for at in readers for other in self._names[at]} - {name})
            for name, readers in self._readers.items()
        }
        self._weights = [self._weight(at) for at in range(len(statements))]
        self._replicable = sorted(name for name, table in tables.items() if has_replicas and table.can_be_replicated)
        moves = candidate_moves([item.flow for item in self._statements], tables, self._partitions)
        # Db2 shows no key for a table that is distributed at random. Elsewhere, an unknown key may be the right one.
        self._moves = [move for move in moves if has_replicas or all(tables[name].place for name, _ in move)]
        self._then = self._search()

    def _without_mismatches(self, flow: Dataflow) -> Dataflow:
        """Columns whose types hash differently are never collocated."""
        steps = [
            step._replace(equijoins=tuple(item for item in step.equijoins if hashes_alike(flow, item, self._tables)))
            for step in flow.steps
        ]
        return flow._replace(steps=steps)

    def _weight(self, at: int) -> float:
        """Its executions, scaled down if the plan ships less than our estimate: the optimizer may know of a key."""
        statement, estimated = self._statements[at], self._shipment(at, self._now).shipped
        return statement.executions * (min(1.0, statement.flow.shipped / estimated) if estimated else 1)

    def _shipment(self, at: int, layout: Layout) -> Shipment:
        places = {name: self._place_for(at, name, layout) for name in self._names[at]}
        if (key := (at, tuple(places.values()))) not in self._known:
            self._known[key] = cheapest_queues(self._statements[at].flow, places, self._partitions)
        return self._known[key]

    def _place_for(self, at: int, name: str, layout: Layout) -> TablePlace:
        """A new replica lies in one partition group, and is of no use to a statement that works in another."""
        place, ends = layout[name], (self._beside[name], self._largest_read[at])
        if not place.has_replica or self._now[name].has_replica or name in ends:
            return place
        groups = {layout[end].group for end in ends if end} - {""}
        return place._replace(has_replica=len(groups) < 2)

    def _shipped(self, layout: Layout, statements: Iterable[int]) -> float:
        return sum(self._weights[at] * self._shipment(at, layout).shipped for at in statements)

    def _rows(self, at: int, layout: Layout) -> float:
        return self._weights[at] * sum(self._shipment(at, layout).rows.values())

    def _search(self) -> dict[str, TablePlace]:
        """Keys are chosen with the replicas in place, so that no large table moves for the sake of a small one."""
        layout = self._with_replicas(self._now)
        while move := self._best_move(layout):
            layout = self._with_replicas(_moved(layout, move))
        for name in sorted(layout):
            # A later move can make an earlier one needless.
            back = layout | {name: self._now[name]._replace(has_replica=layout[name].has_replica)}
            if self._shipped(back, self._readers[name]) <= self._shipped(layout, self._readers[name]):
                layout = back
        return layout

    def _saving(self, layout: Layout, changed: Layout, names: Sequence[str], rows_copied: float) -> float:
        """What is no longer shipped. Nothing, if that would not repay the rows that the change itself copies."""
        readers = sorted({at for name in names for at in self._readers[name]})
        rows = sum(self._rows(at, layout) - self._rows(at, changed) for at in readers)
        repeats = max(1, MIN_EXECUTIONS / max(self._statements[at].executions for at in readers))
        is_repaid = rows >= MIN_ROWS_SAVED and rows * repeats >= rows_copied
        return self._shipped(layout, readers) - self._shipped(changed, readers) if is_repaid else 0

    def _best_move(self, layout: dict[str, TablePlace]) -> Move | None:
        best, most = None, MIN_SAVED_BY_A_MOVE * self._shipped(layout, range(len(self._statements)))
        # Of two that save the same, the one that moves fewer tables wins.
        for move in sorted(self._moves, key=len):
            changed = _moved(layout, move)
            names = [name for name, _ in move if changed[name] != layout[name]]
            copied = sum(self._tables[name].rows for name in names)
            if names and (saving := self._saving(layout, changed, names, copied)) > most:
                best, most = move, saving * 1.01
        return best

    def _with_replicas(self, layout: Layout) -> dict[str, TablePlace]:
        """Chooses the replicas anew for these keys, each time taking the one that saves most for its size."""
        chosen = {name: place._replace(has_replica=self._now[name].has_replica) for name, place in layout.items()}
        tables = self._tables
        # The widths are rough, so the limit holds for rows as well as for bytes.
        rows_left = MAX_REPLICA_STORAGE * sum(table.rows for table in tables.values()) / self._partitions
        bytes_left = MAX_REPLICA_STORAGE * sum(table.bytes for table in tables.values()) / self._partitions
        while True:
            least = MIN_SAVED_BY_A_REPLICA * self._shipped(chosen, range(len(self._statements)))
            ratios = {}
            for name in self._replicable:
                table = tables[name]
                if not chosen[name].has_replica and table.rows <= rows_left and table.bytes <= bytes_left:
                    changed = chosen | {name: chosen[name]._replace(has_replica=True)}
                    if (saving := self._saving(chosen, changed, [name], table.rows * self._partitions)) > least:
                        ratios[name] = saving / max(table.bytes, 1)
            if not ratios:
                return chosen
            name = max(ratios, key=lambda name: ratios[name])
            chosen[name] = chosen[name]._replace(has_replica=True)
            rows_left, bytes_left = rows_left - tables[name].rows, bytes_left - tables[name].bytes

    def changes(self) -> list[DistributionChange]:
        """Their savings are scaled to add up to what they save together."""
        found = [self._change(name, fix, without) for name, fix, without in self._fixes()]
        together = self._time_saved(self._now, range(len(self._statements)))
        apart = sum(change.saves for change in found)
        return [change._replace(saves=change.saves * max(together, 0) / apart if apart else 0) for change in found]

    def _fixes(self) -> Iterator[tuple[str, MoveTable | Replicate, TablePlace]]:
        """Each with its table's name, and the place that the table would have without it."""
        taken = {*self._catalog.tables, *self._tables}
        taken.update(str(replica.object) for entry in self._catalog.tables.values() for replica in entry.replicas)
        for name, then in sorted(self._then.items()):
            now = self._now[name]
            if then[:3] != now[:3]:
                yield name, self._move(name), now._replace(has_replica=then.has_replica)
            if then.has_replica and not now.has_replica:
                replica = self._replica(name)
                while str(replica.name) in taken:
                    replica = replace(replica, serial=replica.serial + 1)
                taken.add(str(replica.name))
                yield name, replica, then._replace(has_replica=False)

    def _move(self, name: str) -> MoveTable:
        table, now, then = self._tables[name], self._now[name], self._then[name]
        entry, host = table.entry, self._host(name, then.group) if then.group != now.group else None
        spaces = (host.entry.table_space or "", entry.table_space or "") if host else ("", "")
        partitions = (host or table).partitions or self._partitions
        index_space = (entry.index_space or "") if host else ""
        return MoveTable(entry.object.bare, then.key, now.key, *spaces, partitions, table.is_columnar, index_space)

    def _replica(self, name: str) -> Replicate:
        table = self._tables[name]
        fix = Replicate(table.entry.object.bare, None, "", table.is_columnar, table.entry.lists_indexes)
        if not (beside := self._beside[name]):
            return fix
        partner, group = self._tables[beside], self._then[beside].group
        stays = group == self._now[beside].group
        host = partner if stays and table.fits_beside(partner) else self._host(name, group) if group else None
        space = (host.entry.table_space or "") if host else ""
        page = table.page_size_needed if not host and partner.entry.page_size else None
        return replace(fix, beside=partner.entry.object.bare, table_space=space, page_size_needed=page)

    def _host(self, name: str, group: str) -> DesignTable | None:
        """The largest table of a partition group whose table space can take this one."""
        hosts = (table for other, table in sorted(self._tables.items()) if self._now[other].group == group)
        return max(filter(self._tables[name].fits_beside, hosts), key=lambda table: table.rows, default=None)

    def _largest(self, names: Iterable[str]) -> str | None:
        """Of those on several partitions, if there are any."""
        return max(
            sorted(names), key=lambda name: (not self._now[name].is_single, self._tables[name].rows), default=None
        )

    def _change(self, name: str, fix: MoveTable | Replicate, place: TablePlace) -> DistributionChange:
        without, readers = self._then | {name: place}, self._readers[name]
        gains = {at: self._shipped(without, [at]) - self._shipped(self._then, [at]) for at in readers}
        readers = sorted(readers, key=lambda at: -abs(gains[at]))
        collocated, no_longer = dict[tuple[int, str], None](), dict[tuple[int, str], None]()
        for at in readers:
            statement, before, after = (
                self._statements[at],
                self._shipment(at, without).rows,
                self._shipment(at, self._then).rows,
            )
            for step in sorted(before.keys() ^ after.keys()):
                tables = _link(statement.flow, step)[0]
                if name in tables and statement.flow.steps[step].kind is StepKind.JOIN:
                    other = tables[1] if tables[0] == name else tables[0]
                    if step in before or other != name:
                        (collocated if step in before else no_longer)[statement.plan, other] = None
        return DistributionChange(
            fix,
            sum(self._rows(at, without) for at in readers),
            sum(self._rows(at, self._then) for at in readers),
            max(self._time_saved(without, readers), 0),
            round(self._tables[name].bytes * self._partitions) if isinstance(fix, Replicate) else None,
            tuple(self._statements[at].plan for at in readers if gains[at] > 0),
            tuple(collocated),
            tuple(no_longer),
        )

    def _time_saved(self, layout: Layout, statements: Iterable[int]) -> float:
        """Only the queues' part of a statement's time, since its scans remain. More shipping costs the usual price."""
        everything = range(len(self._statements))
        times = [item.workload_fraction * item.flow.queue_cost_fraction for item in self._statements]
        usual_price = sum(times) / (self._shipped(self._now, everything) or 1)
        saved = 0.0
        for at in statements:
            less, now = self._shipped(layout, [at]) - self._shipped(self._then, [at]), self._shipped(self._now, [at])
            saved += times[at] * less / now if 0 < less <= now else usual_price * less
        return saved

    def traffic(self) -> Traffic:
        by_link: dict[tuple[tuple[str, str], tuple[str, str]], dict[int, tuple[float, float]]] = {}
        for at, statement in enumerate(self._statements):
            now, then = (self._shipment(at, layout).rows for layout in (self._now, self._then))
            for position, step in enumerate(statement.flow.steps):
                is_shown = step.kind is StepKind.JOIN or (
                    step.kind is StepKind.GROUP and (position in now or position in then)
                )
                if is_shown and all((link := _link(statement.flow, position))[0]):
                    plans = by_link.setdefault(link, {})
                    before, after = plans.get(statement.plan, (0, 0))
                    weight = self._weights[at]
                    plans[statement.plan] = (
                        before + weight * now.get(position, 0),
                        after + weight * then.get(position, 0),
                    )
        links = [
            Link(
                *link,
                sum(rows[0] for rows in plans.values()),
                sum(rows[1] for rows in plans.values()),
                tuple(sorted(plans, key=lambda plan: -plans[plan][0])),
            )
            for link, plans in by_link.items()
        ]
        tables = [
            MappedTable(name, table.rows, self._now[name], self._then[name]) for name, table in self._tables.items()
        ]
        foreign = {name for link in links for name in link.tables} - self._tables.keys()
        tables += [MappedTable(name, 0, TablePlace(is_single=True), TablePlace(is_single=True)) for name in foreign]
        tables.sort(key=lambda table: (-table.rows, table.name))
        return Traffic(tables, sorted(links, key=lambda link: (-link.rows_now, link.tables, link.columns)))


def _moved(layout: dict[str, TablePlace], move: Move) -> dict[str, TablePlace]:
    return layout | {name: place._replace(has_replica=layout[name].has_replica) for name, place in move}


def _link(flow: Dataflow, position: int) -> tuple[tuple[str, str], tuple[str, str]]:
    """The two tables of a join, in alphabetical order, and their columns."""
    step = flow.steps[position]
    if step.kind is not StepKind.JOIN:
        name, column = next(iter(table_columns(flow, step.group_keys[:1])), (step.table, ""))
        return (name, name), (column, column)
    ends = []
    for side, at in enumerate(step.inputs):
        columns = table_columns(flow, [item.right if side else item.left for item in step.equijoins])
        name = columns[0][0] if columns else flow.steps[at].table
        ends.append((name, ", ".join(column for own, column in columns if own == name)))
    (one, own), (other, theirs) = sorted(ends)
    return (one, other), (own, theirs)
