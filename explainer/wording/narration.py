"""A plan in plain words, for a reader who does not know the operators."""

from collections.abc import Iterator

from explainer.dialects.vocabulary import Place, RequiredDistribution
from explainer.ir import DataObject, Kind, Operator, Route, Scheme, Shows
from explainer.properties import Analysis
from explainer.properties.finishing import is_finished
from explainer.properties.parallelism import Fetch
from explainer.sql.statement import read_statement
from explainer.wording.costs import cost_sentence
from explainer.wording.metrics import run_figures
from explainer.wording.operators import key_names, named, object_names
from explainer.wording.properties import data_under, master_name, serial_place, the_place
from explainer.wording.text import NEARLY_ALL, counted, listed, percent

_MAX_SENTENCES_PER_TOPIC = 3
_PASS_THROUGH_KINDS = (Kind.EXCHANGE, Kind.SORT, Kind.TEMP, Kind.SCAN, Kind.FETCH)


def narrate(analysis: Analysis, with_costs: bool = True) -> list[str]:
    topics = (_processes, _storage, _column_engine, _fetches, _joins, _groups, _protection)
    costs = cost_sentence(analysis) if with_costs else ""
    metrics = run_figures(analysis.plan) if with_costs else ""
    return [*filter(None, [metrics, costs])] + [sentence for topic in topics for sentence in topic(analysis)]


def remote_statements(analysis: Analysis) -> Iterator[tuple[str, str]]:
    """Each remote statement, with a sentence that says what it is."""
    parallel = {fetch.ship.id: fetch.is_parallel for fetch in analysis.fetches}
    for operator in analysis.operators:
        if operator.ship and operator.ship.statement:
            server = operator.ship.server or "the source"
            has_parameters = read_statement(operator.ship.statement).has_parameters
            when = "once its values are filled in" if has_parameters else "as it stands"
            nature = {
                True: f" is a template that each partition fills in, so it cannot be run on {server} as it stands",
                False: f" can be run on {server} {when}",
                None: "",
            }[parallel.get(operator.id)]
            yield f"The remote statement of {named(operator)}{nature}:", operator.ship.statement


def _processes(analysis: Analysis) -> Iterator[str]:
    nouns = analysis.dialect.places
    master, workers = master_name(analysis), f"{nouns[Place.WORKERS]}s"
    if analysis.root.ship:
        yield f"The whole statement runs at {analysis.root.ship.server or 'the remote source'}."
    elif (
        analysis.is_parallel is False
        and analysis.plan.partitioned_database
        and not analysis.crossings
        and not any(op.ship for op in analysis.operators)
    ):
        yield f"The plan is serial: the {master} runs it alone."
    gathers = [(op, exchange) for op, exchange in analysis.exchanges if op.id in analysis.paths_without_queue]
    sentences = []
    for gather, exchange in gathers:
        if exchange.route not in (Route.PROCESSES, Route.AGENTS):
            continue
        if analysis.placements[gather.id].place is not Place.MASTER:
            sentences.append(f"Rows move between {workers}; the text does not show a gather on the {master}.")
            continue
        producers = exchange.producers
        noun = workers if exchange.route is Route.PROCESSES else f"{nouns[Place.AGENTS]}s"
        if producers.many is False:
            sentences.append(f"One {noun[:-1]} passes its rows to the {master}.")
            continue
        keys = f" on {key_names(exchange.merge_keys)}" if exchange.merge_keys else ""
        # The headline already says that the plan is parallel, so this adds something only with a number of workers.
        if producers.many and not producers.processes and exchange.route is Route.PROCESSES:
            if exchange.merges:
                sentences.append(f"The {master} merges the {workers}' sorted streams{keys}.")
            continue
        if producers.many and not producers.processes:
            action = f"merges the {noun}' sorted streams{keys}" if exchange.merges else f"collects the {noun}' rows"
            sentences.append(f"The {master} {action}{' as they arrive' if exchange.merges is False else ''}.")
            continue
        if exchange.merges:
            how = f"merges their sorted streams{keys}"
        else:
            how = "collects their rows" + (" as they arrive" if exchange.merges is False else "")
        work = f"{producers.processes} {noun} work in parallel" if producers.many else f"The {noun} do the work"
        sentences.append(f"{work}, and the {master} {how}.")
    yield from list(dict.fromkeys(sentences))[:_MAX_SENTENCES_PER_TOPIC]


