"""What kinds of parallelism a plan has, and which of its operators share in it."""

from typing import TYPE_CHECKING

from explainer.dialects.vocabulary import Place
from explainer.ir import PARALLEL_ROUTES, Kind, Location, Route

if TYPE_CHECKING:
    from explainer.properties import Analysis


def parallel_routes(analysis: "Analysis", or_unknown: bool = False) -> set[Route]:
    """A side that is not shown counts where the route implies it."""
    implying = PARALLEL_ROUTES | ({Route.FROM_COLUMNS, Route.UNKNOWN} if or_unknown else set())
    routes = set()
    for _, exchange in analysis.exchanges:
        sides = (exchange.producers.many, exchange.consumers.many)
        if any(sides) or (None in sides and exchange.route in implying):
            routes.add(exchange.route)
    is_spread = any(stream.location is Location.MANY for stream in analysis.outputs.values())
    return routes | {Route.PROCESSES} if is_spread or (or_unknown and _may_write_anywhere(analysis)) else routes


def _may_write_anywhere(analysis: "Analysis") -> bool:
    """A collocated change needs no queue, so only its streams' places tell it from a serial one."""
    writes = (analysis.outputs.get(operator.id) for operator in analysis.operators if operator.kind is Kind.WRITE)
    return (
        analysis.dialect.writes_without_gather
        and analysis.plan.partitioned_database is not False
        and any(output is None or output.location is None for output in writes)
    )


def runs_in_parallel(analysis: "Analysis") -> dict[int, bool | None]:
    """For each operator, whether several processes, partitions or agents run it, or call for its rows."""
    found: dict[int, bool | None] = {}
    unplaced = _may_write_anywhere(analysis)
    for operator in analysis.operators:
        placement = analysis.placements[operator.id]
        if placement.place is Place.STORAGE:
            found[operator.id] = found[analysis.parents[operator.id].id] if operator.id in analysis.parents else None
        elif placement.place is Place.MASTER:
            found[operator.id] = None if placement.columnar is not False or unplaced else False
        else:
            found[operator.id] = placement.place is Place.AGENTS or placement.many is not False
    return found
