from collections.abc import Iterator

from explainer.findings import Level, Step
from explainer.plan import JoinType, Location, Operator, Route, Scheme
from explainer.properties import Analysis
from explainer.properties.distribution import Distribution
from explainer.rules.paths import path_between
from explainer.rules.rule import Claim, Options, rule, unverified
from explainer.semantics import Fault, Meets, Place
from explainer.words import dealing, key_names, label, named

_SIDES = ("left", "right")


@rule("partitioning-mismatch", can_fail=True)
def partitioning_mismatch(analysis: Analysis, options: Options) -> Iterator[Claim]:
    """Rows that must meet are in different processes, or every process returns the same rows.

    | What the text shows | Neoview | Db2 |
    | --- | --- | --- |
    | One input of a join is on many partitions, the other on the coordinator | | error |
    | A SELECT's RETURN reads a stream on many partitions | | error |
    | The kept side of an outer, semi or anti-join is broadcast | error | warning |
    | A join's inputs are spread by different functions or maps | error | warning |
    | Both inputs of a join are broadcast or replicated | error | note |
    | A join or a final group-by reads rows that are spread at random | error | note |
    | The partitioning keys are not the join's or the group-by's | note | note |
    | An exchange collects rows of which every producer has a copy | note | note |

    An input whose spread is not shown passes: it may be a join of matching partitions.

    Example: samples/faulty/partitioning-mismatch.explain
    """
    # Streams in different places are then all one fault, which ship-without-tq reports.
    ship_to_blame = "ship-without-tq" in options.running and any(
        fetch.is_parallel and not fetch.covered for fetch in analysis.fetches
    )
    ungathered = ship_to_blame
    for operator in analysis.bottom_up:
        inputs = analysis.inputs(operator)[:2]
        placements = [analysis.placements[below.id] for below in inputs]
        spread = bool(inputs) and all(item.many and item.place is Place.WORKERS for item in placements)
        meets = analysis.semantics[operator.id].meets
        if operator.join and meets is Meets.MATCHES and len(inputs) == 2:
            at_top = operator.id in analysis.uncovered
            if spread:
                yield from _join(analysis, operator, operator.join.type)
            elif not (ship_to_blame and at_top) and (claim := _apart(analysis, operator, operator.join.type)):
                ungathered |= at_top
                yield claim
        elif spread and meets is Meets.GROUPS:
            yield from _group(analysis, operator)
        elif spread and operator.route is Route.PROCESSES:
            yield from _collected_copies(analysis, operator)
    if analysis.plan.is_query and not ungathered:
        yield from _result(analysis)


def _spread_by(analysis: Analysis, distribution: Distribution) -> str:
    partitioning = distribution.partitioning
    function = f" ({partitioning.function})" if " " in partitioning.function else ""
    return f"{dealing(partitioning)}{function} from {named(analysis.plan.operators[distribution.source])}"


def _claim(analysis: Analysis, operator: Operator, fault: Fault, blamed: list[Distribution], why: str) -> Claim:
    """A fault that rests on an inferred spread is only a note."""
    level = analysis.dialect.levels.get(fault, Level.NOTE) if all(item.stated for item in blamed) else Level.NOTE
    inputs = [analysis.distributions[id] for id in operator.input_ids[:2]]
    names = [f"{side} input" for side in _SIDES] if operator.join else ["input"]
    evidence = "; ".join(
        f"{name} {_spread_by(analysis, spread)}"
        for name, spread in zip(names, inputs, strict=False)
        if dealing(spread.partitioning)
    )
    source = analysis.plan.operators[blamed[0].source]
    if level is Level.NOTE:
        what = f"{named(operator)} ({evidence}): it looks as if {why}"
        return unverified(analysis, operator, what)._replace(cause=source.id)
    remarks = {operator.id: "needs matching rows together", source.id: "deals the rows"}
    path = path_between(analysis, operator, source, remarks)
    return Claim(operator, f"{named(operator)}: {why} ({evidence})", level, path, cause=source.id)