def _storage(analysis: Analysis) -> Iterator[str]:
    fans = [(op, exchange.producers.processes) for op, exchange in analysis.exchanges if exchange.route is Route.FAN_IN]
    widest = max(fans, key=lambda fan: fan[1] or 0, default=None)
    if widest and widest[1]:
        table = data_under(analysis, widest[0]) or "a table"
        others = f", as do {counted(len(fans) - 1, 'other read')} of partitioned tables" if fans[2:] else ""
        yield (
            f"The read of {table} fans out from {the_place(analysis, widest[0].id)} to the disk processes "
            f"({analysis.dialect.places[Place.STORAGE]}s) of {counted(widest[1], 'partition')}{others}."
        )


def _column_engine(analysis: Analysis) -> Iterator[str]:
    queues = [(op, exchange) for op, exchange in analysis.exchanges if exchange.route is Route.FROM_COLUMNS]
    if queues:
        agents = max(exchange.producers.processes or 1 for _, exchange in queues)
        names = listed([named(operator) for operator, _ in queues])
        rows = [named(op) for op, exchange in analysis.exchanges if exchange.route is Route.TO_COLUMNS]
        but = f", except what {listed(rows)} brings in from the row engine" if rows else ""
        yield f"Everything under {names} runs in the column engine{f', on {agents} agents' if agents > 1 else ''}{but}."


def _fetches(analysis: Analysis) -> Iterator[str]:
    by_manner: dict[str, list[Operator]] = {}
    for fetch in analysis.fetches:
        by_manner.setdefault(_manner(fetch), []).append(fetch.ship)
    for manner, ships in by_manner.items():
        names = object_names(analysis.leaves[ship.id] for ship in ships)
        subject = (
            f"The {'nicknames' if len(names) > 1 else 'nickname'} {listed(names)}" if names else "The remote result"
        )
        yield f"{subject} {'are' if len(names) > 1 else 'is'} {manner}."
    if senders := [named(op) for op in analysis.operators if op.ship and op.ship.sends and op is not analysis.root]:
        yield f"Rows or changes go out to a remote server through {listed(senders)}."


def _manner(fetch: Fetch) -> str:
    if fetch.is_parallel is None and fetch.gathered:
        return "fetched in parallel, judging by the table queue that sends the rows directly to the coordinator"
    if fetch.is_parallel is None:
        return "read under a table queue; the text does not show whether one partition fetches the rows or many do"
    if fetch.is_parallel:
        return "fetched in parallel, on many partitions"
    return f"fetched serially, {serial_place(fetch)}" + (
        ", and then sent on through a table queue" if fetch.has_queue_above else ""
    )


def _joins(analysis: Analysis) -> Iterator[str]:
    joins = [
        join
        for join in analysis.operators
        if len(join.input_ids) >= 2
        and analysis.semantics[join.id].required_distribution is RequiredDistribution.MATCHES
        and analysis.placements[join.id].place is Place.WORKERS
        and analysis.placements[join.id].many is not False
        and not _is_in_doubt(analysis, join)
    ]
    joins.sort(key=lambda join: -max(below.rows.value or 0 for below in analysis.inputs(join)))
    for join in joins[:_MAX_SENTENCES_PER_TOPIC]:
        yield f"The {analysis.semantics[join.id].what} ({named(join)}) {_strategy(analysis, join)}."
    if smaller := joins[_MAX_SENTENCES_PER_TOPIC:]:
        workers = f"{analysis.dialect.places[Place.WORKERS]}s"
        yield f"The {workers} also run {counted(len(smaller), 'smaller join')}."


def _is_in_doubt(analysis: Analysis, join: Operator) -> bool:
    """A join with a distribution fault is described by its finding instead."""
    unmet = analysis.unmet_distributions.get(join.id)
    return bool(unmet and unmet.fault)


