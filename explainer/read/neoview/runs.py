"""Which plan each run belongs to. Where that is not certain, none gets its figures."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from explainer import sql
from explainer.errors import ReadError
from explainer.ir import Plan
from explainer.read.ledger import Notice
from explainer.read.neoview.measured import nodes_fit, tables_fit, with_figures
from explainer.read.neoview.statistics import Statistics, read_statistics
from explainer.read.neoview.transcript import SessionStatement, Transcript
from explainer.read.page import Page

_UNATTACHED = "these run-time statistics are not used, since it is not certain which plan they belong to"
_CLOSED_QUOTES = re.compile(r"""(?>[^'"]+|'[^']*'|"[^"]*")*""")


class Explained(NamedTuple):
    plan: Plan
    statement: SessionStatement
    text: str  # Without layout, since a listing wraps it anew.


class _Run(NamedTuple):
    """All the views of one execution."""

    views: Statistics
    compiled: SessionStatement


def with_runs(page: Page, found: Sequence[tuple[Plan, SessionStatement]]) -> Iterator[Plan | ReadError | Notice]:
    plans = [Explained(plan, statement, _squeezed(plan.statement)) for plan, statement in found]
    by_text: dict[str, list[Explained]] = {}
    for explained in plans:
        by_text.setdefault(explained.statement.qid or explained.text, []).append(explained)
    chosen: dict[int, Statistics] = {}
    doubted: list[tuple[Statistics, list[Explained]]] = []
    for run in _runs(page):
        views = run.views
        candidates = by_text.get(views.qid, []) + _with_its_statement(views, by_text)
        if views.damage and candidates:
            yield views.damage
        elif views.nodes or views.tables:
            owners = _owners(run, candidates)
            if not owners and (candidates or "" in by_text):
                doubted.append((views, candidates))
            for owner in owners:
                # The last run, but every operator's figures before only the tables'.
                if views.nodes or owner.plan.line not in chosen or not chosen[owner.plan.line].nodes:
                    chosen[owner.plan.line] = views
    for explained in plans:
        views_of_plan = chosen.get(explained.plan.line)
        yield _measured(explained.plan, views_of_plan) if views_of_plan else explained.plan
    unexplained = (views for views, candidates in doubted if not any(item.plan.line in chosen for item in candidates))
    yield from (Notice(_UNATTACHED, views.line) for views in list(unexplained)[:1])


def _measured(plan: Plan, views: Statistics) -> Plan:
    return with_figures(plan, views.nodes, views.tables, views.scratch)


def _squeezed(text: str | None) -> str:
    return "".join(sql.fingerprint(text or "").split())


def _with_its_statement(views: Statistics, by_text: dict[str, list[Explained]]) -> list[Explained]:
    source = _squeezed(views.source)
    if not views.source_is_cut:
        return by_text.get(source, [])
    # The cut can fall inside a word or a literal, so its last characters are left out.
    source = source[:-40] if "'" in source[-40:] else source
    # What follows a quote that the cut left open has been taken for words, and has lost its case.
    closed = _CLOSED_QUOTES.findall(source)[0]
    texts = [text for text in by_text if text.startswith(closed) and text.casefold().startswith(source.casefold())]
    return by_text[texts[0]] if len(texts) == 1 else []


def _runs(page: Page) -> list[_Run]:
    transcript = Transcript(page)
    compiled: dict[str, SessionStatement] = {}
    runs: dict[tuple[str, str | None], _Run] = {}
    for report in read_statistics(page):
        if report.qid not in compiled:
            compiled[report.qid] = transcript.compilation_at(report.index, report.qid)
        if not report.is_finished:
            continue
        key = (report.qid, report.head.get("Execute Start Time") if not report.damage else str(report.index))
        if earlier := runs.pop(key, None):
            report.nodes = report.nodes or earlier.views.nodes
            report.tables = report.tables or earlier.views.tables
            report.scratch = report.scratch or earlier.views.scratch
        runs[key] = _Run(report, compiled[report.qid])
    return list(runs.values())


def _owners(run: _Run, candidates: list[Explained]) -> list[Explained]:
    """The printouts of the one compilation that ran."""
    views = run.views
    fitting = [
        item
        for item in candidates
        if (nodes_fit(item.plan, views.nodes) if views.nodes else tables_fit(item.plan, views.tables))
    ]
    by_qid = [item for item in fitting if item.statement.qid == views.qid]
    by_prepare = [item for item in fitting if run.compiled.start and item.statement.start == run.compiled.start]
    if by_qid or by_prepare:
        return by_qid + by_prepare
    fitting = [item for item in fitting if item.statement.schema == run.compiled.schema or _names_schemas(item.plan)]
    # The statement was compiled again. The executor's tree shows whether that gave the same plan;
    # the tables alone do not, unless nothing has happened that could change it.
    if not views.nodes:
        unchanged = [item for item in candidates if item.statement.era == run.compiled.era]
        if len({_outline(item.plan) for item in unchanged}) != 1:
            return []
        fitting = [item for item in fitting if item.statement.era == run.compiled.era]
    nearest = max(
        (item for item in fitting if item.plan.line < views.line), key=lambda item: item.plan.line, default=None
    )
    if nearest is None:
        return fitting[:1]
    start = nearest.statement.start
    return [item for item in fitting if item is nearest or (start and item.statement.start == start)]


def _names_schemas(plan: Plan) -> bool:
    """A summary table does not, so it looks the same for another schema's tables."""
    return all(item.schema for operator in plan.operators.values() for item in operator.objects)


def _outline(plan: Plan) -> tuple[object, ...]:
    return tuple((id, operator.kind, *operator.input_ids) for id, operator in sorted(plan.operators.items()))
