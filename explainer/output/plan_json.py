"""Plans with their properties, for programs."""

from collections.abc import Sequence

from explainer.ir import Exchange, Keys, Operator, Partitioning, Side, Stream
from explainer.output.json import Json, document, finding_json
from explainer.output.style import Style
from explainer.properties import Analysis
from explainer.properties.accesses import rows_read
from explainer.properties.order import ordering_keys
from explainer.properties.required_order import statement_keys
from explainer.wording.narration import narrate
from explainer.wording.properties import place_name
from explainer.workload import CheckedPlan


def draw(checked_plans: Sequence[CheckedPlan], style: Style) -> str:
    return document({"plans": [_plan(checked) for checked in checked_plans]}, style.problems)


def _plan(checked: CheckedPlan) -> Json:
    analysis, plan = checked.analysis, checked.analysis.plan
    return {
        "file": checked.file,
        "number": checked.number,
        "line": plan.line,
        "dialect": plan.dialect,
        "form": plan.form,
        "statement": plan.statement,
        "optimized_statement": plan.rewritten_statement,
        "parallel": analysis.is_parallel,
        "forced_by": plan.forced_by,
        "root": plan.root,
        "operators": [_operator(analysis, operator) for operator in plan.operators.values()],
        "metrics": plan.metrics and {name: value for name, value in plan.metrics._asdict().items() if name != "lines"},
        "context": plan.context,
        "diagnostics": [{"code": item.code, "text": item.text, "line": item.line} for item in plan.diagnostics],
        "explanation": narrate(analysis),
        "findings": [finding_json(checked.file, finding) for finding in checked.findings],
    }


def _keys(keys: Keys) -> list[Json]:
    return [{"key": key.text, "descending": key.descending} for key in keys]


def _partitioning(partitioning: Partitioning) -> Json:
    return {
        "scheme": partitioning.scheme,
        "tag": partitioning.tag or None,
        "keys": [k.text for k in partitioning.keys],
    }


def _side(side: Side) -> Json:
    return {"count": side.processes, "many": side.many, "partitioning": _partitioning(side.partitioning)}


def _exchange(exchange: Exchange) -> Json:
    return {
        "route": exchange.route,
        "producers": _side(exchange.producers),
        "consumers": _side(exchange.consumers),
        "merges": exchange.merges,
        "merged_order": _keys(exchange.merge_keys),
        "node_map": exchange.node_map and exchange.node_map.text,
    }


def _stream(stream: Stream) -> Json:
    return {
        "from": stream.source if isinstance(stream.source, int) else str(stream.source),
        "rows": stream.rows.value,
        "columns": [column.text for column in stream.columns],
        "order": _keys(stream.order),
        "location": stream.location,
        "partitioning": stream.partitioning and _partitioning(stream.partitioning),
    }


def _own_keys(analysis: Analysis, operator: Operator) -> Keys:
    if operator is analysis.root:
        return analysis.plan.order_by or (statement_keys(analysis.statement) if analysis.result_is_ordered else ())
    if operator.window:
        return operator.window.order_by
    return operator.group.keys if operator.group else ordering_keys(operator)


def _operator(analysis: Analysis, operator: Operator) -> Json:
    id = operator.id
    placement, order = analysis.placements[id], analysis.orders[id]
    return {
        "id": id,
        "name": operator.name,
        "kind": operator.kind,
        "line": operator.line,
        "rows": operator.rows.value,
        "actual_rows": operator.actual_rows.value,
        "cpu_seconds": operator.cpu_seconds,
        "spilled": operator.spilled,
        "cost": operator.cost.value,
        "own_cost": operator.own_cost.value if operator.own_cost.text else analysis.costs.own.get(id),
        "cost_share": analysis.cost_fractions.get(id),
        "runs": analysis.runs[id],
        "rows_read": rows_read(analysis, operator),
        "inputs": operator.input_ids,
        "objects": [str(item) for item in operator.objects],
        "placement": {
            "place": placement.place,
            "label": place_name(analysis, id),
            "processes": placement.processes,
            "fragment": placement.fragment,
        },
        "distribution": _partitioning(analysis.distributions[id].partitioning),
        "order": {"state": order.state, "keys": _keys(order.keys), "source": order.source},
        "keys": _keys(_own_keys(analysis, operator)),
        "exchange": operator.exchange and _exchange(operator.exchange),
        "join_type": operator.join.type if operator.join and operator.shows_variant else None,
        "remote": operator.ship and operator.ship._asdict(),
        "self_reference_update_protection": operator.protection,
        "predicates": [
            {"role": item.label, "filter_factor": item.filter_factor, "text": item.text} for item in operator.predicates
        ],
        "streams": [_stream(stream) for stream in operator.inputs],
        "fields": operator.fields,
    }
