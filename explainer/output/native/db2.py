"""A db2exfmt report, with only the sections that the plan has something for."""

import re
from collections.abc import Iterator
from dataclasses import replace

from explainer.dialects.db2.guidelines import embeds_guideline
from explainer.ir import Form, Plan
from explainer.ir.plan import TIMESTAMP
from explainer.output.graph import graph_lines
from explainer.output.native.db2_appendix import catalog_lines, diagnostic_lines, extended_statistics_lines
from explainer.output.native.db2_arguments import PAGE_BYTES, graph_name
from explainer.output.native.db2_details import detail_lines
from explainer.output.native.text import heading, whole

_CLAUSE = re.compile(r"(?:SELECT|FROM|WHERE|GROUP BY|HAVING|ORDER BY|WITH|UNION(?: ALL)?|SET|VALUES)$")
_Values = dict[str, object]


def report_lines(plan: Plan, *, follows_report: bool, is_last: bool) -> Iterator[str]:
    # A report and its Plan Details alone show the same facts.
    has_graph = plan.form is not Form.DETAILS
    has_details = any(operator.described for operator in plan.operators.values())
    # A whole report that stops after its graph is in doubt, as a graph that was copied alone is not.
    doubts = [caveat.message for caveat in plan.caveats if caveat.message.startswith("Plan Details")]
    degree = plan.degree or dict(plan.environment).get("degree")

    above = list(_instance(plan))
    # Without a heading of their own, lone details would be taken for those of the graph before them.
    if above or (doubts and not has_details) or (not has_graph and (follows_report or degree)):
        above = [f"{'*' * 20} EXPLAIN INSTANCE {'*' * 20}", "", *above]
        if has_details or doubts:
            above += ["", f"{'-' * 16} STATEMENT 1  SECTION {'-' * 16}"]
            above += [f"\tQuery Degree:     {degree}", ""] if degree and not has_graph else [""]
    above += _statements(plan)
    if plan.forced_by and not plan.profile.matched and not embeds_guideline(plan.statement):
        # The plan keeps only that there was a guideline.
        yield from ["/* <OPTGUIDELINES/> */", ""]
    yield from above
    if has_graph:
        yield from _access_plan(plan, degree, has_heading=bool(above) or follows_report)
    yield from diagnostic_lines(plan)
    if has_details or any("incomplete" in doubt for doubt in doubts):
        yield from detail_lines(plan)
    yield from catalog_lines(plan)
    yield from extended_statistics_lines(plan)
    ends_in_free_text = len(plan.operators) == 1 or (plan.diagnostics and not has_details)
    if ends_in_free_text and not plan.catalog and not is_last:
        # Only a heading keeps the next plan's first lines out of a message or a remote statement.
        yield from heading("Objects Used in Access Plan")


def _instance(plan: Plan) -> Iterator[str]:
    context = dict(plan.environment)
    sort_heap = whole(plan.sort_heap_bytes / PAGE_BYTES) if plan.sort_heap_bytes else context.get("sort heap")
    level = context.get("optimization level") if plan.optimization_level is None else plan.optimization_level
    instance: _Values = {
        "DB2_VERSION": context.get("version"),
        "FORMATTED ON DB": plan.database or None,
        "EXPLAIN_TIME": plan.explained_at and plan.explained_at.strftime(TIMESTAMP),
    }
    database: _Values = {
        "Parallelism": _parallelism(plan, context.get("parallelism", "")),
        "CPU Speed": context.get("CPU speed"),
        "Comm Speed": context.get("communication speed"),
        "Buffer Pool size": context.get("buffer pool"),
        "Sort Heap size": sort_heap,
    }
    package: _Values = {"Optimization Level": level, "Isolation Level": context.get("isolation level")}
    for title, values, width in (
        ("", instance, 19),
        ("Database Context", database, 22),
        ("Package Context", package, 20),
    ):
        indent = "\t" if title else ""
        if lines := [f"{indent}{label + ':':<{width}}{value}" for label, value in values.items() if value is not None]:
            yield from [*(heading(title) if title else ()), *lines, ""]


def _parallelism(plan: Plan, printed: str) -> str | None:
    if plan.partitioned_database is None:
        return None
    kinds = {"Intra": bool(plan.parallel_agents), "Inter": plan.partitioned_database}
    if printed and all((kind.lower() in printed.lower()) == holds for kind, holds in kinds.items()):
        return printed
    names = " & ".join(f"{kind}-Partition" for kind, holds in kinds.items() if holds)
    return f"{names} Parallelism" if names else "None"


def _statements(plan: Plan) -> Iterator[str]:
    # The optimized statement stands in for an original that the text did not have.
    original = None if plan.statement == plan.rewritten_statement else plan.statement
    for title, text in (("Original Statement", original), ("Optimized Statement", plan.rewritten_statement)):
        if text:
            first, *others = text.split("\n")
            yield from [*heading(title), first]
            yield from (line if _CLAUSE.match(line) else f"  {line}" for line in others)
            yield from ["", ""]


def _access_plan(plan: Plan, degree: object, has_heading: bool) -> Iterator[str]:
    cost = plan.operators[plan.root].cost.text
    if has_heading or cost or degree:
        yield from heading("Access Plan")
        if cost:
            yield f"\tTotal Cost: \t\t{cost}"
        if degree:
            yield f"\tQuery Degree:\t\t{degree}"
        yield ""
    operators = {id: replace(operator, name=graph_name(operator)) for id, operator in plan.operators.items()}
    yield from graph_lines(replace(plan, operators=operators))
    yield from ["", ""]
