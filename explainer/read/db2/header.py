"""What a report says above its graph: the server, the settings and the total cost."""

import re
from datetime import datetime
from typing import NamedTuple

from explainer.ir import Field, Fields, Figure
from explainer.read.db2.details import Block
from explainer.read.db2.sections import Report, Section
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


def read_header(page: Page, report: Report, root: Block | None) -> Header:
    values: Labelled = {}
    # The degree that the optimizer chose, under Access Plan, replaces the one asked for.
    for section in (Section.INSTANCE, Section.STATEMENT, Section.ACCESS_PLAN):
        if span := report.get(section):
            values |= labelled(page.stripped(span.start, min(span.stop, span.start + _HEADER_LINES)))
    return header_of(values, root)


def header_of(values: Labelled, root: Block | None) -> Header:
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
