"""The search for one statement's indexes, block by block."""

from collections.abc import Iterator

from explainer.advisor import Advice
from explainer.advisor.catalog import Obstacle, fitted_index
from explainer.advisor.indexes import candidates
from explainer.advisor.query import QueryBlock
from explainer.advisor.rebuilding import blocks_of, writes_of
from explainer.advisor.selection import Demand, Selection, Upkeep
from explainer.advisor.whatif import best_path
from explainer.properties import Analysis

MIN_BLOCK_SPEEDUP = 2  # Estimates are rough, so a smaller gain may not be real.


def search(analysis: Analysis) -> list[Advice]:
    return [advice for block in blocks_of(analysis) for advice in _advice_for(analysis, block)]


def _advice_for(analysis: Analysis, block: QueryBlock) -> Iterator[Advice]:
    if not any(table.is_indexable for table in block.tables) or not (wanted := candidates(block, analysis.catalog)):
        return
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
