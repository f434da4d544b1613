"""The distribution key or replicated table that the advisor proposes in place of a table queue."""

from explainer.advisor.catalog import Obstacle, fitted
from explainer.advisor.dataflow import column_id, dataflow_of
from explainer.advisor.distribution import USUAL_PARTITIONS, advise_distribution
from explainer.advisor.keys import design_tables, hashes_alike, table_columns
from explainer.ir import Operator
from explainer.ir.actions import MoveTable
from explainer.properties import Analysis
from explainer.rules.rule import Claim
from explainer.wording.operators import change_in_words
from explainer.wording.text import listed


def why_not_moved(analysis: Analysis, queue: Operator) -> str | None:
    """Why a directed table queue's columns are not advised as a distribution key, if they are all from one table."""
    if not (flow := dataflow_of(analysis)) or not queue.exchange:
        return None
    keys = queue.exchange.consumers.partitioning.keys
    ids = [id for key in keys if (id := column_id(analysis, key.expression, queue.id))]
    columns = table_columns(flow, ids)
    if len(columns) != len(keys) or len({name for name, _ in columns}) != 1:
        return None
    tables, name, key = design_tables([flow], analysis.catalog), columns[0][0], [column for _, column in columns]
    table = tables[name]
    equijoins = (item for step in flow.steps for item in step.equijoins if item.left in ids or item.right in ids)
    if table.place and table.place.key == tuple(key):
        return None
    reason = table.objection_to(key, flow.partitions or USUAL_PARTITIONS)
    if not all(hashes_alike(flow, item, tables) for item in equijoins):
        reason = "it is joined to a column of another type, which hashes differently"
    return (
        f"distributing {name} on {', '.join(key)} is not advised, since "
        f"{reason or 'moving the table would not save enough'}"
    )


def with_distribution(analysis: Analysis, claim: Claim, queue: Operator) -> Claim:
    """The claim, with any new keys or replicas for the tables of the join or group-by that this queue feeds."""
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
    condition = "if it suits the rest of the workload (explainer tune checks that), " if is_move else ""
    return claim._replace(remedy=condition + listed([*map(change_in_words, new)], len(new)), fixes=tuple(fixes))
