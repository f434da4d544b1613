"""What the page's scripts know about one plan."""

from explainer.ir import Operator
from explainer.reports.json import Json
from explainer.reports.text import tag
from explainer.views.checked_plan import CheckedPlan
from explainer.views.columns import cells, informative, node_map_note, particulars
from explainer.views.diagram import edges
from explainer.wording.conditions import condition_lines, described_detail
from explainer.wording.properties import fragment_name

_PRINTED_COLUMNS = ["READS", "ROWS", "ACTUAL", "CPU", "RUNS", "SHARE", "PLACE"]


def drawing(checked: CheckedPlan) -> Json:
    analysis, shares = checked.analysis, checked.analysis.shares
    widths = {edge.source: edge.width for edge in edges(analysis)}
    rows = {operator.id: cells(analysis, operator) for operator in analysis.operators}

    def describe(operator: Operator) -> Json:
        access = analysis.accesses.get(operator.id)
        objects = [*operator.objects, *([access.table] if access and access.table else [])]
        return {
            "name": operator.name,
            "kind": operator.kind,
            "what": analysis.semantics[operator.id].what,
            "line": operator.line,
            "detail": described_detail(analysis, operator),
            "objects": list(dict.fromkeys(map(str, objects))),
            "conditions": list(condition_lines(analysis, operator, in_full=True)),
            "cells": {name: text for name, text in rows[operator.id].items() if text},
            "share": shares.get(operator.id, 0),
            "width": widths.get(operator.id, 1),
            "fragment": analysis.placements[operator.id].fragment,
            "nodeMap": node_map_note(operator),
            "particulars": list(particulars(analysis, operator)),
        }

    return {
        "number": checked.number,
        "operators": {operator.id: describe(operator) for operator in analysis.operators},
        "visits": [[visit.operator.id, visit.depth, visit.repeat] for visit in analysis.plan.walk()],
        "fragments": [[boundary, fragment_name(analysis, boundary)] for boundary in analysis.fragments],
        "columns": informative(_PRINTED_COLUMNS, list(rows.values())),
        "costliest": max(shares, key=lambda id: shares[id], default=None),
        "findings": [
            {
                "operator": finding.operator,
                "level": finding.level,
                "tag": tag(finding),
                "path": [[step.operator, step.remark] for step in finding.path if step.operator is not None],
            }
            for finding in checked.findings
        ],
    }
