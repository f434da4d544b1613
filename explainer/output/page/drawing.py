"""What the page's scripts know about one plan, and the operators that a sentence names."""

import re
from collections.abc import Iterator

from explainer import sql
from explainer.ir import Operator, Plan
from explainer.output.columns import cells, informative, node_map_note, particulars
from explainer.output.diagram import edges
from explainer.output.findings import tag
from explainer.output.json import Json
from explainer.wording.conditions import condition_lines, described_detail
from explainer.wording.operators import named
from explainer.wording.properties import fragment_name
from explainer.workload import CheckedPlan

_PRINTED_COLUMNS = ["READS", "ROWS", "ACTUAL", "CPU", "RUNS", "SHARE", "PLACE"]


def drawing(checked: CheckedPlan) -> Json:
    analysis, shares = checked.analysis, checked.analysis.cost_fractions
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
            "remote": sql.one_line(operator.ship.statement or "") if operator.ship else "",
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
        "fragments": [
            [boundary, fragment_name(analysis, boundary), analysis.placements[members[0].id].place]
            for boundary, members in analysis.fragments.items()
        ],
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


_NUMBER = re.compile(r"(?<= )[0-9]{1,9}\b(?![.,][0-9])")


def operator_links(text: str, plan: Plan) -> Iterator[tuple[str, int | None]]:
    """The text in pieces, each with the operator that it names, if any."""
    done = 0
    for number in _NUMBER.finditer(text):
        operator = plan.operators.get(int(number[0]))
        if operator and text.endswith(name := named(operator), done, number.end()):
            start = number.end() - len(name)
            if not re.match(r"\w", text[start - 1 : start]):
                yield text[done:start], None
                yield name, operator.id
                done = number.end()
    yield text[done:], None
