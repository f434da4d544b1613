"""Each plan in its database's own form, drawn from the typed facts, so that it reads back as the same plan."""

from collections.abc import Iterator, Sequence

from explainer.dialects import DB2, DIALECTS, NEOVIEW
from explainer.errors import UsageError
from explainer.ir import Plan, Shows
from explainer.output.native.db2 import report_lines
from explainer.output.native.neoview_listing import listing_lines
from explainer.output.native.neoview_statistics import statistics_lines
from explainer.output.native.neoview_table import Session, has_merge_mark, table_lines
from explainer.output.style import Style, joined
from explainer.workload import CheckedPlan


def draw(checked_plans: Sequence[CheckedPlan], style: Style) -> str:
    return joined(_printouts([checked.analysis.plan for checked in checked_plans]))


def _is_table(plan: Plan) -> bool:
    return Shows.FULL_NAMES not in plan.shows


def _printouts(plans: list[Plan]) -> Iterator[list[str]]:
    session = Session()
    merges_are_marked = any(has_merge_mark(plan) for plan in plans if _is_table(plan))
    follows_report = False
    for number, plan in enumerate(plans, 1):
        dialect = DIALECTS[plan.dialect]
        if dialect is DB2:
            lines = list(report_lines(plan, follows_report=follows_report, is_last=number == len(plans)))
            follows_report = True
        elif dialect is not NEOVIEW:
            raise UsageError(f"no report: explainer cannot write the form of {dialect.title}")
        elif _is_table(plan):
            lines = list(table_lines(plan, session, merges_are_marked))
        else:
            lines = list(listing_lines(plan, session))
        while not lines[-1]:
            lines.pop()
        if dialect is NEOVIEW:
            lines += statistics_lines(plan, number)
        # db2exfmt indents with tabs. Blanks look the same, and come through a forum's editor unchanged.
        yield [line.expandtabs() for line in lines]
