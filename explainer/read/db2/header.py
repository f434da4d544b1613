"""What a report says of how the plan was made: the server, the settings, and what steered the optimizer."""

import re
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

from explainer.dialects.db2.guidelines import REFUSAL_SQLCA, embeds_guideline
from explainer.ir import CompileWarning, Field, Fields, Figure, ForcedBy, Plan, Profile
from explainer.read.db2.details import DetailsBlock
from explainer.read.db2.sections import ReportPart, ReportParts
from explainer.read.db2.values import PAGE_BYTES, Labelled, labelled, timestamp
from explainer.read.figures import count, local_figure, whole_number
from explainer.read.page import Page

_CONTEXT = {
    "DB2_VERSION": "version",
    "Optimization Level": "optimization level",
    "Parallelism": "parallelism",
    "Query Degree": "degree",
    "Sort Heap size": "sort heap",
    "Buffer Pool size": "buffer pool",
    "CPU Speed": "CPU speed",
    "Comm Speed": "communication speed",
    "Isolation Level": "isolation level",
}
_HEADER_LINES = 60
_SETTING = re.compile(r"([^=]*)=?(.*)")


class Header(NamedTuple):
    total_cost: Figure
    explained_at: datetime | None
    partitioned_database: bool | None
    parallel_agents: bool | None
    degree: int | None
    optimization_level: int | None
    sort_heap_bytes: float | None
    environment: Fields
    settings: Fields


def read_header(page: Page, report: ReportParts, root: DetailsBlock | None) -> Header:
    values: Labelled = {}
    # The degree that the optimizer chose, under Access Plan, replaces the one asked for.
    for section in (ReportPart.INSTANCE, ReportPart.STATEMENT, ReportPart.ACCESS_PLAN):
        if span := report.get(section):
            values |= labelled(page.stripped(span.start, min(span.stop, span.start + _HEADER_LINES)))
    return header_of(values, root)


def header_of(values: Labelled, root: DetailsBlock | None) -> Header:
    """`values` go by db2exfmt's labels."""
    parallelism = values.get("Parallelism", "").lower()
    sort_heap = count(values.get("Sort Heap size"))
    settings = map(_SETTING.match, root.arguments.get("ENVVAR", ()) if root else ())
    return Header(
        local_figure(values.get("Total Cost") or (root.costs.get("Cumulative Total Cost") if root else None)),
        timestamp(values.get("EXPLAIN_TIME")),
        "inter" in parallelism if parallelism else None,
        "intra" in parallelism if parallelism else None,
        count(values.get("Query Degree")),
        whole_number(values.get("Optimization Level")),
        sort_heap * PAGE_BYTES if sort_heap else None,
        tuple(Field(name, values[label]) for label, name in _CONTEXT.items() if values.get(label)),
        tuple(Field(setting[1].strip(), setting[2].strip()) for setting in settings if setting),
    )


_SQLCA = r"(?i)SQLCODE\W{0,3}(\d{1,5})\b(?:.*?Message tokens?\W{0,3}(\d{1,5})\b)?"
_GUIDELINE_END = r"(?i)(?:</OPTGUIDELINES>|<OPTGUIDELINES/>)\s*\*/"
_DATABASE = re.compile(r"^FORMATTED ON DB: *([\w@#$]+) *$", re.M)
_LINES_ABOVE = 6


def with_compilation(plan: Plan, page: Page, report: ReportParts, root: DetailsBlock | None) -> Plan:
    start = min(span.start for span in report.values())
    above = "\n".join(page.lines[max(start - _LINES_ABOVE, 0) : start])
    instance = report.get(ReportPart.INSTANCE) or range(0)
    named = _DATABASE.search(page.stripped(instance.start, min(instance.stop, instance.start + _HEADER_LINES)))
    follows_guideline = "*/" in above and bool(re.search(_GUIDELINE_END, above))
    return compiled_as(plan, root, follows_guideline, named[1].upper() if named else "")


def compiled_as(plan: Plan, root: DetailsBlock | None, follows_guideline: bool = False, database: str = "") -> Plan:
    warning, profile, reoptimized = plan.compile_warning, plan.profile, plan.reoptimized
    if root and root.shows_arguments:
        warning = _warning(root.argument("SQLCA") or "")
        profile = Profile(*(_is_set(root, name) for name in ("OPT_PROF", "STMTPROF", "OPROFERR")))
        reoptimized = _is_set(root, "REOPT")
    is_given = profile.matched or embeds_guideline(plan.statement) or follows_guideline
    is_refused = profile.has_error or any(item and item.refuses_guideline for item in (warning, *plan.diagnostics))
    return replace(
        plan,
        database=database or plan.database,
        compile_warning=warning,
        profile=profile,
        reoptimized=reoptimized,
        forced_by=ForcedBy.GUIDELINE if is_given and not is_refused else plan.forced_by,
    )


def _warning(sqlca: str) -> CompileWarning | None:
    if not (match := sqlca and re.match(_SQLCA, sqlca)):
        return None
    code, reason = int(match[1]), int(match[2]) if match[2] else None
    return CompileWarning(code, reason, (code, reason) == REFUSAL_SQLCA)


def _is_set(root: DetailsBlock, name: str) -> bool:
    return root.argument(name) not in (None, "NONE", "FALSE")