def _join(analysis: Analysis, join: Operator, type: JoinType) -> Iterator[Claim]:
    sides = [analysis.distributions[id] for id in join.input_ids[:2]]
    if _listens(analysis, sides):
        return
    copied = [position for position, side in enumerate(sides) if side.scheme.copies]
    kept = [position for position in copied if position in type.kept_sides]
    random = [side for side in sides if side.scheme is Scheme.RANDOM]
    if len(copied) == 2 and not kept:
        why = "every process joins the same rows, so each result row is repeated"
        yield _claim(analysis, join, Fault.BOTH_SIDES_COPIED, sides, why)
    elif kept:
        why = f"each process decides alone if a {_SIDES[kept[0]]} row has a match, so rows are repeated or wrongly kept"
        yield _claim(analysis, join, Fault.KEPT_SIDE_COPIED, [sides[kept[0]]], why)
    elif copied:
        return
    elif any(side.scheme is Scheme.UNKNOWN for side in sides):
        yield unverified(analysis, join, f"that the inputs of {named(join)} are partitioned alike", routine=True)
    elif random:
        why = "rows that match land in different processes, so matches are lost"
        yield _claim(analysis, join, Fault.RANDOM_INPUT, random + sides, why)
    elif len({side.partitioning.function for side in sides}) > 1 and all(side.partitioning.function for side in sides):
        why = "equal keys go to different processes, so matches are lost"
        yield _claim(analysis, join, Fault.FUNCTIONS_DIFFER, sides, why)
    else:
        left, right = (side.partitioning.keys for side in sides)
        if not left or not right:
            yield unverified(analysis, join, f"the partitioning keys under {named(join)}", routine=True)
        elif list(map(analysis.columns.identity, left)) != list(map(analysis.columns.identity, right)):
            what = f"that {named(join)} pairs its partitions: no equality links {key_names(left)} to {key_names(right)}"
            yield unverified(analysis, join, what)


def _listens(analysis: Analysis, sides: list[Distribution]) -> bool:
    exchanges = (analysis.plan.operators[side.source].exchange for side in sides)
    return any(exchange and exchange.listens for exchange in exchanges)


def _apart(analysis: Analysis, join: Operator, type: JoinType) -> Claim | None:
    locations = [analysis.outputs[id].location for id in join.input_ids[:2]]
    sides = [analysis.distributions[id] for id in join.input_ids[:2]]
    broadcast = type is JoinType.INNER and any(analysis.semantics[side.source].broadcasts for side in sides)
    if set(locations) != {Location.MANY, Location.COORDINATOR} or broadcast or _listens(analysis, sides):
        return None
    many = locations.index(Location.MANY)
    message = (
        f"{named(join)} reads its {_SIDES[many]} input on many partitions and its {_SIDES[1 - many]} input on the "
        "coordinator alone, so matches are lost"
    )
    return Claim(
        join,
        message,
        Level.ERROR,
        _step_to(join, analysis.inputs(join)[many], "needs both inputs in one place"),
    )


def _step_to(operator: Operator, below: Operator, need: str) -> tuple[Step, ...]:
    return Step(operator.id, label(operator), need), Step(below.id, label(below), "runs on many partitions")


def _group(analysis: Analysis, group: Operator) -> Iterator[Claim]:
    spread = analysis.distributions[group.input_ids[0]]
    keys = spread.partitioning.keys
    if spread.scheme is Scheme.RANDOM:
        why = "a group's rows land in different processes, so groups are repeated"
        yield _claim(analysis, group, Fault.RANDOM_INPUT, [spread], why)
    elif not keys or not group.keys:
        yield unverified(analysis, group, f"that each group of {named(group)} is in one process", routine=True)
    elif analysis.columns.varying(keys).keys() - analysis.columns.varying(group.keys).keys():
        what = (
            f"that each group of {named(group)} is in one process: it groups by {key_names(group.keys)}, "
            f"but its rows are spread on {key_names(keys)}"
        )
        yield unverified(analysis, group, what)


def _collected_copies(analysis: Analysis, exchange: Operator) -> Iterator[Claim]:
    spread = analysis.distributions[exchange.input_ids[0]]
    source = analysis.plan.operators[spread.source]
    if spread.scheme is Scheme.BROADCAST and source.exchange:
        what = f"that {named(exchange)} passes each row on once: {named(source)} gave every producer a copy"
        yield unverified(analysis, exchange, what)._replace(cause=source.id)


def _result(analysis: Analysis) -> Iterator[Claim]:
    for below in analysis.inputs(analysis.root)[:1]:
        if analysis.outputs[below.id].location is Location.MANY:
            message = (
                f"{named(analysis.root)} reads {named(below)} on many partitions, and no table queue gathers the rows"
            )
            yield Claim(analysis.root, message, Level.ERROR, _step_to(analysis.root, below, "needs one partition"))
