"""The advisor: a small optimizer that finds which changes to a database would pay. An index is advised in four steps:

1. `rebuilding` recovers the statement from its plan, as the blocks of `query`. `tables` and `predicates` give each
   table's cardinality and its sargable predicates.
2. `indexes` names the candidates: those that the best plan would use if it could have any index.
3. `catalog` drops what exists or would be refused, and `merging` merges those with the same leading columns.
4. `selection` keeps the ones that are worth their size and upkeep. It asks `whatif` what a block would cost with and
   without each, by the weights in `cost`.

`advise` below does that for one plan, and the rules put its result into notes. `tune` runs step 4 again over the notes
of a whole workload, and the dialect spells the commands.
"""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from explainer.advisor.catalog import Obstacle, fitted_index
from explainer.advisor.indexes import candidates
from explainer.advisor.query import QueryBlock
from explainer.advisor.rebuilding import blocks_of, writes_of
from explainer.advisor.tables import is_worth_indexing
from explainer.advisor.whatif import IndexScan, best_path
from explainer.ir import Shows
from explainer.ir.actions import CreateIndex
from explainer.properties import Analysis

MIN_BLOCK_SPEEDUP = 2  # Estimates are rough, so a smaller gain may not be real.
MIN_COST_SAVED = 0.45  # Of a statement's cost, by all its blocks together. Less is not worth a DBA's attention.


class Advice(NamedTuple):
    """The indexes for one block, which belong together."""

    block: QueryBlock
    scans: tuple[IndexScan, ...]
    existing: tuple[CreateIndex, ...]  # Wanted indexes that exist already, but are not used this way.
    saves: float | None  # The fraction of the plan's cost.
    pays: bool = True  # Whether the advice for all the statement's blocks saves `MIN_COST_SAVED`.


@lru_cache(maxsize=1)
def advise(analysis: Analysis) -> list[Advice]:
    """The selection for a workload of one statement."""
    uses = analysis.table_uses if Shows.PREDICATES in analysis.plan.shows else ()
    if not any(is_worth_indexing(analysis, use) for use in uses):
        return []
    found = [advice for block in blocks_of(analysis) for advice in _advice_for(analysis, block)]
    pays = not analysis.cost_fractions or sum(advice.saves or 0 for advice in found) >= MIN_COST_SAVED
    return [advice._replace(pays=pays) for advice in found]


def _advice_for(analysis: Analysis, block: QueryBlock) -> Iterator[Advice]:
    if not any(table.is_indexable for table in block.tables) or not (wanted := candidates(block, analysis.catalog)):
        return
    from explainer.advisor.selection import Demand, Selection, Upkeep  # Imported late: most plans have no candidate.

    # Our best plan without new indexes may already beat the optimizer's. The indexes get no credit for that.
    block = block._replace(present_cost=best_path(block, lambda *_: ()).cost)
    obstacles = {
        index: found for index in wanted if isinstance(found := fitted_index(index, analysis.catalog), Obstacle)
    }
    fraction = 1 if block.cost_fraction is None else block.cost_fraction
    executions = (analysis.plan.metrics and analysis.plan.metrics.executions) or 0
    # An index that exists or is refused stays in the advice, so that the note can say so.
    demand = Demand(block, [index for index in wanted if index not in obstacles], fraction, executions, [*obstacles])
    upkeep = [Upkeep(write, write.cost_fraction) for write in writes_of(analysis)]
    path = Selection([demand], upkeep, analysis.catalog).paths[demand]
    if path.scans and path.cost * MIN_BLOCK_SPEEDUP <= block.present_cost:
        saves = None if block.cost_fraction is None else block.cost_fraction * (1 - path.cost / block.present_cost)
        yield Advice(block, path.scans, tuple(index for index, found in obstacles.items() if found.exists), saves)
