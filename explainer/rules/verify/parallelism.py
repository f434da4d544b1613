"""A parallel fetch must be gathered, and a plan that is expected to be parallel must be so."""

from explainer.dialects import DB2, NEOVIEW
from explainer.dialects.vocabulary import OwnWord, Place
from explainer.findings import Level
from explainer.ir import ObjectKind, Operator
from explainer.ir.actions import FindWrapper, Fix
from explainer.properties import Analysis
from explainer.properties.parallelism import Fetch
from explainer.rules.rule import ANY_OTHER, Claim, Claims, Options, rule, unverified
from explainer.rules.support.faults import WRONG_PLAN, path_between
from explainer.rules.support.statistics import collect
from explainer.wording.operators import named
from explainer.wording.properties import data_under, serial_place
from explainer.wording.text import listed, long_number

_FENCE_THE_WRAPPER = (
    "for a small nickname a serial fetch is fine; otherwise refresh its statistics, and check whether its wrapper is "
    "trusted, the default, which keeps nickname work on the coordinator; ALTER WRAPPER <wrapper> OPTIONS "
    "(SET DB2_FENCED 'Y') lifts that restriction, but changes the plans and the speed of all that wrapper's nicknames"
)


@rule("ship-without-tq", can_fail=True, dialects={DB2}, remedy=_FENCE_THE_WRAPPER)
def ship_without_tq(analysis: Analysis, options: Options) -> Claims:
    """A nickname's SHIP has no inter-partition table queue above it.

    Rows that are fetched in parallel can only come together through a DTQ, BTQ or STQ, so every path
    from RETURN to the SHIP must pass through one. An ATQ, LTQ, CTQ or XTQ does not count, nor does a
    queue on another branch. A SHIP that sends rows or a data change to the remote server is exempt. A
    SHIP over an RPD, which reads a non-relational source, is checked like any other fetch.

    | The SHIP | By default | With `--expect parallel` |
    | --- | --- | --- |
    | has no such queue above it, and runs on many partitions | error | error |
    | has none above it, but the plan has one elsewhere | warning | error |
    | has none above it, and the plan is wholly serial | passes | error |
    | has one above it, but runs on one partition | passes | error |
    | has one above it, and the text does not show where it runs | passes | note |

    Example: samples/faulty/ship-without-tq.exfmt
    """
    for fetch in analysis.fetches:
        what = _describe(analysis, fetch.ship)
        if fetch.is_parallel is None and options.expect_parallel:
            yield unverified(
                analysis,
                fetch.ship,
                f"that {what} is fetched in parallel: a table queue above it may only distribute the rows "
                "of a serial fetch",
            )
        elif fetch.has_queue_above and fetch.is_parallel is False and options.expect_parallel:
            message = f"{what} is fetched {serial_place(fetch)}, and its rows are distributed only afterwards"
            yield Claim(fetch.ship, message, Level.ERROR, fixes=_fixes(analysis, fetch.ship))
        elif not fetch.has_queue_above and (level := _level_without_queue(analysis, fetch, options.expect_parallel)):
            queue = analysis.dialect.terms[OwnWord.CROSSING_EXCHANGE]
            remarks = {analysis.root.id: f"no {queue} on this path", fetch.ship.id: "fetches the nickname"}
            path = path_between(analysis, analysis.root, fetch.ship, remarks, analysis.paths_without_queue)
            queues = [analysis.plan.operators[step.operator] for step in path if step.operator is not None]
            # No setting makes Db2 leave a parallel fetch ungathered, so the plan itself is wrong.
            remedy = WRONG_PLAN[analysis.dialect] if fetch.is_parallel else None
            message = f"{what} {_reason(analysis, fetch, queues)}"
            fixes = () if remedy else _fixes(analysis, fetch.ship)
            yield Claim(fetch.ship, message, level, path, remedy, fixes=fixes)


def _fixes(analysis: Analysis, ship: Operator) -> tuple[Fix, ...]:
    # Without a schema, NNSTAT would take the nicknames of that name in every schema.
    nicknames = [item for item in analysis.leaves[ship.id].objects if item.kind is ObjectKind.NICKNAME and item.schema]
    server = ship.ship.server if ship.ship else None
    wrappers = [FindWrapper(server)] if server else [FindWrapper("", item.bare) for item in nicknames[:1]]
    return (*wrappers, *collect(*nicknames))


def _level_without_queue(analysis: Analysis, fetch: Fetch, expect_parallel: bool) -> Level | None:
    if fetch.is_parallel or expect_parallel:
        return Level.ERROR
    return Level.WARNING if analysis.crossings else None


def _describe(analysis: Analysis, ship: Operator) -> str:
    facts = [named(ship)]
    if ship.ship and ship.ship.server:
        facts.append(f"server {ship.ship.server}")
    if ship.rows.value is not None:
        facts.append(f"{long_number(ship.rows.value)} rows")
    return f"{data_under(analysis, ship) or 'the remote result'} ({', '.join(facts)})"


def _reason(analysis: Analysis, fetch: Fetch, path: list[Operator]) -> str:
    if fetch.is_parallel:
        reason = "is fetched on many partitions, but no table queue above it gathers the rows"
    elif analysis.crossings:
        queue = named(analysis.crossings[0])
        reason = f"is fetched {serial_place(fetch)}, while {queue} shows that the plan is parallel elsewhere"
    else:
        reason = f"is fetched {serial_place(fetch)}, but a parallel plan is expected"
    local = [named(operator) for operator in path if operator.exchange]
    return f"{reason}; {listed(local)} above it does not gather a fetch from the partitions" if local else reason


@rule(
    "not-parallel",
    can_fail=True,
    remedy={
        DB2: "check the tables' partition groups, INTRA_PARALLEL and CURRENT DEGREE, and refresh statistics",
        NEOVIEW: "check ATTEMPT_ESP_PARALLELISM, refresh statistics, and partition or salt the tables",
        ANY_OTHER: "check the settings for parallelism, and refresh statistics",
    },
)
def not_parallel(analysis: Analysis, options: Options) -> Claims:
    """A plan that is expected to be parallel has no parallelism of any kind.

    It applies only with `--expect parallel`. ESPs, several DAMs under a `split_top`, database
    partitions and agents inside one partition all count. Where a nickname is fetched serially,
    `ship-without-tq` names the SHIP instead.

    Example: samples/db2-local-serial.exfmt --expect parallel
    """
    if not options.expect_parallel or analysis.fetches:
        return
    if analysis.is_parallel is None:
        yield unverified(analysis, analysis.root, "that the plan is parallel")
    elif not analysis.is_parallel:
        message = (
            f"a parallel plan is expected, but the {analysis.dialect.places[Place.MASTER]} does all the work alone"
        )
        yield Claim(analysis.root, message, Level.ERROR)
