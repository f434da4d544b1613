"""What the analysis has derived, in words."""

from explainer.dialects.vocabulary import Place
from explainer.ir import Keys, Location, Operator, Shows
from explainer.properties import Analysis
from explainer.properties.order import State
from explainer.properties.parallelism import Fetch
from explainer.properties.sources import ColumnTerm
from explainer.sql.expressions import Column
from explainer.wording.operators import key_name, key_names, object_names, partitioning_name
from explainer.wording.text import counted, listed, long_number


def distinct_key_names(analysis: Analysis, keys: Keys, others: Keys) -> str:
    """The keys, qualified by their tables if two tables have a column of the same name in `keys` or `others`."""
    tables: dict[str, set[str]] = {}
    for column in (key.column for key in (*keys, *others) if key.column and key.column.qualifier):
        tables.setdefault(column.name, set()).add(owner_name(analysis, column))
    qualify = any(len(owners) > 1 for owners in tables.values())
    return ", ".join(
        f"{owner_name(analysis, key.column)}.{key_name(key)}"
        if qualify and key.column and key.column.qualifier
        else key_name(key)
        for key in keys
    )


def owner_name(analysis: Analysis, column: Column) -> str:
    """One name for a table, whether a key calls it by a number, an alias or in full.

    Where a plan reads a table twice, ORDERS#4 is the one that operator 4 reads.
    """
    for scope in (analysis.root.id, None):
        term = analysis.columns.term(column, scope)
        if isinstance(term, ColumnTerm) and term.source is not None:
            source = analysis.columns.sources.all[term.source]
            use = analysis.use_at.get(source.readers[0])
            table = source.table or ((use.table.schema, use.table.name) if use and use.table else ())
            if table and len(analysis.columns.sources.named(table)) <= 1:
                return table[-1]
            if table and analysis.dialect.numbered_alias:
                return f"{table[-1]}#{source.readers[0]}"
            return source.alias or column.qualifier[-1]
    return column.qualifier[-1]


def data_under(analysis: Analysis, operator: Operator) -> str:
    """The objects whose rows an operator passes on; empty above a join or a union."""
    return listed(object_names([analysis.leaves[operator.id]]))


def serial_place(fetch: Fetch) -> str:
    """Where a serial fetch runs."""
    return "on one partition alone" if fetch.location is Location.ONE else "on the coordinator alone"


def master_name(analysis: Analysis) -> str:
    """A database without partitions has no coordinator partition."""
    dialect = analysis.dialect
    has_partitions = analysis.plan.partitioned_database or analysis.crossings or Shows.PLACES in analysis.plan.shows
    return (
        dialect.places[Place.MASTER]
        if has_partitions or not dialect.master_without_workers
        else dialect.master_without_workers
    )


def place_name(analysis: Analysis, id: int) -> str:
    """`master`, `8 ESPs`, `partitions`."""
    placement = analysis.placements[id]
    noun = analysis.dialect.places[placement.place]
    if placement.place is Place.MASTER:
        return master_name(analysis)
    if placement.processes:
        return counted(placement.processes, noun)
    if placement.place is Place.STORAGE:
        return noun
    return f"{noun}s" if placement.many or placement.place is Place.AGENTS else f"{noun}(s)"


def the_place(analysis: Analysis, id: int) -> str:
    """`the master`, `8 ESPs`: for use in a sentence."""
    name = place_name(analysis, id)
    return name if name[0].isdigit() else f"the {name}"


def spread_name(analysis: Analysis, id: int) -> str:
    return partitioning_name(analysis.distributions[id].partitioning)


def order_name(analysis: Analysis, id: int) -> str:
    """The keys, `sorted` where they are not shown, `none`, or empty if unknown."""
    order = analysis.orders[id]
    if order.state is State.ORDERED:
        return key_names(order.keys) or "sorted"
    return {State.UNORDERED: "none", State.ONE_ROW: "one row"}.get(order.state, "")


def fragment_name(analysis: Analysis, boundary: int) -> str:
    return place_name(analysis, analysis.fragments[boundary][0].id)


def headline(analysis: Analysis) -> str:
    """`Neoview table, parallel, 8 ESPs, cost 861`."""
    plan = analysis.plan
    parts = [f"{analysis.dialect.title} {plan.form}"]
    if analysis.is_parallel is not None:
        parts.append("parallel" if analysis.is_parallel else "serial")
    for place in (Place.WORKERS, Place.AGENTS):
        placements = (analysis.placements[members[0].id] for members in analysis.fragments.values())
        counts = [placement.processes or 0 for placement in placements if placement.place is place]
        if max(counts, default=0) > 1:
            parts.append(f"{'up to ' if counts[1:] else ''}{counted(max(counts), analysis.dialect.places[place])}")
    if analysis.root.cost.value is not None:
        parts.append(f"cost {long_number(analysis.root.cost.value)} {analysis.dialect.cost_unit}".rstrip())
        if analysis.run_cost is not None and analysis.run_cost < analysis.root.cost.value / 2:
            parts[-1] += f" for all rows, or about {long_number(analysis.run_cost)} if it stops at its row limit"
    if plan.forced_by:
        parts.append(f"forced by a {plan.forced_by}")
    return ", ".join(parts)