def _strategy(analysis: Analysis, join: Operator) -> str:
    worker = analysis.dialect.places[Place.WORKERS]
    sides = analysis.inputs(join)[:2]
    names = [
        data_under(analysis, side) or f"its {word} input" for side, word in zip(sides, ("left", "right"), strict=True)
    ]
    is_proven = join.id not in analysis.unmet_distributions and _is_sound_below(analysis, join)
    if all(analysis.distributions[side.id].scheme.copies for side in sides):
        return f"has a full copy of both its inputs in each {worker}, so each computes the whole result"
    moved = []
    for name, side in zip(names, sides, strict=True):
        distribution = analysis.distributions[side.id]
        arrives = analysis.plan.operators[distribution.source]
        if distribution.is_known and distribution.scheme is Scheme.BROADCAST:
            part = _part_of(analysis, side, name)
            return f"gives each {worker} {f'a copy of {part}' if part else f'a full copy of {name}'}, by broadcast"
        if distribution.is_known and distribution.scheme is Scheme.REPLICATED:
            return f"has each {worker} read {_part_of(analysis, side, name) or f'all of {name}'} itself"
        # A table queue that serves a join further down is not counted for this one.
        if arrives.route is Route.PROCESSES and analysis.leaves[arrives.id] is analysis.leaves[side.id]:
            moved.append(name)
    if moved:
        purpose = f", so that matching rows meet in one {worker}" if is_proven else ""
        return f"first redistributes {listed(moved)}{purpose}"
    span = analysis.structure.span(join.id)
    queues = (queue for queue, exchange in analysis.exchanges if exchange.route in (Route.PROCESSES, Route.UNKNOWN))
    has_no_queue_below = not any(analysis.structure.span(queue.id).start in span for queue in queues)
    if is_proven:
        movement = ", and no rows move" if has_no_queue_below else ""
        return f"is collocated: each {worker} joins its own part of {listed(names)}{movement}"
    if has_no_queue_below:
        return f"joins {listed(names)} without moving rows; the text does not show that they are collocated"
    return f"joins {listed(names)}; the text does not show how they are distributed"


def _part_of(analysis: Analysis, side: Operator, name: str) -> str:
    """`0.05% of DW.SALES`, where a join's input may be less than the table under it. Empty for all of it."""
    if not data_under(analysis, side):
        return ""
    leaf, path = analysis.leaves[side.id], [side]
    while path[-1] is not leaf and path[-1].input_ids and len(path) < len(analysis.operators):
        path.append(analysis.inputs(path[-1])[0])
    some = f"the rows that it takes from {name}"
    if any(item.kind not in _PASS_THROUGH_KINDS or item.predicates or _drops_rows(item) for item in path[:-1]):
        return some
    sizes = [stream.rows.value for stream in leaf.inputs if isinstance(stream.source, DataObject)]
    if sizes and sizes[0] and leaf.rows.value is not None:
        filter_factor = leaf.rows.value / sizes[0]
        if filter_factor < NEARLY_ALL:
            use = analysis.use_at.get(leaf.id)
            return some if use and use.measured_rows is not None else f"{percent(filter_factor)} of {name}"
        return some if leaf.predicates else ""
    return "" if Shows.PREDICATES in analysis.plan.shows and leaf.described and not leaf.predicates else some


def _drops_rows(operator: Operator) -> bool:
    return bool(operator.sort and (operator.sort.unique or operator.sort.keeps_first_rows))


def _is_sound_below(analysis: Analysis, join: Operator) -> bool:
    faults = (unmet.operator.id for unmet in analysis.unmet_distributions.values() if unmet.fault)
    return not any(analysis.structure.is_under(id, join.id) for id in faults)


def _groups(analysis: Analysis) -> Iterator[str]:
    fetches = {fetch.ship.id: fetch for fetch in analysis.fetches}
    for group in analysis.operators:
        fetch = fetches.get(analysis.leaves[group.id].id)
        if fetch and group.group and group.group.final is not False:
            yield from _remote_grouping(group, fetch)
            return
    steps = [op for op in analysis.operators if op.group and op.group.final is False and is_finished(analysis, op)]
    if steps and analysis.is_parallel:
        yield f"Rows are aggregated in steps: {named(steps[0])} computes partial results, which are combined above it."


def _remote_grouping(group: Operator, fetch: Fetch) -> Iterator[str]:
    text = fetch.ship.ship and fetch.ship.ship.statement
    remote = read_statement(text)
    if not text or remote.cut:
        if fetch.is_parallel or fetch.gathered:
            yield f"The text does not show whether the source groups the rows too; {named(group)} is needed either way."
    elif not remote.groups and not remote.distinct:
        yield f"The remote statement does not group, so every row is shipped and {named(group)} groups them locally."
    elif fetch.is_parallel:
        yield f"The source groups each partition's share of the rows, and {named(group)} combines those groups."


def _protection(analysis: Analysis) -> Iterator[str]:
    if marked := [named(operator) for operator in analysis.operators if operator.protection]:
        yield f"Self-reference protection in {listed(marked)} keeps the statement from reading its own changes."
