"""The advisor: a small optimizer that finds which changes to a database would pay. An index is advised in four steps:

1. `rebuilding` recovers the statement from its plan, as the blocks of `query`. `tables` and `predicates` give each
   table's cardinality and its sargable predicates.
2. `indexes` names the candidates: those that the best plan would use if it could have any index.
3. `catalog` drops what exists or would be refused, and `merging` merges those with the same leading columns.
4. `selection` keeps the ones that are worth their size and upkeep. It asks `whatif` what a block would cost with and
   without each, by the weights in `cost`.

`advise` below has `search` do that for one plan, and the rules put its result into notes. `tune` runs step 4 again over
the notes of a whole workload, and the dialect spells the commands.
"""

from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from explainer.advisor.indexable import may_gain_by_an_index
from explainer.ir import Shows
from explainer.ir.actions import CreateIndex
from explainer.properties import Analysis

if TYPE_CHECKING:
    from explainer.advisor.query import QueryBlock
    from explainer.advisor.whatif import IndexScan

MIN_COST_SAVED = 0.45  # Of a statement's cost, by all its blocks together. Less is not worth a DBA's attention.


class Advice(NamedTuple):
    """The indexes for one block, which belong together."""

    block: "QueryBlock"
    scans: "tuple[IndexScan, ...]"
    existing: tuple[CreateIndex, ...]  # Wanted indexes that exist already, but are not used this way.
    saves: float | None  # The fraction of the plan's cost.
    pays: bool = True  # Whether the advice for all the statement's blocks saves `MIN_COST_SAVED`.


@lru_cache(maxsize=1)
def advise(analysis: Analysis) -> list[Advice]:
    """The selection for a workload of one statement."""
    if Shows.PREDICATES not in analysis.plan.shows or not may_gain_by_an_index(analysis):
        return []
    from explainer.advisor.search import search  # Imported late, since many plans need no index.

    found = search(analysis)
    pays = not analysis.cost_fractions or sum(advice.saves or 0 for advice in found) >= MIN_COST_SAVED
    return [advice._replace(pays=pays) for advice in found]
