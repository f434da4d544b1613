"""The Python API."""

from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING

from explainer import views
from explainer.errors import ReadError, UsageError, require_known
from explainer.findings import Finding, Level
from explainer.ir import Plan
from explainer.policy import EXPECTATIONS, Policy, known_rules
from explainer.privacy import redact as redacted
from explainer.properties import Analysis
from explainer.read import read
from explainer.reports.text import finding_lines
from explainer.rules import RULES
from explainer.views.checked_plan import CheckedPlan, Style

if TYPE_CHECKING:
    from explainer.compare.changes import Diff
    from explainer.read.explain_tables.connection import Connection

Plans = str | bytes | Plan | Sequence[Plan]


def known_encoding(name: str) -> str:
    """Return `name`, or raise a UsageError unless it is an encoding of text."""
    try:
        "".encode(name)
    except (LookupError, ValueError):
        raise UsageError(f"unknown text encoding {name!r}; give a name like utf-8, cp1252 or gbk") from None
    return name


def parse(text: str | bytes, *, encoding: str | None = None) -> list[Plan]:
    """Every plan in the text. Raises ReadError if there is none, or if any is incomplete."""
    reading = read(text, None if encoding is None else known_encoding(encoding))
    if reading.errors:
        raise reading.errors[0]
    if not reading.plans:
        raise ReadError(f"no plan found: {reading.notices[0].message}", reading.notices[0].line)
    return reading.plans


def from_explain_tables(
    connection: "Connection", schema: str | None = None, *, tag: str | None = None, requester: str | None = None
) -> list[Plan]:
    """The plans of the connected user's newest request in Db2's explain tables, or the newest with this QUERYTAG.

    It only selects, over any DB-API connection that takes ? for a parameter. Raises ReadError as `parse` does.
    """
    from explainer.read.explain_tables.connection import read_request

    reading = read_request(connection, schema, tag, requester)
    if reading.errors:
        raise reading.errors[0]
    return reading.plans


def as_plans(source: Plans) -> list[Plan]:
    if isinstance(source, str | bytes):
        return parse(source)
    plans = [source] if isinstance(source, Plan) else list(source)
    if not plans:
        raise ReadError("no plan found: the list is empty")
    return plans


def _findings(
    analysis: Analysis, expect: str | None, select: Collection[str] | None = None, ignore: Collection[str] = ()
) -> list[Finding]:
    expectation = require_known("expectation", expect or "any", EXPECTATIONS)
    policy = Policy(known_rules(RULES if select is None else select), known_rules(ignore), expect=expectation)
    return policy.findings(analysis)


def check(
    plan: Plans,
    expect: str | None = None,
    *,
    select: Collection[str] | None = None,
    ignore: Collection[str] = (),
    unverified: bool = False,
) -> list[Finding]:
    """The plan's findings, the gravest first. `unverified` adds every check that could not be made."""
    findings = (finding for one in as_plans(plan) for finding in _findings(Analysis(one), expect, select, ignore))
    return [finding for finding in findings if unverified or not finding.counted_only]


def render(
    plan: Plans,
    format: str = "tree",
    *,
    expect: str | None = None,
    details: bool = False,
    redact: bool = False,
    anonymize: bool = False,
) -> str:
    """What `explainer show --format FORMAT` prints."""
    plans = as_plans(plan)
    if anonymize:
        from explainer.privacy.anonymizer import Anonymizer

        plans = list(map(Anonymizer().plan, plans))
    elif redact:
        plans = list(map(redacted, plans))
    analyses = map(Analysis, plans)
    checked_plans = [
        CheckedPlan(analysis, _findings(analysis, expect), None, number) for number, analysis in enumerate(analyses, 1)
    ]
    style = Style(details=details, masked=redact or anonymize, renamed=anonymize)
    return views.draw(checked_plans, require_known("format", format, views.ALL_FORMATS), style)


def diff(old: Plans, new: Plans) -> "Diff":
    """The changes between two plans, lists of plans or explain texts. False when the shapes are the same."""
    from explainer.compare.changes import diff_plans

    return diff_plans(as_plans(old), as_plans(new))


def assert_plan_ok(
    text: Plans, expect: str | None = None, *, ignore: Collection[str] = (), fail_on: str = "warning"
) -> None:
    """Raise AssertionError unless the text holds whole plans that pass `check`."""
    __tracebackhide__ = True
    threshold = Level(require_known("level", fail_on, list(Level)))
    try:
        plans = as_plans(text)
    except ReadError as error:
        raise AssertionError(str(error)) from None
    findings = [finding for finding in check(plans, expect, ignore=ignore) if finding.level.reaches(threshold)]
    if findings:
        raise AssertionError("\n\n".join("\n".join(finding_lines(None, finding, False)) for finding in findings))
