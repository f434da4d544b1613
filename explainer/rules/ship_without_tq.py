from collections.abc import Iterator

from explainer.findings import Level
from explainer.plan import Operator
from explainer.properties import Analysis
from explainer.properties.fetches import Fetch
from explainer.rules.paths import path_between
from explainer.rules.rule import Claim, Options, rule, unverified
from explainer.words import alone, listed, long_number, named, object_names


@rule("ship-without-tq", can_fail=True)
def ship_without_tq(analysis: Analysis, options: Options) -> Iterator[Claim]:
    """A nickname's SHIP has no table queue between partitions above it.

    Rows that are fetched in parallel can only come together through a DTQ, BTQ or STQ, so every
    path from RETURN to the SHIP must pass one, at any height. An ATQ, LTQ or CTQ does not count,
    nor does a queue on another branch. A SHIP that sends rows out is exempt.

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
        what = _describe(fetch.ship)
        if fetch.is_parallel is None and options.expect_parallel:
            yield unverified(analysis, fetch.ship, f"that {what} is fetched in parallel, as its table queue suggests")
        elif fetch.covered and fetch.is_parallel is False and options.expect_parallel:
            yield Claim(fetch.ship, f"{what} is fetched {alone(fetch)}, and only then spread", Level.ERROR)
        elif not fetch.covered and (level := _uncovered_level(analysis, fetch, options.expect_parallel)):
            remarks = {analysis.root.id: "no DTQ, BTQ or STQ below", fetch.ship.id: "fetches the nickname"}
            path = path_between(analysis, analysis.root, fetch.ship, remarks, analysis.uncovered)
            queues = [analysis.plan.operators[step.operator] for step in path if step.operator is not None]
            yield Claim(fetch.ship, f"{what} {_reason(analysis, fetch, queues)}", level, path)


def _uncovered_level(analysis: Analysis, fetch: Fetch, expect_parallel: bool) -> Level | None:
    if fetch.is_parallel or expect_parallel:
        return Level.ERROR
    return Level.WARNING if analysis.crossings else None


def _describe(ship: Operator) -> str:
    facts = [named(ship)]
    if ship.ship and ship.ship.server:
        facts.append(f"server {ship.ship.server}")
    if ship.rows.value is not None:
        facts.append(f"{long_number(ship.rows.value)} rows")
    return f"{listed(object_names([ship])) or 'the remote result'} ({', '.join(facts)})"


def _reason(analysis: Analysis, fetch: Fetch, path: list[Operator]) -> str:
    if fetch.is_parallel:
        reason = "is fetched on many partitions, but no table queue above it gathers the rows"
    elif analysis.crossings:
        queue = named(analysis.crossings[0])
        reason = f"is fetched {alone(fetch)}, while {queue} shows that the plan is parallel elsewhere"
    else:
        reason = f"is fetched {alone(fetch)}, but a parallel plan is expected"
    local = [named(operator) for operator in path if operator.exchange]
    return f"{reason}; {listed(local)} above it moves no rows between partitions" if local else reason
