"""The Python API."""

import math
import os
from collections.abc import Collection, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from explainer import output
from explainer.errors import ReadError, UsageError, require_known
from explainer.findings import Finding, Level
from explainer.ir import Plan
from explainer.output.findings import finding_lines
from explainer.output.style import Style
from explainer.read import read
from explainer.workload import CheckedPlan, Workload
from explainer.workload.privacy import Privacy
from explainer.workload.settings import Settings, known_encoding, load_settings

if TYPE_CHECKING:
    from explainer.read.explain_tables.connection import Connection
    from explainer.workload.comparison import Diff
    from explainer.workload.tuned import Action

Plans = str | bytes | Plan | Sequence[str | bytes | Plan]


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
    plans = [source] if isinstance(source, Plan) else [plan for item in source for plan in as_plans(item)]
    if not plans:
        raise ReadError("no plan found: the list is empty")
    return plans


def _checked(source: Plans, workload: Workload) -> list[CheckedPlan]:
    return [workload.masked(workload.take(plan, None, number)) for number, plan in enumerate(as_plans(source), 1)]


def _settings(
    expect: str | None,
    select: Collection[str] | None = None,
    ignore: Collection[str] = (),
    base: Settings | None = None,
) -> Settings:
    options = {"expect": expect, "select": select and [*select], "ignore": [*ignore]}
    return (base or Settings()).under({key: value for key, value in options.items() if value})


def check(
    plan: Plans,
    expect: str | None = None,
    *,
    select: Collection[str] | None = None,
    ignore: Collection[str] = (),
    unverified: bool = False,
) -> list[Finding]:
    """The plan's findings, the gravest first. `unverified` adds every check that could not be made."""
    checked_plans = _checked(plan, Workload(_settings(expect, select, ignore))) if select is None or select else []
    return [finding for one in checked_plans for finding in (one.all_findings if unverified else one.findings)]


def render(
    plan: Plans,
    format: str = "tree",
    *,
    expect: str | None = None,
    details: bool = False,
    focus: bool = False,
    redact: bool = False,
    anonymize: bool = False,
) -> str:
    """What `explainer show --format FORMAT` prints."""
    checked_plans = _checked(plan, Workload(_settings(expect), Privacy(redact, anonymize)))
    style = Style(details=details, focus=focus, masked=redact or anonymize, renamed=anonymize)
    return output.draw(checked_plans, require_known("format", format, output.ALL_FORMATS), style)


def tune(plans: Plans, *, budget: float = math.inf) -> "list[Action]":
    """The plans' advice, merged into actions in running order. New indexes take at most `budget` bytes."""
    from explainer.workload import digest, tuning

    return tuning.tune([digest.digest(checked) for checked in _checked(plans, Workload())], budget).actions


def diff(old: Plans, new: Plans) -> "Diff":
    """The changes between two plans, lists of plans or explain texts. False for the same shapes, if none is worse."""
    from explainer.workload.comparison import Diff, compare

    return Diff(tuple(compare(_checked(old, Workload()), _checked(new, Workload()))))


def assert_plan_ok(
    text: Plans,
    expect: str | None = None,
    *,
    ignore: Collection[str] = (),
    fail_on: str | None = None,
    settings: "str | os.PathLike[str] | Mapping[str, Any] | None" = None,
    file: "str | os.PathLike[str] | None" = None,
) -> None:
    """Raise AssertionError unless the text holds whole plans that pass `check`.

    `settings` is a settings file, or its keys. `file` is the name by which their patterns take these plans.
    """
    __tracebackhide__ = True
    threshold = None if fail_on is None else Level(require_known("level", fail_on, list(Level)))
    base = (
        load_settings(os.fspath(settings), {}) if isinstance(settings, str | os.PathLike) else Settings(settings or {})
    )
    for item in (item for item in base.requirements if item.files and file is None):
        raise UsageError(f"the house rule {item.name} has 'files' patterns, so pass file= to name these plans")
    workload = Workload(_settings(expect, None, ignore, base))
    try:
        plans = [workload.take(plan, os.fspath(file) if file else None) for plan in as_plans(text)]
    except ReadError as error:
        raise AssertionError(str(error)) from None
    findings = [item for one in plans for item in one.findings if item.level.reaches(threshold or one.policy.fail_on)]
    if findings:
        raise AssertionError("\n\n".join("\n".join(finding_lines(None, finding, False)) for finding in findings))
