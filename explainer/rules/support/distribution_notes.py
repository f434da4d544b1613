"""The better key or the replica for a table queue, from the advisor."""

from explainer.advisor.catalog import Obstacle, fitted
from explainer.advisor.distribution import advise_distribution
from explainer.ir import Operator
from explainer.ir.actions import MoveTable
from explainer.properties import Analysis
from explainer.rules.rule import Claim
from explainer.wording.distribution import change_in_words
from explainer.wording.text import listed


def with_distribution(analysis: Analysis, claim: Claim, queue: Operator) -> Claim:
    """A claim with the changes to the tables that meet where this queue's rows go, if there are any."""
    reader = analysis.parents[queue.id]
    while len(reader.input_ids) == 1 and not reader.group and reader.id in analysis.parents:
        reader = analysis.parents[reader.id]
    tables = {use.name for use in analysis.table_uses if analysis.structure.is_under(use.top.id, reader.id)}
    sent = {use.name for use in analysis.table_uses if analysis.structure.is_under(use.top.id, queue.id)}
    fixes = [
        change.fix
        for change in advise_distribution(analysis)
        if str(change.fix.table) in sent or any(other in sent for _, other in change.collocated)
        if str(change.fix.table) in tables
    ]
    if not fixes:
        return claim
    if not (new := [fix for fix in fixes if not isinstance(fitted(fix, analysis.catalog), Obstacle)]):
        return claim._replace(remedy="no new replica is needed", fixes=tuple(fixes))
    is_move = any(isinstance(fix, MoveTable) for fix in new)
    condition = "if the rest of the workload agrees, which explainer tune tells, " if is_move else ""
    return claim._replace(remedy=condition + listed([*map(change_in_words, new)], len(new)), fixes=tuple(fixes))
